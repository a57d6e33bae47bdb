//! The banks that each instruction wants, given those that its inputs have.

use rllc_amdgpu_facts::bank::{AGPR, SGPR, VCC, VGPR};
use rllc_amdgpu_facts::feature;
use rllc_amdgpu_facts::op::*;
use rllc_mir::{Function, Inst, RegBank, Type, VReg};
use rllc_passes::Context;
use rllc_passes::reg_bank_select::{Mapping, ValueMapping};

use crate::addressing::{LOCAL, PRIVATE, REGION};
use crate::banks::lower::scalar_buffer;
use crate::banks::needs::{self, Need, Row};
use crate::banks::{
    V2S16, VGPR_HALVES, accumulator_bank, bank_of, has_scalar_compare, loads, typed_operands,
};

/// An instruction, with the banks that its registers have so far.
#[derive(Clone, Copy)]
struct Operands<'a> {
    func: &'a Function,
    inst: Inst,
}

pub fn preferred(cx: &Context<'_>, inst: Inst) -> Option<Mapping> {
    let (func, it) = (cx.func, Operands { func: cx.func, inst });
    let has = |feature| func.subtarget.has(feature);
    Some(match func.opcode(inst) {
        COPY => Mapping::of(&[it.copy_bank()?]),
        G_FREEZE => it.all(it.copy_bank()?),
        PHI => Mapping::of(&[it.banks().next()?]),
        G_PHI => Mapping::of(&[it.phi_bank()]),
        REG_SEQUENCE => Mapping::of(&[if it.is_scalar() { SGPR } else { VGPR }]),

        G_AND | G_OR | G_XOR if it.ty(0) == Type::S1 => it.boolean_logic(),
        G_AND | G_OR | G_XOR | G_MUL if it.ty(0).bits() == 64 && !it.is_scalar() => {
            let is_native = func.opcode(inst) == G_MUL && has(feature::GFX1250_INSTS);
            it.as_they_are(VGPR).with(0, if is_native { VGPR.into() } else { VGPR_HALVES })
        }
        // The scalar unit multiplies, and the vector unit only adds, unless it is fast at both.
        G_AMDGPU_MAD_I64_I32 | G_AMDGPU_MAD_U64_U32
            if !it.is_scalar() && it.are_scalar(&[2, 3]) && !has(feature::FULL_RATE_64_OPS) =>
        {
            Mapping::of(&[VGPR, VCC, SGPR, SGPR, VGPR])
        }
        G_ICMP | G_FCMP if it.is_scalar() && has_scalar_compare(func, inst) => it.all(SGPR),
        G_ICMP | G_FCMP => it.all(VGPR).with(0, VCC),
        G_SELECT if it.are_scalar(&[1, 2, 3]) => it.all(SGPR),
        G_SELECT => it.vector_select(),
        G_BRCOND => it.all(if it.are_scalar(&[0]) { SGPR } else { VCC }),

        G_BITCAST | G_INTTOPTR | G_PTRTOINT | G_TRUNC | G_EXTRACT | G_FABS | G_FNEG
        | G_BITREVERSE | G_CTPOP => it.all(it.bank(1).unwrap_or(VGPR)),
        G_AMDGPU_FFBH_U32 | G_AMDGPU_FFBL_B32 | G_CTLZ_ZERO_UNDEF | G_CTTZ_ZERO_UNDEF
        | G_SEXT_INREG | G_ZEXT | G_SEXT | G_ANYEXT => match it.bank(1).unwrap_or(VGPR) {
            SGPR => it.all(SGPR),
            source => it.all(source).with(0, it.in_words(0, VGPR)).with(1, it.in_words(1, source)),
        },
        G_BUILD_VECTOR | G_BUILD_VECTOR_TRUNC if it.ty(0) == V2S16 => {
            it.as_they_are(VGPR).with(0, it.union_of(&[1, 2]))
        }
        G_BUILD_VECTOR | G_BUILD_VECTOR_TRUNC | G_MERGE_VALUES | G_CONCAT_VECTORS
        | G_UNMERGE_VALUES | G_INSERT => it.all(it.banks().reduce(union).unwrap_or(VGPR)),
        G_EXTRACT_VECTOR_ELT => match it.union_of(&[1, 2]) {
            SGPR => it.all(SGPR),
            bank => it.as_they_are(VGPR).with(0, it.in_words(0, bank)),
        },
        G_INSERT_VECTOR_ELT if it.is_scalar() => it.all(SGPR),
        G_INSERT_VECTOR_ELT => {
            let lane = it.in_words(2, it.bank(2).unwrap_or(VGPR));
            it.as_they_are(VGPR).with(0, VGPR).with(1, VGPR).with(2, lane)
        }

        G_LOAD | G_SEXTLOAD | G_ZEXTLOAD => {
            let is_global = loads::is_global_space(it.ty(1).address_space());
            match it.bank(1) == Some(SGPR) && is_global && loads::can_be_scalar(cx, inst) {
                true => it.all(SGPR),
                false => Mapping::of(&[VGPR, address_bank(func, func.vreg(inst, 1))]),
            }
        }
        G_PREFETCH => it.as_they_are(SGPR),
        G_DYN_STACKALLOC => it.as_they_are(VGPR).with(0, SGPR),
        opcode if scalar_buffer::vector_opcode(opcode).is_some() => {
            it.as_they_are(SGPR).with(0, if it.are_scalar(&[1, 2]) { SGPR } else { VGPR })
        }
        _ if it.is_scalar_reduction() => it.all(SGPR),
        _ if let Some(row) = needs::row(func, inst) => it.by_row(cx, row),
        opcode if opcode.is_generic() || opcode.is_target_specific() => {
            return typed_operands(func, inst).next().is_none().then(|| Mapping::of(&[]));
        }
        _ => it.as_they_are(VGPR),
    })
}

