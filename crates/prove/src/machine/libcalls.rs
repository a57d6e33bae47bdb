//! Calls of the run-time libraries, which mean what the operations that they replace mean.

use rllc_mir::{
    Inst, MemFlags, MemOperand, MemSource, Opcode, Operand, PhysReg, Property, Type, op,
};

use super::access::Pointer;
use super::copies::Source;
use super::{Machine, Origin, Stop};
use crate::semantics::{Argument, Flags, Lane, Operation, Value};
use crate::term::Term;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scalar {
    Integer(u32),
    Float(u32),
}

pub(super) struct Routine {
    opcode: Opcode,
    result: Scalar,
    parameters: Vec<Scalar>,
}

/// libm's functions on doubles, with their numbers of parameters.
const LIBM: [(&str, Opcode, usize); 29] = [
    ("sin", op::G_FSIN, 1),
    ("cos", op::G_FCOS, 1),
    ("tan", op::G_FTAN, 1),
    ("asin", op::G_FASIN, 1),
    ("acos", op::G_FACOS, 1),
    ("atan", op::G_FATAN, 1),
    ("atan2", op::G_FATAN2, 2),
    ("sinh", op::G_FSINH, 1),
    ("cosh", op::G_FCOSH, 1),
    ("tanh", op::G_FTANH, 1),
    ("exp", op::G_FEXP, 1),
    ("exp2", op::G_FEXP2, 1),
    ("exp10", op::G_FEXP10, 1),
    ("log", op::G_FLOG, 1),
    ("log2", op::G_FLOG2, 1),
    ("log10", op::G_FLOG10, 1),
    ("pow", op::G_FPOW, 2),
    ("fmod", op::G_FREM, 2),
    ("floor", op::G_FFLOOR, 1),
    ("ceil", op::G_FCEIL, 1),
    ("trunc", op::G_INTRINSIC_TRUNC, 1),
    ("round", op::G_INTRINSIC_ROUND, 1),
    ("roundeven", op::G_INTRINSIC_ROUNDEVEN, 1),
    ("rint", op::G_FRINT, 1),
    ("nearbyint", op::G_FNEARBYINT, 1),
    ("sqrt", op::G_FSQRT, 1),
    ("fma", op::G_FMA, 3),
    ("fmin", op::G_FMINNUM, 2),
    ("fmax", op::G_FMAXNUM, 2),
];

/// The stems of compiler-rt's names, each with its operation on integers and on floats.
const ARITHMETIC: [(&str, Option<Opcode>, Option<Opcode>); 7] = [
    ("add", None, Some(op::G_FADD)),
    ("sub", None, Some(op::G_FSUB)),
    ("mul", Some(op::G_MUL), Some(op::G_FMUL)),
    ("div", Some(op::G_SDIV), Some(op::G_FDIV)),
    ("udiv", Some(op::G_UDIV), None),
    ("mod", Some(op::G_SREM), None),
    ("umod", Some(op::G_UREM), None),
];

const CONVERSIONS: [(&str, Opcode); 6] = [
    ("extend", op::G_FPEXT),
    ("trunc", op::G_FPTRUNC),
    ("fix", op::G_FPTOSI),
    ("fixuns", op::G_FPTOUI),
    ("float", op::G_SITOFP),
    ("floatun", op::G_UITOFP),
];

impl Scalar {
    /// Takes a machine mode, such as `df`, off the end of a name.
    fn split_off(name: &str) -> Option<(&str, Scalar)> {
        let (stem, mode) = name.split_at_checked(name.len().checked_sub(2)?)?;
        let bits = [("h", 16), ("s", 32), ("d", 64), ("t", 128)];
        let (_, bits) = bits.into_iter().find(|(letter, _)| mode.starts_with(letter))?;
        let kinds = [('i', Scalar::Integer(bits)), ('f', Scalar::Float(bits))];
        Some((stem, kinds.into_iter().find(|&(letter, _)| mode.ends_with(letter))?.1))
    }

    fn bits(self) -> u32 {
        let (Scalar::Integer(bits) | Scalar::Float(bits)) = self;
        bits
    }
}

fn routine(name: &str, pointer_bits: u32) -> Option<Routine> {
    let word = Scalar::Integer(pointer_bits);
    let block =
        |opcode, second| Routine { opcode, result: word, parameters: vec![word, second, word] };
    match name {
        "memcpy" => return Some(block(op::G_MEMCPY, word)),
        "memmove" => return Some(block(op::G_MEMMOVE, word)),
        "memset" => return Some(block(op::G_MEMSET, Scalar::Integer(8))),
        _ => {}
    }
    let Some(name) = name.strip_prefix("__") else {
        return LIBM.iter().find_map(|&(stem, opcode, count)| {
            let suffixes = [("f", 32), ("", 64), ("l", 128)];
            let (_, bits) =
                suffixes.into_iter().find(|at| name.strip_prefix(stem) == Some(at.0))?;
            Some(Routine {
                opcode,
                result: Scalar::Float(bits),
                parameters: vec![Scalar::Float(bits); count],
            })
        });
    };
    if let Some((stem, result)) = name.strip_suffix('3').and_then(Scalar::split_off) {
        let &(_, integer, float) = ARITHMETIC.iter().find(|at| at.0 == stem)?;
        let opcode = if matches!(result, Scalar::Float(_)) { float } else { integer }?;
        return Some(Routine { opcode, result, parameters: vec![result; 2] });
    }
    let (name, result) = Scalar::split_off(name.strip_suffix('2').unwrap_or(name))?;
    let (stem, parameter) = Scalar::split_off(name)?;
    let &(_, opcode) = CONVERSIONS.iter().find(|at| at.0 == stem)?;
    Some(Routine { opcode, result, parameters: vec![parameter] })
}

