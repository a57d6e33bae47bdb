//! The physical registers: what they hold, and which of them others can see.

use std::rc::Rc;

use indexmap::IndexSet;
use rllc_mir::{Abi, Facts, Function, Inst, Operand, PhysReg, Property, RegMask, op};
use rustc_hash::FxHashMap;

use super::draws::Kind;
use super::history::{Byte, History, Reader};
use super::trace::Observed;
use super::{Machine, World};
use crate::semantics::Lane;
use crate::term::Term;

/// A byte of the register file: the smallest register that holds it, and its offset there.
type Slot = (PhysReg, u32);

pub enum Change {
    Written(Vec<(Slot, Byte)>),
    /// All that is not in `preserved` holds an input, which `name` and `position` identify.
    Clobbered {
        preserved: Preserved,
        name: &'static str,
        position: Term,
    },
}

pub enum Preserved {
    Mask(RegMask),
    Listed(Vec<PhysReg>),
}

pub type Registers = History<Change>;

fn slots(facts: &Facts, register: PhysReg, width: u32) -> Vec<Slot> {
    let parts: Vec<(u32, u32, PhysReg)> = facts
        .sub_registers(register)
        .map(|(index, part)| (facts.subreg_size(index), facts.subreg_offset(index), part))
        .collect();
    let slot = |bit: u32| {
        let holders =
            parts.iter().filter(|&&(size, start, _)| (start..start + size).contains(&bit));
        holders.min().map_or((register, bit), |&(_, start, part)| (part, bit - start))
    };
    (0..width.div_ceil(8)).map(|byte| slot(8 * byte)).collect()
}

fn natural_width(facts: &Facts, register: PhysReg) -> u32 {
    facts.minimal_class(register).map_or(64, |class| facts.class(class).size()).max(1)
}

fn physical_operands(function: &Function, inst: Inst) -> impl Iterator<Item = (PhysReg, bool)> {
    let physical = |operand: &Operand| Some((operand.as_reg()?.as_physical()?, operand.is_def()));
    function.operands(inst).iter().filter_map(physical)
}

/// The part of a register that is one input of the function.
struct Entry {
    name: String,
    width: u32,
    kind: Kind,
}

/// The parts that the registers play in a pair of functions.
#[derive(Default)]
pub struct Roles {
    entries: FxHashMap<Slot, (Rc<Entry>, u32)>,
    /// The bytes that a write to a narrower register leaves arbitrary, if any of them is read.
    clobbered_with: FxHashMap<PhysReg, Vec<Slot>>,
    /// The registers that count as results where a return names none.
    pub implied_results: IndexSet<PhysReg>,
    /// Those that either function sets and that a callee or the caller relies on.
    pub reserved: IndexSet<PhysReg>,
    /// Those that either function sets and that the caller keeps.
    pub callee_saved: IndexSet<PhysReg>,
    /// The same, for a calling convention of which that is not known.
    pub perhaps_callee_saved: IndexSet<PhysReg>,
    /// Those whose values are followed from one trip of a loop to the next.
    pub long_lived: IndexSet<PhysReg>,
}

impl Roles {
    pub fn new(functions: [&Function; 2], abi: &Abi) -> Roles {
        let (mut roles, facts) = (Roles::default(), functions[0].facts());
        for function in functions {
            for inst in function.all_insts().filter(|&inst| !function.is_debug(inst)) {
                for (register, is_def) in physical_operands(function, inst) {
                    if !is_def {
                        roles.add_entry(function, inst, register);
                    }
                    if !facts.is_constant_register(register) {
                        roles.add(function, inst, (register, is_def), abi);
                    }
                }
            }
            let later_blocks = function.blocks().iter().skip(1);
            let live_ins = later_blocks.flat_map(|&block| &function.block(block).live_ins);
            let is_argument = |register| {
                function.block(function.blocks()[0]).live_ins.iter().any(|at| at.0 == register)
            };
            roles.long_lived.extend(live_ins.map(|at| at.0).filter(|&at| is_argument(at)));
        }
        let written = functions.iter().flat_map(|function| {
            function.all_insts().flat_map(|inst| physical_operands(function, inst))
        });
        for (register, _) in written.filter(|at| at.1).collect::<IndexSet<_>>() {
            let above = bytes_above(facts, register);
            if above.iter().any(|slot| roles.entries.contains_key(slot)) {
                roles.clobbered_with.insert(register, above);
            }
        }
        roles.implied_results = unread_copies(functions[0]);
        roles
    }

