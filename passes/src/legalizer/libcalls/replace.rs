//! The libcall and arguments for each opcode.

use rllc_mir::op::*;
use rllc_mir::{AtomicOrdering, Opcode, Predicate, Type, VReg};

use super::{CallValue, Libcall, create_libcall, names};
use crate::legalizer::families::stack::{Place, pointer_type};
use crate::legalizer::shorthand::{binary, compare_into};
use crate::legalizer::{Outcome, Unable, hooks, immediate, index_type, registers, replaced};
use crate::{Dest, MachineIRBuilder};

pub(in crate::legalizer) fn libcall(b: &mut MachineIRBuilder<'_>) -> Outcome {
    match b.func.opcode(b.root) {
        G_MEMCPY => memory(b, "memcpy"),
        G_MEMMOVE => memory(b, "memmove"),
        G_MEMSET => memory(b, "memset"),
        G_BZERO => memory(b, "bzero"),
        G_GET_FPENV => get_state(b, "fegetenv"),
        G_GET_FPMODE => get_state(b, "fegetmode"),
        G_SET_FPENV | G_RESET_FPENV => set_state(b, "fesetenv"),
        G_SET_FPMODE | G_RESET_FPMODE => set_state(b, "fesetmode"),
        G_ATOMIC_CMPXCHG => atomic(b, "cas"),
        G_ATOMICRMW_XCHG => atomic(b, "swp"),
        G_ATOMICRMW_ADD | G_ATOMICRMW_SUB => atomic(b, "ldadd"),
        G_ATOMICRMW_AND => atomic(b, "ldclr"),
        G_ATOMICRMW_OR => atomic(b, "ldset"),
        G_ATOMICRMW_XOR => atomic(b, "ldeor"),
        G_FCMP => comparison(b),
        G_FSINCOS | G_FMODF => two_results(b),
        opcode => computation(b, opcode),
    }?;
    replaced(b)
}

/// A function of the root's inputs that returns its result.
fn computation(b: &mut MachineIRBuilder<'_>, opcode: Opcode) -> Outcome {
    let result = b.func.results(b.root).next().ok_or(Unable)?;
    let inputs: Vec<VReg> = b.func.inputs(b.root).collect();
    let input_type = b.func.ty(*inputs.first().ok_or(Unable)?);
    let name = &names::function_for(opcode, b.func.ty(result), input_type)?;
    let mut arguments: Vec<CallValue> = inputs.iter().copied().map(CallValue::float).collect();
    let mut result = CallValue::float(result);
    match opcode {
        G_MUL | G_SDIV | G_UDIV | G_SREM | G_UREM => {
            arguments.iter_mut().chain([&mut result]).for_each(|value| value.is_float = false);
        }
        G_FPTOSI | G_FPTOUI | G_LROUND | G_LLROUND | G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT => {
            result.is_float = false;
        }
        G_SITOFP | G_UITOFP => {
            let is_signed = opcode == G_SITOFP
                || input_type == Type::S32
                    && b.pass.backend.target().abi(b.func, b.pass.requested_abi()).extends_words;
            let extension = if is_signed { G_SEXT } else { G_ZEXT };
            arguments[0] = CallValue { extension, ..CallValue::integer(inputs[0]) };
        }
        G_FPOWI | G_FLDEXP => {
            arguments[1] = CallValue { extension: G_SEXT, ..CallValue::integer(inputs[1]) };
        }
        _ => {}
    }
    let call = Libcall::new(name, &arguments, Some(result));
    create_libcall(b, &Libcall { may_be_tail_call: true, ..call })
}

/// `sincos` stores both results through pointers; `modf` returns its first.
fn two_results(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let (opcode, [first, second, value]) = (b.func.opcode(b.root), registers(&b.context()));
    let ty = b.func.ty(value);
    let name = names::function_for(opcode, ty, ty)?;
    let (returned, stored) = match opcode {
        G_FMODF => (Some(CallValue::float(first)), &[second][..]),
        _ => (None, &[first, second][..]),
    };
    let slots: Vec<Place> = stored.iter().map(|_| Place::temporary(b, ty)).collect();
    let mut arguments = vec![CallValue::float(value)];
    arguments.extend(slots.iter().map(|slot| CallValue::integer(slot.address)));
    create_libcall(b, &Libcall::new(&name, &arguments, returned))?;
    for (slot, &result) in slots.iter().zip(stored) {
        slot.load(b, result);
    }
    Ok(())
}

fn comparison(b: &mut MachineIRBuilder<'_>) -> Outcome {
    use Predicate::*;
    let [result] = registers(&b.context());
    let (both, tests) = match b.func.operand(b.root, 1).as_predicate().ok_or(Unable)? {
        FloatUeq => (G_OR, [FloatOeq, FloatUno]),
        FloatOne => (G_AND, [FloatUne, FloatOrd]),
        single => return compare_by_call(b, result.into(), single).map(drop),
    };
    let ty = b.func.ty(result).into();
    let verdicts = [compare_by_call(b, ty, tests[0])?, compare_by_call(b, ty, tests[1])?];
    b.build_from(both, result, &verdicts);
    Ok(())
}

