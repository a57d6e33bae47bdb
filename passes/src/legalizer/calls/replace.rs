//! Which call, with which arguments, does the work of each opcode.

use rllc_mir::op::*;
use rllc_mir::{AtomicOrdering, Opcode, Predicate, Type, VReg};

use super::{CallValue, LibraryCall, call_library, names};
use crate::legalizer::families::stack::{Place, pointer_type};
use crate::legalizer::shorthand::{binary, compare_into};
use crate::legalizer::{Outcome, Unable, hooks, immediate, index_type, registers, replaced};
use crate::{Context, Dest};

pub(in crate::legalizer) fn replace_by_call(cx: &mut Context<'_>) -> Outcome {
    match cx.opcode(cx.root) {
        G_MEMCPY => memory(cx, "memcpy"),
        G_MEMMOVE => memory(cx, "memmove"),
        G_MEMSET => memory(cx, "memset"),
        G_BZERO => memory(cx, "bzero"),
        G_GET_FPENV => get_state(cx, "fegetenv"),
        G_GET_FPMODE => get_state(cx, "fegetmode"),
        G_SET_FPENV | G_RESET_FPENV => set_state(cx, "fesetenv"),
        G_SET_FPMODE | G_RESET_FPMODE => set_state(cx, "fesetmode"),
        G_ATOMIC_CMPXCHG => atomic(cx, "cas"),
        G_ATOMICRMW_XCHG => atomic(cx, "swp"),
        G_ATOMICRMW_ADD | G_ATOMICRMW_SUB => atomic(cx, "ldadd"),
        G_ATOMICRMW_AND => atomic(cx, "ldclr"),
        G_ATOMICRMW_OR => atomic(cx, "ldset"),
        G_ATOMICRMW_XOR => atomic(cx, "ldeor"),
        G_FCMP => comparison(cx),
        G_FSINCOS | G_FMODF => two_results(cx),
        opcode => computation(cx, opcode),
    }?;
    replaced(cx)
}

/// A function of the root's inputs that returns its result.
fn computation(cx: &mut Context<'_>, opcode: Opcode) -> Outcome {
    let result = cx.results(cx.root).next().ok_or(Unable)?;
    let inputs: Vec<VReg> = cx.inputs(cx.root).collect();
    let input_type = cx.ty(*inputs.first().ok_or(Unable)?);
    let name = &names::function_for(opcode, cx.ty(result), input_type)?;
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
            let natural = if opcode == G_SITOFP { G_SEXT } else { G_ZEXT };
            let extension =
                hooks(cx).calling_convention().integer_extension(cx, input_type, natural);
            arguments[0] = CallValue { extension, ..CallValue::integer(inputs[0]) };
        }
        G_FPOWI | G_FLDEXP => {
            arguments[1] = CallValue { extension: G_SEXT, ..CallValue::integer(inputs[1]) };
        }
        _ => {}
    }
    let call = LibraryCall::new(name, &arguments, Some(result));
    call_library(cx, &LibraryCall { may_be_tail_call: true, ..call })
}

/// `sincos` stores both results through pointers; `modf` returns its first.
fn two_results(cx: &mut Context<'_>) -> Outcome {
    let (opcode, [first, second, value]) = (cx.opcode(cx.root), registers(cx));
    let ty = cx.ty(value);
    let name = names::function_for(opcode, ty, ty)?;
    let (returned, stored) = match opcode {
        G_FMODF => (Some(CallValue::float(first)), &[second][..]),
        _ => (None, &[first, second][..]),
    };
    let slots: Vec<Place> = stored.iter().map(|_| Place::temporary(cx, ty)).collect();
    let mut arguments = vec![CallValue::float(value)];
    arguments.extend(slots.iter().map(|slot| CallValue::integer(slot.address)));
    call_library(cx, &LibraryCall::new(&name, &arguments, returned))?;
    for (slot, &result) in slots.iter().zip(stored) {
        slot.load(cx, result);
    }
    Ok(())
}

