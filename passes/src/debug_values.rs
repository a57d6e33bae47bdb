//! Keeping the values of source variables when the instructions that computed them die.

use rllc_mir::debug_info::truncated_expression;
use rllc_mir::{Inst, MetadataId, Operand, RegOperand, Use, op};
use smallvec::SmallVec;

use crate::Context;

/// The operands of a `DBG_VALUE` that follow its value.
const OFFSET: usize = 1;
const EXPRESSION: usize = 3;

impl Context<'_> {
    /// Erases a dead instruction. Debug values that read a copy or a truncation read its source.
    pub fn erase_dead(&mut self, inst: Inst) {
        if matches!(self.opcode(inst), op::COPY | op::G_TRUNC)
            && let Some(result) = self.operand(inst, 0).as_vreg()
        {
            let uses: SmallVec<[Use; 4]> = self.uses_with_debug(result).collect();
            for each in uses {
                self.salvage(inst, each.inst);
            }
        }
        self.erase(inst);
    }

    /// Gives `None` if the variable's value is lost.
    fn salvage(&mut self, dead: Inst, user: Inst) -> Option<()> {
        let is_direct = self.opcode(user) == op::DBG_VALUE
            && self.operands(user).len() == EXPRESSION + 1
            && self.operand(user, OFFSET).as_imm().is_none();
        let old = self.operand(user, 0).as_reg_operand().filter(|_| is_direct)?;
        let RegOperand { reg, subreg, .. } = self.operand(dead, 1).as_reg_operand()?;
        if self.opcode(dead) == op::G_TRUNC {
            let [to, from] = [0, 1].map(|index| self.operand_type(dead, index));
            let Operand::Metadata(node) = self.operand(user, EXPRESSION) else { return None };
            let text = self.pass.module.node_text(self, node).filter(|_| from.is_scalar())?;
            let text = truncated_expression(text, from.bits(), to.bits())?;
            let expression = Operand::Metadata(MetadataId::Inline(self.intern(&text)));
            self.set_operand(user, EXPRESSION, expression);
        }
        self.set_operand(user, 0, RegOperand { reg, subreg, ..old }.into());
        Some(())
    }
}