    fn add(&mut self, function: &Function, inst: Inst, operand: (PhysReg, bool), abi: &Abi) {
        let ((register, is_def), facts) = (operand, function.facts());
        let role = match abi.callee_saved {
            _ if facts.is_reserved_by_default(register) => &mut self.reserved,
            // The prologue saves the link register that a call overwrites.
            _ if function.info(inst).is(Property::Call) => return,
            Some(mask) if is_partly_preserved(facts, mask, register) => &mut self.callee_saved,
            None if is_def && is_allocatable(facts, register) => &mut self.perhaps_callee_saved,
            _ => return,
        };
        role.extend(is_def.then_some(register));
        self.long_lived.insert(register);
        self.add_entry(function, inst, register);
    }

    /// The input is what is left of the register after its parts that are inputs already.
    fn add_entry(&mut self, function: &Function, inst: Inst, register: PhysReg) {
        let facts = function.facts();
        let copy = function.results(inst).next().filter(|_| function.opcode(inst) == op::COPY);
        let copy = copy.filter(|&reg| function.ty(reg).is_valid());
        let width = copy.map_or(natural_width(facts, register), |reg| function.ty(reg).bits());
        let slots = slots(facts, register, width);
        let start = slots.iter().take_while(|slot| self.entries.contains_key(slot)).count();
        let mut name = format!("${}", facts.register_name(register));
        if start > 0 {
            name += &format!(" from bit {}", 8 * start);
        }
        let kind = copy.filter(|_| start == 0).map_or(Kind::Bits, |reg| Kind::of(function, reg));
        let entry = Rc::new(Entry { name, width: 8 * (slots.len() - start) as u32, kind });
        for (&slot, number) in slots[start..].iter().zip(0..) {
            self.entries.entry(slot).or_insert((entry.clone(), number));
        }
    }
}

fn is_allocatable(facts: &Facts, register: PhysReg) -> bool {
    let mut classes = facts.all_classes().map(|class| facts.class(class));
    classes.any(|class| class.is_allocatable() && class.contains(register))
}

/// The bytes above a register that have no name of their own, and so are written with it.
fn bytes_above(facts: &Facts, register: PhysReg) -> Vec<Slot> {
    let is_unnamed = |slot: &Slot| facts.minimal_class(slot.0).is_none();
    let wholes = facts.super_registers(register).filter(|&whole| {
        let mut parts = facts.sub_registers(whole).map(|(_, part)| part);
        parts.all(|part| facts.registers_overlap(part, register) || is_unnamed(&(part, 0)))
    });
    let widest = wholes.map(|whole| (natural_width(facts, whole), whole)).max();
    let all = widest.map(|(width, whole)| slots(facts, whole, width)).unwrap_or_default();
    let own = slots(facts, register, natural_width(facts, register));
    all.into_iter().filter(|slot| !own.contains(slot)).collect()
}

fn is_partly_preserved(facts: &Facts, mask: RegMask, register: PhysReg) -> bool {
    let mut parts = facts.sub_registers(register).map(|(_, part)| part).chain([register]);
    parts.any(|part| facts.mask_preserves(mask, part))
}

/// The registers that are copied to for no call, return or other instruction of the same block.
fn unread_copies(function: &Function) -> IndexSet<PhysReg> {
    let mut found = IndexSet::new();
    for &block in function.blocks() {
        let mut unread = IndexSet::new();
        for inst in function.insts(block) {
            for (register, is_def) in physical_operands(function, inst) {
                if is_def && function.opcode(inst) == op::COPY {
                    unread.insert(register);
                } else if !is_def && function.opcode(inst) != op::COPY {
                    unread.shift_remove(&register);
                }
            }
        }
        found.extend(unread);
    }
    found
}

struct Read<'a, 'w> {
    world: &'a mut World<'w>,
    facts: &'static Facts,
    register: PhysReg,
    slot: Slot,
}

