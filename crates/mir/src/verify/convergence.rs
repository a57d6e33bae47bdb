//! Convergence control: tokens are used by convergent instructions, in well-nested regions, and
//! enter a cycle only through its heart. Functions without tokens skip all of it.

use cranelift_entity::SecondaryMap;
use rllc_facts::{Property, op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Verdict, Verifier, require};
use crate::{Block, Inst, InstFlags, Properties, post_order};

/// The definition of the token that each instruction uses.
type Tokens = FxHashMap<Inst, Inst>;

impl Verifier<'_> {
    pub(super) fn check_convergence(&mut self) {
        if !self.has_tokens || !self.has(Properties::IS_SSA) {
            return;
        }
        let function = self.function;
        let (mut tokens, mut is_controlled) = (Tokens::default(), None);
        for &block in function.blocks() {
            let mut follows_convergent = false;
            for inst in function.insts(block) {
                match self.token_of(inst) {
                    Ok(token) => tokens.extend(token.map(|token| (inst, token))),
                    Err(message) => self.report(inst, message),
                }
                let has_token = tokens.contains_key(&inst);
                let verdict = self.check_token_definition(inst, has_token, follows_convergent);
                if let Err(message) =
                    verdict.and_then(|()| self.check_mixing(inst, has_token, &mut is_controlled))
                {
                    self.report(inst, message);
                }
                follows_convergent |= self.is_convergent(inst);
            }
        }
        self.check_regions(&tokens);
    }

    fn defines_token(&self, inst: Inst) -> bool {
        matches!(
            self.function.opcode(inst),
            op::CONVERGENCECTRL_ENTRY | op::CONVERGENCECTRL_ANCHOR | op::CONVERGENCECTRL_LOOP
        )
    }

    fn is_convergent(&self, inst: Inst) -> bool {
        const CONVERGENT_ASM: i64 = 32;
        let function = self.function;
        if matches!(function.opcode(inst), op::INLINEASM | op::INLINEASM_BR) {
            let flags = function.operands(inst).get(1).and_then(|flags| flags.as_imm());
            return flags.unwrap_or(0) & CONVERGENT_ASM != 0;
        }
        function.info(inst).is(Property::Convergent)
            && !function.flags(inst).contains(InstFlags::NOCONVERGENT)
    }

    fn token_of(&self, inst: Inst) -> Result<Option<Inst>, &'static str> {
        let definitions = self.function.inputs(inst).filter_map(|reg| self.function.def(reg));
        let mut tokens = definitions.filter(|&def| self.defines_token(def));
        let Some(token) = tokens.next() else { return Ok(None) };
        require(
            self.is_convergent(inst),
            "Convergence control tokens can only be used by convergent operations.",
        )?;
        require(
            tokens.next().is_none(),
            "An operation can use at most one convergence control token.",
        )?;
        Ok(Some(token))
    }

    fn check_token_definition(
        &self,
        inst: Inst,
        has_token: bool,
        follows_convergent: bool,
    ) -> Verdict {
        const TAKES_NO_TOKEN: &str =
            "Entry or anchor intrinsic cannot have a convergencectrl token operand.";
        let function = self.function;
        match function.opcode(inst) {
            op::CONVERGENCECTRL_ENTRY => {
                let in_entry = function.block_of(inst) == function.blocks()[0];
                require(in_entry, "Entry intrinsic can occur only in the entry block.")?;
                require(
                    !follows_convergent,
                    "Entry intrinsic cannot be preceded by a convergent operation in the same \
                     basic block.",
                )?;
                require(!has_token, TAKES_NO_TOKEN)?;
            }
            op::CONVERGENCECTRL_ANCHOR => require(!has_token, TAKES_NO_TOKEN)?,
            op::CONVERGENCECTRL_LOOP => {
                require(has_token, "Loop intrinsic must have a convergencectrl token operand.")?;
                require(
                    !follows_convergent,
                    "Loop intrinsic cannot be preceded by a convergent operation in the same \
                     basic block.",
                )?;
            }
            _ => return Ok(()),
        }
        let has_implicit_def =
            function.operands(inst).iter().any(|each| each.is_def() && each.is_implicit());
        require(!has_implicit_def, "Convergence control tokens are defined explicitly.")
    }

    /// The first convergent instruction decides whether all of them use tokens.
    fn check_mixing(&self, inst: Inst, has_token: bool, decided: &mut Option<bool>) -> Verdict {
        let is_controlled = has_token || self.defines_token(inst);
        require(
            !self.is_convergent(inst) || *decided.get_or_insert(is_controlled) == is_controlled,
            "Cannot mix controlled and uncontrolled convergence in the same function.",
        )
    }

    /// Keeps a stack of open regions: using a token closes those opened after it.
    fn check_regions(&mut self, tokens: &Tokens) {
        let function = self.function;
        let mut open_on_entry = SecondaryMap::<Block, Option<Vec<Inst>>>::new();
        let mut hearts = FxHashSet::default();
        for block in post_order(function).into_iter().rev() {
            let mut open = open_on_entry[block].take().unwrap_or_default();
            for inst in function.insts(block) {
                if let Some(&token) = tokens.get(&inst)
                    && let Err(message) = self.check_token_use(inst, token, &mut open, &mut hearts)
                {
                    self.report(inst, message);
                }
                open.extend(self.defines_token(inst).then_some(inst));
            }
            for successor in function.successors(block).iter().map(|successor| successor.block) {
                open_on_entry[successor].get_or_insert_with(|| open.clone()).retain(|token| {
                    open.contains(token)
                        && self.dominators.dominates(function.block_of(*token), successor)
                });
            }
        }
    }

    fn check_token_use(
        &self,
        inst: Inst,
        token: Inst,
        open: &mut Vec<Inst>,
        hearts: &mut FxHashSet<Block>,
    ) -> Verdict {
        let function = self.function;
        let (block, home) = (function.block_of(inst), function.block_of(token));
        require(
            self.dominators.dominates(home, block),
            "Convergence control token must dominate all its uses.",
        )?;
        let depth = open.iter().rposition(|&other| other == token);
        open.truncate(depth.ok_or("Convergence region is not well-nested.")? + 1);

        let cycle = self.cycle_through(block, home);
        if cycle.is_empty() {
            return Ok(());
        }
        require(
            function.opcode(inst) == op::CONVERGENCECTRL_LOOP,
            "Convergence token used by an instruction other than \
             llvm.experimental.convergence.loop in a cycle \
             that does not contain the token's definition.",
        )?;
        let heads_cycle = cycle.iter().all(|&member| self.dominators.dominates(block, member));
        require(heads_cycle, "Cycle heart must dominate all blocks in the cycle.")?;
        require(
            hearts.insert(block),
            "Two static convergence token uses in a cycle that does not contain either token's \
             definition.",
        )
    }

    /// The blocks of the closed paths through `start` that stay clear of `avoided`.
    fn cycle_through(&self, start: Block, avoided: Block) -> Vec<Block> {
        let function = self.function;
        let reach = |neighbours: &dyn Fn(Block) -> Vec<Block>| {
            let (mut pending, mut seen) = (neighbours(start), FxHashSet::default());
            while let Some(block) = pending.pop() {
                if block != avoided && seen.insert(block) {
                    pending.extend(neighbours(block));
                }
            }
            seen
        };
        if start == avoided {
            return Vec::new();
        }
        let after =
            reach(&|block| function.successors(block).iter().map(|edge| edge.block).collect());
        let before = reach(&|block| function.predecessors(block).to_vec());
        after.intersection(&before).copied().collect()
    }
}
