//! Handing selected code to llc as MIR text.
//!
//! The text does not say how many user SGPRs a function has, which tells the hardware where to put the
//! work group's number. llc's reader counts them from `argumentInfo`, and not always rightly.

use rllc_amdgpu_facts::{feature, reg};
use rllc_mir::Function;
use rllc_mir::target_info::{InfoValue, TargetInfo};

use crate::function_info::{Convention, FunctionInfo, add_arguments, set_number};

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
    crate::implicit_vcc::widen(func);
    let padding = padding(func);
    if padding > 0 {
        // The reader counts preloaded arguments, to which this processor gives no other meaning.
        add_arguments(func, &[("firstKernArgPreloadReg", reg::SGPR0, None)]);
        set_number(func, "numKernargPreloadSGPRs", padding);
    } else if !Convention::of(func).is_entry() {
        // It has no user SGPRs, and llc knows the fixed places of its arguments.
        func.header.target_info.set("argumentInfo", InfoValue::Nested(TargetInfo::EMPTY));
    }
}
