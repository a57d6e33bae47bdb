//! Reductions of a vector (type 1) to a scalar (type 0).

use super::*;

/// Whether the result is one lane of the source.
fn keeps_element(query: &Query) -> bool {
    query.types[1].is_vector() && query.types[0] == query.types[1].element()
}

pub fn float_add(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_if(keeps_element(query) && float::is_native(query.types[1], subtarget))
        .min_scalar_or_elt(0, float::narrowest(subtarget))
        .clamp_max_num_elements(1, float::LONGEST)
        .more_elements_to_next_pow2(1)
        .scalarize(1)
        .otherwise(Action::Lower)
}

/// No instruction does it, so halves are multiplied down to a D register.
pub fn float_multiply(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .min_scalar_or_elt(0, float::narrowest(subtarget))
        .clamp_max_num_elements(1, float::LONGEST)
        .clamp_max_num_elements(1, &[V4S16, V2S32])
        .scalarize(1)
        .otherwise(Action::Lower)
}

pub fn float_min_max(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_if(keeps_element(query) && float::is_native(query.types[1], subtarget))
        .min_scalar_or_elt(0, float::narrowest(subtarget))
        .clamp_max_num_elements(1, float::LONGEST)
        .scalarize(1)
        .otherwise(Action::Lower)
}

pub fn add(query: &Query) -> Action {
    query
        .clauses()
        .legal_if(keeps_element(query) && is_neon(query.types[1]))
        .more_elements_to_next_pow2(1)
        .clamp_max_num_elements(1, Q_VECTORS)
        .widen_vector_elts_to_vector_min_size(1, 64)
        .scalarize(1)
        .end()
}

pub fn multiply(query: &Query) -> Action {
    query.clauses().clamp_max_num_elements(1, D_VECTORS).scalarize(1).otherwise(Action::Lower)
}

pub fn min_max(query: &Query) -> Action {
    let source = query.types[1];
    let is_padded = source.is_vector() && source.element() != S8 && source.lanes() % 2 == 1;
    query
        .clauses()
        .legal_if(keeps_element(query) && is_neon(source) && source != V2S64)
        .when(is_padded, |rest| rest.more_elements_to_next_pow2(1))
        .clamp_max_num_elements(1, Q_VECTORS)
        .scalarize(1)
        .otherwise(Action::Lower)
}

/// Halves are combined while they fill a D register, and then the lanes one by one.
pub fn logic(query: &Query) -> Action {
    let source = query.types[1];
    let can_halve = source.is_vector() && source.lanes().is_power_of_two() && source.bits() > 64;
    query
        .clauses()
        .action_if(can_halve, Action::FewerElements(1, source.with_lanes(source.lanes() / 2)))
        .scalarize(1)
        .otherwise(Action::Lower)
}
