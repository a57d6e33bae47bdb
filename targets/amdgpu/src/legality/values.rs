//! Constants, selects, bitcasts, merges and `G_BUILD_VECTOR`.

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

pub fn select(query: &Query) -> Action {
    let [ty, condition, ..] = query.types;
    let is_pointer_pair =
        ty.has_pointers() && ty.lanes() == 2 && matches!(ty.address_space(), 3 | 5);
    let is_selectable =
        [S16, S32, S64, V2S16, V4S16, V2S32].contains(&ty) || ty.is_pointer() || is_pointer_pair;
    legal_or_unknown(is_selectable && [S1, S32].contains(&condition))
}

pub fn bitcast(query: &Query, subtarget: &Subtarget) -> Action {
    let is_held = |ty| is_register(ty) || (ty == S16 && subtarget.has(feature::REAL_TRUE16));
    query
        .clauses()
        .legal_if(is_held(query.types[0]) && is_held(query.types[1]))
        .otherwise(Action::Lower)
}

/// Whether the type fills whole 32-bit registers, with no lane split between two.
pub fn fills_registers(ty: Type) -> bool {
    let has_even_lanes = !ty.is_vector() || matches!(ty.element_bits(), 16 | 32 | 64 | 128 | 256);
    ty.bits().is_multiple_of(32) && ty.bits() <= MAX_REGISTER_BITS && has_even_lanes
}

pub fn merge(whole: Type, part: Type, subtarget: &Subtarget) -> Action {
    let is_half = part == S16 && subtarget.has(feature::REAL_TRUE16);
    legal_or_unknown(fills_registers(whole) && (fills_registers(part) || is_half))
}

pub fn build_vector(query: &Query, subtarget: &Subtarget) -> Action {
    let vector = query.types[0];
    legal_or_unknown(match vector.element() {
        S16 => vector == V2S16 && subtarget.has(feature::GFX9_INSTS),
        _ => fills_registers(vector) && is_tuple_size(vector.bits()),
    })
}

pub fn build_vector_trunc(query: &Query, subtarget: &Subtarget) -> Action {
    legal_or_unknown(subtarget.has(feature::GFX9_INSTS) && query.is_one_of(&[V2S16]))
}