/// A soft-float comparison returns an integer to compare with zero under the same predicate. For a
/// NaN it returns a value that makes that predicate false.
fn compare_by_call(
    b: &mut MachineIRBuilder<'_>,
    dest: Dest,
    predicate: Predicate,
) -> Outcome<VReg> {
    use Predicate::*;
    let (func, test) = match predicate {
        FloatOeq => ("eq", Eq),
        FloatUne if b.func.operand(b.root, 1) == FloatUne.into() => ("ne", Ne),
        FloatUne => ("eq", Ne),
        FloatOge => ("ge", Sge),
        FloatUlt => ("ge", Slt),
        FloatOlt => ("lt", Slt),
        FloatUge => ("lt", Sge),
        FloatOle => ("le", Sle),
        FloatUgt => ("le", Sgt),
        FloatOgt => ("gt", Sgt),
        FloatUle => ("gt", Sle),
        FloatUno => ("unord", Ne),
        FloatOrd => ("unord", Eq),
        _ => return Err(Unable),
    };
    let [_, left, right] = registers(&b.context());
    let name = format!("__{func}{}2", names::float_mode(b.func.ty(left))?);
    let (order, arguments) = (b.func.new_vreg(Type::S32), [left, right].map(CallValue::float));
    create_libcall(b, &Libcall::new(&name, &arguments, Some(CallValue::integer(order))))?;
    let zero = b.constant(Type::S32, 0);
    Ok(compare_into(b, dest, test, order, zero))
}

fn memory(b: &mut MachineIRBuilder<'_>, name: &str) -> Outcome {
    let arguments: Vec<CallValue> = b.func.inputs(b.root).map(CallValue::integer).collect();
    let call = Libcall {
        returns_first_argument: b.func.opcode(b.root) != G_BZERO,
        may_be_tail_call: immediate(&b.context(), arguments.len())? != 0,
        ..Libcall::new(name, &arguments, None)
    };
    create_libcall(b, &call)
}

fn get_state(b: &mut MachineIRBuilder<'_>, name: &str) -> Outcome {
    let [state] = registers(&b.context());
    let slot = Place::temporary(b, b.func.ty(state));
    create_libcall(b, &Libcall::new(name, &[CallValue::integer(slot.address)], None))?;
    slot.load(b, state);
    Ok(())
}

/// The C library takes the address -1 for the default state.
fn set_state(b: &mut MachineIRBuilder<'_>, name: &str) -> Outcome {
    let state = b.func.inputs(b.root).next();
    let address = if let Some(state) = state {
        let slot = Place::temporary(b, b.func.ty(state));
        slot.store(b, state);
        slot.address
    } else {
        let default = b.constant(index_type(b.func), -1);
        b.cast(pointer_type(b.func), default)
    };
    let arguments = [CallValue::integer(address)];
    let call = Libcall::new(name, &arguments, None);
    create_libcall(b, &Libcall { may_be_tail_call: state.is_none(), ..call })
}

fn atomic(b: &mut MachineIRBuilder<'_>, operation: &str) -> Outcome {
    use AtomicOrdering::*;
    let prefix = hooks(b.pass).calling_convention().ok_or(Unable)?.atomic_prefix().ok_or(Unable)?;
    let access = *b.func.memory(b.root).first().ok_or(Unable)?;
    let ordering = match (access.ordering, access.failure_ordering) {
        (AcquireRelease | SequentiallyConsistent, _)
        | (_, SequentiallyConsistent)
        | (Release, Acquire) => "acq_rel",
        (Acquire, _) | (_, Acquire) => "acq",
        (Release, _) => "rel",
        _ => "relax",
    };
    let name = format!("{prefix}{operation}{}_{ordering}", access.ty.bytes());
    let (opcode, [old, address, value]) = (b.func.opcode(b.root), registers(&b.context()));
    let mut from_constant = |opcode, constant| {
        let constant = b.constant(b.func.ty(value), constant);
        binary(b, opcode, constant, value)
    };
    let value = match opcode {
        G_ATOMICRMW_AND => from_constant(G_XOR, -1),
        G_ATOMICRMW_SUB => from_constant(G_SUB, 0),
        _ => value,
    };
    let values = [value].into_iter().chain(b.func.inputs(b.root).nth(2)).chain([address]);
    let arguments: Vec<CallValue> = values.map(CallValue::integer).collect();
    create_libcall(b, &Libcall::new(&name, &arguments, Some(CallValue::integer(old))))
}
