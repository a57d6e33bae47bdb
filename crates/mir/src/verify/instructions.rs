//! Rules about an instruction as a whole, and those of `COPY`, `REG_SEQUENCE` and their like.

use rllc_facts::{OpcodeInfo, PhysReg, Property, SubReg, ValueKind, op};

use super::Verifier;
use crate::{Inst, InstFlags, MemFlags, MemOperand, Operand, Reg, RegOperand, Type, Use};

impl Verifier<'_> {
    #[inline]
    pub(super) fn check_instruction(&mut self, inst: Inst, info: OpcodeInfo) {
        let function = self.function;
        let opcode = function.opcode(inst);
        let (expected, given) = (info.operands().len(), function.operands(inst).len());
        if given < expected {
            let note = format!("{expected} operands expected, but {given} given.");
            self.report_with(inst, "Too few operands", note);
        }
        self.expect(
            !function.flags(inst).contains(InstFlags::NOCONVERGENT)
                || info.is(Property::Convergent),
            inst,
            "NoConvergent flag expected only on convergent instructions.",
        );
        // Inline assembly and bundles access memory as their contents do.
        if !matches!(opcode, op::INLINEASM | op::INLINEASM_BR | op::BUNDLE) {
            self.check_accesses(inst, info, function.memory(inst));
        }

        // A target's own generic opcodes often break the type indices that they declare.
        if opcode.is_generic() || opcode.is_hint() {
            return self.check_generic(inst, info);
        }
        self.check_target_generic(inst, info);
        if given >= expected
            && let Err(message) = self.target.check_instruction(function, inst)
        {
            self.report(inst, message);
        }
        match opcode {
            op::COPY => self.check_copy(inst),
            op::INSERT_SUBREG => self.check_insert_subreg(inst),
            op::REG_SEQUENCE => self.check_reg_sequence(inst),
            op::INLINEASM | op::INLINEASM_BR => self.check_inline_asm(inst),
            op::DBG_VALUE if given == 4 && function.extras(inst).debug_location.is_none() => {
                self.report(inst, "Missing DebugLoc for debug instruction");
            }
            op::CONVERGENCECTRL_ENTRY | op::CONVERGENCECTRL_ANCHOR | op::CONVERGENCECTRL_LOOP => {
                self.has_tokens = true;
            }
            _ if opcode == self.call_frame.0 || opcode == self.call_frame.1 => {
                self.note_call_frame(inst)
            }
            _ => {}
        }
        if function.has_extras(inst) && function.extras(inst).debug_instr_number != 0 {
            let message = "Metadata instruction should not have a value tracking number";
            self.expect(!info.is(Property::Meta), inst, message);
        }
    }

    #[inline(always)]
    pub(super) fn check_accesses(&mut self, inst: Inst, info: OpcodeInfo, accesses: &[MemOperand]) {
        for access in accesses {
            let allowed = |flag, property| !access.flags.contains(flag) || info.is(property);
            self.expect(allowed(MemFlags::LOAD, Property::MayLoad), inst, "Missing mayLoad flag");
            self.expect(
                allowed(MemFlags::STORE, Property::MayStore),
                inst,
                "Missing mayStore flag",
            );
        }
    }

    pub(super) fn type_of(&self, reg: Reg) -> Type {
        reg.as_virtual().map_or(Type::NONE, |reg| self.function.ty(reg))
    }

    /// The size of the register's type, or else of its class.
    fn register_bits(&self, reg: Reg) -> Option<u32> {
        let class = match reg.as_virtual() {
            Some(reg) if self.function.ty(reg).is_valid() => {
                return Some(self.function.ty(reg).bits());
            }
            Some(reg) => self.function.class(reg),
            None => self.facts.minimal_class(reg.as_physical()?),
        };
        Some(self.facts.class(class?).size())
    }

    /// Whether a class of the register, other than its smallest, is meant for values like `ty`.
    fn has_class_for(&self, register: PhysReg, ty: Type) -> bool {
        let mut classes = self.facts.all_classes().map(|class| self.facts.class(class));
        classes.any(|class| {
            class.contains(register)
                && (class.size() == ty.bits() || ty == Type::S1)
                && class.value_types().iter().any(|value| {
                    value.kind() == ValueKind::Untyped && ty != Type::S1
                        || u32::from(value.element_bits) == ty.element_bits()
                })
        })
    }

    #[inline]
    fn check_copy(&mut self, inst: Inst) {
        let [Operand::Reg(to), Operand::Reg(from), ..] = *self.function.operands(inst) else {
            let enough = self.function.operands(inst).len() >= 2;
            self.expect(!enough, inst, "Copy Instruction must use register operands");
            return;
        };
        let (to_type, from_type) = (self.type_of(to.reg), self.type_of(from.reg));
        let (ty, untyped) = match (to_type.is_valid(), from_type.is_valid()) {
            _ if to_type == from_type => return,
            (true, false) => (to_type, from.reg),
            (false, true) => (from_type, to.reg),
            _ => {
                let note = format!("Def = {to_type}, Src = {from_type}");
                return self.report_with(
                    inst,
                    "Copy Instruction is illegal with mismatching types",
                    note,
                );
            }
        };
        let Some(bits) = self.register_bits(untyped) else { return };
        let fits = bits == ty.bits() && !ty.is_scalable()
            || to.subreg != SubReg::NONE
            || from.subreg != SubReg::NONE
            || untyped
                .as_physical()
                .is_some_and(|reg| ty.is_scalable() || self.has_class_for(reg, ty));
        if !fits {
            let size = |operand: RegOperand| {
                let scale = if self.type_of(operand.reg).is_scalable() { "vscale x " } else { "" };
                format!("{scale}{}", self.register_bits(operand.reg).unwrap_or(0))
            };
            let note = format!("Def Size = {}, Src Size = {}", size(to), size(from));
            self.report_with(inst, "Copy Instruction is illegal with mismatching sizes", note);
        }
    }

    fn subreg_index(&self, operand: Operand) -> Option<SubReg> {
        let index = u16::try_from(operand.as_imm()?).ok()?;
        (1..self.facts.num_subregs()).contains(&index.into()).then_some(SubReg(index))
    }

    #[inline(never)]
    fn check_insert_subreg(&mut self, inst: Inst) {
        let [_, _, Operand::Reg(value), index, ..] = *self.function.operands(inst) else { return };
        let Some(index) = self.subreg_index(index) else { return };
        let bits = match value.subreg {
            SubReg::NONE => self.register_bits(value.reg).unwrap_or(0),
            part => self.facts.subreg_size(part),
        };
        self.expect(
            bits <= self.facts.subreg_size(index),
            inst,
            "INSERT_SUBREG expected inserted value to have equal or lesser size than the subreg \
             it was inserted into",
        );
    }

    #[inline(never)]
    fn check_reg_sequence(&mut self, inst: Inst) {
        let operands = self.function.operands(inst);
        if operands.len().is_multiple_of(2) {
            return self.report(inst, "Invalid number of operands for REG_SEQUENCE");
        }
        for index in (1..operands.len()).step_by(2) {
            let is_register = operands[index].as_reg().is_some();
            self.expect(
                is_register,
                Use { inst, index },
                "Invalid register operand for REG_SEQUENCE",
            );
            self.expect(
                self.subreg_index(operands[index + 1]).is_some(),
                Use { inst, index: index + 1 },
                "Invalid subregister index operand for REG_SEQUENCE",
            );
        }
        if let Operand::Reg(result) = operands[0] {
            let message = "REG_SEQUENCE does not support physical register results";
            self.expect(!result.reg.is_physical(), inst, message);
            self.expect(
                result.subreg == SubReg::NONE,
                inst,
                "Invalid subreg result for REG_SEQUENCE",
            );
        }
    }

    /// The text and its flags come first, then groups of a descriptor and the operands that it
    /// counts, then perhaps metadata, then implicit registers.
    #[inline(never)]
    fn check_inline_asm(&mut self, inst: Inst) {
        const KNOWN_FLAGS: std::ops::Range<i64> = 0..128;
        let function = self.function;
        let at = |index| Use { inst, index };
        let operands = function.operands(inst);
        let [text, flags, ..] = *operands else {
            return self.report(inst, "Too few operands on inline asm");
        };
        let is_symbol = matches!(text, Operand::ExternalSymbol { .. });
        self.expect(is_symbol, inst, "Asm string must be an external symbol");
        match flags.as_imm() {
            Some(flags) => self.expect(KNOWN_FLAGS.contains(&flags), at(1), "Unknown asm flags"),
            None => self.expect(false, inst, "Asm flags must be an immediate"),
        };

        let mut next = 2;
        while let Some(descriptor) = operands.get(next).and_then(|operand| operand.as_imm()) {
            next += 1 + (descriptor as u16 >> 3) as usize;
        }
        self.expect(next <= operands.len(), inst, "Missing operands in last group");
        next += usize::from(matches!(operands.get(next), Some(Operand::Metadata(_))));
        for (index, operand) in operands.iter().enumerate().skip(next) {
            self.expect(
                operand.is_implicit(),
                at(index),
                "Expected implicit register after groups",
            );
        }

        if function.opcode(inst) == op::INLINEASM_BR {
            let successors = function.successors(function.block_of(inst));
            for (index, operand) in operands.iter().enumerate() {
                let is_listed =
                    |target| successors.iter().any(|successor| successor.block == target);
                let message = "INLINEASM_BR indirect target missing from successor list";
                self.expect(operand.as_block().is_none_or(is_listed), at(index), message);
            }
        }
    }
}