fn comparison(cx: &mut Context<'_>) -> Outcome {
    use Predicate::*;
    let [result] = registers(cx);
    let (both, tests) = match cx.operand(cx.root, 1).as_predicate().ok_or(Unable)? {
        FloatUeq => (G_OR, [FloatOeq, FloatUno]),
        FloatOne => (G_AND, [FloatUne, FloatOrd]),
        single => return compare_by_call(cx, result.into(), single).map(drop),
    };
    let ty = cx.ty(result).into();
    let verdicts = [compare_by_call(cx, ty, tests[0])?, compare_by_call(cx, ty, tests[1])?];
    cx.build_from(both, result, &verdicts);
    Ok(())
}

/// Each function returns an integer that relates to zero as its arguments do to each other, and
/// that fails the function's own test if one is a NaN.
fn compare_by_call(cx: &mut Context<'_>, dest: Dest, predicate: Predicate) -> Outcome<VReg> {
    use Predicate::*;
    let (function, test) = match predicate {
        FloatOeq => ("eq", Eq),
        FloatUne if cx.operand(cx.root, 1) == FloatUne.into() => ("ne", Ne),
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
    let [_, left, right] = registers(cx);
    let name = format!("__{function}{}2", names::float_mode(cx.ty(left))?);
    let (order, arguments) = (cx.new_vreg(Type::S32), [left, right].map(CallValue::float));
    call_library(cx, &LibraryCall::new(&name, &arguments, Some(CallValue::integer(order))))?;
    let zero = cx.constant(Type::S32, 0);
    Ok(compare_into(cx, dest, test, order, zero))
}

fn memory(cx: &mut Context<'_>, name: &str) -> Outcome {
    let arguments: Vec<CallValue> = cx.inputs(cx.root).map(CallValue::integer).collect();
    let call = LibraryCall {
        returns_first_argument: cx.opcode(cx.root) != G_BZERO,
        may_be_tail_call: immediate(cx, arguments.len())? != 0,
        ..LibraryCall::new(name, &arguments, None)
    };
    call_library(cx, &call)
}

fn get_state(cx: &mut Context<'_>, name: &str) -> Outcome {
    let [state] = registers(cx);
    let slot = Place::temporary(cx, cx.ty(state));
    call_library(cx, &LibraryCall::new(name, &[CallValue::integer(slot.address)], None))?;
    slot.load(cx, state);
    Ok(())
}

/// The C library takes the address -1 for the default state.
fn set_state(cx: &mut Context<'_>, name: &str) -> Outcome {
    let state = cx.inputs(cx.root).next();
    let address = if let Some(state) = state {
        let slot = Place::temporary(cx, cx.ty(state));
        slot.store(cx, state);
        slot.address
    } else {
        let default = cx.constant(index_type(cx), -1);
        cx.cast(pointer_type(cx), default)
    };
    let arguments = [CallValue::integer(address)];
    let call = LibraryCall::new(name, &arguments, None);
    call_library(cx, &LibraryCall { may_be_tail_call: state.is_none(), ..call })
}

fn atomic(cx: &mut Context<'_>, operation: &str) -> Outcome {
    use AtomicOrdering::*;
    let prefix = hooks(cx).calling_convention().atomic_prefix().ok_or(Unable)?;
    let access = *cx.memory(cx.root).first().ok_or(Unable)?;
    let ordering = match (access.ordering, access.failure_ordering) {
        (AcquireRelease | SequentiallyConsistent, _)
        | (_, SequentiallyConsistent)
        | (Release, Acquire) => "acq_rel",
        (Acquire, _) | (_, Acquire) => "acq",
        (Release, _) => "rel",
        _ => "relax",
    };
    let name = format!("{prefix}{operation}{}_{ordering}", access.ty.bytes());
    let (opcode, [old, address, value]) = (cx.opcode(cx.root), registers(cx));
    let mut from_constant = |opcode, constant| {
        let constant = cx.constant(cx.ty(value), constant);
        binary(cx, opcode, constant, value)
    };
    let value = match opcode {
        G_ATOMICRMW_AND => from_constant(G_XOR, -1),
        G_ATOMICRMW_SUB => from_constant(G_SUB, 0),
        _ => value,
    };
    let values = [value].into_iter().chain(cx.inputs(cx.root).nth(2)).chain([address]);
    let arguments: Vec<CallValue> = values.map(CallValue::integer).collect();
    call_library(cx, &LibraryCall::new(&name, &arguments, Some(CallValue::integer(old))))
}
