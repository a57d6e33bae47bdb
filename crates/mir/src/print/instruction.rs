//! One instruction: definitions, flags, opcode, operands, extras and memory operands.

use rllc_facts::{OpcodeInfo, OperandInfo, Property};

use super::Printer;
use super::text::{Separator, Short, put};
use crate::releases::Difference;
use crate::{Extras, Inst, InstFlags, Operand, RegOperand, ScalarKind, Type, Typed, VReg, op};

/// Decides which registers of an instruction show their type: of those that must have the same
/// type, only the first.
pub(super) struct TypeFilter {
    described: &'static [OperandInfo],
    shown_indices: u32,
}

impl TypeFilter {
    pub fn new(info: OpcodeInfo<'static>) -> TypeFilter {
        let described = if info.is(Property::Variadic) { &[] } else { info.operands() };
        TypeFilter { described, shown_indices: 0 }
    }

    pub fn type_index(&self, index: usize) -> Option<usize> {
        self.described.get(index)?.type_index()
    }

    /// Whether the operand with this index and type shows it.
    pub fn shows(&mut self, index: usize, ty: Type) -> bool {
        let bit = self.type_index(index).map_or(0, |type_index| 1 << type_index);
        let shows = ty.is_valid() && self.shown_indices & bit == 0;
        self.shown_indices |= if shows { bit } else { 0 };
        shows
    }
}

impl Printer<'_> {
    #[inline(always)]
    pub(super) fn instruction(&mut self, inst: Inst) {
        let (function, start) = (self.function, self.out.len());
        let has_attachments = function.has_extras(inst) | !function.memory(inst).is_empty();
        if self.phrases.is_none() || self.plain_instruction(function, inst).is_none() {
            self.out.truncate(start);
            self.any_instruction(inst);
        }
        if has_attachments {
            self.attachments(inst);
        }
    }

    /// The whole of one that is in no block's listing.
    pub(super) fn lone_instruction(&mut self, inst: Inst) {
        self.any_instruction(inst);
        self.attachments(inst);
    }

    /// Up to the end of the operands.
    #[inline(never)]
    fn any_instruction(&mut self, inst: Inst) {
        let function = self.function;
        let (mut types, operands) = (TypeFilter::new(function.info(inst)), function.operands(inst));
        let definitions = function.def_count(inst);
        for (index, operand) in operands[..definitions].iter().enumerate() {
            if let Operand::Reg(operand) = operand {
                self.register_operand(operand, true);
                self.filtered_type(operand, index, &mut types);
                put!(self.out, if index + 1 < definitions { ", " } else { " = " });
            }
        }
        self.operation(inst);
        let is_short = function.opcode(inst) == op::SUBREG_TO_REG
            && function.header.dialect.has(Difference::ShortSubregToReg)
            && !self.for_message;
        let (mut shows_ties, mut separator) = (None, Short::of(b" "));
        for (index, operand) in
            operands.iter().enumerate().skip(definitions + usize::from(is_short))
        {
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
            self.filtered_type(operand, index, &mut types);
        }
    }

    /// The flags and the opcode.
    pub(super) fn operation(&mut self, inst: Inst) {
        let (function, flags) = (self.function, self.function.flags(inst));
        if !flags.is_empty() {
            for (keyword, _) in InstFlags::KEYWORDS.iter().filter(|entry| flags.contains(entry.1)) {
                put!(self.out, *keyword, " ");
            }
        }
        let dialect =
            Some(&function.header.dialect).filter(|it| !it.is_current() && !self.for_message);
        let theirs = dialect.and_then(|dialect| dialect.opcode_name(function.opcode(inst)));
        put!(self.out, theirs.unwrap_or(function.info(inst).name()));
    }

    /// The extras and the memory operands.
    #[inline(never)]
    fn attachments(&mut self, inst: Inst) {
        let function = self.function;
        if function.has_extras(inst) {
            let has_inputs = function.def_count(inst) < function.operands(inst).len();
            self.extras(function.extras(inst), Separator(if has_inputs { ", " } else { " " }));
        }
        for (index, access) in function.memory(inst).iter().enumerate() {
            put!(self.out, if index == 0 { Short::of(b" :: ") } else { Short::of(b", ") });
            self.memory_operand(inst, access);
        }
    }

    fn filtered_type(&mut self, operand: &RegOperand, index: usize, filter: &mut TypeFilter) {
        if let Some(register) = operand.reg.as_virtual()
            && filter.shows(index, self.function.ty(register))
        {
            self.register_type(register, self.function.ty(register));
        }
    }

    /// Nothing for [`Type::NONE`].
    pub(super) fn register_type(&mut self, register: VReg, ty: Type) {
        match ty {
            Type::NONE => {}
            _ if self.function.has_typed_scalars() => {
                self.typed(ty, self.function.scalar_kind(register))
            }
            _ => put!(self.out, "(", ty, ")"),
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

    #[inline(never)]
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
