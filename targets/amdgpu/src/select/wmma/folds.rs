//! What the operands of a WMMA or SWMMAC can absorb.

use rllc_amdgpu_facts::op;
use rllc_mir::{Function, Opcode, VReg};
use rllc_passes::analysis::{constant_value, def_if, float_or_splat, skip_copies, splat_value};
use smallvec::SmallVec;

use crate::select::modifiers::{ABS, NEG, NEG_HI};
use crate::subtarget::{INLINE_INTEGERS, is_inline_float};

/// The words of a matrix.
pub type Parts = SmallVec<[VReg; 8]>;

/// The sign operations that can be folded, from the outermost in, and their modifiers.
pub const FACTOR_SIGNS: &[(Opcode, i64)] = &[(op::G_FNEG, NEG | NEG_HI)];
pub const ACCUMULATOR_SIGNS: &[(Opcode, i64)] = &[(op::G_FNEG, NEG), (op::G_FABS, ABS)];

/// The inline constant in every element of `matrix`, if there is one.
pub fn inline_splat(func: &Function, matrix: VReg) -> Option<i64> {
    match splat_value(func, matrix) {
        Some(integer) => integer.to_i64().filter(|value| INLINE_INTEGERS.contains(value)),
        None => float_or_splat(func, matrix)
            .filter(|&value| is_inline_float(&func.subtarget, value))
            .and_then(|value| value.to_bits().to_i64()),
    }
}

/// The inputs of `parts`, if this opcode defines them all.
fn strip_all(func: &Function, parts: &[VReg], opcode: Opcode) -> Option<Parts> {
    parts.iter().map(|&part| Some(func.vreg(def_if(func, part, opcode)?, 1))).collect()
}

/// The parts of a matrix less the operations that they all have, and the modifiers for these.
pub fn fold_signs(
    func: &Function,
    matrix: VReg,
    foldable: &[(Opcode, i64)],
) -> Option<(Parts, i64)> {
    let joins = match func.ty(matrix).element_bits() {
        16 => op::G_CONCAT_VECTORS,
        _ => op::G_BUILD_VECTOR,
    };
    let mut parts: Parts = func.inputs(def_if(func, matrix, joins)?).collect();
    let mut modifiers = 0;
    for &(opcode, bits) in foldable {
        if let Some(stripped) = strip_all(func, &parts, opcode) {
            (parts, modifiers) = (stripped, modifiers | bits);
        }
    }
    (modifiers != 0 && func.ty(parts[0]).bits() == 32).then_some((parts, modifiers))
}

/// A register that has the sparsity index as one of its `bits`-wide fields, and which field.
pub fn index_field(func: &Function, index: VReg, bits: u32) -> Option<(VReg, i64)> {
    let def = func.def(skip_copies(func, index))?;
    let (whole, offset) = match func.opcode(def) {
        op::G_LSHR => (func.vreg(def, 1), constant_value(func, func.vreg(def, 2))?.to_i64()?),
        op::G_ZEXT | op::G_ANYEXT | op::G_MERGE_VALUES if bits == 32 => {
            let word = skip_copies(func, func.vreg(def, 1));
            let unmerge = def_if(func, word, op::G_UNMERGE_VALUES)?;
            let is_upper = func.def_count(unmerge) == 2 && func.vreg(unmerge, 1) == word;
            (func.inputs(unmerge).next().filter(|_| is_upper)?, 32)
        }
        _ => return None,
    };
    let (size, bits) = (i64::from(func.ty(whole).bits()), i64::from(bits));
    let is_field = size == (2 * bits).max(32) && (0..size).contains(&offset) && offset % bits == 0;
    is_field.then_some((whole, offset / bits))
}
