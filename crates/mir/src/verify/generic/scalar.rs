//! Constants, casts, comparisons, bit fields and intrinsics.

use rllc_facts::{RegBank, op};

use super::{Checked, Rules, same_shape, size};
use crate::{Constraint, Operand};

impl Rules<'_, '_> {
    pub(super) fn constant(&mut self) -> Checked {
        let [ty] = self.types()?;
        self.expect(!ty.is_vector(), "Instruction cannot use a vector result type");
        let (function, value) = (self.verifier.function, self.operands[1]);
        let bits = match (self.opcode(), value) {
            (op::G_CONSTANT, Operand::Int { width, .. }) => Some(width),
            (op::G_CONSTANT, _) => function.int(value).map(|value| value.width()),
            _ => function.float(value).map(|value| value.format.bits()),
        };
        let is_integer = self.opcode() == op::G_CONSTANT;
        let kind = if is_integer { "operand must be cimm" } else { "operand must be fpimm" };
        self.require_of_opcode(bits.is_some(), kind)?;
        self.require(bits == Some(ty.bits()), "inconsistent constant size")
    }

    pub(super) fn phi(&mut self) -> Checked {
        let ty = self.ty(0);
        let mut registers =
            (1..self.operands.len()).filter(|&at| self.operands[at].as_reg().is_some());
        let agree = ty.is_valid() && registers.all(|index| self.ty(index) == ty);
        self.require(
            agree,
            "Generic Instruction G_PHI has operands with incompatible/missing types",
        )
    }

    /// Operand 2 is a width that is narrower than operand 1's elements.
    pub(super) fn narrower_width(&mut self) -> Checked {
        let width = self.operands[2].as_imm();
        self.require_of_opcode(width.is_some(), "expects an immediate operand #2")?;
        self.require_of_opcode(width >= Some(1), "size must be >= 1")?;
        let source = self.ty(1);
        let fits = width < Some(source.element_bits().into());
        self.require_of_opcode(fits, "size must be less than source bit width")
    }

    /// Selection replaces a `G_ASSERT_*` by its source, so its result needs the same class or bank.
    pub(super) fn extension_hint(&mut self) -> Checked {
        self.narrower_width()?;
        let [result, source] = [0, 1].map(|index| self.constraint(index));
        let keeps_bank = self.bank(result).is_none_or(|bank| self.bank(source) == Some(bank));
        self.require_of_opcode(keeps_bank, "cannot change register bank")?;
        let keeps_class = !matches!(result, Constraint::Class(_)) || result == source;
        self.require_of_opcode(keeps_class, "source and destination register classes must match")
    }

    fn constraint(&self, index: usize) -> Constraint {
        let reg = self.operands[index].as_vreg();
        reg.map_or(Constraint::None, |reg| self.verifier.function.constraint(reg))
    }

    fn bank(&self, constraint: Constraint) -> Option<RegBank> {
        match constraint {
            Constraint::None => None,
            Constraint::Bank(bank) => Some(bank),
            Constraint::Class(class) => self.verifier.facts.bank_of_class(class),
        }
    }

    pub(super) fn bitcast(&mut self) -> Checked {
        let [to, from] = self.types()?;
        self.expect(
            to.is_pointer() == from.is_pointer(),
            "bitcast cannot convert between pointers and other types",
        );
        self.expect(size(to) == size(from), "bitcast sizes must match");
        let function = self.verifier.function;
        let registers = self.operands[0].as_vreg().zip(self.operands[1].as_vreg());
        let changes_kind = registers
            .is_some_and(|(to, from)| function.scalar_kind(to) != function.scalar_kind(from));
        self.require(to != from || changes_kind, "bitcast must change the type")
    }

    pub(super) fn pointer_cast(&mut self) -> Checked {
        let [to, from] = self.types()?;
        self.expect_same_shape(to, from);
        match self.opcode() {
            op::G_INTTOPTR => {
                self.expect(to.has_pointers(), "inttoptr result type must be a pointer");
                self.require(!from.has_pointers(), "inttoptr source type must not be a pointer")
            }
            op::G_PTRTOINT => {
                self.expect(from.has_pointers(), "ptrtoint source type must be a pointer");
                self.require(!to.has_pointers(), "ptrtoint result type must not be a pointer")
            }
            _ => {
                self.require(
                    to.has_pointers() && from.has_pointers(),
                    "addrspacecast types must be pointers",
                )?;
                let differ = to.address_space() != from.address_space();
                self.require(differ, "addrspacecast must convert different address spaces")
            }
        }
    }

