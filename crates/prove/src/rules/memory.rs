//! Loads and stores in rules.
//!
//! Memory is a function from a time and an address to a byte. New code runs at the root, whose time
//! is 0. A load that the pattern reaches has a time of its own, since anything may lie between.

use rllc_mir::{Opcode, Type, op};

use crate::formula::{Exit, InstructionId};
use crate::semantics::{Argument, Evaluator, Lane, Operation, Results, Value};
use crate::term::{Model, Term};

/// A memory operand, and when the access happens.
#[derive(Clone, Copy)]
pub struct Access {
    /// The matched instruction whose memory operand it is.
    pub origin: InstructionId,
    pub ty: Type,
    pub pointer: Type,
    pub is_volatile: Term,
    pub is_atomic: Term,
    /// In bytes, as a word.
    pub align: Term,
    pub time: Term,
}

/// What one instruction does to a run of bytes.
pub struct Effect {
    pub instruction: InstructionId,
    access: Access,
    address: Term,
    length: Term,
    reads: bool,
    /// Each byte, or one for all. Empty if it does not write.
    written: Vec<Term>,
}

/// The operation by which an atomic read-modify-write changes memory.
fn modification(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        op::G_ATOMICRMW_XCHG => op::COPY,
        op::G_ATOMICRMW_ADD => op::G_ADD,
        op::G_ATOMICRMW_SUB => op::G_SUB,
        op::G_ATOMICRMW_AND => op::G_AND,
        op::G_ATOMICRMW_OR => op::G_OR,
        op::G_ATOMICRMW_XOR => op::G_XOR,
        op::G_ATOMICRMW_MIN => op::G_SMIN,
        op::G_ATOMICRMW_MAX => op::G_SMAX,
        op::G_ATOMICRMW_UMIN => op::G_UMIN,
        op::G_ATOMICRMW_UMAX => op::G_UMAX,
        _ => return None,
    })
}

pub fn is_load(opcode: Opcode) -> bool {
    matches!(opcode, op::G_LOAD | op::G_ZEXTLOAD | op::G_SEXTLOAD)
}

pub fn is_fill(opcode: Opcode) -> bool {
    matches!(opcode, op::G_MEMSET | op::G_BZERO)
}

/// Which register operand is the address, for the accesses that have a meaning here.
pub fn address_position(opcode: Opcode) -> Option<usize> {
    let is_plain = is_load(opcode) || opcode == op::G_STORE || modification(opcode).is_some();
    (is_plain || is_fill(opcode)).then_some(is_plain.into())
}

/// Whether such an access may have a first operand of the type `value`, and this memory type.
pub fn fits(opcode: Opcode, value: Type, memory: Type) -> bool {
    let extends = value.is_scalar() && memory.bits() < value.bits();
    match opcode {
        op::G_ZEXTLOAD | op::G_SEXTLOAD => extends,
        op::G_LOAD | op::G_STORE => extends || memory.bits() == value.bits(),
        _ if is_fill(opcode) => memory == Type::S8,
        _ => memory == value && value.is_scalar() && value.bits().is_multiple_of(8),
    }
}

fn byte_at(time: Term, address: Term) -> Term {
    Term::apply("memory", &[time, address], 8)
}

fn offset(address: Term, bytes: usize) -> Term {
    address + address.like(bytes as i64)
}

impl Access {
    /// Any memory operand of this type, for the matched instruction `origin`.
    pub fn unknown(origin: InstructionId, opcode: Opcode, ty: Type, pointer: Type) -> Access {
        let unknown = |what: &str, width| Term::apply(&format!("{what} of {origin}"), &[], width);
        let is_atomic = match opcode {
            _ if is_fill(opcode) => Term::FALSE,
            _ => unknown("ordering", 1) | modification(opcode).is_some().into(),
        };
        Access {
            origin,
            ty,
            pointer,
            is_volatile: unknown("volatility", 1),
            is_atomic,
            align: Term::int(64, 1) << unknown("alignment", 5).zext(64),
            time: if origin == 0 { Term::zero(8) } else { unknown("time", 8) },
        }
    }

