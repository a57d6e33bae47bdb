//! Instructions that put values together, take them apart or work across lanes.

use std::ops::Range;

use super::{Checked, Rules, size};
use crate::Type;

/// The size of `count` values of one type.
fn total_size(ty: Type, count: usize) -> (u64, bool) {
    (size(ty).0.saturating_mul(count as u64), ty.is_scalable())
}

impl Rules<'_, '_> {
    fn num_sources(&self) -> usize {
        self.operands.len() - 1
    }

    /// Reports each of these operands that differs in type from the first.
    fn expect_one_type(&mut self, operands: Range<usize>, message: &'static str) {
        let first = self.ty(operands.start);
        for index in operands {
            self.expect(self.ty(index) == first, message);
        }
    }

    pub(super) fn merge(&mut self) -> Checked {
        let [whole, part] = self.types()?;
        self.expect(
            !whole.is_vector() && !part.is_vector(),
            "G_MERGE_VALUES cannot operate on vectors",
        );
        self.expect(
            size(whole) == total_size(part, self.num_sources()),
            "G_MERGE_VALUES result size is inconsistent",
        );
        self.expect_one_type(1..self.operands.len(), "G_MERGE_VALUES source types do not match");
        Ok(())
    }

    pub(super) fn unmerge(&mut self) -> Checked {
        let count = self.operands.len() - 1;
        let (part, whole) = (self.ty(0), self.ty(count));
        let agree = (1..count).all(|index| self.ty(index) == part);
        self.expect(agree, "G_UNMERGE_VALUES destination types do not match");
        let adds_up = size(whole) == total_size(part, count);
        if part.is_vector() {
            self.require(
                adds_up
                    && whole.is_vector()
                    && (whole.element() == part.element() || whole.has_pointers()),
                "G_UNMERGE_VALUES source operand does not match vector destination operands",
            )
        } else if whole.is_vector() {
            self.require(
                adds_up,
                "G_UNMERGE_VALUES vector source operand does not match scalar destination operands",
            )
        } else {
            self.require(
                adds_up,
                "G_UNMERGE_VALUES scalar source operand does not match scalar destination operands",
            )
        }
    }

    fn vector_from_scalars(&mut self) -> Checked<[Type; 2]> {
        let [vector, element] = self.types()?;
        let holds = vector.is_vector() && !element.is_vector();
        self.require_of_opcode(holds, "must produce a vector from scalar operands")?;
        Ok([vector, element])
    }

    pub(super) fn build_vector(&mut self) -> Checked {
        let [vector, element] = self.vector_from_scalars()?;
        self.expect(
            vector.element() == element,
            "G_BUILD_VECTOR result element type must match source type",
        );
        self.expect(
            vector.lanes() as usize == self.num_sources(),
            "G_BUILD_VECTOR must have an operand for each element",
        );
        self.expect_one_type(
            1..self.operands.len(),
            "G_BUILD_VECTOR source operand types are not homogeneous",
        );
        Ok(())
    }

    pub(super) fn build_vector_trunc(&mut self) -> Checked {
        let [vector, source] = self.vector_from_scalars()?;
        self.expect_one_type(
            1..self.operands.len(),
            "G_BUILD_VECTOR_TRUNC source operand types are not homogeneous",
        );
        self.require(
            source.bits() > vector.element_bits(),
            "G_BUILD_VECTOR_TRUNC source operand types are not larger than dest elt type",
        )
    }

    pub(super) fn concat(&mut self) -> Checked {
        let [whole, part] = self.types()?;
        self.expect(
            whole.is_vector() && part.is_vector(),
            "G_CONCAT_VECTOR requires vector source and destination operands",
        );
        self.expect(self.num_sources() >= 2, "G_CONCAT_VECTOR requires at least 2 source operands");
        self.expect_one_type(
            1..self.operands.len(),
            "G_CONCAT_VECTOR source operand types are not homogeneous",
        );
        self.require(
            whole.lanes() as usize == part.lanes() as usize * self.num_sources()
                && whole.is_scalable() == part.is_scalable(),
            "G_CONCAT_VECTOR num dest and source elements should match",
        )
    }

    pub(super) fn shuffle(&mut self) -> Checked {
        let Some(mask) = self.verifier.function.shuffle_mask(self.operands[3]) else {
            return self.fail("Incorrect mask operand type for G_SHUFFLE_VECTOR");
        };
        let [result, left, right] = self.types()?;
        self.expect(left == right, "Source operands must be the same type");
        self.require(
            left.element() == result.element(),
            "G_SHUFFLE_VECTOR cannot change element type",
        )?;
        self.require(left.is_vector(), "G_SHUFFLE_VECTOR must have vector src")?;
        self.require(result.is_vector(), "G_SHUFFLE_VECTOR must have vector dst")?;
        self.expect(mask.len() == result.lanes() as usize, "Wrong result type for shufflemask");
        for &lane in mask {
            self.expect(lane < 2 * left.lanes() as i32, "Out of bounds shuffle index");
        }
        Ok(())
    }

