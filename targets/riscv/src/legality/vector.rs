//! Scalable vectors: building them, and moving their lanes.

use super::*;

pub fn bitcast(query: &Query, isa: Isa) -> Action {
    let [result, source, ..] = query.types;
    query.clauses().legal_if(isa.is_data_or_mask(result) && isa.is_data_or_mask(source)).end()
}

pub fn splat(query: &Query, isa: Isa) -> Action {
    let [vector, element, ..] = query.types;
    let is_wide = element == S64 && vector.element() == S64 && isa.is_data_vector(vector);
    query
        .clauses()
        .legal_if(isa.is_data_vector(vector) && element == isa.xlen)
        .custom_if(isa.is_mask(vector) && element == S1)
        // On RV32, the element is in a floating-point register or in two halves.
        .legal_if(is_wide && isa.has(feature::ZVE64D))
        .custom_if(is_wide)
        .clamp_scalar(1, isa.xlen, isa.xlen)
        .end()
}

pub fn extract_subvector(query: &Query, isa: Isa) -> Action {
    let [part, whole, ..] = query.types;
    // Masks cannot be slid by single lanes, but can be as vectors of bytes.
    let is_of_bytes = isa.is_mask(part) && isa.is_mask(whole) && part.lanes() >= 8;
    query
        .clauses()
        .bitcast_if(is_of_bytes, 0, part.with_lanes(part.lanes() / 8).with_element(S8))
        .custom_if(isa.is_data_or_mask(part) && isa.is_data_or_mask(whole))
        .end()
}

pub fn insert_subvector(query: &Query, isa: Isa) -> Action {
    let [whole, part, ..] = query.types;
    query.clauses().custom_if(isa.is_data_or_mask(whole) && isa.is_data_or_mask(part)).end()
}

pub fn insert_element(query: &Query, isa: Isa) -> Action {
    let [vector, element, position, _] = query.types;
    let is_direct = isa.is_data_or_mask(vector) && element == vector.element();
    query.clauses().legal_if(is_direct && position == isa.xlen).end()
}
