//! Handing selected code to llc as MIR text.
//!
//! The text does not say how many user SGPRs a function has, which tells the hardware where to put the
//! work group's number. llc's reader counts them from `argumentInfo`, and not always rightly.

use rllc_amdgpu_facts::{feature, reg};
use rllc_mir::Function;
use rllc_mir::target_info::{InfoValue, TargetInfo};

use crate::function_info::{Convention, FunctionInfo, set_number};

/// The arguments that llc's reader counts, with their numbers of registers.
const COUNTED: [(&str, u32); 7] = [
    ("privateSegmentBuffer", 4),
    ("dispatchPtr", 2),
    ("queuePtr", 2),
    ("kernargSegmentPtr", 2),
    ("dispatchID", 2),
    ("flatScratchInit", 2),
    ("implicitBufferPtr", 2),
];

/// The user SGPRs that pad a kernel's arguments on some GFX11 processors, which the reader misses.
fn padding(func: &Function) -> u32 {
    if Convention::of(func) != Convention::Kernel
        || !func.subtarget.has(feature::USER_SGPR_INIT16_BUG)
    {
        return 0;
    }
    let info = FunctionInfo::of(func);
    let first_system_sgpr = info.argument("workGroupIDX").and_then(|argument| {
        let name = func.subtarget.facts.register_name(argument.register);
        name.strip_prefix("sgpr")?.parse::<u32>().ok()
    });
    let given = COUNTED.iter().filter(|(key, _)| info.argument(key).is_some());
    first_system_sgpr.unwrap_or(0).saturating_sub(given.map(|(_, size)| size).sum())
}

pub fn prepare_for_llc(func: &mut Function) {
    widen_implicit_vcc(func);
    let padding = padding(func);
    let info = &mut func.header.target_info;
    if padding > 0 {
        // The reader counts preloaded arguments, to which this processor gives no other meaning.
        let mut arguments = info.nested("argumentInfo").cloned().unwrap_or_default();
        let mut place = TargetInfo::EMPTY;
        place.set("reg", InfoValue::Register(Some(reg::SGPR0)));
        arguments.set("firstKernArgPreloadReg", InfoValue::Nested(place));
        info.set("argumentInfo", InfoValue::Nested(arguments));
        set_number(func, "numKernargPreloadSGPRs", padding);
    } else if !Convention::of(func).is_entry() {
        // It has no user SGPRs, and llc knows the fixed places of its arguments.
        func.header.target_info.set("argumentInfo", InfoValue::Nested(TargetInfo::EMPTY));
    }
}

/// The reader demands the `$vcc` that an opcode names. `finalize-isel` narrows it again.
fn widen_implicit_vcc(func: &mut Function) {
    for inst in func.all_insts().collect::<Vec<_>>() {
        let info = func.subtarget.facts.opcode(func.opcode(inst));
        if !info.implicit_defs().iter().chain(info.implicit_uses()).any(|&each| each == reg::VCC) {
            continue;
        }
        for index in func.explicit_operands(inst).len()..func.operands(inst).len() {
            if func.operand(inst, index).as_reg() == Some(reg::VCC_LO.into()) {
                func.set_reg(inst, index, reg::VCC);
            }
        }
    }
}