    fn load(&self, address: Term, bits: u32, is_big_endian: bool) -> Lane {
        let bytes =
            (0..bits.div_ceil(8) as usize).map(|at| byte_at(self.time, offset(address, at)));
        let bytes = Term::join(bytes);
        let bits = if is_big_endian { bytes.reverse_fields(8) } else { bytes }.zext(bits);
        // Metadata such as !range makes a load poison, and stays with its memory operand.
        Lane { bits, poison: Term::apply(&format!("range of {}", self.origin), &[bits], 1) }
    }

    /// Memory holds plain bits, so poison is stored as any bits.
    fn bytes(&self, value: &Value, evaluator: &mut Evaluator) -> Vec<Term> {
        let is_big_endian = evaluator.conventions.is_big_endian;
        let lanes = value.clone().reversed_if(is_big_endian);
        let plain = |lane: &Lane| match lane.poison {
            Term::FALSE => lane.bits,
            poison => poison.select(evaluator.choose(lane.bits.width()), lane.bits),
        };
        let bits = Term::join(lanes.iter().map(plain)).zext(self.ty.bits());
        let bits = evaluator.any_extend(bits, 8 * self.ty.bytes());
        let bits = if is_big_endian { bits.reverse_fields(8) } else { bits };
        (0..self.ty.bytes()).map(|at| bits.extract(8 * at, 8)).collect()
    }

    /// The results of an instruction with this access; `None` if it has no meaning here.
    pub fn run(
        &self,
        instruction: InstructionId,
        operation: &Operation,
        evaluator: &mut Evaluator,
        effects: &mut Vec<Effect>,
    ) -> Result<Option<Results>, Exit> {
        let (opcode, is_big_endian) = (operation.opcode, evaluator.conventions.is_big_endian);
        let values: Vec<&Value> = operation.values().collect();
        let Some(pointer) = values.get(usize::from(opcode == op::G_STORE)) else { return Ok(None) };
        let (address, mut results) = (pointer[0].bits, Some(Results::new()));
        let length = address.like(self.ty.bytes().into());
        let mut effect = Effect {
            instruction,
            access: *self,
            address,
            length,
            reads: false,
            written: Vec::new(),
        };
        match (operation.results, &values[..]) {
            _ if opcode.is_target_specific() => {
                let mut is_as_stated = true;
                let mut load = |at: Term, bits: u32| {
                    is_as_stated &= at == address && bits == self.ty.bits();
                    self.load(at, bits, is_big_endian)
                };
                results = evaluator.evaluate_target(operation, Some(&mut load));
                (results, effect.reads) = (results.filter(|_| is_as_stated), true);
            }
            ([], [_, fill @ .., length]) if is_fill(opcode) => {
                let zero = Value::scalar(Term::zero(8));
                effect.written = self.bytes(fill.first().unwrap_or(&&zero), evaluator);
                effect.length = length[0].bits.zext(address.width());
                evaluator.undefined_if(length[0].poison);
            }
            ([], [value, _]) => effect.written = self.bytes(value, evaluator),
            (&[ty], [_, operands @ ..]) => {
                let loaded = self.load(address, self.ty.bits(), is_big_endian);
                let loaded = loaded.map(|bits| match opcode {
                    op::G_LOAD => evaluator.any_extend(bits, ty.bits()),
                    _ => bits.extend(ty.bits(), opcode == op::G_SEXTLOAD),
                });
                let value = Value::cut(&[loaded], 0, ty).reversed_if(is_big_endian);
                if let (Some(opcode), &[operand]) = (modification(opcode), operands) {
                    let both = [Value::scalar(loaded.bits), operand.clone()].map(Argument::Value);
                    let arguments = &both[usize::from(opcode == op::COPY)..];
                    let flags = &Default::default();
                    let new =
                        evaluator.evaluate(&Operation { opcode, flags, arguments, ..*operation });
                    let Some(new) = new else { return Ok(None) };
                    effect.written = self.bytes(&new[0], evaluator);
                }
                (results, effect.reads) = (Some(Results::from_iter([value])), true);
            }
            _ => return Ok(None),
        }
        let is_misaligned =
            !(address & (self.align.zext(address.width()) - address.like(1))).is_zero();
        evaluator.undefined_if(!effect.length.is_zero() & (pointer[0].poison | is_misaligned));
        effects.push(effect);
        Ok(results)
    }

    /// What a machine instruction with this memory operand loads, on a little-endian target.
    pub fn read(self, instruction: InstructionId, address: Term, bits: u32) -> (Term, Effect) {
        let length = address.like((bits / 8).into());
        let effect =
            Effect { instruction, access: self, address, length, reads: true, written: Vec::new() };
        (self.load(address, bits, false).bits, effect)
    }

