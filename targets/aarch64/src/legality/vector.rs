//! Building vectors, and moving their lanes.

use super::*;

pub fn extract_element(query: &Query, subtarget: &Subtarget) -> Action {
    let [element, vector, position, _] = query.types;
    let is_scalable = is_sve(vector, subtarget)
        && position == S64
        && element == if vector.element() == S8 { S16 } else { vector.element() };
    let short = if vector.is_fixed_vector() { vector.lanes() } else { u32::MAX };
    query
        .clauses()
        .legal_if(is_scalable)
        .unsupported_if(element != vector.element())
        .min_scalar(2, S64)
        .custom_if(is_neon(vector) || vector == V2S16 || vector == V2P0)
        .when(short <= 2, |rest| rest.min_scalar_or_elt(0, S64))
        .when(short <= 4, |rest| rest.min_scalar_or_elt(0, S32))
        .when(short <= 8, |rest| rest.min_scalar_or_elt(0, S16))
        .when(short <= 16, |rest| rest.min_scalar_or_elt(0, S8))
        .min_scalar_or_elt(0, S8)
        .more_elements_to_next_pow2(1)
        .clamp_max_num_elements(1, Q_VALUES)
        .scalarize_wider_than(1, 64)
        .end()
}

pub fn insert_element(query: &Query, subtarget: &Subtarget) -> Action {
    let [vector, element, position, _] = query.types;
    query
        .clauses()
        .legal_if(is_sve(vector, subtarget) && WORDS.contains(&element) && position == S64)
        .legal_if(is_neon(vector) || vector == V2P0)
        .more_elements_to_next_pow2(0)
        .widen_vector_elts_to_vector_min_size(0, 64)
        .clamp_num_elements(0, D_VECTORS, Q_VALUES)
        .scalarize_wider_than(0, 64)
        .end()
}

pub fn build(query: &Query) -> Action {
    let [vector, element, ..] = query.types;
    query
        .clauses()
        .legal_if((is_neon(vector) || vector == V2P0) && element == vector.element())
        .clamp_num_elements(0, &[V4S32], &[V4S32, V2S64])
        .min_scalar_or_elt(0, S8)
        .widen_vector_elts_to_vector_min_size(0, 64)
        .widen_scalar_or_elt_to_next_pow2(0, 0)
        .min_scalar_same_as(1, 0)
        .end()
}

pub fn shuffle(query: &Query) -> Action {
    let [result, source, ..] = query.types;
    query
        .clauses()
        .legal_if(result == source && is_neon(result))
        .action_if(result.lanes() > source.lanes(), Action::MoreElements(1, result))
        .more_elements_to_next_pow2(0)
        .action_if(result.lanes() < source.lanes(), Action::MoreElements(0, source))
        .widen_scalar_or_elt_to_next_pow2(0, 8)
        .min_scalar_or_elt(0, S8)
        .clamp_num_elements(0, &[V8S8, V4S16, V4S32], Q_VECTORS)
        .scalarize_wider_than(0, 64)
        .bitcast_if(result.has_pointers(), 0, result.as_integers())
        .end()
}

pub fn concatenate(query: &Query) -> Action {
    let [whole, part, ..] = query.types;
    let is_of_small_parts = whole.is_fixed_vector() && whole.bits() <= 128 && part.bits() <= 64;
    query
        .clauses()
        .legal_for_pairs(&[(V16S8, V8S8), (V8S16, V4S16), (V4S32, V2S32)])
        .when(is_of_small_parts, |rest| {
            rest.bitcast_if(true, 0, Type::vector(whole.lanes() / part.lanes(), as_scalar(part)))
        })
        .end()
}

pub fn extract_subvector(query: &Query) -> Action {
    query
        .clauses()
        .legal_for_pairs(&[(V8S8, V16S8), (V4S16, V8S16), (V2S32, V4S32)])
        .widen_scalar_or_elt_to_next_pow2(0, 0)
        .end()
}

pub fn splat(query: &Query, subtarget: &Subtarget) -> Action {
    let pairs = [(Type::scalable(4, S32), S32), (Type::scalable(2, S64), S64)];
    query.clauses().legal_if(subtarget.has(feature::SVE) && query.is_pair(&pairs)).end()
}
