//! Replacing one register by another, as far as their banks and classes allow.

use rllc_mir::{Constraint, Function, InstFlags, VReg, op};

use crate::MachineIRBuilder;

/// Whether the users of `old` can read `new` as it is.
#[doc(alias = "canReplaceReg")]
pub fn can_replace(func: &Function, old: VReg, new: VReg) -> bool {
    func.ty(old) == func.ty(new)
        && !func.kinds_conflict(old, new)
        && match (func.constraint(old), func.constraint(new)) {
            (Constraint::None, _) => true,
            (Constraint::Bank(bank), Constraint::Class(class)) => {
                func.facts().bank(bank).covers(class)
            }
            (old, new) => old == new,
        }
}

impl MachineIRBuilder<'_> {
    /// Makes the users of `old` read `new`, which takes on its bank or class. Where the two
    /// conflict, builds `old = COPY new` instead. The caller erases the old definition.
    #[doc(alias = "replaceRegWith")]
    pub fn replace_reg(&mut self, old: VReg, new: VReg) {
        if self.func.kinds_conflict(old, new) {
            self.build_raw(op::G_BITCAST, &[old.into()], &[new.into()], InstFlags::empty());
            return;
        }
        self.func.inherit_scalar_kind(new, old);
        let merged = match (self.func.constraint(old), self.func.constraint(new)) {
            _ if self.func.ty(old) != self.func.ty(new) && self.func.ty(old).is_valid() => None,
            (Constraint::None, only) | (only, Constraint::None) => Some(only),
            (Constraint::Class(first), Constraint::Class(second)) => {
                self.func.facts().common_subclass(second, first).map(Constraint::Class)
            }
            (first, second) => (first == second).then_some(first),
        };
        match merged {
            Some(constraint) => {
                self.func.set_constraint(new, constraint);
                self.func.replace_uses(old, new);
            }
            None => {
                self.copy(old, new);
            }
        }
    }

    /// Replaces the root's only result by `new`, and erases the root.
    #[doc(alias = "replaceSingleDefInstWithReg")]
    pub fn replace_root(&mut self, new: VReg) {
        self.replace_reg(self.func.vreg(self.root, 0), new);
        self.erase_root();
    }

    pub fn erase_root(&mut self) {
        self.func.erase(self.root);
    }
}