    /// Likewise, its store.
    pub fn write(self, instruction: InstructionId, address: Term, bits: Term) -> Effect {
        let written: Vec<Term> = (0..bits.width() / 8).map(|at| bits.extract(8 * at, 8)).collect();
        let length = address.like(written.len() as i64);
        Effect { instruction, access: self, address, length, reads: false, written }
    }

    /// As it follows an instruction.
    pub fn describe(&self, model: &mut Model) -> String {
        let mut word = |holds: Term, text| if model.value(holds).is_one() { text } else { "" };
        let kind = word(self.is_volatile, "volatile ").to_owned() + word(self.is_atomic, "atomic ");
        let earlier = word(!self.time.is_zero(), ", before a store");
        format!(" :: ({kind}{}, align {}{earlier})", self.ty, model.value(self.align))
    }
}

impl Effect {
    fn covers(&self, address: Term) -> Term {
        (address - self.address).ult(self.length)
    }

    /// The byte at `address` afterwards, which was `old` before.
    fn overwrite(&self, address: Term, old: Term) -> Term {
        match self.written[..] {
            [fill] => self.covers(address).select(fill, old),
            _ => self.written.iter().enumerate().fold(old, |rest, (at, &byte)| {
                address.equals(offset(self.address, at)).select(byte, rest)
            }),
        }
    }

    fn is_like(&self, other: &Effect) -> Term {
        let kind = |effect: &Effect| (effect.reads, effect.written.is_empty());
        Term::from(kind(self) == kind(other))
            & self.address.equals(other.address)
            & self.length.equals(other.length)
            & self.access.time.equals(other.access.time)
    }

    /// What it writes, if anything.
    pub fn describe(&self, model: &mut Model) -> Option<String> {
        let bytes =
            self.written.iter().map(|&byte| format!("{:02x}", model.value(byte).to_unsigned()));
        Some(format!("writes {}", bytes.reduce(|all, byte| all + " " + &byte)?))
    }
}

/// What new code with these effects must meet to replace the old, each with how it fails.
pub fn goals(old: &[Effect], new: &[Effect]) -> Result<Vec<(Term, &'static str)>, Exit> {
    let Some(first) = old.first() else { return Ok(Vec::new()) };
    if old.iter().chain(new).any(|effect| effect.access.pointer != first.access.pointer) {
        return Err(Exit::unsupported("it accesses two address spaces"));
    }
    let from_first_store = new.iter().skip_while(|effect| effect.written.is_empty());
    if from_first_store.skip(1).any(|effect| effect.reads) {
        return Err(Exit::unsupported("it loads after it has stored"));
    }
    let anywhere = Term::apply("address", &[], first.address.width());
    let mut goals = Vec::new();
    for store in old.iter().chain(new).filter(|effect| !effect.written.is_empty()) {
        let places = match store.length.is_constant() {
            true => (0..store.written.len()).map(|at| offset(store.address, at)).collect(),
            false => vec![anywhere],
        };
        for place in places {
            let [before, after] = [old, new].map(|effects| {
                let start = byte_at(Term::zero(8), place);
                effects.iter().fold(start, |byte, effect| effect.overwrite(place, byte))
            });
            goals.push((before.equals(after), "leaves other bytes in memory"));
        }
    }
    for effect in new {
        let permits = |other: &&Effect| effect.written.is_empty() || !other.written.is_empty();
        let is_touched = old
            .iter()
            .filter(permits)
            .map(|other| other.covers(anywhere) & other.access.time.equals(effect.access.time));
        let is_permitted = effect.covers(anywhere).implies(Term::any(is_touched));
        goals.push((is_permitted, "accesses memory that the old code does not, or not then"));
    }
    for effect in old {
        let mut heirs = new.iter().filter(|heir| heir.access.origin == effect.access.origin);
        let is_kept = match (heirs.next(), heirs.next()) {
            (Some(heir), None) => heir.is_like(effect),
            _ => Term::FALSE,
        };
        let is_ordered = effect.access.is_volatile | effect.access.is_atomic;
        goals.push((
            is_ordered.implies(is_kept),
            "drops, repeats or changes a volatile or atomic access",
        ));
    }
    Ok(goals)
}