/// These can win where a result already has a bank, or a load's address is not a global one.
pub fn alternatives(cx: &Context<'_>, inst: Inst) -> Vec<Mapping> {
    let it = Operands { func: cx.func, inst };
    match cx.func.opcode(inst) {
        G_CONSTANT | G_IMPLICIT_DEF if it.ty(0) == Type::S1 => vec![it.all(VGPR), it.all(VCC)],
        G_CONSTANT | G_IMPLICIT_DEF | G_FCONSTANT | G_FRAME_INDEX | G_GLOBAL_VALUE => {
            vec![it.all(VGPR)]
        }
        G_AND | G_OR | G_XOR if it.ty(0) == Type::S1 => vec![it.all(SGPR), it.all(VCC)],
        G_LOAD | G_SEXTLOAD | G_ZEXTLOAD => {
            let is_cached = !matches!(it.ty(1).address_space(), LOCAL | REGION | PRIVATE);
            let scalar = (is_cached && loads::can_be_scalar(cx, inst)).then(|| it.all(SGPR));
            scalar.into_iter().chain([it.all(VGPR)]).collect()
        }
        G_SELECT => vec![it.all(SGPR), it.vector_select()],
        G_UADDE | G_USUBE | G_SADDE | G_SSUBE => vec![it.all(SGPR), it.by_row(cx, needs::VALU)],
        _ => Vec::new(),
    }
}

/// The bank that can take values from both.
fn union(first: RegBank, second: RegBank) -> RegBank {
    if first == second && matches!(first, SGPR | AGPR) { first } else { VGPR }
}

/// A buffer instruction can take a global address from SGPRs, as the base of its descriptor.
fn address_bank(func: &Function, address: VReg) -> RegBank {
    let uses_buffers = !func.subtarget.has(feature::FLAT_FOR_GLOBAL)
        && loads::is_global_space(func.ty(address).address_space());
    bank_of(func, address).filter(|&bank| uses_buffers && bank == SGPR).unwrap_or(VGPR)
}

