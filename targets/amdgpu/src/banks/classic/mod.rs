//! The hooks of `regbankselect`. An instruction runs on the scalar unit if it can and all its
//! inputs are in SGPRs. One that has no such form on its unit is rewritten as its bank is chosen.

mod arithmetic;
mod booleans;
mod indexing;
mod mapping;
mod multiply;
mod stack;

use rllc_amdgpu_facts::bank::{SGPR, VGPR};
use rllc_amdgpu_facts::op::*;
use rllc_amdgpu_facts::{feature, intrinsic};
use rllc_mir::{Function, Inst, Reg, RegBank, Type, VReg};
use rllc_passes::legalizer::{Outcome, replaced, require};
use rllc_passes::reg_bank_select::{IMPOSSIBLE, Mapping, RegisterBankInfo, Repairs, part_type};
use rllc_passes::{Context, MachineIRBuilder};
use smallvec::SmallVec;

use super::needs::{Need, row};
use super::{bank_of, is_on, loads, on_bank, scalar_buffer, waterfall};
use crate::AmdGpu;
use crate::addressing::CONSTANT_32_BIT;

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
            | G_ABS => arithmetic::fit(b),
            G_SEXT_INREG if is_split(0) => arithmetic::sext_inreg_by_halves(b, repairs),
            G_CTPOP | G_BITREVERSE => arithmetic::narrow_on_vector_unit(b),
            G_AMDGPU_FFBH_U32 | G_AMDGPU_FFBL_B32 | G_CTLZ_ZERO_UNDEF | G_CTTZ_ZERO_UNDEF
                if is_split(1) =>
            {
                arithmetic::find_bit_by_halves(b, repairs)
            }
            G_SBFX | G_UBFX => arithmetic::extract_field(b, opcode == G_SBFX),

            G_EXTRACT_VECTOR_ELT => indexing::extract(b, repairs),
            G_INSERT_VECTOR_ELT => indexing::insert(b, repairs),
            G_DYN_STACKALLOC => stack::allocate(b),
            G_PREFETCH if !can_prefetch(b.func, root) => replaced(b),
            _ if let Some(vector) = scalar_buffer::vector_opcode(opcode) => {
                match is_on(b.func, b.func.vreg(root, 0), SGPR) {
                    true => Ok(()),
                    false => scalar_buffer::load_per_lane(b, vector),
                }
            }
            _ => match b.func.intrinsic(root) {
                Some(intrinsic::amdgcn_sbfe) => arithmetic::extract_field(b, true),
                Some(intrinsic::amdgcn_ubfe) => arithmetic::extract_field(b, false),
                Some(intrinsic::amdgcn_s_prefetch_data)
                    if !loads::is_global_space(b.func.operand_type(root, 1).address_space()) =>
                {
                    replaced(b)
                }
                _ => read_scalar_operands(b),
            },
        }
    }
}

/// Moves to SGPRs the operands of the root that must be there.
fn read_scalar_operands(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let root = b.root;
    let Some(row) = row(b.func, root) else { return Ok(()) };
    let mut varying = SmallVec::<[VReg; 2]>::new();
    for (index, value, need) in row.needs(b.func, root, false) {
        match need {
            _ if is_on(b.func, value, SGPR) => {}
            Need::FirstLane => {
                require(waterfall::is_readable(b.func, value))?;
                let first = waterfall::read_first_lane(b, value);
                b.func.set_reg(root, index, first);
            }
            Need::EachValue if !varying.contains(&value) => varying.push(value),
            _ => {}
        }
    }
    match b.func.opcode(root) {
        _ if varying.is_empty() => Ok(()),
        G_SI_CALL => {
            let sequence = waterfall::gather_call_sequence(b.func, root);
            waterfall::for_each_value(b, sequence, &varying)
        }
        _ => waterfall::for_each_value(b, [root, root], &varying),
    }
}

/// The parts of a split load add their offsets to the address where it is, as in llc.
fn apply_to_load(b: &mut MachineIRBuilder<'_>, repairs: &Repairs) -> Outcome {
    let (root, old_address) = (b.root, b.func.vreg(b.root, 1));
    repairs.substitute(b.func, root);
    let result = b.func.vreg(root, 0);
    if is_on(b.func, result, SGPR) {
        loads::fit_scalar_load(b)
    } else if b.func.ty(result).bits() > loads::MAX_VECTOR_LOAD_BITS {
        b.func.set_reg(root, 1, old_address);
        loads::split_vector_load(b)
    } else {
        Ok(())
    }
}

/// A prefetch is only a hint, so one that the processor cannot do is dropped.
fn can_prefetch(func: &Function, prefetch: Inst) -> bool {
    const CACHE_KIND: usize = 3;
    let (address, has) = (func.vreg(prefetch, 0), |feature| func.subtarget.has(feature));
    let space = func.ty(address).address_space();
    let is_data = func.operand(prefetch, CACHE_KIND).as_imm() != Some(0);
    let by_scalar_unit = has(feature::SAFE_SMEM_PREFETCH)
        && !is_on(func, address, VGPR)
        && (loads::is_global_space(space) || space == CONSTANT_32_BIT);
    by_scalar_unit || has(feature::VMEM_PREF_INSTS) && is_data && loads::is_global_space(space)
}

/// The halves of the root's input `index`: those of its repair, or else new ones on its own bank.
fn halves(b: &mut MachineIRBuilder<'_>, repairs: &Repairs, index: usize) -> [VReg; 2] {
    if let &[low, high] = repairs.parts(index) {
        return [low, high];
    }
    let value = b.func.vreg(b.root, index);
    let half: Type = part_type(b.func.ty(value), 2);
    let parts = on_bank(b, bank_of(b.func, value).unwrap_or(VGPR), |b| b.unmerge(half, value));
    [parts[0], parts[1]]
}
