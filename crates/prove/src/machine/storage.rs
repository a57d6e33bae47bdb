//! Physical registers and memory, both kept as bytes.

use rllc_mir::{Facts, PhysReg};
use rustc_hash::FxHashMap;

use crate::semantics::{Evaluator, Lane};
use crate::term::Term;

/// Up to eight bits of a lane. They are cut out late, so that a lane that is read back whole is
/// the term that was written.
#[derive(Clone, Copy)]
pub struct Byte {
    pub lane: Lane,
    offset: u32,
}

impl Byte {
    fn new(lane: impl Into<Lane>) -> Byte {
        Byte { lane: lane.into(), offset: 0 }
    }

    fn cut(self, count: u32) -> Lane {
        self.lane.map(|bits| bits.extract(self.offset, 8 * count))
    }

    fn select(condition: Term, a: Byte, b: Byte) -> Byte {
        match condition {
            Term::TRUE => a,
            Term::FALSE => b,
            _ => Byte::new(Lane::select(condition, a.cut(1), b.cut(1))),
        }
    }

    /// The bytes of `lanes`, lowest first, padded with zeros.
    pub fn split(lanes: &[Lane]) -> Vec<Byte> {
        let width = Lane::total_width(lanes);
        let bytes =
            |lane: Lane| (0..lane.bits.width() / 8).map(move |at| Byte { lane, offset: 8 * at });
        if lanes.iter().all(|lane| lane.bits.width().is_multiple_of(8)) {
            return lanes.iter().copied().flat_map(bytes).collect();
        }
        bytes(Lane::slice(lanes, 0, width).map(|bits| bits.zext(width.next_multiple_of(8))))
            .collect()
    }

    /// The bytes as lanes that are as long as possible.
    pub fn join(bytes: &[Byte]) -> Vec<Lane> {
        let runs =
            bytes.chunk_by(|low, high| low.lane == high.lane && low.offset + 8 == high.offset);
        runs.map(|run| run[0].cut(run.len() as u32)).collect()
    }
}

/// A byte of the register file: the smallest register that holds it, and its offset there.
type Slot = (PhysReg, u32);

#[derive(Clone, Default)]
pub struct Registers {
    /// What the registers held on entry, as far as they were read. Both sides share this.
    initial: FxHashMap<Slot, Byte>,
    written: FxHashMap<Slot, Byte>,
    /// How many bits each register was last given.
    widths: FxHashMap<PhysReg, u32>,
}

fn slots(facts: &Facts, register: PhysReg, count: usize) -> Vec<Slot> {
    let parts: Vec<(u32, u32, PhysReg)> = facts
        .sub_registers(register)
        .map(|(index, part)| (facts.subreg_size(index), facts.subreg_offset(index), part))
        .collect();
    let slot = |bit: u32| {
        let holders =
            parts.iter().filter(|&&(size, start, _)| (start..start + size).contains(&bit));
        holders.min().map_or((register, bit), |&(_, start, part)| (part, bit - start))
    };
    (0..count as u32).map(|byte| slot(8 * byte)).collect()
}

impl Registers {
    /// The registers on entry, for the other side.
    pub fn restarted(self) -> Registers {
        Registers { initial: self.initial, ..Registers::default() }
    }

    /// How many bits an operand without a type stands for.
    pub fn width(&self, facts: &Facts, register: PhysReg) -> u32 {
        let of_class =
            || facts.minimal_class(register).map_or(64, |class| facts.class(class).size());
        self.widths.get(&register).copied().unwrap_or_else(of_class).max(1)
    }

    pub fn read(
        &mut self,
        evaluator: &mut Evaluator,
        facts: &Facts,
        register: PhysReg,
        width: u32,
    ) -> Vec<Byte> {
        let slots = slots(facts, register, width.div_ceil(8) as usize);
        let is_known = |slot| self.written.contains_key(slot) || self.initial.contains_key(slot);
        if !slots.iter().all(is_known) {
            // The input is what is left of the register after its parts that are inputs already.
            let start = slots.iter().take_while(|slot| self.initial.contains_key(slot)).count();
            let mut name = format!("${}", facts.register_name(register));
            if start > 0 {
                name += &format!(" from bit {}", 8 * start);
            }
            let size = 8 * (slots.len() - start) as u32;
            let is_zero = facts.is_constant_register(register);
            let bits = if is_zero { Term::zero(size) } else { evaluator.input(&name, &[], size) };
            for (&slot, byte) in slots[start..].iter().zip(Byte::split(&[bits.into()])) {
                self.initial.entry(slot).or_insert(byte);
            }
        }
        slots
            .iter()
            .map(|slot| *self.written.get(slot).unwrap_or_else(|| &self.initial[slot]))
            .collect()
    }

    pub fn write(
        &mut self,
        evaluator: &mut Evaluator,
        facts: &Facts,
        register: PhysReg,
        lanes: &[Lane],
    ) {
        if facts.is_constant_register(register) {
            return;
        }
        let (mut bytes, width) = (Byte::split(lanes), Lane::total_width(lanes));
        if evaluator.reached != Term::TRUE {
            let old = self.read(evaluator, facts, register, width);
            bytes = bytes
                .iter()
                .zip(old)
                .map(|(&a, b)| Byte::select(evaluator.reached, a, b))
                .collect();
        }
        self.written.extend(slots(facts, register, bytes.len()).into_iter().zip(bytes));
        self.widths.insert(register, width);
    }
}

enum Write {
    Byte {
        when: Term,
        address: Term,
        byte: Byte,
    },
    /// Event number `position` may have changed anything outside the stack frame.
    Everything {
        when: Term,
        position: Term,
    },
}

/// The stores so far, oldest first, over unknown initial contents.
#[derive(Default)]
pub struct Memory {
    writes: Vec<Write>,
}

impl Memory {
    /// Names the present contents, for [`read`](Self::read).
    pub fn version(&self) -> usize {
        self.writes.len()
    }

    pub fn write(&mut self, when: Term, address: Term, byte: Byte) {
        self.writes.push(Write::Byte { when, address, byte });
    }

    pub fn forget(&mut self, when: Term, position: Term) {
        self.writes.push(Write::Everything { when, position });
    }

    pub fn written_addresses(&self) -> impl Iterator<Item = Term> {
        self.writes.iter().filter_map(|write| match write {
            Write::Byte { address, .. } => Some(*address),
            Write::Everything { .. } => None,
        })
    }

    pub fn read(&self, evaluator: &mut Evaluator, version: usize, address: Term) -> Byte {
        let mut candidates = Vec::new();
        let mut base = None;
        for write in self.writes[..version].iter().rev() {
            let hits = match *write {
                Write::Byte { when, address: at, .. } => when & at.equals(address),
                Write::Everything { when, .. } => when & !super::access::is_in_frame(address),
            };
            let byte = match *write {
                _ if hits == Term::FALSE => continue,
                Write::Byte { byte, .. } => byte,
                Write::Everything { position, .. } => {
                    Byte::new(evaluator.input("memory after event", &[position, address], 8))
                }
            };
            if hits == Term::TRUE {
                base = Some(byte);
                break;
            }
            candidates.push((hits, byte));
        }
        let base = base.unwrap_or_else(|| Byte::new(evaluator.input("memory", &[address], 8)));
        candidates.into_iter().rfold(base, |older, (hits, byte)| Byte::select(hits, byte, older))
    }
}
