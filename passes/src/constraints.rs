//! Banks and classes of registers, and replacing one register by another under them.

use rllc_mir::{Constraint, Reg, RegBank, RegClass, VReg};

use crate::Context;

impl Context<'_> {
    /// The bank that `reg` has, or that covers its class.
    #[inline]
    pub fn bank(&self, reg: impl Into<Reg>) -> Option<RegBank> {
        let reg = reg.into();
        let class = match reg.as_virtual().map(|reg| self.constraint(reg)) {
            Some(Constraint::None) => return None,
            Some(Constraint::Bank(bank)) => return Some(bank),
            Some(Constraint::Class(class)) => class,
            None => self.facts().minimal_class(reg.as_physical()?)?,
        };
        self.facts().bank_of_class(class)
    }

    /// The size of `reg` in bits, by its type or else its class; 0 if it has neither.
    pub fn register_bits(&self, reg: impl Into<Reg>) -> u32 {
        let reg = reg.into();
        let class = match reg.as_virtual() {
            Some(reg) if self.ty(reg).is_valid() => return self.ty(reg).bits(),
            Some(reg) => self.class(reg),
            None => reg.as_physical().and_then(|reg| self.facts().minimal_class(reg)),
        };
        class.map_or(0, |class| self.facts().class(class).size())
    }

    /// Narrows `reg` to `class`. False, with nothing changed, if its bank or class rules that out.
    pub fn constrain(&mut self, reg: VReg, class: RegClass) -> bool {
        let narrowed = match self.constraint(reg) {
            Constraint::None => Some(class),
            Constraint::Bank(bank) => self.facts().bank(bank).covers(class).then_some(class),
            Constraint::Class(old) => self.facts().common_subclass(old, class),
        };
        narrowed.map(|class| self.set_constraint(reg, Constraint::Class(class))).is_some()
    }

    /// Whether the users of `old` can read `new` as it is.
    pub fn can_replace(&self, old: VReg, new: VReg) -> bool {
        self.ty(old) == self.ty(new)
            && match (self.constraint(old), self.constraint(new)) {
                (Constraint::None, _) => true,
                (Constraint::Bank(bank), Constraint::Class(class)) => {
                    self.facts().bank(bank).covers(class)
                }
                (old, new) => old == new,
            }
    }

    /// Makes the users of `old` read `new`, which takes on its bank or class. Where the two
    /// conflict, builds `old = COPY new` instead. The caller erases the old definition.
    pub fn replace_reg(&mut self, old: VReg, new: VReg) {
        let merged = match (self.constraint(old), self.constraint(new)) {
            _ if self.ty(old) != self.ty(new) && self.ty(old).is_valid() => None,
            (Constraint::None, only) | (only, Constraint::None) => Some(only),
            (Constraint::Class(first), Constraint::Class(second)) => {
                self.facts().common_subclass(second, first).map(Constraint::Class)
            }
            (first, second) => (first == second).then_some(first),
        };
        match merged {
            Some(constraint) => {
                self.set_constraint(new, constraint);
                self.replace_uses(old, new);
            }
            None => {
                self.copy(old, new);
            }
        }
    }

    /// Replaces the root's only result by `new`, and erases the root.
    pub fn replace_root(&mut self, new: VReg) {
        self.replace_reg(self.vreg(self.root, 0), new);
        self.erase_root();
    }

    pub fn erase_root(&mut self) {
        self.function.erase(self.root);
    }
}
