//! The fields whose defaults depend on the calling convention or the processor.

use rllc_amdgpu_facts::{class, feature, reg};
use rllc_mir::target_info::{InfoValue, TargetInfo};
use rllc_mir::{Function, PhysReg};

use super::{Convention, FunctionInfo, set_number, set_register};
use crate::resources::{gfx908_vgpr_limit, has_runtime_abi, occupancy};
use crate::subtarget::{Generation, has_flat_scratch, is_shader};

type Place = (&'static str, PhysReg, Option<u32>);

const STACK_DESCRIPTOR: Place = ("privateSegmentBuffer", reg::SGPR0_SGPR1_SGPR2_SGPR3, None);
const CHAIN_DESCRIPTOR: Place = ("privateSegmentBuffer", reg::SGPR48_SGPR49_SGPR50_SGPR51, None);

/// Where every function that can be called finds its hidden arguments.
const FIXED_ABI: &[Place] = &[
    STACK_DESCRIPTOR,
    ("dispatchPtr", reg::SGPR4_SGPR5, None),
    ("queuePtr", reg::SGPR6_SGPR7, None),
    ("implicitArgPtr", reg::SGPR8_SGPR9, None),
    ("dispatchID", reg::SGPR10_SGPR11, None),
    ("workGroupIDX", reg::SGPR12, None),
    ("workGroupIDY", reg::SGPR13, None),
    ("workGroupIDZ", reg::SGPR14, None),
    ("LDSKernelId", reg::SGPR15, None),
    ("workItemIDX", reg::VGPR31, Some(0x3ff)),
    ("workItemIDY", reg::VGPR31, Some(0x3ff << 10)),
    ("workItemIDZ", reg::VGPR31, Some(0x3ff << 20)),
];

fn fixed_arguments(func: &Function) -> &'static [Place] {
    let subtarget = &func.subtarget;
    let is_merged_stage = Generation::of(subtarget) >= Generation::Gfx9
        && matches!(func.header.ir.calling_convention.as_str(), "amdgpu_hs" | "amdgpu_gs");
    match Convention::of(func) {
        Convention::Callable => FIXED_ABI,
        Convention::Chain => &[CHAIN_DESCRIPTOR],
        Convention::Graphics if !has_flat_scratch(subtarget) => &[STACK_DESCRIPTOR],
        Convention::Shader
            if is_merged_stage && !subtarget.has(feature::ARCHITECTED_FLAT_SCRATCH) =>
        {
            &[("privateSegmentWaveByteOffset", reg::SGPR5, None)]
        }
        _ => &[],
    }
}

/// Adds to `argumentInfo` those of these arguments that it lacks.
pub fn add_arguments(func: &mut Function, added: &[(&'static str, PhysReg, Option<u32>)]) {
    if added.is_empty() {
        return;
    }
    let mut arguments = func.header.target_info.nested("argumentInfo").cloned().unwrap_or_default();
    for &(key, register, mask) in added {
        if arguments.get(key).is_none() {
            let mut place = TargetInfo::EMPTY;
            place.set("reg", InfoValue::Register(Some(register)));
            mask.inspect(|&mask| place.set("mask", InfoValue::Number(mask.into())));
            arguments.set(key, InfoValue::Nested(place));
        }
    }
    func.header.target_info.set("argumentInfo", InfoValue::Nested(arguments));
}

/// Keeps the switches of `mode` that are off. GFX12 has no bits for the first two.
fn settle_mode(func: &mut Function, is_on: impl Fn(&Function, &str) -> bool) {
    let is_fixed = Generation::of(&func.subtarget) >= Generation::Gfx12;
    let mut mode = TargetInfo::EMPTY;
    for &(key, _) in super::fields::MODE {
        let is_on = match key {
            "ieee" if is_fixed => !is_shader(func),
            "dx10-clamp" if is_fixed => true,
            _ => is_on(func, key),
        };
        if !is_on {
            mode.set(key, InfoValue::Bool(false));
        }
    }
    func.header.target_info.set("mode", InfoValue::Nested(mode));
}

/// Fills in what a function's MIR leaves out.
pub fn complete(func: &mut Function) {
    add_arguments(func, fixed_arguments(func));
    settle_mode(func, crate::mode::switch);
    let info = FunctionInfo::of(func);
    if info.number("occupancy") == 0 {
        set_number(func, "occupancy", occupancy(func, info.number("ldsSize")));
    }
    set_number(func, "maxKernArgAlign", FunctionInfo::of(func).number("maxKernArgAlign").max(1));
    // A copy between AGPRs goes through a VGPR, until GFX90A.
    if func.subtarget.has(feature::MAI_INSTS)
        && !func.subtarget.has(feature::GFX90A_INSTS)
        && func.header.target_info.register("vgprForAGPRCopy").is_none()
    {
        let last = gfx908_vgpr_limit(func) as usize - 1;
        set_register(func, "vgprForAGPRCopy", func.facts().class(class::VGPR_32).registers()[last]);
    }
}

/// For a function without MIR, whose signature and attributes decide.
pub fn describe_from_ir(func: &mut Function) {
    let convention = Convention::of(func);
    func.header.target_info.set("isEntryFunction", InfoValue::Bool(convention.is_entry()));
    if convention == Convention::Kernel {
        lay_out_kernel_arguments(func);
    } else if !convention.is_entry() {
        set_register(func, "stackPtrOffsetReg", reg::SGPR32);
        let is_chain = convention == Convention::Chain;
        if !is_chain {
            set_register(func, "frameOffsetReg", reg::SGPR33);
        }
        if is_chain || !has_flat_scratch(&func.subtarget) {
            let (_, descriptor, _) = if is_chain { CHAIN_DESCRIPTOR } else { STACK_DESCRIPTOR };
            set_register(func, "scratchRSrcReg", descriptor);
        }
    }
    settle_mode(func, mode_from_ir);
    complete(func);
}

fn mode_from_ir(func: &Function, key: &str) -> bool {
    let signature = &func.header.ir;
    let attribute = |name| signature.attributes.get(name).map(|value| value == "true");
    let denormals = signature.denormal_mode(if key.starts_with("fp32") { 32 } else { 64 });
    let keeps = |mode| mode != rllc_mir::ir::Denormals::PreserveSign;
    match key {
        "ieee" => attribute("amdgpu-ieee").unwrap_or(!is_shader(func)),
        "dx10-clamp" => attribute("amdgpu-dx10-clamp").unwrap_or(true),
        _ if key.contains("input") => keeps(denormals.input),
        _ => keeps(denormals.output),
    }
}

fn lay_out_kernel_arguments(func: &mut Function) {
    let has_implicit_arguments =
        has_runtime_abi(func) && !func.header.ir.attributes.has("amdgpu-no-implicitarg-ptr");
    let mut align = match has_implicit_arguments {
        true => super::implicit_argument_alignment(&func.subtarget).into(),
        false => 1,
    };
    let mut size = 0u64;
    let parameters = func.header.ir.parameters.iter();
    for layout in parameters.filter_map(|each| func.subtarget.data_layout.layout(&each.ty)) {
        size = size.next_multiple_of(layout.alignment).saturating_add(layout.size) & 0xffff_ffff;
        align = layout.alignment.max(align);
    }
    set_number(func, "explicitKernArgSize", size as u32);
    set_number(func, "maxKernArgAlign", align as u32);
}
