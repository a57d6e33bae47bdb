//! Which registers of a rule must have one type, because their opcodes say so.

use std::hash::Hash;

use indexmap::IndexMap;
use rllc_facts::{OpcodeInfo, Property};

/// The type index of each operand, for an instruction with this many operands and results.
pub(crate) fn type_index(info: OpcodeInfo<'_>, results: usize, position: usize) -> Option<usize> {
    let described = info.operands();
    match info.name() {
        "COPY" => Some(0),
        "G_UNMERGE_VALUES" => Some(usize::from(position >= results)),
        _ if info.is(Property::Variadic) => {
            described.get(position).or(described.last())?.type_index()
        }
        _ => described.get(position)?.type_index(),
    }
}

/// Disjoint sets. The member that was met first stands for its set.
pub(crate) struct Classes<T>(IndexMap<T, usize>);

impl<T: Clone + Eq + Hash> Classes<T> {
    pub fn new() -> Self {
        Classes(IndexMap::new())
    }

    fn root(&self, mut index: usize) -> usize {
        while self.0[index] != index {
            index = self.0[index];
        }
        index
    }

    pub fn join(&mut self, a: T, b: T) {
        let [a, b] = [a, b].map(|member| {
            let entry = self.0.entry(member);
            let index = entry.index();
            entry.or_insert(index);
            self.root(index)
        });
        self.0[a.max(b)] = a.min(b);
    }

    pub fn leader(&self, member: &T) -> T {
        let leader = self.0.get_index_of(member).and_then(|at| self.0.get_index(self.root(at)));
        leader.map_or(member, |(leader, _)| leader).clone()
    }

    /// Joins the operands of one instruction that share a type index.
    pub fn join_operands(&mut self, info: OpcodeInfo<'_>, results: usize, operands: &[T]) {
        let mut first = IndexMap::new();
        for (position, operand) in operands.iter().enumerate() {
            if let Some(index) = type_index(info, results, position) {
                self.join(T::clone(first.entry(index).or_insert(operand)), operand.clone());
            }
        }
    }
}
