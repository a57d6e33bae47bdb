//! The nest of cycles in the control-flow graph. A cycle is a loop that may have several entries.
//!
//! Its *header* is the entry that a depth-first walk reaches first. Its children are the cycles
//! that remain when the header is taken out.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use crate::flow::{Direction, depth_first};
use crate::{Block, Function};

#[doc(alias = "MachineCycle")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cycle(u32);
entity_impl!(Cycle, "cycle");

#[derive(Clone)]
pub struct CycleData {
    pub header: Block,
    pub parent: Option<Cycle>,
    /// With those of its children, in depth-first order.
    pub blocks: Vec<Block>,
    /// Its blocks that have a predecessor outside it.
    pub entries: Vec<Block>,
    /// The blocks outside it that have a predecessor in it.
    pub exits: Vec<Block>,
}

impl CycleData {
    /// Whether it is a natural loop: one that is entered only through its header.
    pub fn is_reducible(&self) -> bool {
        self.entries.iter().all(|&entry| entry == self.header)
    }
}

#[doc(alias = "MachineCycleInfo")]
#[derive(Clone, Default)]
pub struct Cycles {
    /// A cycle comes after its children.
    cycles: PrimaryMap<Cycle, CycleData>,
    innermost: SecondaryMap<Block, Option<Cycle>>,
}

impl std::ops::Index<Cycle> for Cycles {
    type Output = CycleData;

    fn index(&self, cycle: Cycle) -> &CycleData {
        &self.cycles[cycle]
    }
}

impl Cycles {
    pub(crate) fn new(function: &Function) -> Cycles {
        let (mut order, mut finished) = (Vec::new(), SecondaryMap::<Block, u32>::new());
        let mut clock = 0;
        let leave = |block| {
            clock += 1;
            finished[block] = clock;
        };
        depth_first(function, Direction::Forward, |block, _| order.push(block), leave);

        // Only blocks that were entered later are marked yet. Those that were also left earlier
        // are the header's descendants.
        let (mut cycles, mut marked) = (Cycles::default(), SecondaryMap::<Block, bool>::new());
        for &header in order.iter().rev() {
            marked[header] = true;
            let is_descendant = |block: Block| marked[block] && finished[block] <= finished[header];
            cycles.gather(function, header, is_descendant);
        }
        for &block in &order {
            cycles.record(function, block);
        }
        cycles
    }

    /// Makes a cycle of the descendants of `header` that lead back to it, if there are any.
    fn gather(&mut self, function: &Function, header: Block, is_below: impl Fn(Block) -> bool) {
        let sources = |block| function.predecessors(block).iter().copied();
        let mut pending: Vec<Block> = sources(header).filter(|&from| is_below(from)).collect();
        if pending.is_empty() {
            return;
        }
        let (blocks, entries, exits) = Default::default();
        let cycle = self.cycles.push(CycleData { header, parent: None, blocks, entries, exits });
        self.innermost[header] = Some(cycle);
        let mut members = vec![header];
        while let Some(block) = pending.pop() {
            let joined = match self.enclosing(block).last() {
                Some(outermost) if outermost == cycle => continue,
                Some(child) => {
                    self.cycles[child].parent = Some(cycle);
                    self.cycles[child].entries.clone()
                }
                None => {
                    self.innermost[block] = Some(cycle);
                    vec![block]
                }
            };
            pending
                .extend(joined.iter().flat_map(|&each| sources(each)).filter(|&it| is_below(it)));
            members.extend(joined);
        }
        let is_entry = |&block: &Block| sources(block).any(|from| !is_below(from));
        self.cycles[cycle].entries = members.into_iter().filter(is_entry).collect();
    }

    /// Adds a reachable block to the cycles that hold it, and its edges to those that they leave.
    fn record(&mut self, function: &Function, block: Block) {
        for cycle in self.enclosing(block).collect::<Vec<_>>() {
            self.cycles[cycle].blocks.push(block);
            for to in function.successors(block).iter().map(|successor| successor.block) {
                if !self.contains(cycle, to) && !self[cycle].exits.contains(&to) {
                    self.cycles[cycle].exits.push(to);
                }
            }
        }
    }

    /// The cycles that hold `block`, innermost first.
    pub fn enclosing(&self, block: Block) -> impl Iterator<Item = Cycle> + '_ {
        std::iter::successors(self.innermost[block], |&cycle| self[cycle].parent)
    }

    pub fn contains(&self, cycle: Cycle, block: Block) -> bool {
        self.enclosing(block).any(|each| each == cycle)
    }
}
