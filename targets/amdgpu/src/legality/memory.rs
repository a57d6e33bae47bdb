//! Loads and stores.

use rllc_passes::legality::Access;

use super::*;
use crate::subtarget::has_flat_scratch;

fn space(query: &Query) -> u32 {
    query.types[1].address_space()
}

fn has_three_dwords(subtarget: &Subtarget) -> bool {
    subtarget.has(feature::CI_INSTS)
}

fn uses_ds128(subtarget: &Subtarget) -> bool {
    subtarget.has(feature::CI_INSTS) && subtarget.has(feature::ENABLE_DS128)
}

/// The most bits that one instruction moves.
fn widest_access(query: &Query, subtarget: &Subtarget) -> u32 {
    let (has_wide, narrow) = match space(query) {
        GLOBAL | CONSTANT | CONSTANT_32_BIT | addressing::BUFFER_RESOURCE => {
            return if query.opcode == G_STORE { 128 } else { 512 };
        }
        PRIVATE => (has_flat_scratch(subtarget), 32),
        LOCAL => (uses_ds128(subtarget), 64),
        _ => (subtarget.has(feature::GFX9_INSTS) || query.access.is_atomic(), 32),
    };
    if has_wide { 128 } else { narrow }
}

/// Whether an access may be aligned to less than its size.
pub fn tolerates_misalignment(query: &Query, subtarget: &Subtarget) -> bool {
    let (bits, align) = (query.access.ty.bits(), query.access.align);
    let is_on = |feature| subtarget.has(feature) && subtarget.has(feature::UNALIGNED_ACCESS_MODE);
    let has_lds_bug = subtarget.has(feature::LDS_MISALIGNED_BUG) && !subtarget.has(feature::CUMODE);
    match space(query) {
        LOCAL if bits == 64 && align >= 4 && query.is_one_of(&[S64, V2S32]) => true,
        LOCAL | REGION if has_lds_bug && bits > 32 || bits == 128 && !uses_ds128(subtarget) => {
            false
        }
        LOCAL | REGION if is_on(feature::UNALIGNED_DS_ACCESS) => true,
        // A misaligned LDS access can use `ds_read2` or `ds_write2` on its two halves.
        LOCAL | REGION => match bits {
            64 => align >= 4 && Generation::of(subtarget) >= Generation::Gfx7,
            128 => align >= 8,
            _ => false,
        },
        FLAT | PRIVATE => align >= 4 || is_on(feature::UNALIGNED_SCRATCH_ACCESS),
        // A misaligned access that starts out of bounds would count as out of bounds in whole.
        space
            if addressing::BUFFERS.contains(&space)
                && !subtarget.has(feature::RELAXED_BUFFER_OOB_MODE) =>
        {
            false
        }
        _ => align >= 4 || is_on(feature::UNALIGNED_BUFFER_ACCESS),
    }
}

/// Whether one instruction makes the access, given a type that its selector takes.
fn is_single_access(query: &Query, subtarget: &Subtarget) -> bool {
    let (ty, memory) = (query.types[0], query.access.ty);
    let has_size = match memory.bits() {
        8 | 16 | 32 | 64 | 128 | 256 | 512 => true,
        96 => has_three_dwords(subtarget),
        _ => false,
    };
    let is_aligned = query.access.align >= memory.bytes().into();
    fills_registers(ty, subtarget)
        && has_size
        && (memory.bits() == ty.bits() || ty == S32 || ty.is_pointer() && ty.bits() == 32)
        && space(query) != CONSTANT_32_BIT
        && memory.bits() <= widest_access(query, subtarget)
        && (is_aligned || tolerates_misalignment(query, subtarget))
}

/// Selection takes no vectors of pointers, and over 64 bits only vectors of 32- or 64-bit numbers.
fn has_selectable_shape(ty: Type) -> bool {
    if ty.is_vector() && ty.has_pointers() {
        return false;
    }
    ty.bits() <= 64 || ty.is_vector() && matches!(ty.element_bits(), 32 | 64)
}

