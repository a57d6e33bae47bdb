//! Uniformity: whether a register holds the same value in all threads that run in lockstep.
//!
//! Everything starts out uniform. Divergence then spreads from the target's sources to the users
//! of a value, from a branch to the PHIs where its paths join, and from a cycle that threads leave
//! at different times to the users outside it.

use cranelift_entity::{EntitySet, SecondaryMap};
use rllc_mir::{Block, Cycle, Function, Inst, VReg, op};

use super::def_if;
use super::joins::JoinFinder;

#[doc(alias = "InstructionUniformity")]
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Variation {
    /// The results are uniform if the inputs are.
    #[default]
    LikeInputs,
    AlwaysUniform,
    NeverUniform,
}

/// What a target with threads knows of its instructions and registers.
pub trait DivergenceSources {
    #[doc(alias = "getInstructionUniformity")]
    fn variation(&self, func: &Function, inst: Inst) -> Variation;

    /// Whether the register's class or bank has room for only one value for all threads.
    #[doc(alias = "isUniformReg")]
    fn is_uniform_register(&self, func: &Function, reg: VReg) -> bool;
}

/// A use outside a cycle of a value from inside, of which each thread sees another iteration's.
#[derive(Clone, Copy)]
pub struct TemporalDivergence {
    pub value: VReg,
    pub user: Inst,
    pub cycle: Cycle,
}

/// A snapshot: registers that are made later count as uniform.
#[doc(alias = "MachineUniformityInfo")]
#[derive(Default)]
pub struct Uniformity {
    divergent: EntitySet<VReg>,
    divergent_branches: EntitySet<Block>,
    pub temporal: Vec<TemporalDivergence>,
}

impl Uniformity {
    pub fn new(func: &Function, sources: &dyn DivergenceSources) -> Uniformity {
        let (found, variations, pending, left_cycles, joins) = Default::default();
        let mut spread = Spread { func, sources, found, variations, pending, left_cycles, joins };
        for inst in func.all_insts() {
            spread.variations[inst] = sources.variation(func, inst);
            if spread.variations[inst] == Variation::NeverUniform {
                spread.mark(inst);
            }
        }
        while let Some(next) = spread.pending.pop() {
            match next {
                Divergent::Value(reg) => func.users(reg).for_each(|user| spread.mark(user)),
                Divergent::Branch(block) => spread.part_at(block),
            }
        }
        spread.found
    }

    pub fn is_divergent(&self, reg: VReg) -> bool {
        self.divergent.contains(reg)
    }

    pub fn has_divergent_terminator(&self, block: Block) -> bool {
        self.divergent_branches.contains(block)
    }
}

enum Divergent {
    Value(VReg),
    Branch(Block),
}

struct Spread<'a> {
    func: &'a Function,
    sources: &'a dyn DivergenceSources,
    found: Uniformity,
    /// An instruction that has been marked counts as always uniform, so it is marked only once.
    variations: SecondaryMap<Inst, Variation>,
    pending: Vec<Divergent>,
    left_cycles: EntitySet<Cycle>,
    joins: Option<JoinFinder<'a>>,
}

impl Spread<'_> {
    fn mark(&mut self, inst: Inst) {
        let func = self.func;
        let before = std::mem::replace(&mut self.variations[inst], Variation::AlwaysUniform);
        if before == Variation::AlwaysUniform {
            return;
        }
        if func.is_terminator(inst) {
            if self.found.divergent_branches.insert(func.block_of(inst)) {
                self.pending.push(Divergent::Branch(func.block_of(inst)));
            }
            return;
        }
        for reg in func.results(inst) {
            if !self.sources.is_uniform_register(func, reg) && self.found.divergent.insert(reg) {
                self.pending.push(Divergent::Value(reg));
            }
        }
    }

    /// Threads part at the end of `block`.
    fn part_at(&mut self, block: Block) {
        let func = self.func;
        if func.successors(block).len() < 2 || !func.dominators().is_reachable(block) {
            return;
        }
        let joins = self.joins.get_or_insert_with(|| JoinFinder::new(func)).joins(block);
        for &join in &joins.blocks {
            func.phis(join).filter(|&phi| !has_one_value(func, phi)).for_each(|phi| self.mark(phi));
        }
        for &cycle in &joins.divergent_cycles {
            let insts = func.cycles()[cycle].blocks.iter().flat_map(|&block| func.insts(block));
            insts.filter(|&inst| !func.is_terminator(inst)).for_each(|inst| self.mark(inst));
        }
        for &cycle in &joins.divergent_exits {
            if self.left_cycles.insert(cycle) {
                self.leave_apart(cycle);
            }
        }
    }

    /// Threads leave `cycle` in different iterations.
    fn leave_apart(&mut self, cycle: Cycle) {
        let (func, cycles) = (self.func, self.func.cycles());
        for &block in &cycles[cycle].blocks {
            for value in func.insts(block).flat_map(|inst| func.results(inst)) {
                for user in func.users(value) {
                    if !cycles.contains(cycle, func.block_of(user)) {
                        self.mark(user);
                        self.found.temporal.push(TemporalDivergence { value, user, cycle });
                    }
                }
            }
        }
    }
}

/// Whether all inputs are one register, apart from undefined ones and the PHI's own result.
fn has_one_value(func: &Function, phi: Inst) -> bool {
    let result = func.results(phi).next();
    let is_undefined = |reg| {
        func.opcode(phi) == op::G_PHI
            && [op::G_IMPLICIT_DEF, op::IMPLICIT_DEF]
                .iter()
                .any(|&it| def_if(func, reg, it).is_some())
    };
    let mut values = func.inputs(phi).filter(|&reg| Some(reg) != result && !is_undefined(reg));
    let first = values.next();
    values.all(|value| Some(value) == first)
}
