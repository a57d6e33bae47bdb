//! Conversions. Type 0 is the result and type 1 the source.

use rllc_passes::legality::Clauses;

use super::*;

/// What one narrowing instruction does, as (narrow, wide).
const HALVINGS: &[(Type, Type)] = &[(V8S8, V8S16), (V4S16, V4S32), (V2S32, V2S64)];

pub fn extend(query: &Query) -> Action {
    let [wide, narrow, ..] = query.types;
    let fits = |ty: Type, least| ty.bits() >= least && ty.bits().is_power_of_two();
    let is_scalar_extension =
        wide.is_scalar() && wide.bits() < 128 && fits(wide, 8) && fits(narrow, 8);
    let lanes_match = matches!(narrow.element_bits(), 8 | 16);
    query
        .clauses()
        .legal_if(is_scalar_extension || HALVINGS.contains(&(narrow, wide)))
        .clamp_scalar(0, S64, S64)
        .more_elements_to_next_pow2(0)
        .clamp_max_num_elements(1, D_VECTORS)
        // Each instruction doubles the width of the lanes.
        .lower_if(
            wide.element_bits() > 2 * narrow.element_bits() && wide.is_vector() && lanes_match,
        )
        .clamp_min_num_elements(1, &[V8S8, V4S16])
        .scalarize_wider_than(0, 64)
        .end()
}

pub fn truncate(query: &Query) -> Action {
    let [narrow, wide, ..] = query.types;
    let takes_steps =
        narrow.is_vector() && wide.bits() > 128 && 2 * narrow.element_bits() <= wide.element_bits();
    query
        .clauses()
        .legal_for_pairs(HALVINGS)
        .more_elements_to_next_pow2(0)
        .clamp_max_num_elements(0, D_VECTORS)
        .when(narrow.is_vector(), |rest| rest.min_scalar_or_elt(0, S8))
        .lower_if(takes_steps)
        .clamp_min_num_elements(0, &[V8S8, V4S16])
        .otherwise(Action::Legal)
}

pub fn saturating_truncate(query: &Query) -> Action {
    query.clauses().legal_for_pairs(HALVINGS).end()
}

pub fn fptrunc(query: &Query) -> Action {
    let [narrow, wide, ..] = query.types;
    query
        .clauses()
        .legal_for_pairs(&[(S16, S32), (S16, S64), (S32, S64), (V4S16, V4S32), (V2S32, V2S64)])
        .libcall_if(query.is_in_product(&[S16, S32, S64], &[S128]))
        .more_elements_to_next_pow2(1)
        // Going through f32 would round twice, so the custom action rounds to odd first (FCVTXN).
        .custom_if(wide.is_fixed_vector() && wide.element() == S64 && narrow.element() == S16)
        .clamp_num_elements(1, &[V4S32, V2S64], &[V4S32, V2S64])
        .scalarize(0)
        .end()
}

pub fn fpext(query: &Query) -> Action {
    let [wide, narrow, ..] = query.types;
    let takes_steps = wide.is_vector() && wide.element() == S64 && narrow.element() == S16;
    query
        .clauses()
        .legal_for_pairs(&[(S32, S16), (S64, S16), (S64, S32), (V4S32, V4S16), (V2S64, V2S32)])
        .libcall_if(query.is_in_product(&[S128], &[S16, S32, S64]))
        .more_elements_to_next_pow2(0)
        .widen_scalar_if(takes_steps, 1, narrow.with_element(S32))
        .clamp_num_elements(0, &[V4S32, V2S64], &[V4S32, V2S64])
        .scalarize(0)
        .end()
}

/// Whether one instruction converts between these two types.
fn converts(integer: Type, float: Type, subtarget: &Subtarget) -> bool {
    float::is_native(float, subtarget)
        && if float.is_vector() { integer == float } else { WORDS.contains(&integer) }
}

/// Widens the narrower of a conversion's two types to the other.
fn equalize<'a>(clauses: Clauses<'a>, query: &Query, narrow: usize, wide: usize) -> Clauses<'a> {
    let (ty, bits) = (query.types[narrow], query.types[wide].element_bits());
    clauses.widen_scalar_if(
        bits <= 64 && ty.element_bits() < bits,
        narrow,
        ty.with_element_bits(bits),
    )
}

/// The clauses that plain and saturating conversions to integers start with.
fn towards_integer<'a>(query: &'a Query, subtarget: &Subtarget) -> Clauses<'a> {
    let [integer, float, ..] = query.types;
    query
        .clauses()
        .legal_if(converts(integer, float, subtarget))
        .scalarize_wider_than(0, 64)
        .scalarize_wider_than(1, 64)
}

