//! Floating-point arithmetic, and conversions to integers.

use rllc_mir::op::*;
use rllc_mir::{Float, FloatFormat, InstFlags, Int, Opcode, Predicate, Type, VReg};

use crate::legalizer::operands::{cast_result, map_input, map_result};
use crate::legalizer::shorthand::{binary, compare};
use crate::legalizer::{Outcome, Unable, registers, replaced, require};
use crate::{Context, Dest, MachineIRBuilder, operands};

/// Whether the result and all inputs are floats, and a wider float can stand in for them.
pub fn is_arithmetic(opcode: Opcode) -> bool {
    matches!(
        opcode,
        G_FADD
            | G_FSUB
            | G_FMUL
            | G_FDIV
            | G_FREM
            | G_FMA
            | G_FMAD
            | G_FSQRT
            | G_FPOW
            | G_FNEG
            | G_FABS
            | G_FCOPYSIGN
            | G_FCANONICALIZE
            | G_FMINNUM
            | G_FMAXNUM
            | G_FMINNUM_IEEE
            | G_FMAXNUM_IEEE
            | G_FMINIMUM
            | G_FMAXIMUM
            | G_FMINIMUMNUM
            | G_FMAXIMUMNUM
            | G_FCEIL
            | G_FFLOOR
            | G_FRINT
            | G_FNEARBYINT
            | G_INTRINSIC_TRUNC
            | G_INTRINSIC_ROUND
            | G_INTRINSIC_ROUNDEVEN
            | G_FSIN
            | G_FCOS
            | G_FTAN
            | G_FASIN
            | G_FACOS
            | G_FATAN
            | G_FATAN2
            | G_FSINH
            | G_FCOSH
            | G_FTANH
            | G_FEXP
            | G_FEXP2
            | G_FEXP10
            | G_FLOG
            | G_FLOG2
            | G_FLOG10
    )
}

/// The bits of the fraction field, for the IEEE format of this width.
pub fn fraction_bits(width: u32) -> Outcome<u32> {
    match width {
        16 => Ok(10),
        32 => Ok(23),
        64 => Ok(52),
        128 => Ok(112),
        _ => Err(Unable),
    }
}

fn gives_signed(cx: &Context<'_>) -> bool {
    matches!(cx.func.opcode(cx.root), G_FPTOSI | G_FPTOSI_SAT)
}

/// Converts to the wide type, then clamps to the range of the narrow one.
pub fn widen_fptoi_sat(b: &mut MachineIRBuilder<'_>, wide: Type) {
    let is_signed = gives_signed(&b.context());
    map_result(b, 0, wide, |b, result, converted| {
        let magnitude = b.func.ty(result).element_bits() - u32::from(is_signed);
        let greatest = Int::low_bits(wide.element_bits(), magnitude);
        let upper = b.int_constant(wide, &greatest);
        let clamped = if is_signed {
            let lower = b.int_constant(wide, &!&greatest);
            let capped = binary(b, G_SMIN, converted, upper);
            binary(b, G_SMAX, capped, lower)
        } else {
            binary(b, G_UMIN, converted, upper)
        };
        b.build(G_TRUNC, result, operands![clamped])
    });
}

/// Every finite half fits in 16 bits and a sign.
pub fn narrow_fptoi(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let is_signed = gives_signed(&b.context());
    // An infinity must saturate at the ends of the wide type.
    if matches!(b.func.opcode(b.root), G_FPTOSI_SAT | G_FPTOUI_SAT) {
        return lower_fptoi_sat(b);
    }
    require(b.func.operand_type(b.root, 1).element() == Type::S16)?;
    require(narrow.element_bits() >= 16 + u32::from(is_signed))?;
    cast_result(b, 0, narrow, if is_signed { G_SEXT } else { G_ZEXT });
    Ok(())
}

/// An exponent too large for the narrow type overflows just as the largest one that fits.
pub fn narrow_fldexp(b: &mut MachineIRBuilder<'_>, narrow: Type) {
    map_input(b, 2, |b, exponent| {
        let (ty, bits) = (b.func.ty(exponent), narrow.element_bits());
        let lower = b.int_constant(ty, &Int::signed_min(bits));
        let raised = binary(b, G_SMAX, exponent, lower);
        let upper = b.int_constant(ty, &Int::signed_max(bits));
        let clamped = binary(b, G_SMIN, raised, upper);
        b.build(G_TRUNC, narrow, operands![clamped])
    });
}

/// One end of an integer type's range, and the nearest float that is inside the range.
struct Bound {
    integer: Int,
    float: Float,
    is_exact: bool,
}

impl Bound {
    fn new(format: FloatFormat, integer: Int, is_signed: bool) -> Bound {
        let converts_back = |float: Float| float.to_int(integer.width(), is_signed);
        let mut float = Float::from_int(format, &integer, is_signed);
        if converts_back(float).is_none() {
            // The conversion rounded away from zero. The next float towards zero has the next
            // smaller bit pattern.
            float.bits -= 1;
        }
        Bound { is_exact: converts_back(float).as_ref() == Some(&integer), integer, float }
    }
}

pub fn lower_fptoi_sat(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([result, value], is_signed) = (registers(&b.context()), gives_signed(&b.context()));
    let (ty, float_type) = (b.func.ty(result), b.func.ty(value));
    let format = FloatFormat::of_width(float_type.element_bits()).ok_or(Unable)?;
    let bits = ty.element_bits();
    let (conversion, range) = match is_signed {
        true => (G_FPTOSI, [Int::signed_min(bits), Int::signed_max(bits)]),
        false => (G_FPTOUI, [Int::zero(bits), Int::all_ones(bits)]),
    };
    let [lower, upper] = range.map(|end| Bound::new(format, end, is_signed));
    // A NaN ends up at the lower bound, which is right only if that is zero.
    let dest = if is_signed { Dest::from(ty) } else { result.into() };
    let saturated = if lower.is_exact && upper.is_exact {
        let raised = clamp(b, value, Predicate::FloatOgt, lower.float, InstFlags::empty());
        let clamped = clamp(b, raised, Predicate::FloatOlt, upper.float, InstFlags::NNAN);
        b.build(conversion, dest, operands![clamped])
    } else {
        let mut converted = b.build(conversion, ty, operands![value]);
        for (bound, beyond, dest) in
            [(lower, Predicate::FloatUlt, ty.into()), (upper, Predicate::FloatOgt, dest)]
        {
            let limit = b.float_constant(float_type, bound.float);
            let is_beyond = compare(b, beyond, value, limit);
            let end = b.int_constant(ty, &bound.integer);
            converted = b.build_from(G_SELECT, dest, &[is_beyond, end, converted]);
        }
        converted
    };
    if is_signed {
        let is_nan = compare(b, Predicate::FloatUno, value, value);
        let zero = b.constant(ty, 0);
        b.build_from(G_SELECT, result, &[is_nan, zero, saturated]);
    }
    replaced(b)
}

/// `value` if it is `inside` the limit, and otherwise the limit.
fn clamp(
    b: &mut MachineIRBuilder<'_>,
    value: VReg,
    inside: Predicate,
    limit: Float,
    flags: InstFlags,
) -> VReg {
    let ty = b.func.ty(value);
    let limit = b.float_constant(ty, limit);
    let is_inside =
        b.build_with(G_FCMP, ty.with_element(Type::S1), operands![inside, value, limit], flags);
    b.build_with(G_SELECT, ty, operands![is_inside, value, limit], flags)
}
