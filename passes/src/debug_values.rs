//! Salvaging debug values when the instructions that define them are erased.

use rllc_mir::debug_info::truncated_expression;
use rllc_mir::{Function, Inst, MetadataId, Module, Operand, RegOperand, Use, op};
use smallvec::SmallVec;

/// The operands of a `DBG_VALUE` that follow its value.
const OFFSET: usize = 1;
const EXPRESSION: usize = 3;

/// Erases a dead instruction. `DBG_VALUE`s of a copy or truncation are salvaged from its source.
#[doc(alias = "salvageDebugInfo")]
#[inline]
pub fn erase_dead(func: &mut Function, module: &Module, inst: Inst) {
    if func.may_have_debug_instructions() {
        salvage_uses(func, module, inst);
    }
    func.erase(inst);
}

fn salvage_uses(func: &mut Function, module: &Module, inst: Inst) {
    if matches!(func.opcode(inst), op::COPY | op::G_TRUNC)
        && let Some(result) = func.operand(inst, 0).as_vreg()
    {
        let uses: SmallVec<[Use; 4]> = func.uses_with_debug(result).collect();
        for each in uses {
            salvage(func, module, inst, each.inst);
        }
    }
}

/// Gives `None` if the variable's value is lost.
fn salvage(func: &mut Function, module: &Module, dead: Inst, user: Inst) -> Option<()> {
    let is_direct = func.opcode(user) == op::DBG_VALUE
        && func.operands(user).len() == EXPRESSION + 1
        && func.operand(user, OFFSET).as_imm().is_none();
    let old = func.operand(user, 0).as_reg_operand().filter(|_| is_direct)?;
    let RegOperand { reg, subreg, .. } = func.operand(dead, 1).as_reg_operand()?;
    if func.opcode(dead) == op::G_TRUNC {
        let [to, from] = [0, 1].map(|index| func.operand_type(dead, index));
        let Operand::Metadata(node) = func.operand(user, EXPRESSION) else { return None };
        let text = module.node_text(func, node).filter(|_| from.is_scalar())?;
        let text = truncated_expression(text, from.bits(), to.bits())?;
        let expression = Operand::Metadata(MetadataId::Inline(func.intern(&text)));
        func.set_operand(user, EXPRESSION, expression);
    }
    func.set_operand(user, 0, RegOperand { reg, subreg, ..old }.into());
    Some(())
}