    #[inline]
    pub(super) fn resize(&mut self, widens: bool) -> Checked {
        let [to, from] = self.types()?;
        let has_pointers = to.has_pointers() || from.has_pointers();
        self.expect(!has_pointers, "Generic extend/truncate can not operate on pointers");
        self.expect_same_shape(to, from);
        let (to, from) = (to.element_bits(), from.element_bits());
        if widens {
            self.require(to > from, "Generic extend has destination type no larger than source")
        } else {
            self.require(to < from, "Generic truncate has destination type no smaller than source")
        }
    }

    pub(super) fn round_to_integer(&mut self) -> Checked {
        let [to, from] = self.types()?;
        self.require(!from.is_pointer(), "Source operand must not be a pointer type")?;
        self.require(!to.is_pointer(), "Destination operand must not be a pointer type")?;
        if from.is_scalar() {
            return self.require(to.is_scalar(), "All register operands must have scalar types");
        }
        self.expect_same_shape(from, to);
        Ok(())
    }

    pub(super) fn select(&mut self) -> Checked {
        let [result, condition] = self.types()?;
        if condition.is_vector() {
            self.expect_same_shape(result, condition);
        }
        Ok(())
    }

    pub(super) fn compare(&mut self) -> Checked {
        self.require(
            same_shape(self.ty(0), self.ty(2)),
            "Generic vector icmp/fcmp must preserve number of lanes",
        )
    }

    pub(super) fn three_way_compare(&mut self) -> Checked {
        let [result, source] = self.types()?;
        self.require(
            !source.has_pointers(),
            "Generic scmp/ucmp does not support pointers as operands",
        )?;
        self.require(
            !result.has_pointers(),
            "Generic scmp/ucmp does not support pointers as a result",
        )?;
        self.require(result.element_bits() >= 2, "Result type must be at least 2 bits wide")?;
        self.require(
            same_shape(result, source),
            "Generic vector scmp/ucmp must preserve number of lanes",
        )
    }

    pub(super) fn float_class(&mut self) -> Checked {
        const ALL_CLASSES: i64 = 0x3ff;
        let [result, source] = self.types()?;
        self.require(!result.has_pointers(), "Destination must be a scalar or vector of scalars")?;
        self.require(!source.has_pointers(), "Source must be a scalar or vector of scalars")?;
        self.expect_same_shape(result, source);
        self.immediate(2, "floating-point class set (operand 2) must be an immediate")?;
        self.immediate_in(2, 0..=ALL_CLASSES, "Incorrect floating-point class set (operand 2)")
    }

    pub(super) fn extract(&mut self) -> Checked {
        let whole = self.register(1, "extract source must be a register")?.bits();
        let offset = self.immediate(2, "extract offset must be a constant")?;
        let part = self.ty(0).bits();
        self.expect(whole != part, "extract source must be larger than result");
        self.require(
            offset <= i64::from(whole) - i64::from(part),
            "extract reads past end of register",
        )
    }

    pub(super) fn insert(&mut self) -> Checked {
        let part = self.register(2, "insert source must be a register")?.bits();
        let offset = self.immediate(3, "insert offset must be a constant")?;
        let whole = self.ty(0).bits();
        self.expect(part < whole, "inserted size must be smaller than total register");
        self.require(
            offset <= i64::from(whole) - i64::from(part),
            "insert writes past end of register",
        )
    }

    /// The opcode must agree with the intrinsic's attributes on side effects and convergence.
    pub(super) fn intrinsic(&mut self) -> Checked {
        let Some(intrinsic) = self.verifier.function.intrinsic(self.inst) else {
            return self.fail("G_INTRINSIC first src operand must be an intrinsic ID");
        };
        let intrinsic = self.verifier.facts.intrinsic(intrinsic);
        let is_pure = matches!(self.opcode(), op::G_INTRINSIC | op::G_INTRINSIC_CONVERGENT);
        let message = if is_pure {
            "used with intrinsic that accesses memory"
        } else {
            "used with readnone intrinsic"
        };
        self.require_of_opcode(is_pure != intrinsic.accesses_memory(), message)?;
        let is_plain = matches!(self.opcode(), op::G_INTRINSIC | op::G_INTRINSIC_W_SIDE_EFFECTS);
        let message = if is_plain {
            "used with a convergent intrinsic"
        } else {
            "used with a non-convergent intrinsic"
        };
        self.require_of_opcode(is_plain != intrinsic.is_convergent(), message)
    }
}
