//! The hooks of `regbankselect`. An instruction runs on the scalar unit if it can and all its
//! inputs are in SGPRs. One that has no such form on its unit is rewritten as its bank is chosen.

mod booleans;
mod divergent;
mod mapping;

use rllc_amdgpu_facts::bank::SGPR;
use rllc_amdgpu_facts::intrinsic;
use rllc_amdgpu_facts::op::*;
use rllc_mir::{Function, Inst, Reg, RegBank, Type};
use rllc_passes::legality::Action;
use rllc_passes::legalizer::families::memory;
use rllc_passes::legalizer::shorthand::with_constant;
use rllc_passes::legalizer::{Outcome, apply, registers, replaced, require};
use rllc_passes::reg_bank_select::{IMPOSSIBLE, Mapping, RegisterBankInfo, Repairs};
use rllc_passes::select::emit;
use rllc_passes::{Context, MachineIRBuilder, Pass, operands, reg_bank_select};

use super::lower::{arithmetic, indexing, multiply, scalar_buffer, stack};
use super::needs::{Need, row};
use super::{V2S16, bank_of, is_on, loads, on_bank, prefetch, waterfall};
use crate::AmdGpu;

pub static PASS: Pass = Pass {
    run: |func, pass| {
        divergent::assign(func);
        (reg_bank_select::PASS.run)(func, pass)
    },
    ..reg_bank_select::PASS
};

impl RegisterBankInfo for AmdGpu {
    fn mapping(&self, cx: &Context<'_>, inst: Inst) -> Option<Mapping> {
        mapping::preferred(cx, inst)
    }

    fn maps_itself(&self, func: &Function, inst: Inst) -> bool {
        matches!(func.opcode(inst), COPY | REG_SEQUENCE | PHI | G_PHI)
    }

    fn bank(&self, func: &Function, reg: Reg) -> Option<RegBank> {
        bank_of(func, reg)
    }

    fn alternatives(&self, cx: &Context<'_>, inst: Inst) -> Vec<Mapping> {
        mapping::alternatives(cx, inst)
    }

    /// Lanes may differ, so nothing can be copied to an SGPR.
    fn copy_cost(&self, to: RegBank, _from: RegBank) -> u32 {
        if to == SGPR { IMPOSSIBLE } else { 1 }
    }

    fn apply(&self, b: &mut MachineIRBuilder<'_>, repairs: &Repairs) -> Outcome {
        let (root, opcode) = (b.root, b.func.opcode(b.root));
        b.focus(root);
        if matches!(opcode, G_LOAD | G_SEXTLOAD | G_ZEXTLOAD) {
            return apply_to_load(b, repairs);
        }
        repairs.substitute(b.func, root);
        let is_split = |index| repairs.parts(index).len() > 1;
        let is_bitwise = matches!(opcode, G_SELECT | G_AND | G_OR | G_XOR | G_INSERT_VECTOR_ELT);
        let is_split_vector =
            |index| is_split(index) && b.func.operand_type(root, index).is_vector();
        require(is_bitwise || !(0..2).any(is_split_vector))?;
        match opcode {
            G_CONSTANT | G_IMPLICIT_DEF => booleans::widen_constant(b),
            G_PHI => booleans::fit_phi(b),
            G_ICMP | G_FCMP => booleans::widen_flags(b, 0, None),
            G_UADDO | G_USUBO => booleans::widen_flags(b, 1, None),
            G_UADDE | G_USUBE | G_SADDE | G_SSUBE => booleans::widen_flags(b, 1, Some(4)),
            G_BRCOND => booleans::widen_condition(b, 0),
            G_SELECT | G_AND | G_OR | G_XOR if is_split(0) => arithmetic::by_halves(b, repairs),
            G_SELECT => booleans::widen_condition(b, 1),
            G_AND | G_OR | G_XOR => booleans::fit_logic(b),
            G_ZEXT | G_SEXT | G_ANYEXT => booleans::fit_extension(b, repairs),

            G_MUL if is_split(0) => multiply::by_halves(b, repairs),
            G_AMDGPU_S_MUL_I64_I32 | G_AMDGPU_S_MUL_U64_U32 => multiply::of_extended_words(b),
            G_AMDGPU_MAD_I64_I32 | G_AMDGPU_MAD_U64_U32 => multiply::and_add(b),
            G_ADD | G_SUB | G_MUL | G_SHL | G_LSHR | G_ASHR | G_SMIN | G_SMAX | G_UMIN | G_UMAX
            | G_ABS => fit_arithmetic(b),
            G_SEXT_INREG if is_split(0) => arithmetic::sext_inreg_by_halves(b, repairs),
            G_CTPOP | G_BITREVERSE => arithmetic::narrow_on_vector_unit(b),
            G_AMDGPU_FFBH_U32 | G_AMDGPU_FFBL_B32 | G_CTLZ_ZERO_UNDEF | G_CTTZ_ZERO_UNDEF
                if is_split(1) =>
            {
                arithmetic::find_bit_by_halves(b, repairs)
            }
            G_SBFX | G_UBFX => extract_field(b, opcode == G_SBFX),

            G_EXTRACT_VECTOR_ELT => indexing::extract(b, repairs),
            G_INSERT_VECTOR_ELT => indexing::insert(b, repairs),
            G_DYN_STACKALLOC => stack::allocate(b),
            _ if prefetch::is_dropped(b.func, root) => replaced(b),
            _ if scalar_buffer::vector_opcode(opcode).is_some() && !has_scalar_result(b) => {
                scalar_buffer::load_per_lane(b)
            }
            _ => match b.func.intrinsic(root) {
                Some(intrinsic::amdgcn_sbfe) => extract_field(b, true),
                Some(intrinsic::amdgcn_ubfe) => extract_field(b, false),
                _ => read_scalar_operands(b),
            },
        }
    }
}

