//! The types of the operands of a matched instruction, given the type of one.

use std::rc::Rc;

use indexmap::IndexSet;
use rllc_mir::{Facts, Opcode, Type, op};
use rllc_rules::formula::{Meaning, OperandForm};
use rustc_hash::FxHashMap;

use super::types::Grid;
use super::{RuleTarget, memory};
use crate::semantics::{has_meaning_at, is_modelled, is_well_typed, next_type};

/// The opcodes with any number of operands whose shapes are known.
pub const VARIADIC: [Opcode; 5] = [
    op::G_BUILD_VECTOR,
    op::G_BUILD_VECTOR_TRUNC,
    op::G_MERGE_VALUES,
    op::G_CONCAT_VECTORS,
    op::G_UNMERGE_VALUES,
];

/// Of a merge or an unmerge with more than four parts, or with parts that are not lanes.
const MAX_WHOLE_BITS: u32 = 256;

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
    target: &'a RuleTarget<'a>,
    pub grid: Grid,
    known: FxHashMap<(Opcode, Anchor), Rc<[Shape]>>,
}

/// As [`is_well_typed`], and for accesses to memory too.
pub fn is_valid(opcode: Opcode, types: &[Type]) -> bool {
    match memory::address_position(opcode) {
        Some(position) => types.get(position).is_some_and(|address| address.is_pointer()),
        None => is_well_typed(opcode, types),
    }
}

