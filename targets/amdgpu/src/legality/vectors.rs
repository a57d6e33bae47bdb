//! Building vectors and accessing their lanes.

use super::*;

const V32S32: Type = Type::vector(32, S32);

/// Pads a vector that fills registers, but not a whole tuple of them.
fn pad_to_tuple<'a>(
    clauses: Clauses<'a>,
    ty: Type,
    index: usize,
    subtarget: &Subtarget,
) -> Clauses<'a> {
    clauses.when(
        fills_registers(ty, subtarget) && ty.bits() > 16 && !is_tuple_size(ty.bits()),
        |rest| {
            let fits = |lanes: &u32| is_tuple_size(lanes * ty.element_bits());
            let most = MAX_REGISTER_BITS / ty.element_bits();
            let lanes = (ty.lanes()..most).find(fits).unwrap_or(most);
            rest.action_if(true, Action::MoreElements(index, ty.with_lanes(lanes)))
        },
    )
}

/// Whether `s_pack_ll_b32_b16` and its siblings exist.
fn has_scalar_pack(subtarget: &Subtarget) -> bool {
    subtarget.has(feature::GFX9_INSTS)
}

pub fn build_vector(query: &Query, subtarget: &Subtarget) -> Action {
    let ty = query.types[0];
    let clauses = query.clauses().legal_if(is_word_vector(ty)).clamp_num_elements(
        0,
        &[Type::vector(16, S32)],
        &[V32S32, Type::vector(16, S64), V2S16],
    );
    pad_to_tuple(clauses, ty, 0, subtarget)
        .custom_if(ty == V2S16 && !has_scalar_pack(subtarget))
        .min_scalar_or_elt(0, if has_scalar_pack(subtarget) { S16 } else { S32 })
        .legal_if(fills_registers(ty, subtarget))
        .end()
}

pub fn build_vector_trunc(query: &Query, subtarget: &Subtarget) -> Action {
    match query.types[0] {
        V2S16 if has_scalar_pack(subtarget) => Action::Legal,
        V2S16 => Action::Custom,
        _ => Action::Lower,
    }
}

pub fn concatenate(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_if(query.types[..2].iter().all(|&ty| fills_registers(ty, subtarget)))
        .clamp_max_num_elements(0, &[V32S32])
        .clamp_max_num_elements(1, &[V2S16])
        .clamp_max_num_elements(0, &[Type::vector(64, S16)])
        .end()
}

/// Registers can be indexed in units of 32 or 64 bits.
pub fn lane(query: &Query, subtarget: &Subtarget) -> Action {
    let (vector, lane) = if query.opcode == G_INSERT_VECTOR_ELT { (0, 1) } else { (1, 0) };
    let (ty, bits) = (query.types[vector], query.types[lane].bits());
    let is_indexable = matches!(bits, 32 | 64) && is_tuple_size(ty.bits()) && query.types[2] == S32;
    let unit = if bits.is_multiple_of(64) { S64 } else { S32 };
    let clauses = query
        .clauses()
        .custom_if(is_indexable || ty.has_pointers() && bits > 64)
        .when(ty.bits().is_multiple_of(32) && !(32..=64).contains(&bits), |rest| {
            rest.bitcast_if(true, vector, Type::vector(ty.bits() / unit.bits(), unit))
        })
        .clamp_scalar(lane, S32, S64)
        .clamp_scalar(2, S32, S32)
        .clamp_max_num_elements(vector, &[V32S32]);
    pad_to_tuple(clauses, ty, vector, subtarget).otherwise(Action::Lower)
}
