//! One instruction: definitions, flags, opcode, operands, extras and memory operands.

use rllc_facts::{OperandInfo, Property};

use super::Printer;
use super::text::{Separator, Short, put};
use crate::releases::Difference;
use crate::{Extras, Inst, InstFlags, Operand, RegOperand, ScalarKind, Type, Typed, op};

/// Decides which registers of an instruction show their type: of those that must have the same
/// type, only the first.
struct TypeFilter {
    described: &'static [OperandInfo],
    shown_indices: u32,
}

impl Printer<'_> {
    #[inline]
    pub(super) fn instruction(&mut self, inst: Inst) {
        let function = self.function;
        let (info, operands) = (function.info(inst), function.operands(inst));
        let described = if info.is(Property::Variadic) { &[] } else { info.operands() };
        let mut types = TypeFilter { described, shown_indices: 0 };

        let definitions = function.def_count(inst);
        for (index, operand) in operands[..definitions].iter().enumerate() {
            if let Operand::Reg(operand) = operand {
                self.register_operand(operand, true);
                self.register_type(operand, index, &mut types);
                if index + 1 < definitions { put!(self.out, ", ") } else { put!(self.out, " = ") }
            }
        }
        let flags = function.flags(inst);
        if !flags.is_empty() {
            for (keyword, _) in InstFlags::KEYWORDS.iter().filter(|entry| flags.contains(entry.1)) {
                put!(self.out, *keyword, " ");
            }
        }
        let (dialect, mut first_input) = (&function.header.dialect, definitions);
        if dialect.is_current() || self.for_message {
            put!(self.out, info.name());
        } else {
            let opcode = function.opcode(inst);
            put!(self.out, dialect.opcode_name(opcode).unwrap_or(info.name()));
            let is_short = opcode == op::SUBREG_TO_REG && dialect.has(Difference::ShortSubregToReg);
            first_input += usize::from(is_short);
        }

        let (mut shows_ties, mut separator) = (None, Short::of(b" "));
        for (index, operand) in operands.iter().enumerate().skip(first_input) {
            put!(self.out, separator);
            separator = Short::of(b", ");
            let Operand::Reg(operand) = operand else {
                self.operand(inst, index);
                continue;
            };
            self.register_operand(operand, false);
            if let Some(definition) = operand.tied_to.filter(|_| !operand.is_def())
                && *shows_ties.get_or_insert_with(|| self.has_unusual_ties(inst))
            {
                put!(self.out, "(tied-def ", definition, ")");
            }
            self.register_type(operand, index, &mut types);
        }
        if function.has_extras(inst) {
            self.extras(
                function.extras(inst),
                Separator(if definitions < operands.len() { ", " } else { " " }),
            );
        }
        let mut separator = Separator(" :: ");
        for access in function.memory(inst) {
            put!(self.out, &mut separator);
            self.memory_operand(inst, access);
        }
    }

    #[inline(always)]
    fn register_type(&mut self, operand: &RegOperand, index: usize, filter: &mut TypeFilter) {
        let Some(register) = operand.reg.as_virtual() else { return };
        let ty = self.function.ty(register);
        let type_index = filter.described.get(index).and_then(|described| described.type_index());
        let bit = type_index.map_or(0, |type_index| 1 << type_index);
        if ty.is_valid() && filter.shown_indices & bit == 0 {
            filter.shown_indices |= bit;
            match ty {
                _ if self.function.has_typed_scalars() => {
                    self.typed(ty, self.function.scalar_kind(register))
                }
                Type::S32 => put!(self.out, "(s32)"),
                Type::S64 => put!(self.out, "(s64)"),
                _ if ty.is_pointer() && ty.address_space() == 0 => put!(self.out, "(p0)"),
                _ => put!(self.out, "(", ty, ")"),
            }
        }
    }

    /// A type with its kind, in parentheses.
    #[inline(never)]
    pub(super) fn typed(&mut self, ty: Type, kind: ScalarKind) {
        put!(self.out, format_args!("({})", Typed(ty, kind)));
    }

    /// Whether the ties are other than the opcode implies.
    fn has_unusual_ties(&self, inst: Inst) -> bool {
        let described = self.function.info(inst).operands();
        let uses =
            self.function.operands(inst).iter().enumerate().filter(|(_, each)| each.is_use());
        let mut ties =
            uses.map(|(index, each)| (index, each.as_reg_operand().and_then(|each| each.tied_to)));
        self.function.opcode(inst) == op::STATEPOINT
            || ties.any(|(index, tie)| {
                tie.map(usize::from) != described.get(index).and_then(|each| each.tied_to())
            })
    }

    fn extras(&mut self, extras: &Extras, mut separator: Separator) {
        for (keyword, symbol) in
            [("pre-instr-symbol ", extras.pre_symbol), ("post-instr-symbol ", extras.post_symbol)]
        {
            if let Some(symbol) = symbol {
                put!(self.out, &mut separator, keyword);
                self.mc_symbol(symbol);
            }
        }
        let nodes = [
            ("heap-alloc-marker ", extras.heap_alloc_marker),
            ("pcsections ", extras.pc_sections),
            ("mmra ", extras.mmra),
        ];
        for (keyword, node) in nodes {
            if let Some(node) = node {
                put!(self.out, &mut separator, keyword);
                self.metadata(node);
            }
        }
        if extras.cfi_type != 0 {
            put!(self.out, &mut separator, "cfi-type ", extras.cfi_type);
        }
        if let Some(symbol) = extras.deactivation_symbol {
            put!(self.out, &mut separator, "deactivation-symbol @", self.function.text(symbol));
        }
        if extras.debug_instr_number != 0 {
            put!(self.out, &mut separator, "debug-instr-number ", extras.debug_instr_number);
        }
        if let Some(location) = extras.debug_location.filter(|_| self.shows_locations) {
            put!(self.out, &mut separator, "debug-location ");
            self.metadata(location);
        }
    }
}
