//! Loads, stores, atomics, and memcpy, memmove and memset.

use rllc_mir::AtomicOrdering;

use super::*;

/// A value that one instruction moves whole.
fn is_register(ty: Type) -> bool {
    is_neon(ty) || [S8, S16, S32, S64, P0, S128].contains(&ty)
}

/// Whether a load or store moves a whole register through an ordinary pointer.
fn moves_register(query: &Query) -> bool {
    let [ty, pointer, ..] = query.types;
    let is_whole = query.access.ty.bits() == ty.bits();
    let is_scalable = Z_VECTORS.contains(&ty) && query.access.ty.is_scalable();
    pointer == P0 && is_whole && (is_scalable || is_register(ty) && !query.access.ty.is_scalable())
}

/// A 128-bit atomic access moves a pair of registers.
fn is_atomic_pair(query: &Query) -> bool {
    query.types[0] == S128 && query.access.is_atomic()
}

pub fn load(query: &Query) -> Action {
    let [ty, pointer, ..] = query.types;
    let memory = query.access.ty;
    query
        .clauses()
        .custom_if(is_atomic_pair(query))
        .legal_if(moves_register(query))
        .legal_if(pointer == P0 && query.is_access(&[(S32, 8), (S32, 16), (S64, 32)]))
        .widen_scalar_to_next_pow2(0, 8)
        .clamp_max_num_elements(0, Q_VALUES)
        .lower_if_mem_size_not_byte_size_pow2()
        .clamp_scalar(0, S8, S64)
        .narrow_scalar_if(ty.is_scalar() && ty != memory && ty.bits() > 32, 0, S32)
        .bitcast_if(ty == V4S8, 0, S32)
        .custom_if(ty.is_vector() && ty.element() == P0)
        .scalarize_if(ty == V2S16 || ty == V2S8, 0)
        .scalarize_wider_than(0, 64)
        .end()
}

pub fn store(query: &Query) -> Action {
    let [ty, pointer, ..] = query.types;
    let memory = query.access.ty;
    let truncations = [(S16, 8), (S32, 8), (S64, 8), (S32, 16), (S64, 16), (S64, 32)];
    query
        .clauses()
        .when(query.access.ordering >= AtomicOrdering::Release, |rest| rest.min_scalar(0, S32))
        .custom_if(is_atomic_pair(query))
        .legal_if(moves_register(query))
        .legal_if(pointer == P0 && query.is_access(&truncations))
        .clamp_scalar(0, S8, S64)
        .min_scalar_or_elt(0, S8)
        .lower_if(ty.is_scalar() && ty != memory)
        .clamp_max_num_elements(0, Q_VALUES)
        .lower_if(!memory.bytes().is_power_of_two())
        .bitcast_if(ty == V4S8 && ty.bits() == memory.bits(), 0, S32)
        .custom_if(ty.is_vector() && ty.element() == P0)
        .scalarize_if(ty == V2S16 || ty == V2S8, 0)
        .scalarize_wider_than(0, 64)
        .otherwise(Action::Lower)
}

pub fn extending_load(query: &Query) -> Action {
    let access = query.access;
    let is_ordered = query.opcode == G_SEXTLOAD && access.is_atomic();
    let is_direct = query.is_access(&[(S32, 8), (S32, 16), (S32, 32), (S64, 8), (S64, 16)])
        || query.is_access(&[(S64, 32), (S64, 64), (P0, 64), (V2S32, 64)]);
    query
        .clauses()
        .lower_if(is_ordered)
        .legal_if(query.types[1] == P0 && is_direct)
        .widen_scalar_to_next_pow2(0, 0)
        .clamp_scalar(0, S32, S64)
        .unsupported_if(!access.ty.bytes().is_power_of_two())
        .otherwise(Action::Lower)
}

pub fn indexed_load(query: &Query) -> Action {
    let [ty, pointer, ..] = query.types;
    let is_direct = pointer == P0 && (is_register(ty) || ty == V2P0);
    query.clauses().unsupported_if(query.access.is_atomic()).legal_if(is_direct).end()
}

pub fn indexed_store(query: &Query) -> Action {
    let [pointer, ty, ..] = query.types;
    let stored = (ty, query.access.ty.bits());
    let is_whole = (is_register(ty) || ty == V2P0) && ty.bits() == query.access.ty.bits();
    let is_truncating = [(S32, 8), (S32, 16)].contains(&stored);
    query.clauses().legal_if(pointer == P0 && (is_whole || is_truncating)).end()
}

pub fn indexed_extending_load(query: &Query) -> Action {
    let memory = query.access.ty;
    let is_direct = match query.types[0] {
        S16 => memory == S8,
        S32 => [S8, S16].contains(&memory),
        S64 => [S8, S16, S32].contains(&memory),
        _ => false,
    };
    query.clauses().legal_if(!query.access.is_atomic() && query.types[1] == P0 && is_direct).end()
}

/// Whether outline atomics are on: libcalls that choose LSE or LL/SC at run time.
fn outlines_atomics(subtarget: &Subtarget) -> bool {
    subtarget.has(feature::OUTLINE_ATOMICS) && !subtarget.has(feature::LSE)
}

pub fn cmpxchg_with_success(query: &Query) -> Action {
    let is_supported = query.is_one_of(&[S8, S16, S32, S64, S128]) && query.types[2] == P0;
    query.clauses().lower_if(is_supported).end()
}

pub fn cmpxchg(query: &Query, subtarget: &Subtarget) -> Action {
    if query.is_pair(&[(S128, P0)]) {
        return if outlines_atomics(subtarget) { Action::Libcall } else { Action::Custom };
    }
    outlinable_atomic(query, subtarget)
}

pub fn outlinable_atomic(query: &Query, subtarget: &Subtarget) -> Action {
    if outlines_atomics(subtarget) && query.is_in_product(&[S8, S16, S32, S64], &[P0]) {
        return Action::Libcall;
    }
    atomic(query)
}

pub fn atomic(query: &Query) -> Action {
    query.clauses().legal_if(query.is_in_product(WORDS, &[P0])).clamp_scalar(0, S32, S64).end()
}

pub fn memcpy_family(query: &Query, subtarget: &Subtarget) -> Action {
    let [destination, source, length, _] = query.types;
    let is_direct = destination == P0 && length == S64;
    let clauses = query.clauses();
    match (query.opcode, subtarget.has(feature::MOPS)) {
        (G_MEMCPY_INLINE, false) => Action::Unsupported,
        (_, false) => Action::Libcall,
        (G_BZERO, true) => Action::Unsupported,
        (G_MEMSET, true) => {
            clauses.legal_if(is_direct && source == S64).custom_if(is_direct && source == S8).end()
        }
        (_, true) => clauses.legal_if(is_direct && source == P0).end(),
    }
}

pub fn vaarg(query: &Query) -> Action {
    query
        .clauses()
        .custom_if(query.is_in_product(&[S8, S16, S32, S64, P0], &[P0]))
        .clamp_scalar(0, S8, S64)
        .widen_scalar_to_next_pow2(0, 8)
        .end()
}
