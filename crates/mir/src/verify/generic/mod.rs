//! The type rules of generic instructions.
//!
//! Operands that share a type index have the same type; the rest is said opcode by opcode. An
//! opcode's rules run only if it has all its operands. `require` ends them at the first failure,
//! where later rules would make no sense; `expect` goes on.

mod memory;
mod scalar;
mod vector;

use std::ops::RangeInclusive;

use rllc_facts::{Opcode, OpcodeInfo, Property, op};

use super::blocks::InstructionOrder;
use super::{Message, Verifier};
use crate::{Function, Inst, InstFlags, Operand, Properties, Type, Use};

/// An opcode's rules ended early, and the reason has been reported.
struct Stop;

type Checked<T = ()> = Result<T, Stop>;

/// Of the first operands; [`Type::NONE`] for all but a virtual register with a type.
pub(super) type LeadingTypes = [Type; 4];

/// One generic instruction under test.
struct Rules<'a, 'f> {
    verifier: &'a mut Verifier<'f>,
    inst: Inst,
    opcode: Opcode,
    operands: &'a [Operand],
    leading_types: &'a LeadingTypes,
}

impl Verifier<'_> {
    /// All checks of the instruction and its operands, if it is a generic one of the usual kind.
    /// Otherwise none, and false.
    #[inline(always)]
    pub(super) fn check_plain_generic(
        &mut self,
        function: &Function,
        inst: Inst,
        info: OpcodeInfo,
        order: &mut InstructionOrder,
    ) -> bool {
        let opcode = function.opcode(inst);
        let bundled = InstFlags::BUNDLED_WITH_PREVIOUS | InstFlags::BUNDLED_WITH_NEXT;
        let is_terminator = info.is(Property::Terminator);
        if !opcode.is_generic()
            || opcode == op::G_PHI
            || function.flags(inst).intersects(bundled | InstFlags::NOCONVERGENT)
            || function.properties.contains(Properties::SELECTED)
            || order.first_terminator.is_some() && !is_terminator
        {
            return false;
        }
        let (operands, accesses) = (function.operands(inst), function.memory(inst));
        let mut types = LeadingTypes::default();
        if self.glance_at_generic(function, inst, info, operands, &mut types).is_none() {
            return false;
        }
        order.past_phis = true;
        self.check_accesses(inst, info, accesses);
        if is_terminator {
            order.first_terminator.get_or_insert(inst);
        }
        self.check_branch(inst, info, operands);
        let mut rules = Rules { verifier: self, inst, opcode, operands, leading_types: &types };
        let (Ok(()) | Err(Stop)) = rules.check();
        self.live.finish_bundle(function);
        true
    }

    #[inline(always)]
    fn check_branch(&mut self, inst: Inst, info: OpcodeInfo, operands: &[Operand]) {
        if info.is(Property::Branch) && !info.is(Property::IndirectBranch) {
            self.expect(
                operands.iter().any(|operand| operand.as_block().is_some()),
                inst,
                "Branch instruction is missing a basic block operand or isIndirectBranch property",
            );
        }
    }

    #[inline(never)]
    pub(super) fn check_generic(&mut self, inst: Inst, info: OpcodeInfo) {
        let function = self.function;
        let (opcode, operands) = (function.opcode(inst), function.operands(inst));
        let selected = self.has(Properties::SELECTED);
        self.expect(!selected, inst, "Unexpected generic instruction in a Selected function");
        self.check_branch(inst, info, operands);

        let mut types = [Type::NONE; 6];
        for (index, (operand, expected)) in operands.iter().zip(info.operands()).enumerate() {
            let Some(type_index) = expected.type_index() else { continue };
            let Some(reg) = operand.as_reg() else {
                self.report(inst, "generic instruction must use register operands");
                continue;
            };
            let at = Use { inst, index };
            let ty = reg.as_virtual().map_or(Type::NONE, |reg| function.ty(reg));
            if !ty.is_valid() {
                self.report(at, "Generic instruction is missing a virtual register type");
            } else if !types[type_index].is_valid() {
                types[type_index] = ty;
            } else {
                self.expect(types[type_index] == ty, at, "Type mismatch in generic instruction");
            }
        }
        for (index, operand) in operands.iter().enumerate() {
            let is_physical = operand.as_reg().is_some_and(|reg| reg.is_physical());
            self.expect(
                !is_physical,
                Use { inst, index },
                "Generic instruction cannot have physical register",
            );
        }
        if operands.len() >= info.operands().len() {
            let leading_types =
                &std::array::from_fn(|index| operand_type(function, operands, index));
            let mut rules = Rules { verifier: self, inst, opcode, operands, leading_types };
            let (Ok(()) | Err(Stop)) = rules.check();
        }
    }
}