impl Read<'_, '_> {
    /// What the byte holds on entry, or at the time that `suffix` and `position` name.
    fn input(&mut self, suffix: &str, position: &[Term]) -> Byte {
        let Some((entry, number)) = self.world.plan.roles.entries.get(&self.slot) else {
            let (part, bit) = (self.facts.register_name(self.slot.0), self.slot.1);
            let name = format!("${part} at bit {bit}{suffix}");
            return Byte::of(self.world.input(&name, position, 8, None), 0);
        };
        let (name, wish) = (entry.name.clone() + suffix, self.world.draw(entry.kind, entry.width));
        Byte::of(self.world.input(&name, position, entry.width, wish), *number)
    }
}

impl Reader<Change> for Read<'_, '_> {
    fn effects(&mut self, change: &Change, effects: &mut Vec<(Term, Byte)>) {
        let (facts, part) = (self.facts, self.slot.0);
        let byte = match change {
            Change::Written(bytes) => bytes.iter().find(|at| at.0 == self.slot).map(|at| at.1),
            Change::Clobbered { preserved, name, position } => {
                let is_preserved = facts.is_reserved_by_default(self.register)
                    || match preserved {
                        Preserved::Mask(mask) => facts.mask_preserves(*mask, part),
                        Preserved::Listed(all) => all.contains(&part),
                    };
                (!is_preserved).then(|| self.input(&format!(" {name}"), &[*position]))
            }
        };
        effects.extend(byte.map(|byte| (Term::TRUE, byte)));
    }

    fn initial(&mut self) -> Byte {
        self.input("", &[])
    }
}

impl Machine<'_, '_> {
    /// How many bits an operand without a type stands for: as many as it was last given.
    pub(super) fn register_width(&self, register: PhysReg) -> u32 {
        let given = self.register_widths.get(&register).copied();
        given.unwrap_or_else(|| natural_width(self.function.facts(), register))
    }

    pub(super) fn read_register(&mut self, register: PhysReg, width: u32) -> Vec<Lane> {
        let facts = self.function.facts();
        if self.function.subtarget.target.is_zero_register(register) {
            return vec![Term::zero(width).into()];
        }
        let bytes: Vec<Byte> = (slots(facts, register, width).into_iter())
            .map(|slot| {
                self.state.registers.read(&mut Read { world: self.world, facts, register, slot })
            })
            .collect();
        Byte::join(&bytes)
    }

    pub(super) fn write_register(&mut self, register: PhysReg, lanes: &[Lane]) {
        let width = Lane::total_width(lanes);
        let slots = slots(self.function.facts(), register, width);
        let mut bytes: Vec<_> = slots.into_iter().zip(Byte::split(lanes)).collect();
        if let Some(above) = self.world.plan.roles.clobbered_with.get(&register) {
            let (evaluator, count) = (&mut self.world.evaluator, above.len() as u32);
            let rest = Byte::split(&[evaluator.choose(8 * count).into()]);
            bytes.extend(above.iter().copied().zip(rest));
        }
        self.state.registers.push(Change::Written(bytes));
        self.register_widths.insert(register, width);
    }

    /// A register that an instruction names.
    pub(super) fn observe_register(&mut self, register: PhysReg) -> Observed {
        self.observe_bits(register, self.register_width(register))
    }

    /// All of a register, whatever part of it was set.
    pub(super) fn observe_whole_register(&mut self, register: PhysReg) -> Observed {
        self.observe_bits(register, natural_width(self.function.facts(), register))
    }

    fn observe_bits(&mut self, register: PhysReg, width: u32) -> Observed {
        let name = format!("${}", self.function.facts().register_name(register));
        Observed { name, register: Some(register), lanes: self.read_register(register, width) }
    }

    /// Forgets the registers that the masks of a call do not preserve.
    pub(super) fn clobber_by_masks(&mut self, call: Inst, name: &'static str, position: Term) {
        for &operand in self.function.operands(call) {
            let preserved = match operand {
                Operand::RegMask(mask) => Preserved::Mask(RegMask(mask as _)),
                Operand::CustomRegMask(list) => {
                    let registers = self.function.list(list).iter();
                    Preserved::Listed(registers.map(|&number| PhysReg(number as _)).collect())
                }
                _ => continue,
            };
            self.state.registers.push(Change::Clobbered { preserved, name, position });
        }
    }
}
