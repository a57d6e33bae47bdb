//! The queries to ask: for each opcode, all combinations of a list of types that could verify.

use rllc_facts::{Facts, Opcode};
use rllc_mir::op::*;
use rllc_mir::{AtomicOrdering, Type};
use rllc_passes::legality::{Access, Query};

const SCALAR_BITS: &[u32] =
    &[1, 2, 4, 8, 12, 16, 24, 32, 33, 48, 64, 65, 80, 88, 96, 128, 160, 192, 256, 512, 2048];
const ELEMENT_BITS: &[u32] = &[1, 4, 8, 16, 24, 32, 48, 64, 128];
const LANES: &[u32] = &[2, 3, 4, 5, 6, 8, 12, 16, 32, 64];

pub struct Grid {
    types: Vec<Type>,
}

impl Grid {
    /// The first pointer makes vectors of every length, and those after the second make pairs.
    pub fn new(pointers: &[Type], has_scalable_vectors: bool) -> Grid {
        let mut types: Vec<_> = SCALAR_BITS.iter().map(|&bits| Type::scalar(bits)).collect();
        types.extend(pointers);
        for element in ELEMENT_BITS.iter().map(|&bits| Type::scalar(bits)).chain([pointers[0]]) {
            types.extend(LANES.iter().map(|&lanes| Type::vector(lanes, element)));
            if has_scalable_vectors && matches!(element.bits(), 1 | 8 | 16 | 32 | 64) {
                types.extend((0..7).map(|power| Type::scalable(1 << power, element)));
            }
        }
        types.extend(pointers[2..].iter().map(|&pointer| Type::vector(2, pointer)));
        Grid { types }
    }

    pub fn queries(&self, facts: &Facts, opcode: Opcode) -> Vec<Query> {
        let mut combinations = vec![Vec::new()];
        for _ in 0..type_count(facts, opcode) {
            let mut longer = Vec::new();
            for types in &combinations {
                let next = self.types.iter().filter(|&&ty| may_follow(opcode, types, ty));
                longer.extend(next.map(|&ty| [types.as_slice(), &[ty]].concat()));
            }
            combinations = longer;
        }
        let queries = combinations.iter().map(|types| Query::new(opcode, types));
        queries.flat_map(with_accesses).collect()
    }
}

fn type_count(facts: &Facts, opcode: Opcode) -> usize {
    let indices = facts.opcode(opcode).operands().iter().filter_map(|each| each.type_index());
    indices.max().map_or(0, |last| last + 1)
}

/// What one type index of an opcode ranges over.
#[derive(Clone, Copy)]
enum Domain {
    Any,
    Integers,
    Floats,
    Pointers,
    Address,
    /// A length or a position.
    Count,
}

fn domains(opcode: Opcode) -> &'static [Domain] {
    use Domain::*;
    let within = |first: Opcode, last: Opcode| (first..=last).contains(&opcode);
    match opcode {
        G_IMPLICIT_DEF
        | G_PHI
        | G_FREEZE
        | G_CONSTANT_FOLD_BARRIER
        | G_CONSTANT
        | G_BITCAST
        | G_SHUFFLE_VECTOR
        | G_SPLAT_VECTOR
        | G_INSERT_SUBVECTOR
        | G_EXTRACT_SUBVECTOR => &[Any, Any],
        G_INSERT_VECTOR_ELT | G_EXTRACT_VECTOR_ELT => &[Any, Any, Count],
        G_SELECT | G_VECTOR_COMPRESS => &[Any, Integers],
        G_ICMP => &[Integers, Any],
        G_PTR_ADD | G_PTRMASK | G_INTTOPTR => &[Pointers, Integers],
        G_PTRTOINT => &[Integers, Pointers],
        G_ADDRSPACE_CAST => &[Pointers, Pointers],
        G_LOAD | G_STORE | G_VAARG | G_INDEXED_LOAD => &[Any, Address, Count],
        G_INDEXED_STORE => &[Address, Any, Count],
        G_ATOMIC_CMPXCHG_WITH_SUCCESS => &[Integers, Count, Address],
        G_FRAME_INDEX
        | G_GLOBAL_VALUE
        | G_PTRAUTH_GLOBAL_VALUE
        | G_CONSTANT_POOL
        | G_PREFETCH
        | G_BRINDIRECT
        | G_VASTART
        | G_BLOCK_ADDR
        | G_JUMP_TABLE
        | G_STACKSAVE
        | G_STACKRESTORE
        | G_MEMCPY
        | G_MEMCPY_INLINE
        | G_MEMMOVE => &[Address, Address, Count],
        G_MEMSET | G_BZERO | G_BRJT | G_DYN_STACKALLOC => &[Address, Count, Count],
        G_FPTOSI | G_FPTOUI | G_FPTOSI_SAT | G_FPTOUI_SAT | G_FCMP | G_IS_FPCLASS | G_LROUND
        | G_LLROUND | G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT => &[Integers, Floats],
        G_SITOFP | G_UITOFP | G_FPOWI | G_FLDEXP | G_FFREXP | G_STRICT_FLDEXP => {
            &[Floats, Integers]
        }
        G_FCONSTANT => &[Floats],
        _ if within(G_EXTRACT, G_CONCAT_VECTORS) => &[Any, Any],
        _ if within(G_SEXTLOAD, G_ATOMICRMW_USUB_SAT) => &[Integers, Address, Count],
        _ if within(G_FADD, G_FMAXIMUMNUM)
            || within(G_FCEIL, G_FNEARBYINT)
            || within(G_STRICT_FADD, G_STRICT_FSQRT)
            || within(G_INTRINSIC_FPTRUNC_ROUND, G_INTRINSIC_ROUNDEVEN)
            || within(G_VECREDUCE_SEQ_FADD, G_VECREDUCE_FMINIMUM) =>
        {
            &[Floats, Floats, Floats]
        }
        _ => &[Integers, Integers],
    }
}