impl<'a> Shapes<'a> {
    pub fn new(facts: &'a Facts, target: &'a RuleTarget<'a>, grid: Grid) -> Shapes<'a> {
        Shapes { facts, target, grid, known: FxHashMap::default() }
    }

    pub fn of(&mut self, opcode: Opcode, anchor: Anchor) -> Rc<[Shape]> {
        if !self.known.contains_key(&(opcode, anchor)) {
            let mut shapes = match self.target.conventions.meaning(opcode) {
                Some(meaning) => self.described(meaning, anchor),
                None => self.variadic(opcode, anchor).unwrap_or_else(|| self.fixed(opcode, anchor)),
            };
            shapes.retain(|shape| {
                shape.types.iter().all(|&ty| is_modelled(ty))
                    && (opcode.is_target_specific() || is_valid(opcode, &shape.types))
            });
            self.known.insert((opcode, anchor), shapes.into());
        }
        self.known[&(opcode, anchor)].clone()
    }

    /// The types that an access whose first operand has this type may have in memory.
    pub fn memory_types(&self, opcode: Opcode, value: Type) -> Vec<Type> {
        let narrower = self.grid.neighbours(value).into_iter().filter(|ty| ty.is_scalar());
        let narrower = narrower.filter(|ty| ty.bits() < value.bits());
        let types: IndexSet<Type> = [value].into_iter().chain(narrower).collect();
        types.into_iter().filter(|&ty| memory::fits(opcode, value, ty)).collect()
    }

    /// For one of the target's opcodes.
    fn described(&self, meaning: &Meaning, anchor: Anchor) -> Vec<Shape> {
        let (Anchor::Root(ty) | Anchor::Result(_, ty)) = anchor;
        let others: Vec<Type> = self.grid.neighbours(ty).into_iter().collect();
        let mut assignments = vec![vec![ty]];
        for form in &meaning.operands[1..] {
            assignments = extended(&assignments, |types| match (form, next_type(meaning, types)) {
                (OperandForm::Immediate, _) => vec![Type::S64],
                (_, Some(stated)) => vec![stated],
                (_, None) => others.clone(),
            });
        }
        assignments.retain(|types| has_meaning_at(meaning, types));
        let shape = |types: Vec<Type>| {
            let operands = types.into_iter().zip(&meaning.operands);
            let registers = operands.filter(|(_, form)| **form != OperandForm::Immediate);
            Shape { results: meaning.results.len(), types: registers.map(|(ty, _)| ty).collect() }
        };
        assignments.into_iter().map(shape).collect()
    }

    fn variadic(&self, opcode: Opcode, anchor: Anchor) -> Option<Vec<Shape>> {
        let (Anchor::Root(ty) | Anchor::Result(_, ty)) = anchor;
        let gather = |part: Type, count: u32| Shape {
            results: 1,
            types: [vec![ty], vec![part; count as usize]].concat(),
        };
        let counts = self.grid.part_counts().into_iter();
        let divisors =
            |whole: u32| counts.clone().filter(move |&count| whole.is_multiple_of(count));
        Some(match opcode {
            op::COPY => vec![gather(ty, 1)],
            op::G_BUILD_VECTOR => vec![gather(ty.element(), ty.lanes())],
            op::G_BUILD_VECTOR_TRUNC if ty.has_pointers() => Vec::new(),
            op::G_BUILD_VECTOR_TRUNC => {
                let parts = self.grid.neighbours(ty).into_iter();
                let parts = parts.filter(|part| part.bits() <= (2 * ty.element_bits()).max(64));
                parts.map(|part| gather(part, ty.lanes())).collect()
            }
            op::G_MERGE_VALUES => {
                divisors(ty.bits()).map(|n| gather(Type::scalar(ty.bits() / n), n)).collect()
            }
            op::G_CONCAT_VECTORS => {
                divisors(ty.lanes()).map(|n| gather(ty.with_lanes(ty.lanes() / n), n)).collect()
            }
            op::G_UNMERGE_VALUES => {
                let shapes = |count: u32| {
                    let size = count * ty.bits();
                    let scalar = (ty.is_scalar() && ty.bits() > 1).then(|| Type::scalar(size));
                    let wholes = scalar.into_iter().chain([ty.with_lanes(count * ty.lanes())]);
                    wholes.filter(move |_| count <= 4 || size <= MAX_WHOLE_BITS).map(move |whole| {
                        Shape {
                            results: count as usize,
                            types: [vec![ty; count as usize], vec![whole]].concat(),
                        }
                    })
                };
                counts.flat_map(shapes).collect()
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
            assignments = extended(&assignments, |_| options.clone());
        }
        let shape = |types: Vec<Type>| Shape {
            results: info.num_defs(),
            types: indices.iter().map(|&index| types[index]).collect(),
        };
        assignments.into_iter().map(shape).collect()
    }

    /// The types for one type index, beside `ty`. Amounts, conditions and indices get only a few.
    fn options(&self, opcode: Opcode, index: usize, ty: Type) -> Vec<Type> {
        let named = self.grid.named.iter().map(|named| named.element_bits());
        let mentioned = named.chain(self.grid.exact_widths.iter().copied());
        let sized = |widths: &[u32]| -> IndexSet<Type> {
            let widths = widths.iter().copied().chain(mentioned.clone());
            widths.map(|width| ty.with_element_bits(width)).collect()
        };
        let truths = sized(&[1, if ty.is_vector() { ty.element_bits() } else { 32 }]);
        let options = match (opcode, index) {
            (op::G_SHL | op::G_LSHR | op::G_ASHR | op::G_USHLSAT | op::G_SSHLSAT, 1)
            | (op::G_FSHL | op::G_FSHR | op::G_ROTL | op::G_ROTR | op::G_UBFX | op::G_SBFX, 1) => {
                // The last is the narrowest that holds every amount: sums of amounts overflow it.
                let narrowest = ty.element_bits().next_power_of_two().ilog2().max(1);
                sized(&[ty.element_bits(), 64, narrowest])
            }
            (op::G_ICMP | op::G_FCMP | op::G_IS_FPCLASS, 0) => truths,
            (op::G_SELECT, 1) => truths.into_iter().chain([Type::S1]).collect(),
            (op::G_PTR_ADD | op::G_PTRMASK, 1) | (op::G_MEMSET, 2) | (op::G_BZERO, 1) => {
                [ty.as_integers()].into()
            }
            (op::G_MEMSET, 1) => [Type::S8].into(),
            (op::G_EXTRACT_VECTOR_ELT | op::G_INSERT_VECTOR_ELT, 2) => {
                [self.target.lane_index].into()
            }
            (_, 1) if self.facts.opcode(opcode).num_defs() == 2 => truths,
            _ => self.grid.neighbours(ty),
        };
        options.into_iter().collect()
    }
}

/// Each list with each of its options at the end.
fn extended(lists: &[Vec<Type>], options: impl Fn(&[Type]) -> Vec<Type>) -> Vec<Vec<Type>> {
    let longer = lists
        .iter()
        .flat_map(|list| options(list).into_iter().map(move |next| [&list[..], &[next]].concat()));
    longer.collect()
}