impl Machine<'_, '_> {
    /// The routine that `inst` calls, and the registers of its result and of each parameter.
    pub(super) fn library_call(&self, inst: Inst) -> Option<(Routine, Vec<Vec<PhysReg>>)> {
        let (function, abi) = (self.function, &self.world.plan.abi);
        let word = self.world.plan.layout.address_width;
        let Operand::ExternalSymbol { name, offset: 0, .. } = *function.operands(inst).first()?
        else {
            return None;
        };
        let is_modelled =
            function.info(inst).is(Property::Call) && !self.module.data_layout().is_big_endian;
        let routine = routine(function.text(name), word).filter(|_| is_modelled)?;
        let assign = |scalars: &[Scalar]| -> Option<Vec<Vec<PhysReg>>> {
            let (mut integers, mut floats) =
                (abi.integer_arguments.iter(), abi.float_arguments.iter());
            let registers = |&scalar: &Scalar| match scalar {
                Scalar::Float(bits) if bits <= abi.float_bits => Some(vec![*floats.next()?]),
                _ if scalar.bits() > 2 * word => None,
                _ => (0..scalar.bits().div_ceil(word)).map(|_| integers.next().copied()).collect(),
            };
            scalars.iter().map(registers).collect()
        };
        let mut registers = assign(&[routine.result])?;
        registers.extend(assign(&routine.parameters)?);
        let reads = function.operands(inst).iter().filter(|operand| operand.is_use());
        let reads: Vec<PhysReg> =
            reads.filter_map(|operand| operand.as_reg()?.as_physical()).collect();
        let is_read = |&wanted: &PhysReg| {
            reads.iter().any(|&at| function.facts().registers_overlap(at, wanted))
        };
        registers[1..].iter().flatten().all(is_read).then_some((routine, registers))
    }

    fn is_extended_word(&self, scalar: Scalar) -> bool {
        let plan = self.world.plan;
        scalar == Scalar::Integer(32) && plan.abi.extends_words && plan.layout.address_width > 32
    }

    fn read_argument(&mut self, scalar: Scalar, registers: &[PhysReg]) -> Lane {
        let is_extended = self.is_extended_word(scalar);
        let width = if is_extended { 64 } else { scalar.bits() / registers.len() as u32 };
        let parts: Vec<Lane> =
            registers.iter().map(|&at| self.read_typed(at, Type::scalar(width))[0]).collect();
        let lane = Lane::slice(&parts, 0, scalar.bits());
        lane.poison_if(
            Term::from(is_extended) & !parts[0].bits.fits(scalar.bits().min(width), true),
        )
    }

    pub(super) fn call_library(&mut self, inst: Inst) -> Result<bool, Stop> {
        let Some((routine, registers)) = self.library_call(inst) else { return Ok(false) };
        let parameters = routine.parameters.iter().zip(&registers[1..]);
        let arguments: Vec<Lane> =
            parameters.map(|(&scalar, at)| self.read_argument(scalar, at)).collect();
        let mut result = match super::copies::is_memcpy_family(routine.opcode) {
            true => self.call_block_routine(routine.opcode, &arguments),
            false => {
                let arguments: Vec<_> =
                    arguments.iter().map(|&at| Argument::Value(Value::scalar(at))).collect();
                let (flags, results) = (&Flags::default(), &[Type::scalar(routine.result.bits())]);
                let operation =
                    Operation { opcode: routine.opcode, flags, results, arguments: &arguments };
                self.evaluate(&operation).ok_or_else(|| self.unsupported(inst))?[0][0]
            }
        };
        if !self.world.plan.roles.implied_results.is_empty() {
            self.trace.caveat =
                Some("a library call may overwrite a result that no return names".to_owned());
        }
        let name = ["after the old code's library call", "after the new code's library call"];
        let place = Term::int(32, crate::semantics::hash(inst) as i64);
        self.clobber_by_masks(inst, name[self.side as usize], place);
        if self.is_extended_word(routine.result) {
            result = result.map(|bits| bits.sext(64));
        }
        let width = result.bits.width() / registers[0].len() as u32;
        for (&register, at) in registers[0].iter().zip(0..) {
            self.write_register(register, &[Lane::slice(&[result], at * width, width)]);
            self.register_widths.remove(&register);
        }
        Ok(true)
    }

    /// Returns the destination, as `memcpy` and its kin do.
    fn call_block_routine(&mut self, opcode: Opcode, arguments: &[Lane]) -> Lane {
        let pointer =
            |lane: Lane| Pointer { lane, address_space: 0, origin: self.origin_of_bits(lane.bits) };
        let memory = &MemOperand::new(MemFlags::empty(), Type::scalar(8), MemSource::Unknown, 1);
        let source = match opcode {
            op::G_MEMSET => Source::Repeated(arguments[1]),
            _ => Source::Copied {
                pointer: pointer(arguments[1]),
                memory,
                may_overlap: opcode == op::G_MEMMOVE,
            },
        };
        self.fill(pointer(arguments[0]), memory, arguments[2], source);
        arguments[0]
    }

    /// The origin of the virtual register that was copied to an argument's register.
    fn origin_of_bits(&self, bits: Term) -> Origin {
        let (function, pointers) = (self.function, &self.world.plan.side(self.side).pointers);
        let copies = function.all_insts().filter(|&inst| {
            function.opcode(inst) == op::COPY && function.operand(inst, 0).as_vreg().is_none()
        });
        let mut sources = copies.filter_map(|copy| function.operand(copy, 1).as_vreg());
        let holds = |reg: &_| self.values.get(reg).is_some_and(|at| at.value[0].bits == bits);
        sources.find(holds).map_or(Origin::Unknown, |reg| pointers.origin(reg))
    }
}
