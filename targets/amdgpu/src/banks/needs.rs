//! What each instruction needs of its register operands.

use rllc_amdgpu_facts::feature;
use rllc_amdgpu_facts::op::*;
use rllc_mir::{Function, Inst, Opcode, Type, VReg};
use smallvec::SmallVec;

use super::{intrinsics, typed_operands};
use crate::subtarget::Generation;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Need {
    /// An SGPR.
    Scalar,
    /// A VGPR, even for a boolean.
    Vector,
    /// A VGPR, or a lane mask for a boolean.
    Lanes,
    /// An SGPR. The program promises that all lanes agree, so the first one's value is taken.
    FirstLane,
    /// An SGPR. If lanes differ, a waterfall loop runs the instruction once for each value.
    EachValue,
    /// The matrix of an MFMA: AGPRs, or VGPRs where the processor and the function prefer them.
    Accumulator,
    /// A VGPR, or an SGPR if buffer instructions reach global memory.
    Address,
    /// At least 32 bits, on the instruction's own unit. A narrower input gets this extension.
    Word(Opcode),
    /// A VGPR for each half of a 64-bit value.
    Halves,
    AsItIs,
}

use Need::*;

/// The needs of the register operands in order, results first.
#[derive(Clone, Copy)]
pub enum Row {
    /// The last need repeats.
    Leading(&'static [Need]),
    /// These are the last operands, and the others need a VGPR.
    Trailing(&'static [Need]),
    /// The instruction has a scalar form and a vector form.
    EitherUnit,
}

use Row::*;

pub const SALU: Row = Leading(&[Scalar]);
pub const VALU: Row = Leading(&[Lanes]);

pub fn either_unit_if(has_scalar_form: bool) -> Row {
    if has_scalar_form { EitherUnit } else { VALU }
}

/// For square roots, reciprocals, logarithms and powers of two.
pub fn transcendental(func: &Function, ty: Type) -> Row {
    either_unit_if(func.subtarget.has(feature::PSEUDO_SCALAR_TRANS) && is_scalar_float(ty))
}

fn is_scalar_float(ty: Type) -> bool {
    matches!(ty, Type::S16 | Type::S32)
}

pub type Needs = SmallVec<[(usize, VReg, Need); 8]>;

impl Row {
    /// Each operand's index, register and need. `is_uniform` chooses between the units.
    pub fn needs(self, func: &Function, inst: Inst, is_uniform: bool) -> Needs {
        let count = typed_operands(func, inst).count();
        let need = |place: usize| match self {
            Leading(needs) => needs[place.min(needs.len() - 1)],
            Trailing(needs) => {
                (place + needs.len()).checked_sub(count).map_or(Vector, |at| needs[at])
            }
            EitherUnit if is_uniform => Scalar,
            EitherUnit => Lanes,
        };
        let operands = typed_operands(func, inst).enumerate();
        operands.map(|(place, (index, reg))| (index, reg, need(place))).collect()
    }
}

/// `None` for an instruction that just moves values, that each selector treats in its own way, or
/// that the target lacks.
#[rustfmt::skip]
pub fn row(func: &Function, inst: Inst) -> Option<Row> {
    let ty = |index| func.operand_type(inst, index);
    let has = |feature| func.subtarget.has(feature);
    let scalar_float_if = |fits: bool| either_unit_if(has(feature::SALU_FLOAT) && fits);
    Some(match func.opcode(inst) {
        G_CONSTANT | G_FCONSTANT | G_IMPLICIT_DEF | G_GLOBAL_VALUE | G_FRAME_INDEX | G_BLOCK_ADDR
        | G_READCYCLECOUNTER | G_READSTEADYCOUNTER | G_AMDGPU_WAVE_ADDRESS => SALU,

        G_ADD | G_SUB | G_MUL | G_AND | G_OR | G_XOR | G_SHL | G_LSHR | G_ASHR | G_ABS
        | G_PTR_ADD | G_PTRMASK | G_SBFX | G_UBFX | G_SHUFFLE_VECTOR
        | G_UADDO | G_USUBO | G_UADDE | G_USUBE | G_SADDE | G_SSUBE
        | G_AMDGPU_S_MUL_I64_I32 | G_AMDGPU_S_MUL_U64_U32
        | G_AMDGPU_MAD_I64_I32 | G_AMDGPU_MAD_U64_U32 => EitherUnit,
        G_SMIN | G_SMAX | G_UMIN | G_UMAX => either_unit_if(ty(0) != Type::S64),
        G_UMULH | G_SMULH => either_unit_if(Generation::of(&func.subtarget) >= Generation::Gfx9),

        G_FADD | G_FSUB | G_FMUL | G_FMA
        | G_STRICT_FADD | G_STRICT_FSUB | G_STRICT_FMUL | G_STRICT_FMA
        | G_FFLOOR | G_FCEIL | G_INTRINSIC_TRUNC | G_INTRINSIC_ROUNDEVEN
        | G_FMINNUM | G_FMAXNUM | G_FMINIMUM | G_FMAXIMUM | G_FMINIMUMNUM | G_FMAXIMUMNUM => {
            scalar_float_if(is_scalar_float(ty(0)))
        }
        G_FPTOSI | G_FPTOUI | G_SITOFP | G_UITOFP => {
            scalar_float_if(ty(0).bits() == 32 && ty(1).bits() == 32)
        }
        G_FPEXT | G_FPTRUNC => scalar_float_if(ty(0).bits() != 64 && ty(1).bits() != 64),
        G_FSQRT | G_FEXP2 | G_FLOG2 => transcendental(func, ty(0)),

        G_SADDSAT | G_SSUBSAT | G_UADDSAT | G_USUBSAT | G_BSWAP | G_FSHR
        | G_FMAD | G_FLDEXP | G_STRICT_FLDEXP | G_FMINNUM_IEEE | G_FMAXNUM_IEEE | G_FCANONICALIZE
        | G_IS_FPCLASS | G_INTRINSIC_FPTRUNC_ROUND
        | G_AMDGPU_FMIN_LEGACY | G_AMDGPU_FMAX_LEGACY | G_AMDGPU_RCP_IFLAG | G_AMDGPU_CLAMP
        | G_AMDGPU_CVT_F32_UBYTE0 | G_AMDGPU_CVT_F32_UBYTE1
        | G_AMDGPU_CVT_F32_UBYTE2 | G_AMDGPU_CVT_F32_UBYTE3 | G_AMDGPU_CVT_PK_I16_I32
        | G_AMDGPU_SMED3 | G_AMDGPU_UMED3 | G_AMDGPU_FMED3
        | G_AMDGPU_WHOLE_WAVE_FUNC_SETUP | G_AMDGPU_WHOLE_WAVE_FUNC_RETURN => VALU,

        G_STORE => Leading(&[Vector, Address]),
        G_STACKRESTORE | G_AMDGPU_S_BUFFER_PREFETCH => Leading(&[FirstLane]),
        G_SI_CALL => Trailing(&[EachValue]),
        G_AMDGPU_BVH_INTERSECT_RAY | G_AMDGPU_BVH8_INTERSECT_RAY
        | G_AMDGPU_BVH_DUAL_INTERSECT_RAY => Trailing(&[EachValue]),
        _ if let Some(intrinsic) = func.intrinsic(inst) => intrinsics::row(func, inst, intrinsic)?,
        _ if is_atomic(func, inst) => Leading(&[Vector, Address, Vector]),
        // The descriptor, the index, and the vector and scalar offsets.
        _ if is_buffer_access(func, inst) => Trailing(&[EachValue, Vector, Vector, EachValue]),
        _ => return None,
    })
}

/// Whether it is an atomic read-modify-write through a pointer.
pub fn is_atomic(func: &Function, inst: Inst) -> bool {
    matches!(func.opcode(inst), G_ATOMIC_CMPXCHG | G_AMDGPU_ATOMIC_CMPXCHG)
        || func.info(inst).name().starts_with("G_ATOMICRMW_")
}

fn is_buffer_access(func: &Function, inst: Inst) -> bool {
    let name = func.info(inst).name();
    name.starts_with("G_AMDGPU_BUFFER_") || name.starts_with("G_AMDGPU_TBUFFER_")
}
