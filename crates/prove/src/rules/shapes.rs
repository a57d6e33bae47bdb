//! The types at which the instructions of a pattern are tried.

use std::rc::Rc;

use rllc_mir::{Facts, Opcode, Type, op};
use rustc_hash::FxHashMap;

use crate::semantics::is_well_typed;

const POINTER: Type = Type::pointer(0, 64);

/// The types of the root at which every rule is checked.
pub const MAIN_TYPES: [Type; 7] =
    [Type::S1, Type::S8, Type::S16, Type::S32, Type::S64, Type::vector(2, Type::S16), POINTER];

/// Also tried for a rule that applies to none of those.
pub const FURTHER_TYPES: [Type; 10] = [
    Type::S128,
    Type::vector(2, Type::S8),
    Type::vector(2, Type::S32),
    Type::vector(2, Type::S64),
    Type::vector(3, Type::S32),
    Type::vector(4, Type::S16),
    Type::vector(4, Type::S32),
    Type::vector(8, Type::S8),
    Type::vector(8, Type::S16),
    Type::vector(16, Type::S8),
];

/// The opcodes with any number of operands whose shapes are known.
pub const VARIADIC: [Opcode; 5] = [
    op::G_BUILD_VECTOR,
    op::G_BUILD_VECTOR_TRUNC,
    op::G_MERGE_VALUES,
    op::G_CONCAT_VECTORS,
    op::G_UNMERGE_VALUES,
];

/// The types of an instruction's register operands, results first.
#[derive(Clone)]
pub struct Shape {
    pub results: usize,
    pub types: Vec<Type>,
}

/// What is known of an instruction before its shape is chosen.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// It is the root, and this is the type that it works on.
    Root(Type),
    /// Its result with this index has this type.
    Result(usize, Type),
}

pub struct Shapes<'a> {
    facts: &'a Facts,
    /// The types that the rule spells out.
    named: Vec<Type>,
    known: FxHashMap<(Opcode, Anchor), Rc<[Shape]>>,
}

