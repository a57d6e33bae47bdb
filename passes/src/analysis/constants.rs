//! Looking through copies and casts, to a definition or a constant.

use rllc_mir::{Float, Function, Inst, Int, Opcode, Operand, VReg, op};
use smallvec::SmallVec;

/// How far a chain of copies or casts is followed. Unreachable code can hold a cycle of them.
pub(super) const CHAIN_LIMIT: usize = 64;

/// The definition of `reg`, if it has this opcode.
#[inline]
pub fn def_if(func: &Function, reg: VReg, opcode: Opcode) -> Option<Inst> {
    func.def(reg).filter(|&inst| func.opcode(inst) == opcode)
}

/// The register that `reg` is a copy of, through generic copies and `G_ASSERT_*` hints.
#[doc(alias = "getSrcRegIgnoringCopies")]
#[inline]
pub fn skip_copies(func: &Function, reg: VReg) -> VReg {
    match func.def(reg).map(|inst| func.opcode(inst)) {
        Some(opcode) if opcode == op::COPY || opcode.is_hint() => follow_copies(func, reg),
        _ => reg,
    }
}

fn follow_copies(func: &Function, mut reg: VReg) -> VReg {
    for _ in 0..CHAIN_LIMIT {
        let Some(inst) = func.def(reg) else { break };
        if func.opcode(inst) != op::COPY && !func.opcode(inst).is_hint() {
            break;
        }
        match func.operand(inst, 1).as_vreg() {
            Some(source) if func.ty(source).is_valid() => reg = source,
            _ => break,
        }
    }
    reg
}

#[doc(alias = "getDefIgnoringCopies")]
#[inline]
pub fn def_through_copies(func: &Function, reg: VReg) -> Option<Inst> {
    func.def(skip_copies(func, reg))
}

#[doc(alias = "getOpcodeDef")]
#[inline]
pub fn def_through_copies_if(func: &Function, reg: VReg, opcode: Opcode) -> Option<Inst> {
    def_if(func, skip_copies(func, reg), opcode)
}

/// The value of `reg`, if a `G_CONSTANT` defines it.
#[doc(alias = "getIConstantVRegVal")]
#[inline]
pub fn direct_constant(func: &Function, reg: VReg) -> Option<Int> {
    bits_of(func, def_if(func, reg, op::G_CONSTANT)?)
}

#[doc(alias = "getConstantFPVRegVal")]
#[inline]
pub fn direct_float(func: &Function, reg: VReg) -> Option<Float> {
    func.float(func.operand(def_if(func, reg, op::G_FCONSTANT)?, 1))
}

/// The bits of an integer or float constant.
#[inline]
pub fn direct_bits(func: &Function, reg: VReg) -> Option<Int> {
    let def = func.def(reg)?;
    matches!(func.opcode(def), op::G_CONSTANT | op::G_FCONSTANT).then(|| bits_of(func, def))?
}

/// The bits of a `G_CONSTANT` or `G_FCONSTANT`. Most registers are not constants, so callers test
/// the opcode inline and come here for the rest.
#[inline(never)]
fn bits_of(func: &Function, constant: Inst) -> Option<Int> {
    match func.operands(constant)[1] {
        Operand::Int { width, value } => Some(Int::new(width, value)),
        other => func.int(other).or_else(|| Some(func.float(other)?.to_bits())),
    }
}

/// The constant value of `reg`, looking through copies, `G_TRUNC`, `G_ZEXT`, `G_SEXT` and
/// `G_INTTOPTR`.
#[doc(alias = "getIConstantVRegValWithLookThrough")]
#[inline]
pub fn constant_value(func: &Function, reg: VReg) -> Option<Int> {
    let inst = func.def(reg)?;
    match func.opcode(inst) {
        op::G_CONSTANT => bits_of(func, inst),
        op::COPY | op::G_TRUNC | op::G_SEXT | op::G_ZEXT | op::G_INTTOPTR => {
            cast_constant(func, inst, reg)
        }
        _ => None,
    }
}

#[inline(never)]
fn cast_constant(func: &Function, cast: Inst, reg: VReg) -> Option<Int> {
    use op::*;
    let source = func.def(func.operand(cast, 1).as_vreg()?)?;
    matches!(func.opcode(source), G_CONSTANT | COPY | G_TRUNC | G_SEXT | G_ZEXT | G_INTTOPTR)
        .then(|| Some(trace_constant(func, reg, false, false)?.0))?
}

