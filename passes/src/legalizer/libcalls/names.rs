//! The names of libcalls.

use rllc_mir::op::*;
use rllc_mir::{Opcode, Type};

use crate::legalizer::{Outcome, Unable};

/// libgcc's mode name for an integer of this size, as in `__divti3`.
pub(super) fn integer_mode(ty: Type) -> Outcome<&'static str> {
    match ty {
        Type::S32 => Ok("si"),
        Type::S64 => Ok("di"),
        Type::S128 => Ok("ti"),
        _ => Err(Unable),
    }
}

/// libgcc's mode name for a float of this size, as in `__addtf3`.
pub(super) fn float_mode(ty: Type) -> Outcome<&'static str> {
    match ty {
        Type::S16 => Ok("hf"),
        Type::S32 => Ok("sf"),
        Type::S64 => Ok("df"),
        Type::S128 => Ok("tf"),
        _ => Err(Unable),
    }
}

/// The function that does what `opcode` does, given the types of its result and first input.
pub(super) fn function_for(opcode: Opcode, result: Type, input: Type) -> Outcome<String> {
    let integer = |name| Ok(format!("__{name}{}3", integer_mode(input)?));
    let float = |name, operands| match input {
        Type::S16 => Err(Unable),
        _ => Ok(format!("__{name}{}{operands}", float_mode(input)?)),
    };
    match opcode {
        G_MUL => integer("mul"),
        G_SDIV => integer("div"),
        G_UDIV => integer("udiv"),
        G_SREM => integer("mod"),
        G_UREM => integer("umod"),
        G_FADD => float("add", 3),
        G_FSUB => float("sub", 3),
        G_FMUL => float("mul", 3),
        G_FDIV => float("div", 3),
        G_FPOWI => float("powi", 2),
        G_FPEXT => Ok(format!("__extend{}{}2", float_mode(input)?, float_mode(result)?)),
        G_FPTRUNC => Ok(format!("__trunc{}{}2", float_mode(input)?, float_mode(result)?)),
        G_FPTOSI => Ok(format!("__fix{}{}", float_mode(input)?, integer_mode(result)?)),
        G_FPTOUI => Ok(format!("__fixuns{}{}", float_mode(input)?, integer_mode(result)?)),
        G_SITOFP => Ok(format!("__float{}{}", integer_mode(input)?, float_mode(result)?)),
        G_UITOFP => Ok(format!("__floatun{}{}", integer_mode(input)?, float_mode(result)?)),
        _ => {
            let suffix = match input {
                Type::S32 => "f",
                Type::S64 => "",
                Type::S128 => "l",
                _ => return Err(Unable),
            };
            Ok(format!("{}{suffix}", math_function(opcode)?))
        }
    }
}

/// The name in `<math.h>`, for doubles.
fn math_function(opcode: Opcode) -> Outcome<&'static str> {
    Ok(match opcode {
        G_FREM => "fmod",
        G_FMA => "fma",
        G_FSQRT => "sqrt",
        G_FPOW => "pow",
        G_FEXP => "exp",
        G_FEXP2 => "exp2",
        G_FEXP10 => "exp10",
        G_FLOG => "log",
        G_FLOG2 => "log2",
        G_FLOG10 => "log10",
        G_FLDEXP => "ldexp",
        G_FMODF => "modf",
        G_FSIN => "sin",
        G_FCOS => "cos",
        G_FSINCOS => "sincos",
        G_FTAN => "tan",
        G_FASIN => "asin",
        G_FACOS => "acos",
        G_FATAN => "atan",
        G_FATAN2 => "atan2",
        G_FSINH => "sinh",
        G_FCOSH => "cosh",
        G_FTANH => "tanh",
        G_FMINNUM => "fmin",
        G_FMAXNUM => "fmax",
        G_FMINIMUMNUM => "fminimum_num",
        G_FMAXIMUMNUM => "fmaximum_num",
        G_FCEIL => "ceil",
        G_FFLOOR => "floor",
        G_FRINT => "rint",
        G_FNEARBYINT => "nearbyint",
        G_INTRINSIC_TRUNC => "trunc",
        G_INTRINSIC_ROUND => "round",
        G_INTRINSIC_ROUNDEVEN => "roundeven",
        G_LROUND => "lround",
        G_LLROUND => "llround",
        G_INTRINSIC_LRINT => "lrint",
        G_INTRINSIC_LLRINT => "llrint",
        _ => return Err(Unable),
    })
}
