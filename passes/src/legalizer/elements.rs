//! The `FewerElements` and `MoreElements` actions: splitting a vector operation, or padding it.

use rllc_mir::op::*;
use rllc_mir::{InstFlags, Opcode, Operand, Type, VReg};

use super::families::{floats, lanes, memory, reductions, shuffles, vectors};
use super::operands::{input_indices, input_position, pad_input, pad_result, result_position};
use super::{Outcome, Unable, pieces, replaced, require, shorthand};
use crate::{Context, Dest, MachineIRBuilder};

/// Whether each lane of the results depends on just the same lane of the inputs.
pub(super) fn is_lanewise(opcode: Opcode) -> bool {
    floats::is_arithmetic(opcode)
        || is_division(opcode)
        || matches!(
            opcode,
            G_IMPLICIT_DEF
                | G_PHI
                | G_FREEZE
                | G_SELECT
                | G_ICMP
                | G_FCMP
                | G_SCMP
                | G_UCMP
                | G_ADD
                | G_SUB
                | G_MUL
                | G_SMULH
                | G_UMULH
                | G_AND
                | G_OR
                | G_XOR
                | G_SHL
                | G_LSHR
                | G_ASHR
                | G_FSHL
                | G_FSHR
                | G_ROTL
                | G_ROTR
                | G_SMIN
                | G_SMAX
                | G_UMIN
                | G_UMAX
                | G_ABS
                | G_ABDS
                | G_ABDU
                | G_UADDSAT
                | G_SADDSAT
                | G_USUBSAT
                | G_SSUBSAT
                | G_USHLSAT
                | G_SSHLSAT
                | G_UADDO
                | G_USUBO
                | G_SADDO
                | G_SSUBO
                | G_UADDE
                | G_USUBE
                | G_SADDE
                | G_SSUBE
                | G_UMULO
                | G_SMULO
                | G_BSWAP
                | G_BITREVERSE
                | G_CTPOP
                | G_CTLZ
                | G_CTLZ_ZERO_UNDEF
                | G_CTTZ
                | G_CTTZ_ZERO_UNDEF
                | G_ANYEXT
                | G_ZEXT
                | G_SEXT
                | G_TRUNC
                | G_SEXT_INREG
                | G_TRUNC_SSAT_S
                | G_TRUNC_SSAT_U
                | G_TRUNC_USAT_U
                | G_PTR_ADD
                | G_INTTOPTR
                | G_PTRTOINT
                | G_ADDRSPACE_CAST
                | G_FPEXT
                | G_FPTRUNC
                | G_INTRINSIC_FPTRUNC_ROUND
                | G_SITOFP
                | G_UITOFP
                | G_FPTOSI
                | G_FPTOUI
                | G_FPTOSI_SAT
                | G_FPTOUI_SAT
                | G_LROUND
                | G_LLROUND
                | G_INTRINSIC_LRINT
                | G_INTRINSIC_LLRINT
                | G_FPOWI
                | G_FLDEXP
                | G_FFREXP
                | G_FMODF
                | G_FSINCOS
                | G_IS_FPCLASS
                | G_STRICT_FADD
                | G_STRICT_FSUB
                | G_STRICT_FMUL
                | G_STRICT_FMA
                | G_STRICT_FLDEXP
        )
}

/// An undef divisor may be zero, so these are never padded.
fn is_division(opcode: Opcode) -> bool {
    matches!(opcode, G_SDIV | G_UDIV | G_SREM | G_UREM | G_SDIVREM | G_UDIVREM)
}

fn require_fixed_vectors(cx: &Context<'_>) -> Outcome {
    let mut registers = cx.func.results(cx.root).chain(cx.func.inputs(cx.root));
    require(registers.all(|reg| !cx.func.ty(reg).is_scalable()))
}

#[doc(alias = "fewerElementsVector")]
pub(super) fn fewer_elements(b: &mut MachineIRBuilder<'_>, index: usize, narrow: Type) -> Outcome {
    require_fixed_vectors(&b.context())?;
    match (b.func.opcode(b.root), index) {
        (opcode, _) if is_lanewise(opcode) => split_lanewise(b, narrow.lanes()),
        (G_LOAD | G_STORE, 0) => memory::split(b, narrow),
        (G_UNMERGE_VALUES, 1) => vectors::split_unmerge(b, narrow),
        (G_BUILD_VECTOR, 0) => vectors::split_build_vector(b, narrow),
        (G_CONCAT_VECTORS, 1) => vectors::split_concatenated(b, narrow),
        (G_BITCAST, 0) => vectors::split_bitcast(b, narrow),
        (G_EXTRACT_VECTOR_ELT, 1) | (G_INSERT_VECTOR_ELT, 0) => lanes::split(b, narrow),
        (G_SHUFFLE_VECTOR, 0) => shuffles::halve(b),
        (G_VECREDUCE_SEQ_FADD | G_VECREDUCE_SEQ_FMUL, 2) => reductions::split_ordered(b, narrow),
        (_, 1) => reductions::split(b, narrow),
        _ => Err(Unable),
    }
}