impl<'a> Shapes<'a> {
    pub fn new(facts: &'a Facts, named: Vec<Type>) -> Shapes<'a> {
        Shapes { facts, named, known: FxHashMap::default() }
    }

    pub fn of(&mut self, opcode: Opcode, anchor: Anchor) -> Rc<[Shape]> {
        if !self.known.contains_key(&(opcode, anchor)) {
            let mut shapes =
                self.variadic(opcode, anchor).unwrap_or_else(|| self.fixed(opcode, anchor));
            shapes.retain(|shape| is_well_typed(opcode, &shape.types));
            self.known.insert((opcode, anchor), shapes.into());
        }
        self.known[&(opcode, anchor)].clone()
    }

    /// The types that may stand beside `ty` in an instruction.
    fn neighbours(&self, ty: Type) -> Vec<Type> {
        let elements = [Type::S1, Type::S8, Type::S16, Type::S32, Type::S64, POINTER, ty.element()];
        let lanes = [ty.lanes(), 1, 2, 4];
        let types = lanes.into_iter().flat_map(|lanes| elements.map(|e| Type::vector(lanes, e)));
        let types = types.filter(|other| !(other.is_vector() && other.has_pointers()));
        let wider = (ty == Type::S64).then_some(Type::S128);
        unique(types.chain(wider).chain(self.named.iter().copied()))
    }

    fn variadic(&self, opcode: Opcode, anchor: Anchor) -> Option<Vec<Shape>> {
        let (Anchor::Root(ty) | Anchor::Result(_, ty)) = anchor;
        let gather = |part: Type, count: u32| Shape {
            results: 1,
            types: [vec![ty], vec![part; count as usize]].concat(),
        };
        let others = self.neighbours(ty).into_iter();
        Some(match opcode {
            op::COPY => vec![gather(ty, 1)],
            op::G_BUILD_VECTOR => vec![gather(ty.element(), ty.lanes())],
            op::G_BUILD_VECTOR_TRUNC => others.map(|part| gather(part, ty.lanes())).collect(),
            op::G_MERGE_VALUES | op::G_CONCAT_VECTORS => others
                .filter(|part| ty.bits() / part.bits() <= 4 && !part.has_pointers())
                .filter(|part| !part.is_vector() || part.element() == ty.element())
                .map(|part| gather(part, ty.bits() / part.bits()))
                .collect(),
            op::G_UNMERGE_VALUES => {
                let shape = |count: u32, whole: Type| Shape {
                    results: count as usize,
                    types: [vec![ty; count as usize], vec![whole]].concat(),
                };
                let is_plain = ty.is_scalar() && ty.bits() > 1;
                let scalars = [2, 4].map(|count| shape(count, Type::scalar(count * ty.bits())));
                let vectors = [2, 4].map(|count| shape(count, ty.with_lanes(count * ty.lanes())));
                scalars.into_iter().filter(|_| is_plain).chain(vectors).collect()
            }
            _ => return None,
        })
    }

    fn fixed(&self, opcode: Opcode, anchor: Anchor) -> Vec<Shape> {
        let info = self.facts.opcode(opcode);
        let indices: Vec<usize> = info.operands().iter().filter_map(|o| o.type_index()).collect();
        let is_comparison = matches!(opcode, op::G_ICMP | op::G_FCMP | op::G_IS_FPCLASS);
        let (position, ty) = match anchor {
            Anchor::Root(ty) => (usize::from(is_comparison), ty),
            Anchor::Result(position, ty) => (position, ty),
        };
        let Some(&anchored) = indices.get(position) else { return Vec::new() };
        let mut assignments = vec![Vec::new()];
        for index in 0..=indices.iter().copied().max().unwrap_or(0) {
            let options =
                if index == anchored { vec![ty] } else { self.options(opcode, index, ty) };
            let extend = |types: &Vec<Type>| -> Vec<Vec<Type>> {
                options.iter().map(|&next| [&types[..], &[next]].concat()).collect()
            };
            assignments = assignments.iter().flat_map(extend).collect();
        }
        let shape = |types: Vec<Type>| Shape {
            results: info.num_defs(),
            types: indices.iter().map(|&index| types[index]).collect(),
        };
        assignments.into_iter().map(shape).collect()
    }

    /// The types for one type index, beside `ty`. Amounts, conditions and indices get only a few.
    fn options(&self, opcode: Opcode, index: usize, ty: Type) -> Vec<Type> {
        let sized =
            |widths: &[u32]| unique(widths.iter().map(|&width| ty.with_element_bits(width)));
        let truths = sized(&[1, if ty.is_vector() { ty.element_bits() } else { 32 }]);
        match (opcode, index) {
            (op::G_SHL | op::G_LSHR | op::G_ASHR | op::G_USHLSAT | op::G_SSHLSAT, 1)
            | (op::G_FSHL | op::G_FSHR | op::G_ROTL | op::G_ROTR | op::G_UBFX | op::G_SBFX, 1) => {
                // The last is the narrowest that holds every amount: sums of amounts overflow it.
                let narrowest = ty.element_bits().next_power_of_two().ilog2().max(1);
                sized(&[ty.element_bits(), 64, narrowest])
            }
            (op::G_ICMP | op::G_FCMP | op::G_IS_FPCLASS, 0) => truths,
            (op::G_SELECT, 1) => unique(truths.into_iter().chain([Type::S1])),
            (op::G_PTR_ADD | op::G_PTRMASK, 1) => vec![ty.as_integers()],
            (op::G_EXTRACT_VECTOR_ELT | op::G_INSERT_VECTOR_ELT, 2) => vec![Type::S64],
            (_, 1) if self.facts.opcode(opcode).num_defs() == 2 => truths,
            _ => self.neighbours(ty),
        }
    }
}

fn unique(types: impl IntoIterator<Item = Type>) -> Vec<Type> {
    types.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
