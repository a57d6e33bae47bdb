//! A choice of banks for the operands of one instruction.

use rllc_mir::{Constraint, Function, Inst, Opcode, Operand, RegBank, Type, op};
use smallvec::SmallVec;

/// Where one operand's value goes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ValueMapping {
    pub bank: RegBank,
    /// The number of equal parts that it is split into; 1 keeps it whole.
    pub parts: u8,
}

impl From<RegBank> for ValueMapping {
    fn from(bank: RegBank) -> ValueMapping {
        ValueMapping { bank, parts: 1 }
    }
}

const INLINE_VALUES: usize = 8;
const UNMAPPED: ValueMapping = ValueMapping { bank: RegBank(0), parts: 0 };

#[doc(alias = "InstructionMapping")]
#[derive(Clone, Debug)]
pub struct Mapping {
    /// By operand. An operand with no entry, or one of no parts, is left as it is.
    values: SmallVec<[ValueMapping; INLINE_VALUES]>,
    /// Not counting repair copies. Only the greedy mode reads it.
    pub cost: u32,
}

/// For the leading operands, in order.
impl FromIterator<Option<ValueMapping>> for Mapping {
    fn from_iter<I: IntoIterator<Item = Option<ValueMapping>>>(values: I) -> Mapping {
        let values = values.into_iter().map(|value| value.unwrap_or(UNMAPPED));
        Mapping { values: values.collect(), cost: 1 }
    }
}

impl Mapping {
    /// For the leading operands, in order.
    #[inline]
    pub fn of(banks: &[RegBank]) -> Mapping {
        let mut mapping = Mapping::repeating(UNMAPPED, banks.len());
        mapping.values.iter_mut().zip(banks).for_each(|(value, &bank)| *value = bank.into());
        mapping
    }

    /// Asks `choose` about each operand that is a register with a type.
    #[inline(always)]
    pub fn by_operand(
        func: &Function,
        inst: Inst,
        choose: impl Fn(Operand, Type) -> RegBank,
    ) -> Mapping {
        let operands = func.operands(inst);
        let mut mapping = Mapping::repeating(UNMAPPED, operands.len());
        for (value, &operand) in mapping.values.iter_mut().zip(operands) {
            if let Some(ty) = operand.as_vreg().map(|reg| func.ty(reg)).filter(|ty| ty.is_valid()) {
                *value = choose(operand, ty).into();
            }
        }
        mapping
    }

    /// One bank for all operands.
    #[inline(always)]
    pub fn uniform(func: &Function, inst: Inst, bank: RegBank) -> Mapping {
        Mapping::repeating(bank.into(), func.operands(inst).len())
    }

    #[inline(always)]
    fn repeating(value: ValueMapping, count: usize) -> Mapping {
        let values = match count {
            ..=INLINE_VALUES => SmallVec::from_buf_and_len([value; INLINE_VALUES], count),
            _ => SmallVec::from_elem(value, count),
        };
        Mapping { values, cost: 1 }
    }

    /// The target-independent mapping. The result of a copy or PHI takes the first bank among its
    /// operands; any other instruction needs a class for each of its registers.
    pub fn from_constraints(func: &Function, inst: Inst) -> Option<Mapping> {
        let operands = func.operands(inst).iter();
        if func.is_phi(inst) || matches!(func.opcode(inst), op::COPY | op::REG_SEQUENCE) {
            let bank = operands.filter_map(|operand| func.bank(operand.as_reg()?)).next()?;
            return Some(Mapping::of(&[bank]));
        }
        let declared = func.info(inst).operands();
        let values = operands.enumerate().map(|(index, operand)| match operand.as_vreg() {
            Some(_) => {
                Some(Some(func.facts().bank_of_class(declared.get(index)?.class()?)?.into()))
            }
            None => Some(None),
        });
        values.collect()
    }

    #[inline]
    pub fn bank(&self, index: usize) -> Option<RegBank> {
        self.values.get(index).filter(|value| value.parts > 0).map(|value| value.bank)
    }

    /// With `value` for an operand that the mapping already covers.
    #[inline]
    pub fn with(mut self, index: usize, value: impl Into<ValueMapping>) -> Mapping {
        if let Some(slot) = self.values.get_mut(index) {
            *slot = value.into();
        }
        self
    }

    pub fn costing(self, cost: u32) -> Mapping {
        Mapping { cost, ..self }
    }

    /// Gives each register without a bank its own. True if every operand is then as it should be.
    #[inline(always)]
    pub(super) fn assign_free_registers(&self, func: &mut Function, inst: Inst) -> bool {
        let mut is_done = true;
        func.update_constraints(inst, &self.values, |value, constraint| {
            match (value.parts, *constraint) {
                (0, _) => {}
                (1, Constraint::None) => *constraint = Constraint::Bank(value.bank),
                (1, current) => is_done &= current == Constraint::Bank(value.bank),
                _ => is_done = false,
            }
        });
        is_done
    }

    pub(super) fn values(&self) -> impl Iterator<Item = (usize, ValueMapping)> + '_ {
        self.values.iter().copied().enumerate().filter(|(_, value)| value.parts > 0)
    }
}

/// The opcodes whose operands and results llc takes to be all floats.
#[rustfmt::skip]
#[inline]
pub fn is_float_arithmetic(opcode: Opcode) -> bool {
    use op::*;
    matches!(
        opcode,
        G_FCONSTANT | G_FADD | G_FSUB | G_FMUL | G_FDIV | G_FREM | G_FMA | G_FMAD | G_FSQRT
            | G_FNEG | G_FABS | G_FCOPYSIGN | G_FCANONICALIZE | G_FPEXT | G_FPTRUNC
            | G_FMINNUM | G_FMINNUM_IEEE | G_FMINIMUM | G_FMINIMUMNUM
            | G_FMAXNUM | G_FMAXNUM_IEEE | G_FMAXIMUM | G_FMAXIMUMNUM
            | G_FCEIL | G_FFLOOR | G_FRINT | G_FNEARBYINT
            | G_INTRINSIC_TRUNC | G_INTRINSIC_ROUND | G_INTRINSIC_ROUNDEVEN
            | G_FPOW | G_FEXP | G_FEXP2 | G_FLOG | G_FLOG2 | G_FLOG10
            | G_FSIN | G_FCOS | G_FTAN | G_FASIN | G_FACOS | G_FATAN | G_FATAN2
            | G_FSINH | G_FCOSH | G_FTANH
    )
}