pub fn float_to_integer(query: &Query, subtarget: &Subtarget) -> Action {
    let [integer, float, ..] = query.types;
    let clauses = towards_integer(query, subtarget)
        // Every finite half fits in a register.
        .narrow_scalar_if(float == S16 && integer.bits() > 64, 0, S64)
        .more_elements_to_next_pow2(0)
        .widen_scalar_or_elt_to_next_pow2(0, 0)
        .min_scalar(0, S32)
        .widen_scalar_or_elt_to_next_pow2(1, narrowest_bits(subtarget))
        .min_scalar_or_elt(1, float::narrowest(subtarget));
    equalize(equalize(clauses, query, 1, 0), query, 0, 1)
        .clamp_num_elements(0, &[V4S16, V2S32], float::LONGEST)
        .libcall_for_pairs(&[(S32, S128), (S64, S128), (S128, S128), (S128, S32), (S128, S64)])
        .end()
}

fn narrowest_bits(subtarget: &Subtarget) -> u32 {
    float::narrowest(subtarget).bits()
}

pub fn float_to_saturated_integer(query: &Query, subtarget: &Subtarget) -> Action {
    let [integer, float, ..] = query.types;
    let clauses = towards_integer(query, subtarget)
        .legal_if(integer == S16 && float == S16 && subtarget.has(feature::FULLFP16))
        .narrow_scalar_if(float == S16 && integer.bits() > 64, 0, S64)
        .lower_if(integer.bits() > 64 && integer.is_scalar() || float.element_bits() > 64)
        .more_elements_to_next_pow2(0)
        .widen_scalar_to_next_pow2(0, 32)
        .min_scalar(0, S32)
        .widen_scalar_or_elt_to_next_pow2(1, narrowest_bits(subtarget))
        .min_scalar_or_elt(1, float::narrowest(subtarget))
        .when(integer.element_bits() > float.element_bits(), |rest| {
            rest.widen_scalar_or_elt_to_next_pow2(0, 0)
        });
    equalize(equalize(clauses, query, 1, 0), query, 0, 1)
        .widen_scalar_or_elt_to_next_pow2(0, 0)
        .clamp_num_elements(0, &[V4S16, V2S32], float::LONGEST)
        .end()
}

pub fn integer_to_float(query: &Query, subtarget: &Subtarget) -> Action {
    let [float, integer, ..] = query.types;
    let clauses = query
        .clauses()
        .legal_if(converts(integer, float, subtarget))
        .scalarize_wider_than(1, 64)
        .scalarize_wider_than(0, 64)
        .more_elements_to_next_pow2(1)
        .widen_scalar_or_elt_to_next_pow2(1, 0)
        .min_scalar(1, S32)
        .lower_if(integer.is_vector() && integer.element() == S64 && float.element() == S16)
        .widen_scalar_or_elt_to_next_pow2(0, narrowest_bits(subtarget))
        .min_scalar_or_elt(0, float::narrowest(subtarget))
        // Going through a double would round twice.
        .scalarize_if(float.element() == S32 && integer.element() == S64, 0);
    equalize(equalize(clauses, query, 0, 1), query, 1, 0)
        .clamp_num_elements(0, &[V4S16, V2S32], float::LONGEST)
        .libcall_if(query.is_in_product(&[S16, S32, S64, S128], &[S128]))
        .libcall_if(query.is_in_product(&[S128], WORDS))
        .end()
}

pub fn ptrtoint(query: &Query) -> Action {
    query
        .clauses()
        .legal_for_pairs(&[(S64, P0), (V2S64, V2P0)])
        .widen_scalar_to_next_pow2(0, 64)
        .clamp_scalar(0, S64, S64)
        .clamp_max_num_elements(0, &[V2S64])
        .end()
}

pub fn inttoptr(query: &Query) -> Action {
    query
        .clauses()
        .unsupported_if(query.types[0].bits() != query.types[1].bits())
        .legal_for_pairs(&[(P0, S64), (V2P0, V2S64)])
        .clamp_max_num_elements(1, &[V2S64])
        .end()
}

pub fn bitcast(query: &Query) -> Action {
    let [result, source, ..] = query.types;
    let is_register = |ty| is_neon(ty) || [S32, V2S16, V4S8, S64, S128, V2P0].contains(&ty);
    query
        .clauses()
        .legal_if(is_register(result) && is_register(source))
        .custom_if(result.is_scalar() && source.is_vector() && source.element() == S1)
        .lower_if(result.is_vector() != source.is_vector())
        .more_elements_to_next_pow2(0)
        .clamp_num_elements(0, D_VECTORS, &[V16S8, V8S16, V4S32])
        .otherwise(Action::Lower)
}
