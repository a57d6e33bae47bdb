//! Loads, stores and atomics.

use super::*;

/// Whether a scalar access has a size and an alignment that one instruction takes.
fn is_single_access(query: &Query, isa: Isa) -> bool {
    let memory = query.access.ty;
    let is_aligned =
        isa.has(feature::UNALIGNED_SCALAR_MEM) || query.access.align >= memory.bytes().into();
    query.types[1] == isa.pointer
        && !memory.is_scalable()
        && matches!(memory.bits(), 8 | 16 | 32 | 64)
        && is_aligned
}

pub fn load_or_store(query: &Query, isa: Isa) -> Action {
    let [ty, pointer, ..] = query.types;
    let memory = query.access.ty;
    let is_whole = ty.bits() == memory.bits();
    let is_register =
        [S16, S32, isa.xlen].contains(&ty) || (is_whole && (ty == isa.pointer || isa.is_float(ty)));
    let is_aligned_vector = pointer == isa.pointer
        && isa.is_data_vector(ty)
        && is_whole
        && query.access.align >= ty.element().bytes().into();
    query
        .clauses()
        .legal_if(is_register && is_single_access(query, isa))
        .legal_if(is_aligned_vector)
        .custom_if(isa.is_data_vector(ty) || isa.is_pointer_vector(ty))
        .when(query.opcode == G_LOAD, |rest| {
            rest.widen_scalar_to_next_pow2(0, 8).lower_if_mem_size_not_byte_size_pow2()
        })
        .clamp_scalar(0, S16, isa.xlen)
        .otherwise(Action::Lower)
}

pub fn extending_load(query: &Query, isa: Isa) -> Action {
    query
        .clauses()
        .legal_if(query.types[0] == isa.xlen && is_single_access(query, isa))
        .widen_scalar_to_next_pow2(0, 0)
        .clamp_scalar(0, isa.xlen, isa.xlen)
        .otherwise(Action::Lower)
}

pub fn cmpxchg_with_success(query: &Query, isa: Isa) -> Action {
    let is_supported = query.is_one_of(&[S8, S16, S32, S64]) && query.types[2] == isa.pointer;
    query.clauses().lower_if(is_supported).end()
}

pub fn atomic(query: &Query, isa: Isa) -> Action {
    let has_atomics = isa.has(feature::A);
    let is_subtraction = query.opcode == G_ATOMICRMW_SUB;
    query
        .clauses()
        .legal_if(has_atomics && !is_subtraction && query.is_pair(&[(isa.xlen, isa.pointer)]))
        .libcall_if(!has_atomics && query.is_in_product(&[S8, S16, S32, S64], &[isa.pointer]))
        .clamp_scalar(0, isa.xlen, isa.xlen)
        .lower_if(is_subtraction)
        .end()
}

pub fn vaarg(query: &Query, isa: Isa) -> Action {
    query
        .clauses()
        .clamp_scalar(0, isa.xlen, isa.xlen)
        .lower_if(query.is_in_product(&[isa.xlen, isa.pointer], &[isa.pointer]))
        .end()
}