fn has_scalar_result(b: &MachineIRBuilder<'_>) -> bool {
    is_on(b.func, b.func.vreg(b.root, 0), SGPR)
}

/// The scalar unit has nothing below 32 bits, and the vector unit has no absolute value.
fn fit_arithmetic(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let opcode = b.func.opcode(b.root);
    match (has_scalar_result(b), b.func.operand_type(b.root, 0)) {
        (false, _) if opcode == G_ABS => arithmetic::abs_by_maximum(b),
        (true, V2S16) => arithmetic::by_unpacked_lanes(b, |b, word| {
            let high = with_constant(b, G_LSHR, word, 16);
            [with_constant(b, G_AND, word, 0xffff), high]
        }),
        (true, Type::S16) => on_bank(b, SGPR, |b| {
            apply(b, Action::WidenScalar(0, Type::S32))?;
            match opcode {
                G_SHL | G_LSHR | G_ASHR => apply(b, Action::WidenScalar(1, Type::S32)),
                _ => Ok(()),
            }
        }),
        _ => Ok(()),
    }
}

fn extract_field(b: &mut MachineIRBuilder<'_>, is_signed: bool) -> Outcome {
    arithmetic::require_field_operands(b)?;
    if !has_scalar_result(b) {
        return arithmetic::extract_field_per_lane(b, is_signed);
    }
    let [result, source] = registers(&b.context());
    let (opcode, field) = arithmetic::scalar_field(b, is_signed);
    emit(b, opcode, &[result.into()], operands![source, field]);
    replaced(b)
}

/// Moves to SGPRs the operands of the root that must be there.
fn read_scalar_operands(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let root = b.root;
    let Some(row) = row(b.func, root) else { return Ok(()) };
    let mut varying = waterfall::Values::new();
    for (index, value, need) in row.needs(b.func, root, false) {
        match need {
            _ if is_on(b.func, value, SGPR) => {}
            Need::FirstLane => {
                require(waterfall::is_readable(b.func, value))?;
                let first = waterfall::read_first_lane(b, value);
                b.func.set_reg(root, index, first);
            }
            Need::EachValue => waterfall::note_if_varying(b.func, &mut varying, value),
            _ => {}
        }
    }
    waterfall::around_root(b, &varying, waterfall::SELECTED)
}

/// The parts of a split load add their offsets to the address where it is, as in llc.
fn apply_to_load(b: &mut MachineIRBuilder<'_>, repairs: &Repairs) -> Outcome {
    let (root, old_address) = (b.root, b.func.vreg(b.root, 1));
    repairs.substitute(b.func, root);
    let result = b.func.vreg(root, 0);
    if is_on(b.func, result, SGPR) {
        loads::fit_scalar_load(b, |b| {
            memory::split(b, loads::resized(b.func.operand_type(b.root, 0), 64))
        })
    } else if b.func.ty(result).bits() > loads::MAX_VECTOR_LOAD_BITS {
        b.func.set_reg(root, 1, old_address);
        loads::split_vector_load(b)
    } else {
        Ok(())
    }
}
