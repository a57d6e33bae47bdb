//! A virtual register is read only where it has a value.
//!
//! Nearly every register has one definition that dominates its uses, and no `killed` or `dead`
//! flag. That is checked in constant time per operand. Any other register is doubtful, and gets
//! a liveness analysis of its own.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Verifier;
use super::report::Place;
use crate::{Block, Inst, InstFlags, Properties, RegFlags, RegOperand, SubReg, Use, VReg};

/// What one block does to one register.
#[derive(Default)]
struct Effect {
    /// It is read before the block defines it.
    needs_value: bool,
    is_killed: bool,
    /// The block defines it, and it lives to the end.
    gives_value: bool,
}

/// A partial definition reads the rest of its register.
#[inline]
pub(super) fn reads(operand: RegOperand) -> bool {
    !operand.flags.intersects(RegFlags::UNDEF | RegFlags::INTERNAL)
        && (!operand.is_def() || operand.subreg != SubReg::NONE)
}

impl Verifier<'_> {
    #[inline]
    pub(super) fn note_virtual(&mut self, at: Use, operand: RegOperand, reg: VReg) {
        let function = self.function;
        if operand.flags.intersects(RegFlags::KILL | RegFlags::DEAD) {
            self.doubtful.push(reg);
        }
        if reads(operand) {
            match function.def(reg) {
                Some(def)
                    if def != at.inst && self.dominators.inst_dominates(function, def, at.inst) => {
                }
                // A PHI's inputs are checked with its block, edge by edge.
                Some(_) if function.is_phi(at.inst) => {}
                None if function.defs(reg).next().is_none() => {
                    self.report(at, "Reading virtual register without a def");
                }
                _ => self.doubtful.push(reg),
            }
        }
        if operand.is_def() && self.has(Properties::IS_SSA) && function.defs(reg).nth(1).is_some() {
            self.report(at, "Multiple virtual register defs in SSA form");
        }
    }

    #[inline]
    pub(super) fn note_phi_input(&mut self, at: Use, operand: RegOperand, source: Block) {
        if !reads(operand) || !self.dominators.is_reachable(source) {
            return;
        }
        // Without tracked liveness no register is known to be live out, as in llc.
        match operand.reg.as_virtual().filter(|_| self.has(Properties::TRACKS_LIVENESS)) {
            Some(reg) => {
                let def = self.function.def(reg).map(|def| self.function.block_of(def));
                if !def.is_some_and(|def| self.dominators.dominates(def, source)) {
                    self.doubtful.push(reg);
                }
            }
            None if operand.reg.is_physical() && self.has(Properties::TRACKS_LIVENESS) => {}
            None => self.report(at, "PHI operand is not live-out from predecessor"),
        }
    }

    pub(super) fn check_doubtful_registers(&mut self) {
        let mut doubtful = std::mem::take(&mut self.doubtful);
        doubtful.sort_unstable();
        doubtful.dedup();
        for reg in doubtful {
            let (effects, phi_inputs) = self.trace_blocks(reg);
            for &(at, source) in &phi_inputs {
                let arrives =
                    !self.dominators.is_reachable(source) || self.may_leave(source, &effects);
                self.expect(arrives, at, "PHI operand is not live-out from predecessor");
            }
            self.check_demand(reg, &effects, phi_inputs.iter().map(|&(_, source)| source));
        }
    }

    /// Replays the operands that name `reg`, block by block. Also returns its uses in PHIs.
    fn trace_blocks(&mut self, reg: VReg) -> (BTreeMap<Block, Effect>, Vec<(Use, Block)>) {
        let function = self.function;
        let mut mentions: Vec<Use> = function.uses(reg).chain(function.defs(reg)).collect();
        // The sort is stable, so an instruction's uses stay ahead of its definitions.
        mentions.sort_by(|a, b| {
            let order = function.precedes(b.inst, a.inst).cmp(&function.precedes(a.inst, b.inst));
            function.block_of(a.inst).cmp(&function.block_of(b.inst)).then(order)
        });
        let (mut effects, mut phi_inputs) = (BTreeMap::<Block, Effect>::new(), Vec::new());
        for bundle in mentions
            .chunk_by(|a, b| self.bundle_head(*a) == self.bundle_head(*b))
            .collect::<Vec<_>>()
        {
            let effect = effects.entry(function.block_of(bundle[0].inst)).or_default();
            let (mut kills, mut defines) = (false, None);
            for &at in bundle {
                let Some(operand) = function.operand(at.inst, at.index).as_reg_operand() else {
                    continue;
                };
                if operand.is_def() {
                    defines = defines.max(Some(!operand.flags.contains(RegFlags::DEAD)));
                }
                if !reads(operand) {
                    continue;
                }
                kills |= operand.flags.contains(RegFlags::KILL);
                if function.is_phi(at.inst) {
                    let source =
                        function.operands(at.inst).get(at.index + 1).and_then(|o| o.as_block());
                    phi_inputs.extend(source.map(|source| (at, source)));
                } else if !effect.gives_value && effect.is_killed {
                    self.report(at, "Using a killed virtual register");
                } else {
                    effect.needs_value |= !effect.gives_value;
                }
            }
            effect.is_killed |= kills;
            effect.gives_value = defines.unwrap_or(effect.gives_value && !kills);
        }
        (effects, phi_inputs)
    }

    fn bundle_head(&self, at: Use) -> Inst {
        let function = self.function;
        let mut upwards = std::iter::once(at.inst).chain(function.insts_before(at.inst));
        upwards
            .find(|&inst| !function.flags(inst).contains(InstFlags::BUNDLED_WITH_PREVIOUS))
            .unwrap_or(at.inst)
    }

    /// Whether some path brings a value to the end of `block`.
    fn may_leave(&self, block: Block, effects: &BTreeMap<Block, Effect>) -> bool {
        let (mut pending, mut seen) = (vec![block], FxHashSet::default());
        while let Some(block) = pending.pop() {
            match effects.get(&block) {
                Some(effect) if effect.gives_value => return true,
                Some(effect) if effect.is_killed => {}
                _ if seen.insert(block) => pending.extend(self.function.predecessors(block)),
                _ => {}
            }
        }
        false
    }

    /// Walks back from the blocks where the value is live in, and must meet a definition on every
    /// path.
    fn check_demand(
        &mut self,
        reg: VReg,
        effects: &BTreeMap<Block, Effect>,
        phi_sources: impl Iterator<Item = Block>,
    ) {
        let function = self.function;
        let needy = effects.iter().filter(|(_, effect)| effect.needs_value);
        let predecessors = needy.flat_map(|(&block, _)| function.predecessors(block)).copied();
        let mut pending: Vec<Block> = predecessors.chain(phi_sources).collect();
        let mut seen = FxHashSet::default();
        while let Some(block) = pending.pop() {
            let effect = effects.get(&block);
            if effect.is_some_and(|effect| effect.gives_value) || !seen.insert(block) {
                continue;
            }
            if effect.is_some_and(|effect| effect.is_killed) {
                let note = format!("Virtual register {reg} is used after the block.");
                self.report_with(
                    block,
                    "Virtual register killed in block, but needed live out.",
                    note,
                );
            }
            if block == function.blocks()[0] {
                let note = format!("- v. register: {reg}");
                self.report_with(
                    Place::Function,
                    "Virtual register defs don't dominate all uses.",
                    note,
                );
            }
            pending.extend(function.predecessors(block));
        }
    }
}
