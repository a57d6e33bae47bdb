//! The function's floating-point mode, which MIR gives in `machineFunctionInfo`.

use rllc_mir::Function;

use crate::subtarget::{Generation, is_shader};

/// Every switch is on unless the file says otherwise; as in llc, IR attributes do not count.
pub fn switch(func: &Function, key: &str) -> bool {
    func.header.target_info.nested("mode").and_then(|mode| mode.bool(key)).unwrap_or(true)
}

/// GFX12 dropped the IEEE and DX10_CLAMP mode bits.
fn has_nan_switches(func: &Function) -> bool {
    Generation::of(&func.subtarget) < Generation::Gfx12
}

pub fn is_ieee(func: &Function) -> bool {
    if has_nan_switches(func) { switch(func, "ieee") } else { !is_shader(func) }
}

pub fn clamps_nan_to_zero(func: &Function) -> bool {
    !has_nan_switches(func) || switch(func, "dx10-clamp")
}

/// Whether denormals of this width count as zero, both as inputs and as results.
pub fn flushes_denormals(func: &Function, width: u32) -> bool {
    denormal_bits(func, width) == 0
}

/// The two bits of the MODE register for denormals of this width: inputs, then results.
pub fn denormal_bits(func: &Function, width: u32) -> i64 {
    let [input, output] = denormal_keys(width).map(|key| i64::from(switch(func, key)));
    input | output << 1
}

fn denormal_keys(width: u32) -> [&'static str; 2] {
    match width {
        32 => ["fp32-input-denormals", "fp32-output-denormals"],
        _ => ["fp64-fp16-input-denormals", "fp64-fp16-output-denormals"],
    }
}
