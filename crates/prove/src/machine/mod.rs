//! Runs a function, on constants or on unknowns, and records what can be observed of it.
//!
//! Blocks run in reverse post-order, each under the condition that it is reached, so all paths of
//! a function without loops are covered in one run. A loop is followed only while every branch is
//! decided, as it is on constants.

mod access;
mod control;
mod storage;
mod trace;

use indexmap::IndexSet;
use rllc_mir::{Function, Inst, Module, Operand, PhysReg, Property, Reg, RegFlags, Type, VReg, op};
use rustc_hash::FxHashMap;

use crate::semantics::{self, Argument, Evaluator, Flags, Lane, Operation, Value};
use crate::term::{self, Term};
use storage::{Byte, Registers};
pub use trace::{Event, Observation, Trace};

/// Bounds the memory of a run; an undef with many uses can need exponentially many terms.
const MAX_TERMS: usize = 2_000_000;

/// A function, with the module that holds its metadata.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub function: &'a Function,
    pub module: &'a Module,
}

/// Why a run did not end.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
pub enum Stop {
    #[error("it has a loop")]
    Loop,
    #[error("it is too large")]
    TooLarge,
    #[error("{0} is not modelled with these operands")]
    Unsupported(&'static str),
}

/// What the runs of both sides agree on.
#[derive(Default)]
pub struct Shared {
    /// Whether each volatile or atomic access must stay as it is, rather than only its effect.
    keeps_volatile_accesses: bool,
    /// The physical registers that count as results where no return names any.
    implied_results: IndexSet<PhysReg>,
    has_frame: bool,
    globals: IndexSet<String>,
    registers: Registers,
}

impl Shared {
    pub fn new(before: &Function, keeps_volatile_accesses: bool) -> Shared {
        let copies = before.all_insts().filter(|&inst| before.opcode(inst) == op::COPY);
        Shared {
            keeps_volatile_accesses,
            implied_results: copies
                .filter_map(|inst| before.operand(inst, 0).as_reg()?.as_physical())
                .collect(),
            has_frame: before.all_insts().any(|inst| before.opcode(inst) == op::G_FRAME_INDEX),
            ..Shared::default()
        }
    }
}

struct Register {
    value: Value,
    was_read: bool,
    /// Whether it may be derived from the address of a stack object or a global.
    from_object: bool,
}

struct Machine<'a> {
    function: &'a Function,
    module: &'a Module,
    evaluator: &'a mut Evaluator,
    shared: &'a mut Shared,
    values: FxHashMap<VReg, Register>,
    /// Whether the address of an object has gone to memory or to a physical register.
    has_escape: bool,
    event_count: Term,
    trace: Trace,
}

pub fn run(
    Code { function, module }: Code<'_>,
    evaluator: &mut Evaluator,
    shared: &mut Shared,
) -> Result<Trace, Stop> {
    shared.registers = std::mem::take(&mut shared.registers).restarted();
    let frame_end = access::frame_address(function.frame.objects.len() as i32);
    let mut machine = Machine {
        function,
        module,
        evaluator,
        shared,
        values: FxHashMap::default(),
        has_escape: false,
        event_count: Term::zero(32),
        trace: Trace { frame_end, ..Trace::default() },
    };
    machine.run_blocks()?;
    Ok(machine.trace)
}