fn split_lanewise(b: &mut MachineIRBuilder<'_>, lanes: u32) -> Outcome {
    require(lanes < b.func.operand_type(b.root, 0).lanes())?;
    let piece_types = |ty: Type| pieces::piece_types(ty, ty.with_lanes(lanes));
    let types: Vec<Vec<Type>> =
        b.func.results(b.root).map(|reg| piece_types(b.func.ty(reg))).collect();
    piecewise(b, &types, |b, _, value| {
        b.func.ty(value).is_vector().then(|| pieces::split_lanes(b, value, lanes))
    })
}

/// Replaces the root by one copy of it for each piece. `types` has the piece types of each result.
/// `split` cuts the input at an operand index, or gives `None` if all copies read it whole.
pub(super) fn piecewise(
    b: &mut MachineIRBuilder<'_>,
    types: &[Vec<Type>],
    mut split: impl FnMut(&mut MachineIRBuilder<'_>, usize, VReg) -> Option<Vec<VReg>>,
) -> Outcome {
    let root = b.root;
    let mut split_inputs = Vec::new();
    for input in input_indices(&b.context()) {
        let value = b.func.vreg(root, input);
        let parts = b.at(input_position(b, input), |b| split(b, input, value));
        split_inputs.extend(parts.map(|parts| (input - types.len(), parts)));
    }
    // Flags hold for each lane of a vector, but not for each part of a split scalar.
    let flags = if b.func.operand_type(root, 0).is_vector() {
        b.func.flags(root)
    } else {
        InstFlags::empty()
    };
    let plain = |operand: &Operand| operand.as_reg().map_or(*operand, Operand::read);
    let mut inputs: Vec<Operand> = b.func.operands(root)[types.len()..].iter().map(plain).collect();
    let mut copies = Vec::new();
    for piece in 0..types[0].len() {
        split_inputs.iter().for_each(|(input, parts)| inputs[*input] = parts[piece].into());
        let dests: Vec<Dest> = types.iter().map(|types| types[piece].into()).collect();
        copies.push(b.build_inst(b.func.opcode(root), &dests, &inputs, flags));
    }
    if b.func.is_phi(root) {
        b.position = result_position(&b.context());
    }
    for result in 0..types.len() {
        let parts: Vec<VReg> = copies.iter().map(|&copy| b.func.vreg(copy, result)).collect();
        pieces::join(b, b.func.vreg(root, result), &parts);
    }
    replaced(b)
}

#[doc(alias = "moreElementsVector")]
pub(super) fn more_elements(b: &mut MachineIRBuilder<'_>, index: usize, wide: Type) -> Outcome {
    require_fixed_vectors(&b.context())?;
    let root = b.root;
    match (b.func.opcode(root), index) {
        (G_SELECT, 1) => {
            let [result, condition] = super::registers(&b.context());
            require(b.func.ty(condition).is_scalar() && b.func.ty(result).lanes() == wide.lanes())?;
            let mask = shorthand::shuffle_splat(b, wide, condition);
            b.func.set_reg(root, 1, mask);
        }
        (G_SELECT, 0) if b.func.operand_type(root, 1).is_vector() => return Err(Unable),
        (opcode, _) if is_lanewise(opcode) && !is_division(opcode) => pad_vectors(b, wide.lanes()),
        (G_INSERT_VECTOR_ELT, 0) => pad_vectors(b, wide.lanes()),
        (G_INSERT, 0) => {
            pad_input(b, 1, wide);
            pad_result(b, 0, wide);
        }
        (G_EXTRACT, 1) => pad_input(b, 1, wide),
        (G_EXTRACT_VECTOR_ELT, 1) => lanes::pad(b, wide),
        (G_LOAD, 0) => pad_result(b, 0, wide),
        (G_STORE, 0) => pad_input(b, 0, wide),
        (G_BITCAST, 0) => {
            let source = b.func.operand_type(root, 1);
            require(source.is_vector() && wide.bits().is_multiple_of(source.element_bits()))?;
            pad_input(b, 1, source.with_lanes(wide.bits() / source.element_bits()));
            pad_result(b, 0, wide);
        }
        (G_BUILD_VECTOR, _) => return vectors::pad_build_vector(b, wide),
        (G_SHUFFLE_VECTOR, _) => return shuffles::pad(b, index, wide),
        _ => return reductions::pad(b, wide),
    }
    Ok(())
}

/// An operation on scalars becomes one on vectors. Otherwise, scalar operands stay as they are.
fn pad_vectors(b: &mut MachineIRBuilder<'_>, lanes: u32) {
    let root = b.root;
    // The undef lanes could violate any poison flag. `nnan` and `ninf` are kept, since they allow
    // cheaper code.
    b.func.remove_flags(root, InstFlags::POISON - InstFlags::NNAN - InstFlags::NINF);
    let is_scalar_operation = !b.func.operand_type(root, 0).is_vector();
    for operand in input_indices(&b.context()).chain(0..b.func.def_count(root)) {
        let ty = b.func.operand_type(root, operand);
        if ty.is_vector() || is_scalar_operation {
            let pad = if operand < b.func.def_count(root) { pad_result } else { pad_input };
            pad(b, operand, ty.with_lanes(lanes));
        }
    }
}
