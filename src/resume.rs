//! Which functions llc cannot take up again from MIR text. SelectionDAG compiles those from their IR.

use rllc_mir::{Function, Operand, op};

use crate::Pipeline;

impl Pipeline<'_> {
    /// What llc's later passes need to know of the function, and its text does not say.
    pub(crate) fn state_lost_in_text(&self, func: &Function) -> Option<&'static str> {
        let frame = &func.frame;
        let has_unnamed_lifetime = |inst| match (func.opcode(inst), func.operands(inst)) {
            (op::LIFETIME_START | op::LIFETIME_END, &[Operand::FrameIndex(slot)]) => {
                frame.object(slot).name.is_none()
            }
            _ => false,
        };
        if func.all_insts().any(|inst| func.opcode(inst) == op::EH_LABEL) {
            Some("its exception tables")
        } else if func.all_insts().any(|inst| func.extras(inst).mmra.is_some()) {
            // llc prints them, and cannot read them.
            Some("its memory model relaxations")
        } else if frame.stack_protector.is_some() && frame.objects.len() > 2 {
            // With one object beside the guard, there is only one way to lay them out.
            Some("which stack objects go next to its stack guard")
        } else if func.all_insts().any(has_unnamed_lifetime) {
            Some("which allocas its stack objects are")
        } else {
            self.input.backend.state_lost_in_text(func, &self.options)
        }
    }
}