impl Rules<'_, '_> {
    #[inline]
    fn check(&mut self) -> Checked {
        match self.opcode {
            op::G_CONSTANT | op::G_FCONSTANT => self.constant(),
            op::G_PHI => self.phi(),
            op::G_ASSERT_SEXT | op::G_ASSERT_ZEXT => self.extension_hint(),
            op::G_ASSERT_ALIGN => {
                self.immediate_in(2, 1..=i64::MAX, "alignment immediate must be >= 1")
            }
            op::G_SEXT_INREG => self.narrower_width(),
            op::G_BITCAST => self.bitcast(),
            op::G_INTTOPTR | op::G_PTRTOINT | op::G_ADDRSPACE_CAST => self.pointer_cast(),
            op::G_SEXT | op::G_ZEXT | op::G_ANYEXT | op::G_FPEXT => self.resize(true),
            op::G_TRUNC
            | op::G_FPTRUNC
            | op::G_TRUNC_SSAT_S
            | op::G_TRUNC_SSAT_U
            | op::G_TRUNC_USAT_U => self.resize(false),
            op::G_LROUND | op::G_LLROUND => self.round_to_integer(),
            op::G_SELECT => self.select(),
            op::G_ICMP | op::G_FCMP => self.compare(),
            op::G_SCMP | op::G_UCMP => self.three_way_compare(),
            op::G_IS_FPCLASS => self.float_class(),
            op::G_SHL | op::G_LSHR | op::G_ASHR | op::G_ROTL | op::G_ROTR => self.require(
                self.ty(1).is_vector() == self.ty(2).is_vector(),
                "Shifts and rotates require operands to be either all scalars or all vectors",
            ),
            op::G_SBFX | op::G_UBFX => self.require(
                !self.ty(0).is_vector(),
                "Bitfield extraction is not supported on vectors",
            ),
            op::G_BSWAP => self.require(
                self.ty(0).element_bits().is_multiple_of(16),
                "G_BSWAP size must be a multiple of 16 bits",
            ),
            op::G_SMIN | op::G_SMAX | op::G_UMIN | op::G_UMAX => self.require(
                !self.ty(0).has_pointers(),
                "Generic smin/smax/umin/umax does not support pointer operands",
            ),
            op::G_EXTRACT => self.extract(),
            op::G_INSERT => self.insert(),
            op::G_INTRINSIC
            | op::G_INTRINSIC_W_SIDE_EFFECTS
            | op::G_INTRINSIC_CONVERGENT
            | op::G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS => self.intrinsic(),
            op::G_UBSANTRAP => {
                self.immediate(0, "Crash kind must be an immediate")?;
                self.immediate_in(0, -128..=127, "Crash kind must be 8 bit wide")
            }

            op::G_LOAD | op::G_SEXTLOAD | op::G_ZEXTLOAD | op::G_STORE => self.access(),
            op::G_MEMCPY | op::G_MEMCPY_INLINE | op::G_MEMMOVE => self.memory_transfer(),
            op::G_MEMSET => self.memory_fill("memset"),
            op::G_BZERO => self.memory_fill("bzero"),
            op::G_PREFETCH => self.prefetch(),
            op::G_PTR_ADD => self.pointer_add(),
            op::G_PTRMASK => self.pointer_mask(),
            op::G_DYN_STACKALLOC => self.stack_allocation(),
            op::G_CONSTANT_POOL => self.constant_pool(),
            op::G_JUMP_TABLE => self.jump_table(),
            op::G_BRJT => self.table_branch(),
            op::G_PTRAUTH_GLOBAL_VALUE => self.pointer_operand(1),

            op::G_MERGE_VALUES => self.merge(),
            op::G_UNMERGE_VALUES => self.unmerge(),
            op::G_BUILD_VECTOR => self.build_vector(),
            op::G_BUILD_VECTOR_TRUNC => self.build_vector_trunc(),
            op::G_CONCAT_VECTORS => self.concat(),
            op::G_SHUFFLE_VECTOR => self.shuffle(),
            op::G_SPLAT_VECTOR => self.splat(),
            op::G_STEP_VECTOR => self.step_vector(),
            op::G_VSCALE => self.vscale(),
            op::G_EXTRACT_VECTOR_ELT => self.extract_element(),
            op::G_INSERT_VECTOR_ELT => self.insert_element(),
            op::G_EXTRACT_SUBVECTOR => self.extract_subvector(),
            op::G_INSERT_SUBVECTOR => self.insert_subvector(),
            op::G_VECREDUCE_SEQ_FADD | op::G_VECREDUCE_SEQ_FMUL => self.ordered_reduction(),
            opcode if (op::G_VECREDUCE_FADD..=op::G_VECREDUCE_UMIN).contains(&opcode) => {
                self.reduction()
            }
            _ => Ok(()),
        }
    }

