//! Constants, PHIs, selects, pointers, and operations on the bits of whole values.

use super::*;

pub fn constant(query: &Query) -> Action {
    query
        .clauses()
        .legal_for(&[S1, S16, S32, S64])
        .legal_if(query.types[0].is_pointer())
        .clamp_scalar(0, S32, S64)
        .widen_scalar_to_next_pow2(0, 0)
        .end()
}

/// `G_IMPLICIT_DEF` and `G_FREEZE`.
pub fn undefined(query: &Query, subtarget: &Subtarget) -> Action {
    let clauses = query
        .clauses()
        .legal_if(has_class(query.types[0], subtarget))
        .legal_for(&[S1, S16])
        .clamp_num_elements(0, &[Type::vector(16, S32)], &[Type::vector(32, S32)]);
    pad_odd_vector(clauses, query, 0)
        .min_scalar_or_elt(0, S32)
        .max_scalar_or_elt(0, Type::scalar(MAX_REGISTER_BITS))
        .widen_scalar_to_next_pow2(0, 32)
        .clamp_max_num_elements(0, &[Type::vector(16, S32)])
        .end()
}

pub fn phi(query: &Query) -> Action {
    let (ty, widest) = (query.types[0], Type::scalar(256));
    let clauses = query
        .clauses()
        .legal_for(&[S1, S16, S32, S64, S128, widest, V2S16, V4S16])
        .legal_if(is_word_vector(ty) || ty.is_pointer())
        .clamp_scalar(0, S16, widest)
        .widen_scalar_to_next_pow2(0, 32)
        .clamp_max_num_elements(0, &[Type::vector(16, S32)]);
    pad_odd_vector(clauses, query, 0).scalarize(0).end()
}

pub fn select(query: &Query) -> Action {
    let [ty, condition, ..] = query.types;
    let pairs = [S32, Type::pointer(LOCAL, 32), Type::pointer(PRIVATE, 32)];
    let pairs = pairs.map(|element| Type::vector(2, element));
    let is_selectable =
        [S16, S32, S64, V2S16, V4S16].contains(&ty) || ty.is_pointer() || pairs.contains(&ty);
    let clauses = query
        .clauses()
        .legal_if(is_selectable && [S1, S32].contains(&condition))
        .clamp_scalar(0, S16, S64)
        .scalarize(1);
    pad_odd_vector(clauses, query, 0)
        .scalarize_if(ty.lanes() % 2 == 1, 0)
        .clamp_max_num_elements(0, &pairs)
        .scalarize(0)
        .widen_scalar_to_next_pow2(0, 0)
        .end()
}

pub fn bitcast(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_if(has_class(query.types[0], subtarget) && has_class(query.types[1], subtarget))
        .otherwise(Action::Lower)
}

/// `G_MERGE_VALUES` and `G_UNMERGE_VALUES`.
pub fn merge(query: &Query, subtarget: &Subtarget) -> Action {
    let is_merge = query.opcode == G_MERGE_VALUES;
    let (big, small) = if is_merge { (0, 1) } else { (1, 0) };
    let (whole, part) = (query.types[big], query.types[small]);
    let has_odd_lanes = |ty: Type| {
        let bits = ty.element_bits();
        ty.is_vector() && !((8..=512).contains(&bits) && bits.is_power_of_two())
    };
    let clauses = query
        .clauses()
        .legal_if(fills_registers(whole, subtarget) && fills_registers(part, subtarget))
        .lower_if(whole.bits() == 32)
        .min_scalar(small, S16)
        .widen_scalar_to_next_pow2(small, 16);
    pad_odd_vector(clauses, query, big)
        .when(part == S16, |rest| rest.clamp_max_num_elements(big, &[V2S16]))
        .clamp_scalar(small, S32, Type::scalar(512))
        .action_if(has_odd_lanes(part), Action::FewerElements(0, query.types[0].element()))
        .action_if(has_odd_lanes(whole), Action::FewerElements(1, query.types[1].element()))
        .clamp_scalar(big, S32, Type::scalar(MAX_REGISTER_BITS))
        .when(!whole.bits().is_multiple_of(16), |rest| {
            let bits = whole.bits().next_power_of_two();
            let bits = if bits < 256 { bits } else { whole.bits().next_multiple_of(64) };
            rest.widen_scalar_if(true, big, Type::scalar(bits))
        })
        .scalarize(0)
        .scalarize(1)
        .end()
}

/// `G_EXTRACT` and `G_INSERT`.
pub fn field(query: &Query) -> Action {
    let (big, small) = if query.opcode == G_INSERT { (0, 1) } else { (1, 0) };
    let (whole, part) = (query.types[big], query.types[small]);
    query
        .clauses()
        .lower_if(whole.is_vector() || part == S16 && whole.bits() == 32)
        .legal_if(whole.bits().is_multiple_of(32) && part.bits().is_multiple_of(16))
        .min_scalar_or_elt(big, S16)
        .min_scalar_or_elt(small, S16)
        .widen_scalar_to_next_pow2(big, 32)
        .end()
}

pub fn pointer_add(query: &Query) -> Action {
    let pointer = query.types[0];
    query
        .clauses()
        .unsupported_if(
            pointer.is_pointer() && addressing::BUFFERS.contains(&pointer.address_space()),
        )
        .legal_if(pointer.is_pointer() && query.types[1].bits() == pointer.bits())
        .scalarize(0)
        .scalar_same_size_as(1, 0)
        .end()
}

pub fn pointer_mask(query: &Query) -> Action {
    let [pointer, mask, ..] = query.types;
    query
        .clauses()
        .legal_if(pointer.bits() == mask.bits() && [S32, S64].contains(&mask))
        .scalar_same_size_as(1, 0)
        .scalarize(0)
        .end()
}

/// `G_PTRTOINT` and `G_INTTOPTR`.
pub fn pointer_cast(query: &Query) -> Action {
    let index = usize::from(query.opcode == G_INTTOPTR);
    let (integer, pointer) = (query.types[index], query.types[1 - index]);
    let as_wide = Type::scalar(pointer.bits());
    query
        .clauses()
        .scalarize(0)
        .widen_scalar_if(integer.bits() < pointer.bits(), index, as_wide)
        .narrow_scalar_if(integer.bits() > pointer.bits(), index, as_wide)
        .otherwise(Action::Legal)
}
