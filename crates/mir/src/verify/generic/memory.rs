//! Loads, stores, the `memcpy` family, and what makes pointers.

use rllc_facts::op;

use super::{Checked, Rules, Stop, size};
use crate::{AtomicOrdering, MemFlags, MemOperand, Operand, Type, Use};

/// Whether `a` takes more bytes than `b` whatever `vscale` is.
fn has_more_bytes(a: Type, b: Type) -> bool {
    let ((a_bits, a_scales), (b_bits, b_scales)) = (size(a), size(b));
    (a_scales || !b_scales) && a_bits.div_ceil(8) > b_bits.div_ceil(8)
}

fn does_only(access: &MemOperand, direction: MemFlags) -> bool {
    access.flags & (MemFlags::LOAD | MemFlags::STORE) == direction
}

impl Rules<'_, '_> {
    #[inline]
    pub(super) fn access(&mut self) -> Checked {
        use AtomicOrdering::{Acquire, AcquireRelease, Release};
        self.expect(self.ty(1).is_pointer(), "Generic memory instruction must access a pointer");
        let [access] = self.verifier.function.memory(self.inst) else {
            return self.fail("Generic instruction accessing memory must have one mem operand");
        };
        let value = self.ty(0);
        let fits = !has_more_bytes(access.ty, value);
        match self.opcode() {
            op::G_STORE => {
                self.expect(fits, "store memory size cannot exceed value size");
                let acquires = matches!(access.ordering, Acquire | AcquireRelease);
                return self.require(!acquires, "atomic store cannot use acquire ordering");
            }
            op::G_LOAD => {
                self.expect(fits, "load memory size cannot exceed result size");
                self.expect(
                    self.suits_range(access, value),
                    "range is incompatible with the result type",
                );
            }
            _ => self.expect(
                access.ty.bits() < value.bits() || value.is_scalable() && !access.ty.is_scalable(),
                "Generic extload must have a narrower memory type",
            ),
        }
        let releases = matches!(access.ordering, Release | AcquireRelease);
        self.require(!releases, "atomic load cannot use release ordering")
    }

    /// A `!range` describes each loaded element.
    fn suits_range(&self, access: &MemOperand, value: Type) -> bool {
        let ranges = access.range.and_then(|node| self.verifier.module.value_ranges(node));
        let Some(bits) = ranges.and_then(|ranges| Some(ranges.first()?.0.width())) else {
            return true;
        };
        access.ty.element() == Type::scalar(bits)
            && value.is_scalar() == access.ty.is_scalar()
            && (!value.is_vector() || value.lanes() == access.ty.lanes())
    }

    pub(super) fn memory_transfer(&mut self) -> Checked {
        let [store, load] = self.verifier.function.memory(self.inst) else {
            return self.fail("memcpy/memmove must have 2 memory operands");
        };
        let in_order = does_only(store, MemFlags::STORE) && does_only(load, MemFlags::LOAD);
        self.require(in_order, "wrong memory operand types")?;
        self.expect(store.ty.bytes() == load.ty.bytes(), "inconsistent memory operand sizes");
        let (to, from) = (self.ty(0), self.ty(1));
        self.require(
            to.is_pointer() && from.is_pointer(),
            "memory instruction operand must be a pointer",
        )?;
        self.expect(to.address_space() == store.address_space, "inconsistent store address space");
        self.expect(from.address_space() == load.address_space, "inconsistent load address space");
        if self.opcode() == op::G_MEMCPY_INLINE {
            return Ok(());
        }
        self.immediate_in(3, 0..=1, "'tail' flag (operand 3) must be an immediate 0 or 1")
    }

    pub(super) fn memory_fill(&mut self, name: &str) -> Checked {
        let [store] = self.verifier.function.memory(self.inst) else {
            return self.fail(format!("{name} must have 1 memory operand"));
        };
        if !does_only(store, MemFlags::STORE) {
            return self.fail(format!("{name} memory operand must be a store"));
        }
        if !self.ty(0).is_pointer() {
            return self.fail(format!("{name} operand must be a pointer"));
        }
        if self.ty(0).address_space() != store.address_space {
            self.verifier.report(self.inst, format!("inconsistent {name} address space"));
        }
        let last = self.operands.len() - 1;
        self.immediate_in(last, 0..=1, "'tail' flag (last operand) must be an immediate 0 or 1")
    }

    pub(super) fn pointer_operand(&mut self, index: usize) -> Checked {
        self.require_of_operand(
            index,
            self.ty(index).is_pointer(),
            "addr operand must be a pointer",
        )
    }

    fn require_of_operand(&mut self, index: usize, holds: bool, message: &'static str) -> Checked {
        self.verifier
            .expect(holds, Use { inst: self.inst, index }, message)
            .then_some(())
            .ok_or(Stop)
    }

    pub(super) fn prefetch(&mut self) -> Checked {
        self.pointer_operand(0)?;
        for (index, highest, message) in [
            (1, 1, "rw operand must be an immediate 0-1"),
            (2, 3, "locality operand must be an immediate 0-3"),
            (3, 1, "cache type operand must be an immediate 0-1"),
        ] {
            let in_range =
                self.operands[index].as_imm().is_some_and(|value| (0..=highest).contains(&value));
            self.require_of_operand(index, in_range, message)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn pointer_add(&mut self) -> Checked {
        let [_, base, offset] = self.types()?;
        self.expect(base.has_pointers(), "gep first operand must be a pointer");
        self.expect(!offset.has_pointers(), "gep offset operand must not be a pointer");
        let layout = self.verifier.module.data_layout();
        self.require(
            !base.has_pointers()
                || offset.element_bits() == layout.index_bits(base.address_space()),
            "gep offset operand must match index size for address space",
        )
    }

    pub(super) fn pointer_mask(&mut self) -> Checked {
        let [result, _, mask] = self.types()?;
        self.expect(result.has_pointers(), "ptrmask result type must be a pointer");
        self.expect(!mask.has_pointers(), "ptrmask mask type must be an integer");
        self.expect_same_shape(result, mask);
        Ok(())
    }

    pub(super) fn stack_allocation(&mut self) -> Checked {
        self.require(self.ty(0).is_pointer(), "dst operand 0 must be a pointer type")?;
        self.require(self.ty(1).is_scalar(), "src operand 1 must be a scalar reg type")?;
        self.immediate(2, "src operand 2 must be an immediate type").map(drop)
    }

    pub(super) fn constant_pool(&mut self) -> Checked {
        let is_index = matches!(self.operands[1], Operand::ConstantPool { .. });
        self.expect(is_index, "Src operand 1 must be a constant pool index");
        self.require(self.ty(0).is_pointer(), "Dst operand 0 must be a pointer")
    }

    pub(super) fn jump_table(&mut self) -> Checked {
        let is_index = matches!(self.operands[1], Operand::JumpTable { .. });
        self.expect(is_index, "G_JUMP_TABLE source operand must be a jump table index");
        self.require(self.ty(0).is_pointer(), "G_JUMP_TABLE dest operand must have a pointer type")
    }

    pub(super) fn table_branch(&mut self) -> Checked {
        self.expect(self.ty(0).is_pointer(), "G_BRJT src operand 0 must be a pointer type");
        let is_index = matches!(self.operands[1], Operand::JumpTable { .. });
        self.expect(is_index, "G_BRJT src operand 1 must be a jump table index");
        self.require(self.ty(2).is_scalar(), "G_BRJT src operand 2 must be a scalar reg type")
    }
}
