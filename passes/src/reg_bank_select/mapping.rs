//! A choice of banks for the operands of one instruction.

use rllc_mir::{Function, Inst, Opcode, Operand, RegBank, Type, op};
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

#[doc(alias = "InstructionMapping")]
#[derive(Clone, Debug)]
pub struct Mapping {
    /// By operand. An operand with no entry is left as it is.
    values: SmallVec<[Option<ValueMapping>; 8]>,
    /// Not counting repair copies. Only the greedy mode reads it.
    pub cost: u32,
}

/// For the leading operands, in order.
impl FromIterator<Option<ValueMapping>> for Mapping {
    fn from_iter<I: IntoIterator<Item = Option<ValueMapping>>>(values: I) -> Mapping {
        Mapping { values: values.into_iter().collect(), cost: 1 }
    }
}

impl Mapping {
    /// For the leading operands, in order.
    pub fn of(banks: &[RegBank]) -> Mapping {
        banks.iter().map(|&bank| Some(bank.into())).collect()
    }

    /// Asks `choose` about each operand that is a register with a type.
    pub fn by_operand(
        func: &Function,
        inst: Inst,
        choose: impl Fn(Operand, Type) -> RegBank,
    ) -> Mapping {
        let values = func.operands(inst).iter().map(|&operand| {
            let ty = func.ty(operand.as_vreg()?);
            ty.is_valid().then(|| choose(operand, ty).into())
        });
        values.collect()
    }

    pub fn uniform(func: &Function, inst: Inst, bank: RegBank) -> Mapping {
        Mapping::by_operand(func, inst, |_, _| bank)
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

    pub fn bank(&self, index: usize) -> Option<RegBank> {
        Some((*self.values.get(index)?)?.bank)
    }

    /// With `value` for an operand that the mapping already covers.
    pub fn with(mut self, index: usize, value: impl Into<ValueMapping>) -> Mapping {
        if let Some(slot) = self.values.get_mut(index) {
            *slot = Some(value.into());
        }
        self
    }

    pub fn costing(self, cost: u32) -> Mapping {
        Mapping { cost, ..self }
    }

    pub(super) fn values(&self) -> impl Iterator<Item = (usize, ValueMapping)> + '_ {
        self.values.iter().enumerate().filter_map(|(index, value)| Some((index, (*value)?)))
    }
}

/// The opcodes whose operands and results llc takes to be all floats.
#[rustfmt::skip]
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
