//! Choosing the registers that `$sp_reg`, `$fp_reg` and `$private_rsrc_reg` stand for.

use rllc_amdgpu_facts::{class, reg};
use rllc_mir::frame::{FrameFlags, ObjectKind};
use rllc_mir::{Function, PhysReg, RegClass};
use rllc_passes::OptLevel;

use super::{FunctionInfo, set_register};
use crate::resources::{has_runtime_abi, sgpr_limit};
use crate::subtarget::{has_flat_scratch, wave_size};

/// Ends selection: only then is it known whether an entry function needs a stack.
#[doc(alias = "finalizeLowering")]
pub fn assign_stack_registers(func: &mut Function, level: OptLevel) {
    if FunctionInfo::of(func).is_entry_function() {
        reserve_for_entry_function(func, level);
    }
    let mask = if wave_size(&func.subtarget) == 32 { class::SGPR_32 } else { class::SGPR_64 };
    set_register(func, "sgprForEXECCopy", highest(func, mask));

    let info = FunctionInfo::of(func);
    let mut chosen = vec![
        (reg::SP_REG, info.stack_pointer()),
        (reg::FP_REG, info.frame_pointer()),
        (reg::PRIVATE_RSRC_REG, info.scratch_resource()),
    ];
    chosen.retain(|(placeholder, register)| placeholder != register);
    for inst in func.all_insts().collect::<Vec<_>>() {
        for index in 0..func.operands(inst).len() {
            let old = func.operand(inst, index).as_reg().and_then(|old| old.as_physical());
            if let Some(&(_, new)) = chosen.iter().find(|each| Some(each.0) == old) {
                func.set_reg(inst, index, new);
            }
        }
    }
}

/// The last tuple of this class that is within the function's limit.
fn highest(func: &Function, class: RegClass) -> PhysReg {
    let class = func.facts().class(class);
    class.registers()[(sgpr_limit(func) * 32 / class.size()).saturating_sub(1) as usize]
}

fn reserve_for_entry_function(func: &mut Function, level: OptLevel) {
    let frame = &func.frame;
    // Without optimization, values that live across blocks are spilled.
    let uses_stack = level == OptLevel::O0
        || !frame.objects.is_empty()
        || !frame.fixed_objects.is_empty()
        || frame.flags.contains(FrameFlags::HAS_CALLS);
    let needs_frame_pointer = frame.objects.iter().any(|it| it.kind == ObjectKind::VariableSized)
        || frame.flags.intersects(
            FrameFlags::FRAME_ADDRESS_TAKEN
                | FrameFlags::HAS_STACK_MAP
                | FrameFlags::HAS_PATCH_POINT,
        )
        || func.header.ir.attributes.get("frame-pointer") == Some("all");

    if !has_flat_scratch(&func.subtarget) {
        let passed = FunctionInfo::of(func).argument("privateSegmentBuffer");
        let passed = passed.filter(|_| uses_stack && has_runtime_abi(func));
        let descriptor = passed.map_or_else(|| highest(func, class::SGPR_128), |it| it.register);
        set_register(func, "scratchRSrcReg", descriptor);
    }
    let sgprs = func.facts().class(class::SGPR_32).registers();
    let is_free = |register: &PhysReg| func.header.live_ins.iter().all(|it| it.0 != *register);
    if let Some(free) = [reg::SGPR32].iter().chain(sgprs).copied().find(is_free) {
        set_register(func, "stackPtrOffsetReg", free);
    }
    if needs_frame_pointer {
        set_register(func, "frameOffsetReg", reg::SGPR33);
    }
}