/// Whether the access is better made in a type of whole registers.
pub fn wants_word_type(ty: Type, memory: Type, subtarget: &Subtarget, fixes_shapes: bool) -> bool {
    let has_awkward_lanes = ty.is_vector()
        && (!memory.is_vector() || memory == ty)
        && ty.element_bits() != 16
        && !ty.element_bits().is_multiple_of(32);
    if ty.bits() != memory.bits() {
        return ty.bits() <= 32 && ty.is_vector();
    }
    fixes_shapes
        && !has_selectable_shape(ty)
        && !has_descriptors(ty)
        && fills_registers(ty, subtarget)
        || has_awkward_lanes && (ty.bits() <= 32 || is_register_size(ty.bits(), subtarget))
}

/// Whether a load of an odd size can be rounded up to a power of two, within its alignment.
pub fn can_round_up(query: &Query, subtarget: &Subtarget) -> bool {
    let Access { ty, align, .. } = query.access;
    let rounded = ty.bits().next_power_of_two();
    let wide = query.with_access(Access { ty: Type::scalar(rounded), ..query.access });
    // Below a dword, even natural alignment may not make the access fast.
    let is_fast = match (space(query), rounded) {
        (_, ..32) => tolerates_misalignment(&wide, subtarget) || align >= 4,
        (REGION, 128) => uses_ds128(subtarget),
        _ => true,
    };
    !query.access.is_atomic()
        && rounded != ty.bits()
        && !(ty.bits() == 96 && has_three_dwords(subtarget))
        && ty.bits() < widest_access(query, subtarget)
        && 8 * align >= rounded.into()
        && is_fast
}

/// The pieces of an access that is too wide, of an odd number of dwords, or extends a vector.
fn piece(query: &Query, subtarget: &Subtarget) -> Option<Type> {
    let (ty, bits, widest) =
        (query.types[0], query.access.ty.bits(), widest_access(query, subtarget));
    let (dwords, extends) = (bits.div_ceil(32), ty.bits() > bits);
    let has_size = dwords.is_power_of_two() || dwords == 3 && has_three_dwords(subtarget);
    if has_size && bits <= widest && !(extends && ty.is_vector()) {
        return None;
    }
    if !ty.is_vector() {
        let aligned = u32::try_from(8 * query.access.align).unwrap_or(u32::MAX);
        return Some(Type::scalar(if extends {
            bits
        } else if bits > widest {
            widest
        } else {
            aligned
        }));
    }
    let (lane, count) = (ty.element_bits(), bits / widest);
    Some(ty.with_lanes(if bits <= widest {
        if extends || ty.bits().is_power_of_two() { 1 } else { (1 << ty.bits().ilog2()) / lane }
    } else if widest.is_multiple_of(lane) {
        widest / lane
    } else if count > 1 && ty.lanes().is_multiple_of(count) {
        ty.lanes() / count
    } else {
        1
    }))
}

pub fn load_or_store(query: &Query, subtarget: &Subtarget, fixes_shapes: bool) -> Action {
    let (ty, memory) = (query.types[0], query.access.ty);
    let has_shape = (has_selectable_shape(ty) || !fixes_shapes) && !has_descriptors(ty);
    if has_shape && is_single_access(query, subtarget) {
        return Action::Legal;
    }
    let split = if ty.is_vector() { Action::FewerElements } else { Action::NarrowScalar };
    let piece = piece(query, subtarget);
    let is_wide_extension =
        !ty.is_vector() && ty.bits() > memory.bits().max(32) && memory.bits().is_power_of_two();
    query
        .clauses()
        .unsupported_if(addressing::BUFFERS.contains(&space(query)))
        .custom_if(has_descriptors(ty) || space(query) == CONSTANT_32_BIT)
        .bitcast_if(wants_word_type(ty, memory, subtarget, fixes_shapes), 0, as_words(ty))
        .custom_if(query.opcode == G_LOAD && can_round_up(query, subtarget))
        .action_if(piece.is_some(), split(0, piece.unwrap_or(ty)))
        .min_scalar(0, S32)
        .narrow_scalar_if(is_wide_extension, 0, Type::scalar(memory.bits()))
        .widen_scalar_to_next_pow2(0, 0)
        .when(ty.is_vector() && ty.bits() < 32, |rest| {
            let lanes = 32u32.div_ceil(ty.element_bits());
            rest.action_if(true, Action::MoreElements(0, ty.with_lanes(lanes)))
        })
        .otherwise(Action::Lower)
}

pub fn extending_load(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_if(is_single_access(query, subtarget))
        .custom_if(space(query) == CONSTANT_32_BIT)
        .clamp_scalar(0, S32, S32)
        .otherwise(Action::Lower)
}