impl Machine<'_> {
    fn unsupported(&self, inst: Inst) -> Stop {
        Stop::Unsupported(self.function.info(inst).name())
    }

    /// The type of a register operand. One that has none is a scalar of its size.
    fn type_of(&self, inst: Inst, index: usize) -> Result<Type, Stop> {
        let (function, facts) = (self.function, self.function.facts());
        let operand =
            function.operands(inst).get(index).and_then(|operand| operand.as_reg_operand());
        let operand = operand.filter(|operand| operand.subreg.0 == 0);
        let ty = operand.and_then(|operand| match operand.reg.as_virtual() {
            Some(reg) if function.ty(reg).is_valid() => Some(function.ty(reg)),
            Some(reg) => Some(Type::scalar(facts.class(function.class(reg)?).size())),
            None => {
                Some(Type::scalar(self.shared.registers.width(facts, operand.reg.as_physical()?)))
            }
        });
        ty.filter(|&ty| semantics::is_modelled(ty)).ok_or_else(|| self.unsupported(inst))
    }

    fn operand(&mut self, inst: Inst, index: usize) -> Result<Value, Stop> {
        let ty = self.type_of(inst, index)?;
        let reg = self.function.operand(inst, index).as_reg().unwrap_or_default();
        if let Some(register) = reg.as_physical() {
            return Ok(Value::cut(&self.read_physical(register, ty.bits()), 0, ty));
        }
        Ok(match reg.as_virtual().and_then(|reg| self.values.get_mut(&reg)) {
            Some(register) if register.was_read => self.evaluator.use_again(&register.value),
            Some(register) => {
                register.was_read = true;
                register.value.clone()
            }
            None => (0..ty.lanes()).map(|_| self.evaluator.undef(ty.element_bits())).collect(),
        })
    }

    fn read_physical(&mut self, register: PhysReg, width: u32) -> Vec<Lane> {
        let facts = self.function.facts();
        Byte::join(&self.shared.registers.read(self.evaluator, facts, register, width))
    }

    fn has_object_pointer(&self, inst: Inst) -> bool {
        let from_object = |reg| self.values.get(&reg).is_some_and(|register| register.from_object);
        self.function.inputs(inst).any(from_object)
    }

    fn define(&mut self, inst: Inst, index: usize, mut value: Value) -> Result<(), Stop> {
        let function = self.function;
        let reg = function.operand(inst, index).as_reg().ok_or_else(|| self.unsupported(inst))?;
        if self.evaluator.conventions.source_makes_no_poison && self.evaluator.is_source() {
            self.evaluator.undefined_if(Term::any(value.iter().map(|lane| lane.poison)));
        }
        if let Some(register) = reg.as_physical() {
            self.shared.registers.write(self.evaluator, function.facts(), register, &value);
        } else if let Some(reg) = reg.as_virtual() {
            // Outside SSA form, another path may have given the register its value.
            if let Some(old) = self.values.get(&reg).filter(|_| function.defs(reg).nth(1).is_some())
            {
                value = Value::select(self.evaluator.reached, &value, &old.value);
            }
            let from_object = self.has_object_pointer(inst)
                || self.address_operand(inst).is_some()
                || self.has_escape && !function.memory(inst).is_empty();
            self.values.insert(reg, Register { value, was_read: false, from_object });
        }
        Ok(())
    }

    fn address_operand(&self, inst: Inst) -> Option<Operand> {
        let opcode = self.function.opcode(inst);
        matches!(opcode, op::G_FRAME_INDEX | op::G_GLOBAL_VALUE | op::G_CONSTANT_POOL)
            .then(|| self.function.operand(inst, 1))
    }

    /// Runs an instruction that is not a branch or a phi.
    fn step(&mut self, inst: Inst) -> Result<(), Stop> {
        let function = self.function;
        if term::count() > MAX_TERMS {
            return Err(Stop::TooLarge);
        }
        self.enter(inst);
        if function.opcode(inst) == op::G_STORE {
            let stored = function.operand(inst, 0).as_vreg().and_then(|reg| self.values.get(&reg));
            self.has_escape |= stored.is_some_and(|register| register.from_object);
        }
        if let Some(address) = self.address_operand(inst).and_then(|operand| self.address(operand))
        {
            let width = self.type_of(inst, 0)?.bits();
            return self.define(inst, 0, Value::scalar(Term::int(width, address)));
        }
        if function.opcode(inst) == op::COPY && self.copy(inst)? || self.access_memory(inst)? {
            return Ok(());
        }
        if self.compute(inst)? { Ok(()) } else { self.run_opaque(inst) }
    }

    /// Names the choices that `inst` makes after the register that it defines.
    fn enter(&mut self, inst: Inst) {
        let function = self.function;
        let reg = function.operands(inst).first().and_then(|operand| operand.as_reg());
        match reg.and_then(Reg::as_virtual).and_then(|reg| function.vreg_name(reg)) {
            Some(name) => self.evaluator.move_to(function.text(name)),
            None => self.evaluator.move_to(reg),
        }
    }

    fn address(&mut self, operand: Operand) -> Option<i64> {
        match operand {
            Operand::FrameIndex(index) => Some(access::frame_address(index)),
            Operand::ConstantPool { index, offset, flags: 0 } => {
                Some(access::pool_address(index).wrapping_add(offset))
            }
            Operand::Global { name, offset, flags: 0 } => {
                let (number, _) =
                    self.shared.globals.insert_full(self.function.text(name).to_owned());
                Some(access::global_address(number).wrapping_add(offset))
            }
            _ => None,
        }
    }

    /// A copy from or to a physical register takes its size from the other operand.
    fn copy(&mut self, inst: Inst) -> Result<bool, Stop> {
        let physical =
            |index| self.function.operand(inst, index).as_reg().and_then(Reg::as_physical);
        let value = match (physical(0), physical(1)) {
            (Some(_), _) => self.operand(inst, 1)?,
            (None, Some(source)) => {
                let ty = self.type_of(inst, 0)?;
                Value::cut(&self.read_physical(source, ty.bits()), 0, ty)
            }
            (None, None) => return Ok(false),
        };
        self.define(inst, 0, value).map(|()| true)
    }

    /// Runs an instruction that the semantics knows.
    fn compute(&mut self, inst: Inst) -> Result<bool, Stop> {
        let function = self.function;
        let (opcode, operands) = (function.opcode(inst), function.explicit_operands(inst));
        let (name, is_own) = (function.info(inst).name(), opcode.is_target_specific());
        if is_own && !name.starts_with("G_") || function.intrinsic(inst).is_some() {
            return Ok(false);
        }
        let registers = (0..operands.len()).filter(|&index| operands[index].as_reg().is_some());
        let types =
            registers.map(|index| self.type_of(inst, index)).collect::<Result<Vec<_>, _>>()?;
        if types.is_empty() || !is_own && !semantics::is_well_typed(opcode, &types) {
            return Ok(false);
        }
        let result_count = function.def_count(inst);
        let mut arguments = Vec::new();
        for (index, &operand) in operands.iter().enumerate().skip(result_count) {
            let bits =
                || function.int(operand).or_else(|| Some(function.float(operand)?.to_bits()));
            arguments.push(match operand {
                Operand::Reg(_) => Argument::Value(self.operand(inst, index)?),
                Operand::Imm(value) => Argument::Number(Term::int(64, value)),
                Operand::Predicate(predicate) => Argument::Predicate(predicate),
                _ => match (bits(), function.shuffle_mask(operand)) {
                    (Some(bits), _) => Argument::Number(bits.into()),
                    (_, Some(mask)) => Argument::Mask(mask.to_vec()),
                    _ => return Ok(false),
                },
            });
            if function.float(operand).is_some_and(|x| x.format == rllc_mir::FloatFormat::BFloat) {
                self.trace.caveat = Some("bfloat is not modelled".to_owned());
            }
        }
        let mut set = function.flags(inst);
        if semantics::is_float_operand(opcode, 1) {
            set |= self.evaluator.conventions.float_flags;
        }
        let flags = Flags { set, conditional: Vec::new() };
        let results = &types[..result_count];
        let operation = Operation { opcode, flags: &flags, results, arguments: &arguments };
        let values = match is_own {
            true => self.evaluator.evaluate_by_name(name, &operation),
            false => self.evaluator.evaluate(&operation),
        };
        let Some(values) = values else { return Ok(false) };
        for (index, value) in values.into_iter().enumerate() {
            self.define(inst, index, value)?;
        }
        Ok(true)
    }

    /// The name of an instruction with its fixed operands, and the registers that it reads.
    fn describe(&mut self, inst: Inst) -> Result<Event, Stop> {
        let function = self.function;
        let mut event = Event::new(function.info(inst).name().to_owned(), Vec::new());
        for (index, &operand) in function.operands(inst).iter().enumerate() {
            let fixed = match operand {
                Operand::Reg(read) => {
                    let is_ignored = read.flags.intersects(RegFlags::DEF | RegFlags::UNDEF);
                    if let Some(register) = read.reg.as_physical().filter(|_| !is_ignored) {
                        event.operands.push(self.named_register(register));
                    } else if read.reg.is_virtual() && !is_ignored {
                        let lanes = self.operand(inst, index)?.to_vec();
                        event.operands.push((format!("operand {index}"), lanes));
                    }
                    continue;
                }
                Operand::RegMask(_) | Operand::CustomRegMask(_) | Operand::Metadata(_) => continue,
                Operand::Imm(value) => value.to_string(),
                Operand::Global { name, offset, .. }
                | Operand::ExternalSymbol { name, offset, .. } => {
                    let offset = if offset == 0 { String::new() } else { format!("{offset:+}") };
                    format!("@{}{offset}", function.text(name))
                }
                Operand::Intrinsic(id) => function.facts().intrinsic_name(id).to_owned(),
                Operand::Float(_) => format!("{:?}", function.float(operand)),
                Operand::WideInt(_) => format!("{:?}", function.int(operand)),
                Operand::ShuffleMask(list) => format!("{:?}", function.list(list)),
                _ => format!("{operand:?}"),
            };
            event.name += &format!(" {fixed}");
        }
        Ok(event)
    }

    fn named_register(&mut self, register: PhysReg) -> (String, Vec<Lane>) {
        let facts = self.function.facts();
        let lanes = self.read_physical(register, self.shared.registers.width(facts, register));
        (format!("${}", facts.register_name(register)), lanes)
    }

    /// Runs an instruction of unknown meaning: an event if it has effects, or else a function.
    fn run_opaque(&mut self, inst: Inst) -> Result<(), Stop> {
        let function = self.function;
        let info = function.info(inst);
        let mut event = self.describe(inst)?;
        let touches_memory = [Property::Call, Property::MayLoad, Property::MayStore];
        event.sees_memory = touches_memory.into_iter().any(|property| info.is(property));
        event.is_opaque = true;
        let is_event = event.sees_memory || info.is(Property::SideEffects);
        let lanes = event.operands.iter().flat_map(|(_, lanes)| lanes);
        let poison = Term::any(lanes.map(|lane| lane.poison));
        let whole =
            |(_, lanes): &(_, Vec<Lane>)| Lane::slice(lanes, 0, Lane::total_width(lanes)).bits;
        let arguments: Vec<Term> = event.operands.iter().map(whole).collect();
        let name = event.name.clone();
        let position = is_event.then(|| self.record(event));
        if let Some(position) =
            position.filter(|_| info.is(Property::Call) || info.is(Property::MayStore))
        {
            self.trace.memory.forget(self.evaluator.reached, position);
        }
        self.trace.has_call |= info.is(Property::Call);
        let results = function.operands(inst).iter().enumerate().filter(|(_, o)| o.is_def());
        for (index, _) in results {
            let ty = self.type_of(inst, index)?;
            let lane = match position {
                Some(position) => {
                    let name = format!("operand {index} after event");
                    self.evaluator.input(&name, &[position], ty.bits()).into()
                }
                None => {
                    let name =
                        if index == 0 { name.clone() } else { format!("{name}, result {index}") };
                    // Which lanes poison reaches is not known either.
                    let poison = match poison {
                        Term::FALSE => poison,
                        _ => poison & self.evaluator.opaque(&name, &[poison], 1),
                    };
                    Lane { bits: self.evaluator.opaque(&name, &arguments, ty.bits()), poison }
                }
            };
            self.define(inst, index, Value::cut(&[lane], 0, ty))?;
        }
        Ok(())
    }

    /// Adds an event where the run is now, and returns how many came before it.
    fn record(&mut self, mut event: Event) -> Term {
        event.when = self.evaluator.reached;
        event.position = self.event_count;
        event.memory_version = self.trace.memory.version();
        self.trace.events.push(event);
        let next = self.event_count + self.event_count.like(1);
        std::mem::replace(&mut self.event_count, next)
    }
}
