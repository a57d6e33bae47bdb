//! AArch64's part of the machine verifier.

use std::ops::RangeInclusive;

use rllc_aarch64_facts::{feature, op, reg};
use rllc_facts::Property;
use rllc_mir::frame::{ObjectKind, StackObject};
use rllc_mir::verify::{Reservation, TargetChecks, Verdict};
use rllc_mir::{Function, Inst, Opcode, PhysReg, Triple};

use crate::AArch64;

/// The offsets that a load or store can encode, in its own units, from the family in its name.
fn offset_range(name: &str) -> Option<RangeInclusive<i64>> {
    let is_one_of = |families: &[&str]| families.iter().any(|family| name.starts_with(family));
    if is_one_of(&["LDR", "STR"]) && name.ends_with("ui") {
        Some(0..=4095)
    } else if is_one_of(&["LDUR", "STUR"]) {
        Some(-256..=255)
    } else if is_one_of(&["LDP", "STP", "LDNP", "STNP"]) && name.ends_with('i') {
        Some(-64..=63)
    } else {
        None
    }
}

fn platform_keeps_x18(triple: &Triple) -> bool {
    triple.is_darwin()
        || triple.is_windows()
        || ["android", "fuchsia", "ohos"].iter().any(|name| triple.mentions(name))
}

impl TargetChecks for AArch64 {
    fn check_instruction(&self, func: &Function, inst: Inst) -> Verdict {
        let info = func.info(inst);
        if (info.is(Property::MayLoad) || info.is(Property::MayStore))
            && let Some(range) = offset_range(info.name())
            && let Some(offset) = func.operand(inst, info.operands().len() - 1).as_imm()
            && !range.contains(&offset)
        {
            return Err("Unexpected immediate on load/store instruction");
        }
        Ok(())
    }

    fn may_lack_type(&self, opcode: Opcode, index: usize) -> bool {
        match opcode {
            op::G_AARCH64_PREFETCH | op::G_AARCH64_RANGE_PREFETCH => index == 0,
            op::G_ADD_LOW | op::G_SQSHLU_I | op::G_SRSHR_I | op::G_URSHR_I => index == 2,
            op::G_SLI | op::G_SRI => index == 3,
            _ => false,
        }
    }

    fn reservation(&self, func: &Function, register: PhysReg) -> Reservation {
        let (facts, subtarget) = (func.facts(), &func.subtarget);
        let overlaps = |other| facts.registers_overlap(register, other);
        let is_variable_sized = |object: &StackObject| object.kind == ObjectKind::VariableSized;
        let by_default = Reservation::by_default(func, register);
        let is_possible = overlaps(reg::FP)
            || overlaps(reg::X18) && platform_keeps_x18(&subtarget.triple)
            || overlaps(reg::X19) && func.frame.objects.iter().any(is_variable_sized)
            || overlaps(reg::LR) && subtarget.has(feature::RESERVE_LR_FOR_RA)
            || [reg::FFR, reg::ZA, reg::ZT0].into_iter().any(overlaps)
            || Reservation::is_requested(func, register);
        if is_possible { Reservation::Possible } else { by_default }
    }

    fn call_frame_opcodes(&self) -> (Opcode, Opcode) {
        (op::ADJCALLSTACKDOWN, op::ADJCALLSTACKUP)
    }

    fn vector_index_bits(&self, _: &Function) -> u32 {
        64
    }
}