impl Operands<'_> {
    fn ty(self, index: usize) -> Type {
        self.func.operand_type(self.inst, index)
    }

    fn bank(self, index: usize) -> Option<RegBank> {
        bank_of(self.func, self.func.operand(self.inst, index).as_reg()?)
    }

    /// Those that are known.
    fn banks(self) -> impl Iterator<Item = RegBank> {
        (0..self.func.explicit_operands(self.inst).len()).filter_map(move |index| self.bank(index))
    }

    #[doc(alias = "isSALUMapping")]
    fn is_scalar(self) -> bool {
        self.banks().all(|bank| bank == SGPR)
    }

    fn are_scalar(self, indices: &[usize]) -> bool {
        indices.iter().all(|&index| self.bank(index).is_none_or(|bank| bank == SGPR))
    }

    fn union_of(self, indices: &[usize]) -> RegBank {
        let banks = indices.iter().map(|&index| self.bank(index).unwrap_or(VGPR));
        banks.reduce(union).unwrap_or(VGPR)
    }

    fn all(self, bank: RegBank) -> Mapping {
        Mapping::uniform(self.func, self.inst, bank)
    }

    /// Needs no repair. An operand that has no bank yet gets `default`.
    fn as_they_are(self, default: RegBank) -> Mapping {
        Mapping::by_operand(self.func, self.inst, |operand, _| {
            operand.as_reg().and_then(|reg| bank_of(self.func, reg)).unwrap_or(default)
        })
    }

    /// For an operand of which the vector unit handles 32 bits at a time.
    fn in_words(self, index: usize, bank: RegBank) -> ValueMapping {
        ValueMapping { bank, parts: if self.ty(index).bits() == 64 { 2 } else { 1 } }
    }

    /// A boolean from a physical register is a lane mask.
    fn copy_bank(self) -> Option<RegBank> {
        let is_mask = self.ty(0) == Type::S1
            && self.func.operand(self.inst, 1).as_reg().is_some_and(|reg| reg.is_physical());
        self.bank(0).or(is_mask.then_some(VCC)).or(self.bank(1))
    }

    /// An input without a bank comes from later in a loop, and may turn out to need a VGPR.
    fn phi_bank(self) -> RegBank {
        let inputs = self.func.inputs(self.inst).map(|input| bank_of(self.func, input));
        let mut result = self.bank(0);
        for input in inputs {
            result = Some(match (result, input) {
                (_, None | Some(VGPR)) => return VGPR,
                (Some(VCC), _) | (_, Some(VCC)) => VCC,
                (None, Some(bank)) => bank,
                (Some(so_far), Some(bank)) => union(so_far, bank),
            });
        }
        result.unwrap_or(VGPR)
    }

    /// Booleans in VGPRs stay there, as 32-bit values.
    fn boolean_logic(self) -> Mapping {
        let inputs = [1, 2].map(|index| self.bank(index).unwrap_or(VCC));
        match self.bank(0) {
            Some(VCC) => self.all(VCC),
            Some(_) => self.as_they_are(SGPR),
            None if inputs.contains(&VGPR) => self.as_they_are(VCC).with(0, VGPR),
            None if inputs == [SGPR; 2] => self.all(SGPR),
            None => self.all(VCC),
        }
    }

    fn vector_select(self) -> Mapping {
        let value = self.in_words(0, VGPR);
        [value, VCC.into(), value, value].into_iter().map(Some).collect()
    }

    /// A reduction over the wave takes its input from either bank.
    fn is_scalar_reduction(self) -> bool {
        let name = self.func.intrinsic(self.inst).map(|it| self.func.facts().intrinsic_name(it));
        name.is_some_and(|name| name.starts_with("llvm.amdgcn.wave.reduce.")) && self.is_scalar()
    }

    fn by_row(self, cx: &Context<'_>, row: Row) -> Mapping {
        let func = self.func;
        let needs = row.needs(func, self.inst, self.is_scalar());
        needs.into_iter().fold(self.as_they_are(SGPR), |mapping, (index, reg, need)| match need {
            Need::FirstLane | Need::EachValue | Need::Word(_) | Need::AsItIs => mapping,
            Need::Halves => mapping.with(index, self.in_words(index, VGPR)),
            Need::Scalar => mapping.with(index, SGPR),
            Need::Lanes if func.ty(reg) == Type::S1 => mapping.with(index, VCC),
            Need::Lanes | Need::Vector => mapping.with(index, VGPR),
            Need::Accumulator => mapping.with(index, accumulator_bank(cx, func.ty(reg))),
            Need::Address => mapping.with(index, address_bank(func, reg)),
        })
    }
}
