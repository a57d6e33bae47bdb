//! The loads and stores that one instruction performs.

use super::values::fills_registers;
use super::*;
use crate::addressing::{CONSTANT, CONSTANT_32_BIT, FLAT, GLOBAL, LOCAL, PRIVATE, REGION};
use crate::subtarget::has_flat_scratch;

/// The most bits that one instruction moves.
fn widest_access(query: &Query, subtarget: &Subtarget) -> u32 {
    let (has_wide, narrow) = match query.types[1].address_space() {
        GLOBAL | CONSTANT | CONSTANT_32_BIT if query.opcode == G_LOAD => return 512,
        GLOBAL | CONSTANT | CONSTANT_32_BIT => return 128,
        PRIVATE => (has_flat_scratch(subtarget), 32),
        LOCAL => (subtarget.has(feature::CI_INSTS), 64),
        _ => (subtarget.has(feature::GFX9_INSTS) || query.access.is_atomic(), 32),
    };
    if has_wide { 128 } else { narrow }
}

/// Whether an access may be aligned to less than its size.
pub fn tolerates_misalignment(query: &Query, subtarget: &Subtarget) -> bool {
    let (bits, align) = (query.access.ty.bits(), query.access.align);
    let is_on = |feature| subtarget.has(feature) && subtarget.has(feature::UNALIGNED_ACCESS_MODE);
    let has_lds_bug = subtarget.has(feature::LDS_MISALIGNED_BUG) && !subtarget.has(feature::CUMODE);
    match query.types[1].address_space() {
        LOCAL if bits == 64 && align >= 4 && query.is_one_of(&[S64, V2S32]) => true,
        LOCAL | REGION if has_lds_bug && bits > 32 => false,
        LOCAL | REGION if is_on(feature::UNALIGNED_DS_ACCESS) => true,
        // A misaligned LDS access can use `ds_read2` or `ds_write2` on its two halves.
        LOCAL | REGION => match bits {
            64 => align >= 4 && subtarget.has(feature::CI_INSTS),
            128 => align >= 8,
            _ => false,
        },
        FLAT | PRIVATE => align >= 4 || is_on(feature::UNALIGNED_SCRATCH_ACCESS),
        _ => align >= 4 || is_on(feature::UNALIGNED_BUFFER_ACCESS),
    }
}

pub fn is_single_access(query: &Query, subtarget: &Subtarget) -> bool {
    let [ty, pointer, ..] = query.types;
    let memory = query.access.ty;
    let has_size = match memory.bits() {
        8 | 16 | 32 | 64 | 128 | 256 | 512 => true,
        96 => subtarget.has(feature::CI_INSTS),
        _ => false,
    };
    // Wider values are accessed as vectors of 32- or 64-bit numbers.
    let has_shape = ty.bits() <= 64
        || (ty.is_vector() && !ty.has_pointers() && matches!(ty.element_bits(), 32 | 64));
    let is_half = ty == S16 && subtarget.has(feature::REAL_TRUE16);
    let is_aligned = query.access.align >= memory.bytes().into();
    (fills_registers(ty) || is_half)
        && has_shape
        && has_size
        && (memory.bits() == ty.bits() || ty == S32)
        && pointer.address_space() != CONSTANT_32_BIT
        && memory.bits() <= widest_access(query, subtarget)
        && (is_aligned || tolerates_misalignment(query, subtarget))
}

pub fn is_extending_load(query: &Query, subtarget: &Subtarget) -> bool {
    let has_space = match query.types[1].address_space() {
        GLOBAL | LOCAL | CONSTANT | PRIVATE => true,
        FLAT => subtarget.has(feature::FLAT_ADDRESS_SPACE),
        _ => false,
    };
    let is_listed = has_space
        && query.is_access(&[(S32, 8), (S32, 16)])
        && query.access.align >= query.access.ty.bytes().into();
    is_listed || is_single_access(query, subtarget)
}
