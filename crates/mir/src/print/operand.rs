//! Operands.

use super::Printer;
use super::text::{Displacement, Separator, put};
use crate::ir::names::{quote, spell};
use crate::read::cursor::is_name_byte;
use crate::releases::Difference;
use crate::{
    Block, Constraint, Function, Inst, MetadataId, Operand, PhysReg, Reg, RegFlags, RegOperand,
    SubReg, Symbol, VReg, asm, op,
};

const REGISTER_FLAGS: [(&str, RegFlags); 5] = [
    ("internal ", RegFlags::INTERNAL),
    ("dead ", RegFlags::DEAD),
    ("killed ", RegFlags::KILL),
    ("undef ", RegFlags::UNDEF),
    ("early-clobber ", RegFlags::EARLY_CLOBBER),
];

#[inline(always)]
pub(super) fn constraint_name(function: &Function, register: VReg) -> &'static str {
    match function.constraint(register) {
        Constraint::None => "_",
        Constraint::Bank(bank) => function.facts().bank_name(bank),
        Constraint::Class(class) => function.facts().class_name(class),
    }
}

impl Printer<'_> {
    #[inline]
    pub(super) fn register(&mut self, register: Reg) {
        match register.as_virtual() {
            Some(register) => match self.function.vreg_name(register) {
                Some(name) => put!(self.out, "%", self.function.text(name)),
                None => put!(self.out, "%", register.as_u32()),
            },
            None => put!(
                self.out,
                "$",
                register.as_physical().map_or("noreg", |each| self.facts.register_name(each))
            ),
        }
    }

    /// Without its type. A result stands to the left of the `=`.
    pub(super) fn register_operand(&mut self, operand: &RegOperand, is_result: bool) {
        let implied = if is_result { RegFlags::DEF } else { RegFlags::empty() };
        if operand.flags != implied {
            self.register_flags(*operand, is_result);
        }
        self.register(operand.reg);
        if operand.subreg != SubReg::NONE {
            put!(self.out, ".", self.facts.subreg_name(operand.subreg));
        }
        if let Some(register) = operand.reg.as_virtual()
            && (is_result || self.for_message || self.function.def(register).is_none())
        {
            self.constraint(register);
        }
    }

    pub(super) fn constraint(&mut self, register: VReg) {
        put!(self.out, ":", constraint_name(self.function, register));
    }

    #[inline(never)]
    fn register_flags(&mut self, operand: RegOperand, is_result: bool) {
        match (operand.is_implicit(), operand.is_def()) {
            (true, true) => put!(self.out, "implicit-def "),
            (true, false) => put!(self.out, "implicit "),
            (false, true) if !is_result => put!(self.out, "def "),
            _ => {}
        }
        for (keyword, _) in REGISTER_FLAGS.iter().filter(|entry| operand.flags.contains(entry.1)) {
            put!(self.out, *keyword);
        }
        if operand.flags.contains(RegFlags::RENAMABLE) && operand.reg.is_physical() {
            put!(self.out, "renamable ");
        }
    }

    #[inline]
    pub(super) fn block_reference(&mut self, block: Block) {
        put!(self.out, "%bb.", block.as_u32());
    }

    pub(super) fn frame_index(&mut self, index: i32) {
        let frame = &self.function.frame;
        if index < 0 {
            return put!(self.out, "%fixed-stack.", index + frame.fixed_objects.len() as i32);
        }
        put!(self.out, "%stack.", index);
        let name = frame.object(index).name.map(|name| self.function.text(name));
        if let Some(name) = name.filter(|name| name.bytes().all(is_name_byte)) {
            put!(self.out, ".", name);
        }
    }

    #[inline]
    pub(super) fn symbol(&mut self, symbol: Symbol) {
        match symbol.as_number() {
            Some(number) => put!(self.out, number),
            None => put!(self.out, self.function.text(symbol)),
        }
    }

    #[inline]
    pub(super) fn metadata(&mut self, node: MetadataId) {
        match node {
            MetadataId::Numbered(number) => put!(self.out, "!", number),
            MetadataId::Inline(text) => put!(self.out, self.function.text(text)),
        }
    }

    pub(super) fn mc_symbol(&mut self, name: Symbol) {
        let name = self.function.text(name);
        let spelling = if name.bytes().all(is_name_byte) { name } else { &quote(name) };
        put!(self.out, "<mcsymbol ", spelling, ">");
    }

    pub(super) fn external_symbol(&mut self, name: Symbol) {
        put!(self.out, "&", &*spell(self.function.text(name)));
    }

    fn target_flags(&mut self, flags: u16) {
        let (direct, mut bitmask) = self.facts.split_target_flags(flags);
        let mut separator = Separator("");
        put!(self.out, "target-flags(");
        if direct != 0 {
            put!(
                self.out,
                &mut separator,
                self.facts.direct_flags().name(direct).unwrap_or("<unknown target flag>")
            );
        }
        for (name, bits) in self.facts.bitmask_flags().iter() {
            if bitmask & bits == bits {
                bitmask &= !bits;
                put!(self.out, &mut separator, name);
            }
        }
        put!(self.out, ") ");
    }

    /// Whether [`Self::immediate`] writes just the number for each operand of `inst`.
    pub(super) fn has_plain_immediates(&self, inst: Inst) -> bool {
        let (opcode, target) = (self.function.opcode(inst), self.function.subtarget.target);
        !matches!(
            opcode,
            op::EXTRACT_SUBREG | op::INSERT_SUBREG | op::SUBREG_TO_REG | op::REG_SEQUENCE
        ) && !matches!(opcode, op::INLINEASM | op::INLINEASM_BR)
            && !target.has_special_immediates(opcode, self.function.info(inst))
    }

    fn immediate(&mut self, inst: Inst, index: usize, value: i64) {
        let opcode = self.function.opcode(inst);
        let is_subreg = match opcode {
            op::EXTRACT_SUBREG => index == 2,
            op::INSERT_SUBREG | op::SUBREG_TO_REG => index == 3,
            op::REG_SEQUENCE => index > 1 && index.is_multiple_of(2),
            _ => false,
        };
        if is_subreg && (1..self.facts.num_subregs() as i64).contains(&value) {
            return put!(self.out, "%subreg.", self.facts.subreg_name(SubReg(value as u16)));
        }
        if matches!(opcode, op::INLINEASM | op::INLINEASM_BR) && !self.for_message {
            return self.asm_immediate(inst, index, value);
        }
        match self.function.subtarget.target.mnemonic(opcode, value) {
            Some(mnemonic) => put!(self.out, &*mnemonic),
            None => put!(self.out, value),
        }
        if !self.for_message
            && let Some(comment) =
                self.function.subtarget.target.operand_comment(self.function, inst, index)
        {
            put!(self.out, " /* ", &*comment, " */");
        }
    }

    fn asm_immediate(&mut self, inst: Inst, index: usize, value: i64) {
        let dialect = &self.function.header.dialect;
        let Some(text) = asm::describe(self.function, inst, index) else {
            return put!(self.out, value);
        };
        if dialect.has(Difference::SymbolicAsm) {
            return put!(self.out, &*text);
        }
        let renumbered = asm::group_at(self.function, inst, index).and_then(|group| {
            let mut numbers = dialect.class_numbers.iter();
            let (_, number) = numbers.find(|(class, _)| Some(*class) == group.class())?;
            Some(i64::from(group.with_data(*number).0))
        });
        put!(self.out, renumbered.unwrap_or(value), " /* ", &*text, " */");
    }

    fn register_set(&mut self, keyword: &str, list: u32, separator: &str) {
        put!(self.out, keyword, "(");
        for (index, &register) in self.function.list(list).iter().enumerate() {
            put!(self.out, if index == 0 { "" } else { separator });
            self.register(PhysReg(register as u16).into());
        }
        put!(self.out, ")");
    }

    #[inline(never)]
    pub(super) fn operand(&mut self, inst: Inst, position: usize) {
        let (function, facts) = (self.function, self.facts);
        let operand = function.operand(inst, position);
        if operand.target_flags() != 0 {
            self.target_flags(operand.target_flags());
        }
        let out = &mut *self.out;
        match operand {
            Operand::Reg(operand) => self.register_operand(&operand, false),
            Operand::Imm(value) | Operand::FlaggedImm { value, .. } => {
                self.immediate(inst, position, value)
            }
            Operand::Int { width: 1, value } => put!(out, "i1 ", value != 0),
            Operand::Int { width, value } => put!(out, "i", width, " ", value),
            Operand::WideInt(_) => function
                .int(operand)
                .iter()
                .for_each(|value| put!(out, "i", value.width(), " ", value)),
            Operand::Float(_) => {
                function.float(operand).iter().for_each(|value| put!(out, format_args!("{value}")))
            }
            Operand::Block(block) | Operand::FlaggedBlock { block, .. } => {
                self.block_reference(block)
            }
            Operand::FrameIndex(index) => self.frame_index(index),
            Operand::ConstantPool { index, offset, .. } => {
                put!(out, "%const.", index, Displacement(offset))
            }
            Operand::TargetIndex { index, offset, .. } => {
                let name = facts.target_indices().name(index as u16).unwrap_or("<unknown>");
                put!(out, "target-index(", name, ")", Displacement(offset));
            }
            Operand::JumpTable { index, .. } => put!(out, "%jump-table.", index),
            Operand::ExternalSymbol { name, offset, .. } => {
                self.external_symbol(name);
                put!(self.out, Displacement(offset));
            }
            Operand::Global { name, offset, .. } => {
                put!(out, "@", function.text(name), Displacement(offset))
            }
            Operand::BlockAddress { target, offset, .. } => {
                put!(out, "blockaddress(", function.text(target), ")", Displacement(offset));
            }
            Operand::McSymbol { name, .. } => self.mc_symbol(name),
            Operand::RegMask(mask) => put!(out, facts.mask_name(rllc_facts::RegMask(mask as u16))),
            Operand::CustomRegMask(list) => self.register_set("CustomRegMask", list, ","),
            Operand::LiveOut(list) => self.register_set("liveout", list, ", "),
            Operand::Metadata(node) => self.metadata(node),
            Operand::Cfi(index) => put!(out, &*function.frame.cfi_directives[index as usize]),
            Operand::Intrinsic(intrinsic) => {
                put!(out, "intrinsic(@", facts.intrinsic_name(intrinsic), ")")
            }
            Operand::Predicate(predicate) => {
                put!(
                    out,
                    if predicate.is_float() { "floatpred(" } else { "intpred(" },
                    predicate.name(),
                    ")"
                );
            }
            Operand::ShuffleMask(list) => {
                let mut separator = Separator("");
                put!(out, "shufflemask(");
                for &lane in function.list(list) {
                    if lane == -1 {
                        put!(out, &mut separator, "undef")
                    } else {
                        put!(out, &mut separator, lane)
                    }
                }
                put!(out, ")");
            }
            Operand::DebugInstrRef { instruction, operand } => {
                put!(out, "dbg-instr-ref(", instruction, ", ", operand, ")")
            }
            Operand::LaneMask(lanes) => put!(out, format_args!("lanemask(0x{lanes:016X})")),
        }
    }
}