/// Whether `ty` can be the next type after those of the lower indices.
fn may_follow(opcode: Opcode, earlier: &[Type], ty: Type) -> bool {
    let is_in_domain = match domains(opcode)[earlier.len()] {
        Domain::Any => true,
        Domain::Integers => !ty.has_pointers(),
        Domain::Floats => !ty.has_pointers() && matches!(ty.element_bits(), 16 | 32 | 64 | 128),
        Domain::Pointers => ty.has_pointers(),
        Domain::Address => ty.is_pointer(),
        Domain::Count => return [Type::S8, Type::S32, Type::S64].contains(&ty),
    };
    is_in_domain
        && match *earlier {
            [] => !(ty.is_vector() && takes_no_vector(opcode)),
            [first] => go_together(opcode, first, ty),
            [first, ..] => ty.is_pointer() || (ty.is_vector() && ty.element() == first),
        }
}

fn takes_no_vector(opcode: Opcode) -> bool {
    matches!(opcode, G_CONSTANT | G_FCONSTANT | G_BRCOND | G_VSCALE | G_MERGE_VALUES)
        || (G_ATOMIC_CMPXCHG_WITH_SUCCESS..=G_ATOMICRMW_USUB_SAT).contains(&opcode)
        || (G_VECREDUCE_SEQ_FADD..=G_VECREDUCE_UMIN).contains(&opcode)
}

/// Whether the verifier accepts these as types 0 and 1.
fn go_together(opcode: Opcode, first: Type, second: Type) -> bool {
    let same_shape = first.with_element(Type::S1) == second.with_element(Type::S1);
    let divides = |part: Type, whole: Type| {
        part.bits() < whole.bits() && whole.bits().is_multiple_of(part.bits())
    };
    let is_subvector = |part: Type, whole: Type| {
        part.is_vector() && part.with_lanes(whole.lanes()) == whole && divides(part, whole)
    };
    let is_lane = |lane: Type, vector: Type| vector.is_vector() && vector.element() == lane;
    match opcode {
        G_ANYEXT | G_SEXT | G_ZEXT | G_FPEXT => same_shape && first.bits() > second.bits(),
        G_TRUNC | G_FPTRUNC | G_TRUNC_SSAT_S | G_TRUNC_SSAT_U | G_TRUNC_USAT_U => {
            same_shape && first.bits() < second.bits()
        }
        G_BITCAST => {
            first != second
                && first.bits() == second.bits()
                && first.is_pointer() == second.is_pointer()
                && first.is_scalable() == second.is_scalable()
        }
        G_SELECT => same_shape || second.is_scalar(),
        G_PTR_ADD | G_PTRMASK => same_shape && first.bits() == second.bits(),
        G_EXTRACT => first.bits() < second.bits() && !first.is_scalable() && !second.is_scalable(),
        G_INSERT => go_together(G_EXTRACT, second, first),
        G_MERGE_VALUES => second.is_scalar() && divides(second, first),
        G_UNMERGE_VALUES => {
            is_subvector(first, second)
                || (!first.is_vector() && !second.is_scalable() && divides(first, second))
        }
        G_BUILD_VECTOR => first.is_fixed_vector() && is_lane(second, first),
        G_BUILD_VECTOR_TRUNC => {
            first.is_fixed_vector() && second.is_scalar() && second.bits() > first.element_bits()
        }
        G_SPLAT_VECTOR => {
            first.is_scalable() && !second.is_vector() && second.bits() >= first.element_bits()
        }
        G_CONCAT_VECTORS | G_INSERT_SUBVECTOR => is_subvector(second, first),
        G_EXTRACT_SUBVECTOR => is_subvector(first, second),
        G_INSERT_VECTOR_ELT => is_lane(second, first),
        G_EXTRACT_VECTOR_ELT => is_lane(first, second),
        G_SHUFFLE_VECTOR => {
            first.is_fixed_vector()
                && second.is_fixed_vector()
                && first.element() == second.element()
        }
        G_VECREDUCE_SEQ_FADD | G_VECREDUCE_SEQ_FMUL => first == second,
        _ if (G_VECREDUCE_FADD..=G_VECREDUCE_UMIN).contains(&opcode) => first == second.element(),
        _ if matches!(domains(opcode), [Domain::Address, ..] | [_, Domain::Address, ..]) => true,
        _ => same_shape,
    }
}

/// The query with each memory operand that it could have.
fn with_accesses(query: Query) -> Vec<Query> {
    use AtomicOrdering::*;
    if !(G_LOAD..=G_ATOMICRMW_USUB_SAT).contains(&query.opcode) {
        return vec![query];
    }
    let value = query.types[usize::from(query.opcode == G_INDEXED_STORE)];
    let extends =
        matches!(query.opcode, G_SEXTLOAD | G_ZEXTLOAD | G_INDEXED_SEXTLOAD | G_INDEXED_ZEXTLOAD);
    let narrower = [1, 8, 16, 24, 32, 64].map(|bits| value.with_element_bits(bits));
    let narrower =
        narrower.into_iter().filter(|ty| !value.has_pointers() && ty.bits() < value.bits());
    let mut queries = Vec::new();
    for ty in narrower.chain((!extends).then_some(value)) {
        let plain = [1, 2, 4, 8, 16].map(|align| (align, NotAtomic));
        let atomic = [Monotonic, Acquire, Release].map(|ordering| (16, ordering));
        for (align, ordering) in plain.into_iter().chain(atomic) {
            if ordering == NotAtomic || !ty.is_vector() {
                queries.push(query.with_access(Access { ty, align, ordering }));
            }
        }
    }
    queries
}