    fn opcode(&self) -> Opcode {
        self.opcode
    }

    fn name(&self) -> &'static str {
        self.verifier.function.info(self.inst).name()
    }

    /// [`Type::NONE`] unless the operand is a virtual register with a type.
    #[inline]
    fn ty(&self, index: usize) -> Type {
        let known = self.leading_types.get(index).copied();
        known.unwrap_or_else(|| operand_type(self.verifier.function, self.operands, index))
    }

    /// The types of the first operands. A missing one has been reported already.
    #[inline]
    fn types<const N: usize>(&self) -> Checked<[Type; N]> {
        let types = std::array::from_fn(|index| self.ty(index));
        if types.iter().all(|ty| ty.is_valid()) { Ok(types) } else { Err(Stop) }
    }

    #[cold]
    fn fail<T>(&mut self, message: impl Into<Message>) -> Checked<T> {
        self.verifier.report(self.inst, message);
        Err(Stop)
    }

    #[inline]
    fn expect(&mut self, holds: bool, message: &'static str) {
        self.verifier.expect(holds, self.inst, message);
    }

    #[inline]
    fn require(&mut self, holds: bool, message: &'static str) -> Checked {
        if holds { Ok(()) } else { self.fail(message) }
    }

    /// Like `require`, for a message that starts with the name of the opcode.
    #[inline]
    fn require_of_opcode(&mut self, holds: bool, message: &str) -> Checked {
        if holds { Ok(()) } else { self.fail(format!("{} {message}", self.name())) }
    }

    fn register(&mut self, index: usize, message: &'static str) -> Checked<Type> {
        self.require(self.operands[index].as_reg().is_some(), message)?;
        Ok(self.ty(index))
    }

    fn immediate(&mut self, index: usize, message: &'static str) -> Checked<i64> {
        self.operands[index].as_imm().map_or_else(|| self.fail(message), Ok)
    }

    fn immediate_in(
        &mut self,
        index: usize,
        range: RangeInclusive<i64>,
        message: &'static str,
    ) -> Checked {
        self.require(
            self.operands[index].as_imm().is_some_and(|value| range.contains(&value)),
            message,
        )
    }

    /// Both are scalars, or vectors with equally many lanes.
    #[inline]
    fn expect_same_shape(&mut self, a: Type, b: Type) {
        if a.is_vector() != b.is_vector() {
            self.expect(false, "operand types must be all-vector or all-scalar");
        } else {
            self.expect(same_shape(a, b), "operand types must preserve number of vector elements");
        }
    }
}

#[inline]
fn operand_type(function: &Function, operands: &[Operand], index: usize) -> Type {
    let reg = operands.get(index).and_then(|operand| operand.as_vreg());
    reg.map_or(Type::NONE, |reg| function.ty(reg))
}

#[inline]
fn same_shape(a: Type, b: Type) -> bool {
    a.with_element(Type::S1) == b.with_element(Type::S1)
}

/// The size of a type, which can exceed 32 bits, and whether it is scaled by `vscale`.
fn size(ty: Type) -> (u64, bool) {
    (u64::from(ty.element_bits()) * u64::from(ty.lanes()), ty.is_scalable())
}
