//! Fast paths that clear most valid operands, and never one that the full checks would report or
//! take note of.

use rllc_facts::{OpcodeInfo, OperandInfo, OperandKind, Property, RegClass};

use super::Verifier;
use super::generic::LeadingTypes;
use crate::{Constraint, Function, Inst, Operand, Properties, RegFlags, RegOperand, Type, VReg};

/// A register whose definition the walk has passed, and that needs no check but of its class.
#[derive(Clone, Copy, Default)]
pub(super) struct Value {
    ty: Type,
    scope: Scope,
}

/// The blocks that one block dominates: a range of ranks, which starts with its own.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope {
    pub rank: u32,
    pub blocks: u32,
}

impl Verifier<'_> {
    /// Fills in the `types` of a generic instruction's operands, if all are plainly valid and those
    /// that share a type index have the same type. Such an opcode has no ties and asks for no classes.
    #[inline(always)]
    pub(super) fn glance_at_generic(
        &mut self,
        function: &Function,
        inst: Inst,
        info: OpcodeInfo,
        operands: &[Operand],
        types: &mut LeadingTypes,
    ) -> Option<()> {
        let (described, mut shared) = (info.operands(), [Type::NONE; 6]);
        let defs = info.num_defs();
        if operands.len() != described.len() || operands.len() > types.len() || defs > 1 {
            return None;
        }
        let mut result = None;
        if let (1, [Operand::Reg(operand), ..]) = (defs, operands) {
            let reg = operand.as_bare_vreg(RegFlags::DEF)?;
            let ty = plain_result(function, inst, reg).filter(|ty| ty.is_valid())?;
            (types[0], shared[described[0].type_index()?], result) = (ty, ty, Some(reg));
        } else if defs == 1 {
            return None;
        }
        for index in defs..operands.len() {
            match (&operands[index], described[index].type_index()) {
                (Operand::Reg(operand), Some(type_index)) => {
                    let ty = self.plain_input(operand).filter(|ty| ty.is_valid())?;
                    let earlier = std::mem::replace(&mut shared[type_index], ty);
                    types[index] = (earlier == ty || !earlier.is_valid()).then_some(ty)?;
                }
                (Operand::Reg(_) | Operand::RegMask(_) | Operand::CustomRegMask(_), _) => {
                    return None;
                }
                (_, Some(_)) => return None,
                (_, None) => {}
            }
        }
        if let Some(result) = result {
            self.values[result.as_u32() as usize] = Value { ty: types[0], scope: self.scope };
        }
        Some(())
    }

    /// For an operand of any instruction.
    #[inline(always)]
    pub(super) fn is_plainly_valid(
        &self,
        inst: Inst,
        info: OpcodeInfo,
        operand: &Operand,
        expected: Option<OperandInfo>,
        is_def: bool,
    ) -> bool {
        let function = self.function;
        let Some(expected) = expected else {
            return info.is(Property::Variadic) && self.is_plain_extra(inst, operand);
        };
        let Operand::Reg(operand) = operand else {
            return !is_def
                && expected.tied_to().is_none()
                && expected.kind() != OperandKind::Register
                && self.is_plain_constant(inst, operand);
        };
        let Some(reg) = operand.reg.as_virtual() else { return false };
        let is_plain = match is_def {
            true => {
                operand.as_bare_vreg(RegFlags::DEF).is_some()
                    && plain_result(function, inst, reg).is_some()
            }
            false => self.plain_input(operand).is_some(),
        };
        let is_in = |wanted: RegClass| {
            function
                .class(reg)
                .is_some_and(|own| own == wanted || self.facts.is_subclass(own, wanted))
        };
        is_plain
            && expected.tied_to().is_none()
            && !matches!(expected.kind(), OperandKind::Immediate | OperandKind::PcRelative)
            && expected.class().is_none_or(is_in)
    }

    /// Makes values of the results, once the inputs have been checked.
    #[inline(always)]
    pub(super) fn note_results(&mut self, inst: Inst, operands: &[Operand]) {
        for result in operands.iter().take_while(|operand| operand.is_def()) {
            if let Some(reg) = result.as_vreg()
                && let Some(ty) = plain_result(self.function, inst, reg)
            {
                self.values[reg.as_u32() as usize] = Value { ty, scope: self.scope };
            }
        }
    }

    /// The type of a bare use that its definition dominates.
    #[inline(always)]
    fn plain_input(&self, operand: &RegOperand) -> Option<Type> {
        let reg = operand.as_bare_vreg(RegFlags::empty())?;
        let Value { ty, scope } = *self.values.get(reg.as_u32() as usize)?;
        (self.scope.rank.wrapping_sub(scope.rank) < scope.blocks).then_some(ty)
    }

    /// For an operand after the described ones.
    #[inline(always)]
    fn is_plain_extra(&self, inst: Inst, operand: &Operand) -> bool {
        match operand {
            // A PHI's inputs are checked with its block, edge by edge.
            Operand::Reg(operand) if self.function.is_phi(inst) => {
                operand.as_bare_vreg(RegFlags::empty()).is_some_and(|reg| {
                    self.function.def(reg).is_some() && is_well_formed(self.function, reg)
                })
            }
            Operand::Reg(operand) => self.plain_input(operand).is_some(),
            _ => self.is_plain_constant(inst, operand),
        }
    }

    /// For an operand that is no register.
    #[inline(always)]
    fn is_plain_constant(&self, inst: Inst, operand: &Operand) -> bool {
        match *operand {
            Operand::RegMask(_) | Operand::CustomRegMask(_) => false,
            Operand::Block(source) if self.function.is_phi(inst) => {
                self.is_edge(source, self.function.block_of(inst))
            }
            _ => true,
        }
    }
}

/// The type of a register that `inst` defines, if it needs no check but of its class.
#[inline(always)]
fn plain_result(function: &Function, inst: Inst, reg: VReg) -> Option<Type> {
    (function.def(reg) == Some(inst) && is_well_formed(function, reg)).then(|| function.ty(reg))
}

/// Whether the register has what the function's properties ask for.
#[inline(always)]
fn is_well_formed(function: &Function, reg: VReg) -> bool {
    let (properties, ty) = (function.properties, function.ty(reg));
    match function.constraint(reg) {
        Constraint::None => {
            !properties.intersects(Properties::REG_BANK_SELECTED | Properties::SELECTED)
                && ty.is_valid()
        }
        Constraint::Bank(bank) => {
            !properties.contains(Properties::SELECTED)
                && ty.is_valid()
                && ty.bits() <= function.facts().bank(bank).max_size()
        }
        Constraint::Class(_) => true,
    }
}