/// As [`constant_value`], with the constant's own register. It may also look through
/// `G_ANYEXT`, as a sign extension, and take the bits of a `G_FCONSTANT`.
#[doc(alias = "getAnyConstantVRegValWithLookThrough")]
pub fn trace_constant(
    func: &Function,
    mut reg: VReg,
    anyext: bool,
    floats: bool,
) -> Option<(Int, VReg)> {
    let mut casts = SmallVec::<[(Opcode, u32); 4]>::new();
    for _ in 0..CHAIN_LIMIT {
        let inst = func.def(reg)?;
        let value = match func.opcode(inst) {
            op::G_CONSTANT => func.int(func.operand(inst, 1))?,
            op::G_FCONSTANT if floats => func.float(func.operand(inst, 1))?.to_bits(),
            op::G_ANYEXT if !anyext => return None,
            cast @ (op::G_TRUNC | op::G_SEXT | op::G_ZEXT | op::G_ANYEXT | op::G_INTTOPTR) => {
                casts.push((cast, func.ty(reg).bits()));
                reg = func.operand(inst, 1).as_vreg()?;
                continue;
            }
            op::COPY => {
                reg = func.operand(inst, 1).as_vreg()?;
                continue;
            }
            _ => return None,
        };
        let value = casts.iter().rev().fold(value, |value, &(cast, width)| match cast {
            op::G_SEXT | op::G_ANYEXT => value.sext(width),
            _ => value.zext(width),
        });
        return Some((value, reg));
    }
    None
}

/// The value of a float constant, through copies.
#[doc(alias = "getFConstantVRegValWithLookThrough")]
pub fn float_value(func: &Function, reg: VReg) -> Option<Float> {
    direct_float(func, skip_copies(func, reg))
}

/// A float constant or splat. Undef lanes are ignored.
pub fn float_or_splat(func: &Function, reg: VReg) -> Option<Float> {
    if func.ty(reg).is_vector() {
        direct_float(func, splat_source(func, reg, true)?)
    } else {
        float_value(func, reg)
    }
}

/// The value of an integer splat.
#[doc(alias = "getIConstantSplatVal")]
#[inline]
pub fn splat_value(func: &Function, reg: VReg) -> Option<Int> {
    func.ty(reg).is_vector().then(|| value_of_lanes(func, reg))?
}

#[inline(never)]
fn value_of_lanes(func: &Function, reg: VReg) -> Option<Int> {
    let (value, source) = trace_splat(func, reg, false, 0)?;
    def_if(func, source, op::G_CONSTANT).map(|_| value.zext(func.ty(reg).element_bits()))
}

/// The register of the constant that a vector splats. With `allow_undef`, undef lanes are ignored.
pub fn splat_source(func: &Function, reg: VReg, allow_undef: bool) -> Option<VReg> {
    trace_splat(func, reg, allow_undef, 0).map(|(_, source)| source)
}

fn trace_splat(func: &Function, reg: VReg, allow_undef: bool, depth: usize) -> Option<(Int, VReg)> {
    let inst = def_through_copies(func, reg).filter(|_| depth < 8)?;
    let nested = match func.opcode(inst) {
        op::G_CONCAT_VECTORS => true,
        op::G_BUILD_VECTOR | op::G_BUILD_VECTOR_TRUNC => false,
        _ => return None,
    };
    let mut splat: Option<(Int, VReg)> = None;
    for part in func.inputs(inst) {
        let lane = if nested {
            trace_splat(func, part, allow_undef, depth + 1)
        } else {
            trace_constant(func, part, true, true)
        };
        match (lane, &splat) {
            (None, _) if allow_undef && def_if(func, part, op::G_IMPLICIT_DEF).is_some() => {}
            (Some(lane), None) => splat = Some(lane),
            (Some(lane), Some(splat)) if lane.0 == splat.0 => {}
            _ => return None,
        }
    }
    splat
}

/// [`constant_value`] of a scalar, [`splat_value`] of a vector.
#[doc(alias = "isConstantOrConstantSplatVector")]
#[inline]
pub fn constant_or_splat(func: &Function, reg: VReg) -> Option<Int> {
    if func.ty(reg).is_vector() { splat_value(func, reg) } else { constant_value(func, reg) }
}