    pub(super) fn splat(&mut self) -> Checked {
        let [vector, source] = self.types()?;
        self.require(vector.is_scalable(), "Destination type must be a scalable vector")?;
        self.require(!source.is_vector(), "Source type must be a scalar or pointer")?;
        self.require(
            vector.element_bits() <= source.bits(),
            "Element type of the destination must be the same size or smaller than the source type",
        )
    }

    pub(super) fn step_vector(&mut self) -> Checked {
        let Some(step) = self.verifier.function.int(self.operands[1]) else {
            return self.fail("operand must be cimm");
        };
        self.require(step.to_signed() > 0.into(), "step must be > 0")?;
        let vector = self.ty(0);
        self.require(vector.is_scalable(), "Destination type must be a scalable vector")?;
        self.require(!vector.has_pointers(), "Destination element type must be scalar")?;
        self.require(
            step.width() == vector.element_bits(),
            "step bitwidth differs from result type element bitwidth",
        )
    }

    pub(super) fn vscale(&mut self) -> Checked {
        let Some(factor) = self.verifier.function.int(self.operands[1]) else {
            return self.fail("G_VSCALE operand must be cimm");
        };
        self.require(!factor.is_zero(), "G_VSCALE immediate cannot be zero")
    }

    fn lane_index(&mut self, index: Type) -> Checked {
        let bits = self.verifier.target.vector_index_bits(self.verifier.function);
        self.require(index.bits() == bits, "Index type must match VectorIdxTy")
    }

    pub(super) fn extract_element(&mut self) -> Checked {
        let [element, vector, index] = self.types()?;
        self.require(!element.is_vector(), "Destination type must be a scalar or pointer")?;
        self.require(vector.is_vector(), "First source must be a vector")?;
        self.lane_index(index)
    }

    pub(super) fn insert_element(&mut self) -> Checked {
        let [result, vector, element, index] = self.types()?;
        self.require(result.is_vector(), "Destination type must be a vector")?;
        self.require(result == vector, "Destination type and vector type must match")?;
        self.require(!element.is_vector(), "Inserted element must be a scalar or pointer")?;
        self.lane_index(index)
    }

    /// `messages` are for a part that is too long, misaligned, and out of bounds.
    fn subvector(
        &mut self,
        whole: Type,
        part: Type,
        index: i64,
        messages: [&'static str; 3],
    ) -> Checked {
        self.require(
            whole.element() == part.element(),
            "Element type of vectors must be the same",
        )?;
        self.require(
            whole.is_scalable() == part.is_scalable(),
            "Vector types must both be fixed or both be scalable",
        )?;
        let (whole, part) = (i64::from(whole.lanes()), i64::from(part.lanes()));
        self.require(part <= whole, messages[0])?;
        self.require(index % part == 0, messages[1])?;
        self.require((0..=whole - part).contains(&index), messages[2])
    }

    pub(super) fn extract_subvector(&mut self) -> Checked {
        let whole = self.register(1, "G_EXTRACT_SUBVECTOR first source must be a register")?;
        let index = self.immediate(2, "G_EXTRACT_SUBVECTOR index must be an immediate")?;
        self.require(self.ty(0).is_vector(), "Destination type must be a vector")?;
        self.require(whole.is_vector(), "Source must be a vector")?;
        let messages = [
            "Destination vector must be smaller than source vector",
            "Index must be a multiple of the destination vector's minimum vector length",
            "Destination type and index must not cause extract to overrun the source vector",
        ];
        self.subvector(whole, self.ty(0), index, messages)
    }

    pub(super) fn insert_subvector(&mut self) -> Checked {
        self.register(1, "G_INSERT_SUBVECTOR first source must be a register")?;
        let part = self.register(2, "G_INSERT_SUBVECTOR second source must be a register")?;
        let index = self.immediate(3, "G_INSERT_SUBVECTOR index must be an immediate")?;
        self.require(self.ty(0).is_vector(), "Destination type must be a vector")?;
        self.require(part.is_vector(), "Second source must be a vector")?;
        let messages = [
            "Second source must be smaller than destination vector",
            "Index must be a multiple of the second source vector's minimum vector length",
            "Subvector type and index must not cause insert to overrun the vector being inserted \
             into",
        ];
        self.subvector(self.ty(0), part, index, messages)
    }

    pub(super) fn reduction(&mut self) -> Checked {
        self.require(self.ty(0).is_scalar(), "Vector reduction requires a scalar destination type")
    }

    pub(super) fn ordered_reduction(&mut self) -> Checked {
        self.expect(self.ty(0).is_scalar(), "Vector reduction requires a scalar destination type");
        self.expect(
            self.ty(1).is_scalar(),
            "Sequential FADD/FMUL vector reduction requires a scalar 1st operand",
        );
        self.require(
            self.ty(2).is_vector(),
            "Sequential FADD/FMUL vector reduction must have a vector 2nd operand",
        )
    }
}
