//! A quick look at what one rewrite has touched, in time that does not grow with the function.

use super::Verifier;
use crate::{Change, Function, Inst, Module, VReg};

/// Whether these changes leave their instructions well typed and their registers in SSA form. If
/// not, [`super::verify`] decides, since it accepts some code that is not in SSA form.
pub fn edits_look_valid(function: &Function, module: &Module, changes: &[Change]) -> bool {
    let mut verifier = Verifier::new(function, module, true);
    changes.iter().all(|&change| match change {
        Change::Erased(inst) => function.results(inst).all(|reg| verifier.is_available(reg)),
        Change::Created(inst) | Change::Changed(inst) if !function.is_erased(inst) => {
            verifier.check_instruction(inst, function.info(inst));
            verifier.violations.is_empty()
                && function.results(inst).all(|reg| verifier.is_available(reg))
                && function.inputs(inst).all(|reg| verifier.reaches(reg, inst))
        }
        _ => true,
    })
}

impl Verifier<'_> {
    /// Whether the register has at most one definition, and all its users can read it.
    fn is_available(&self, reg: VReg) -> bool {
        self.function.defs(reg).nth(1).is_none()
            && self.function.users(reg).all(|user| self.reaches(reg, user))
    }

    /// Whether the definition of the register comes before `user`.
    fn reaches(&self, reg: VReg, user: Inst) -> bool {
        let function = self.function;
        let dominates = |def| def != user && self.dominators.inst_dominates(function, def, user);
        function.is_debug(user)
            || function.def(reg).is_some_and(|def| function.is_phi(user) || dominates(def))
    }
}
