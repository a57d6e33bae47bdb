//! Each operand against its opcode's description, and each register against its constraint.

use rllc_facts::{OpcodeInfo, OperandInfo, OperandKind, PhysReg, Property, RegClass, SubReg, op};

use super::{Reservation, Verifier};
use crate::{Constraint, Inst, Operand, Properties, RegFlags, RegOperand, Use, VReg};

impl Verifier<'_> {
    #[inline]
    pub(super) fn check_operands(&mut self, inst: Inst, info: OpcodeInfo) {
        let (operands, described, defs) =
            (self.function.operands(inst), info.operands(), info.num_defs());
        for (index, operand) in operands.iter().enumerate() {
            let expected = described.get(index).copied();
            if !self.is_plainly_valid(inst, info, operand, expected, index < defs) {
                self.check_operand(Use { inst, index }, *operand, info);
            }
        }
        self.note_results(inst, operands);
    }

    #[inline(never)]
    fn check_operand(&mut self, at: Use, operand: Operand, info: OpcodeInfo) {
        let (Use { inst, index }, described) = (at, info.operands());
        let expected = described.get(index).copied();
        match expected {
            Some(expected) if index < info.num_defs() => self.check_def(at, operand, expected),
            // The last described operand of a variadic opcode stands for all the rest.
            Some(_) if index + 1 == described.len() && info.is(Property::Variadic) => {}
            Some(expected) => self.check_use(at, operand, expected, info),
            None if info.is(Property::Variadic) || may_be_extra(operand) => {}
            None => self.report(at, "Extra explicit operand on non-variadic instruction"),
        }
        match operand {
            Operand::Reg(register) => {
                self.check_register(at, register, expected.and_then(OperandInfo::class));
            }
            Operand::RegMask(_) | Operand::CustomRegMask(_) => self.live.clobber(operand),
            Operand::Block(source) if self.function.is_phi(inst) => {
                let is_edge = self.is_edge(source, self.function.block_of(inst));
                self.expect(is_edge, at, "PHI operand is not in the CFG");
            }
            _ => {}
        }
    }

    #[inline]
    fn check_def(&mut self, at: Use, operand: Operand, expected: OperandInfo) {
        match operand {
            Operand::Reg(def) if !def.is_def() && !expected.is_optional_def() => {
                self.report(at, "Explicit definition marked as use");
            }
            Operand::Reg(def) if def.is_implicit() => {
                self.report(at, "Explicit definition marked as implicit");
            }
            Operand::Reg(_) => {}
            // A patch point has a result only if its callee has one.
            _ if self.function.opcode(at.inst) == op::PATCHPOINT => {}
            _ => self.report(at, "Explicit definition must be a register"),
        }
    }

    #[inline]
    fn check_use(&mut self, at: Use, operand: Operand, expected: OperandInfo, info: OpcodeInfo) {
        let Operand::Reg(register) = operand else {
            let is_frame_index = matches!(operand, Operand::FrameIndex(_));
            let wants_register = expected.kind() == OperandKind::Register && !is_frame_index;
            self.expect(!wants_register, at, "Expected a register operand.");
            self.expect(expected.tied_to().is_none(), at, "Tied use must be a register");
            return;
        };
        if register.is_def() {
            let allowed = expected.is_optional_def() || info.is(Property::VariadicOperandsAreDefs);
            self.expect(allowed, at, "Explicit operand marked as def");
        }
        self.expect(!register.is_implicit(), at, "Explicit operand marked as implicit");
        let wants_other =
            matches!(expected.kind(), OperandKind::Immediate | OperandKind::PcRelative);
        self.expect(!wants_other, at, "Expected a non-register operand.");

        // A tie that the description asks for holds whether or not the operand spells it.
        match (expected.tied_to(), register.tied_to.map(usize::from)) {
            (None, None) => {}
            (None, Some(_)) => self.report(at, "Explicit operand should not be tied"),
            (Some(def), Some(spelled)) if def != spelled => {
                self.report(at, "Tied def doesn't match MCInstrDesc");
            }
            (Some(def), _) => self.check_tie(at, register, def),
        }
    }

    fn check_tie(&mut self, at: Use, register: RegOperand, def: usize) {
        let Some(other) = self.function.operand(at.inst, def).as_reg() else { return };
        if other == register.reg {
            return;
        }
        let def = Use { index: def, ..at };
        let both_physical = register.reg.is_physical() && other.is_physical();
        self.expect(!both_physical, def, "Tied physical registers must match.");
        let rewritten = self.has(Properties::TIED_OPERANDS_REWRITTEN);
        self.expect(!rewritten, at, "Two-address instruction operands must be identical");
    }

    #[inline]
    fn check_register(&mut self, at: Use, operand: RegOperand, wanted: Option<RegClass>) {
        let tracked = self.has(Properties::TRACKS_LIVENESS) && !self.function.is_debug(at.inst);
        if let Some(reg) = operand.reg.as_virtual() {
            if tracked {
                self.note_virtual(at, operand, reg);
            }
            if operand.flags.contains(RegFlags::DEF | RegFlags::UNDEF) {
                let message = "Undef virtual register def operands require a subregister";
                self.expect(operand.subreg != SubReg::NONE, at, message);
            }
            match self.function.constraint(reg) {
                Constraint::Class(class) => self.check_class(at, class, operand.subreg, wanted),
                _ => self.check_generic_register(at, operand, reg, wanted),
            }
        } else if let Some(register) = operand.reg.as_physical() {
            if tracked {
                self.note_physical(at, operand, register);
            }
            self.check_physical(at, operand, register, wanted);
        }
    }

    fn check_physical(
        &mut self,
        at: Use,
        operand: RegOperand,
        register: PhysReg,
        wanted: Option<RegClass>,
    ) {
        if operand.subreg != SubReg::NONE {
            return self.report(at, "Illegal subregister index for physical register");
        }
        if let Some(class) = wanted.map(|class| self.facts.class(class))
            && !class.contains(register)
        {
            let name = self.facts.register_name(register);
            let note = format!("${name} is not a {} register.", class.title());
            self.report_with(at, "Illegal physical register for instruction", note);
        }
        if operand.flags.contains(RegFlags::RENAMABLE) {
            let reserved = self.target.reservation(self.function, register) == Reservation::Certain;
            self.expect(!reserved, at, "isRenamable set on reserved register");
        }
    }

    #[inline]
    fn check_generic_register(
        &mut self,
        at: Use,
        operand: RegOperand,
        reg: VReg,
        wanted: Option<RegClass>,
    ) {
        let function = self.function;
        let is_undef = operand.flags.contains(RegFlags::UNDEF);
        self.expect(!is_undef, at, "Generic virtual register use cannot be undef");

        // A debug use may outlive its value, and then nothing constrains the register.
        let is_stale = function.is_debug(at.inst) && function.defs(reg).next().is_none();
        if !is_stale || self.has(Properties::TRACKS_DEBUG_USER_VALUES) {
            let ty = function.ty(reg);
            if self.has(Properties::SELECTED) {
                return self.report(at, "Generic virtual register invalid in a Selected function");
            }
            if !ty.is_valid() {
                return self.report(at, "Generic virtual register must have a valid type");
            }
            if let Constraint::Bank(bank) = function.constraint(reg) {
                let bank = self.facts.bank(bank);
                if !ty.is_scalable() && bank.max_size() < ty.bits() {
                    let (title, size) = (bank.title(), bank.max_size());
                    let note = format!(
                        "Register bank {title} too small({size}) to fit {}-bits",
                        ty.bits()
                    );
                    return self.report_with(
                        at,
                        "Register bank is too small for virtual register",
                        note,
                    );
                }
            } else if self.has(Properties::REG_BANK_SELECTED) {
                let message =
                    "Generic virtual register must have a bank in a RegBankSelected function";
                return self.report(at, message);
            }
        }
        if operand.subreg != SubReg::NONE {
            self.report(at, "Generic virtual register does not allow subregister index");
        } else if let Some(wanted) = wanted {
            let note = format!(
                "Expect register class {} but got nothing",
                self.facts.class(wanted).title()
            );
            self.report_with(at, "Virtual register does not match instruction constraint", note);
        }
    }

    fn check_class(&mut self, at: Use, class: RegClass, subreg: SubReg, wanted: Option<RegClass>) {
        let facts = self.facts;
        let title = |class| facts.class(class).title();
        if !facts.class(class).has_subreg(subreg) {
            let (message, degree) = match facts.subclass_with_subreg(class, subreg) {
                None => ("Invalid subregister index for virtual register", "not"),
                Some(_) => ("Invalid register class for subregister index", "not fully"),
            };
            let (class, subreg) = (title(class), facts.subreg_name(subreg));
            let note =
                format!("Register class {class} does {degree} support subreg index {subreg}");
            return self.report_with(at, message, note);
        }
        let Some(wanted) = wanted else { return };
        if facts.subreg_class(class, subreg).is_some_and(|part| facts.is_subclass(part, wanted)) {
            return;
        }
        let wanted = match subreg {
            SubReg::NONE => Some(wanted),
            _ => facts.matching_super_class(class, wanted, subreg),
        };
        match wanted {
            Some(wanted) if wanted == class => {}
            Some(wanted) => {
                let note = format!(
                    "Expected a {} register, but got a {} register",
                    title(wanted),
                    title(class)
                );
                self.report_with(at, "Illegal virtual register for instruction", note);
            }
            None => self.report(at, "No matching super-reg register class."),
        }
    }
}

/// Whether an operand may follow the described ones of any instruction.
#[inline]
fn may_be_extra(operand: Operand) -> bool {
    use Operand::{CustomRegMask, McSymbol, Metadata, RegMask};
    operand.is_implicit()
        || matches!(operand, RegMask(_) | CustomRegMask(_) | Metadata(_) | McSymbol { .. })
}
