//! The registers, waves and local memory that a function may use.

use std::ops::RangeInclusive;

use rllc_amdgpu_facts::feature;
use rllc_mir::{Function, Module, Subtarget};

use crate::function_info::Convention;
use crate::subtarget::{Generation, has_flat_scratch, is_graphics_stage, wave_size};

const LARGEST_WORK_GROUP: u32 = 1024;

/// An attribute of the form `least,most`, where the second number may be left out.
fn bounds(func: &Function, name: &str) -> Option<(u32, Option<u32>)> {
    let mut numbers = func.header.ir.attributes.get(name)?.split(',');
    let mut next = || numbers.next()?.trim().parse().ok();
    Some((next()?, next()))
}

/// How many work items may run the function together.
#[doc(alias = "getFlatWorkGroupSizes")]
pub fn work_group_sizes(func: &Function) -> RangeInclusive<u32> {
    match bounds(func, "amdgpu-flat-work-group-size") {
        Some((least @ 1.., Some(most))) if (least..=LARGEST_WORK_GROUP).contains(&most) => {
            least..=most
        }
        _ if is_graphics_stage(func) => 1..=wave_size(&func.subtarget),
        _ => 1..=LARGEST_WORK_GROUP,
    }
}

/// The greatest ID of a work item along an axis, numbered from 0.
#[doc(alias = "getMaxWorkitemID")]
pub fn last_work_item(func: &Function, module: &Module, axis: usize) -> u32 {
    let required = module.attached_numbers(&func.header.ir.attachments, "reqd_work_group_size");
    let size = required.and_then(|sizes| u32::try_from(*sizes.get(axis)?).ok());
    size.unwrap_or_else(|| *work_group_sizes(func).end()).saturating_sub(1)
}

/// The bytes of LDS that one work group can address.
pub fn local_memory_size(subtarget: &Subtarget) -> u32 {
    let sizes = [
        (feature::ADDRESSABLELOCALMEMORYSIZE327680, 327_680),
        (feature::ADDRESSABLELOCALMEMORYSIZE163840, 163_840),
        (feature::ADDRESSABLELOCALMEMORYSIZE65536, 65_536),
    ];
    sizes.into_iter().find(|&(mark, _)| subtarget.has(mark)).map_or(32_768, |(_, size)| size)
}

/// What the work groups that run together share: a compute unit, or from GFX10 on a pair of them.
struct ComputeUnit {
    simds: u32,
    waves_per_simd: u32,
    barriers: u32,
    local_memory: u32,
}

impl ComputeUnit {
    fn of(subtarget: &Subtarget) -> ComputeUnit {
        let is_rdna = Generation::of(subtarget) >= Generation::Gfx10;
        let units = if is_rdna && !subtarget.has(feature::CUMODE) { 2 } else { 1 };
        let waves_per_simd = match is_rdna {
            _ if subtarget.has(feature::GFX90A_INSTS) => 8,
            false => 10,
            true if subtarget.has(feature::GFX10_3_INSTS) => 16,
            true => 20,
        };
        ComputeUnit {
            simds: if is_rdna { 2 * units } else { 4 },
            waves_per_simd,
            barriers: 16 * units,
            local_memory: local_memory_size(subtarget) * units,
        }
    }
}

/// The most waves that a SIMD can hold, if each work group takes `lds_size` bytes.
pub fn occupancy(func: &Function, lds_size: u32) -> u32 {
    let (unit, sizes) = (ComputeUnit::of(&func.subtarget), work_group_sizes(func));
    let in_waves = |size: &u32| size.div_ceil(wave_size(&func.subtarget));
    let resident = |group: u32| {
        // A group of one wave needs no barrier.
        let barriers = if group == 1 { u32::MAX } else { unit.barriers };
        let by_slots = unit.simds * unit.waves_per_simd / group;
        group * by_slots.min(barriers).min(unit.local_memory / lds_size.max(1))
    };
    let waves = resident(in_waves(sizes.start())).max(resident(in_waves(sizes.end())));
    waves.div_ceil(unit.simds).clamp(1, unit.waves_per_simd)
}

/// The waves that must fit on a SIMD, and so share its registers.
fn least_waves(func: &Function) -> u32 {
    let unit = ComputeUnit::of(&func.subtarget);
    let group = work_group_sizes(func).end().div_ceil(wave_size(&func.subtarget));
    let needed = group.div_ceil(unit.simds);
    match bounds(func, "amdgpu-waves-per-eu") {
        Some((least, most))
            if least >= needed
                && (least..=unit.waves_per_simd).contains(&most.unwrap_or(least)) =>
        {
            least
        }
        _ => needed,
    }
}

/// The limit that an attribute asks for, if it is within `most`.
fn requested(func: &Function, name: &str, most: u32) -> u32 {
    let count = bounds(func, name).map(|(count, _)| count);
    count.filter(|count| (1..=most).contains(count)).unwrap_or(most)
}

/// For GFX9 processors with a separate file of AGPRs.
#[doc(alias = "getMaxNumVGPRs")]
pub fn gfx908_vgpr_limit(func: &Function) -> u32 {
    const FILE: u32 = 256;
    const GRANULE: u32 = 4;
    requested(func, "amdgpu-num-vgpr", FILE / least_waves(func) / GRANULE * GRANULE)
}

/// The SGPRs that are left to the function beside VCC, FLAT_SCRATCH and XNACK_MASK.
#[doc(alias = "getMaxNumSGPRs")]
pub fn sgpr_limit(func: &Function) -> u32 {
    const WITH_INIT_BUG: u32 = 96;
    const FOR_TRAP_HANDLER: u32 = 16;
    let subtarget = &func.subtarget;
    let share = |file: u32, granule: u32| {
        let handler = if subtarget.has(feature::TRAP_HANDLER) { FOR_TRAP_HANDLER } else { 0 };
        (file / least_waves(func) - handler) / granule * granule
    };
    let (allocated, addressable) = match Generation::of(subtarget) {
        _ if subtarget.has(feature::SGPR_INIT_BUG) => return WITH_INIT_BUG - special_sgprs(func),
        Generation::Gfx6 | Generation::Gfx7 => (share(512, 8).min(104), 104),
        Generation::Gfx8 | Generation::Gfx9 => (share(800, 16).min(112), 102),
        _ => (108, 106),
    };
    let special = special_sgprs(func);
    match requested(func, "amdgpu-num-sgpr", allocated) {
        count if count > special => (count - special).min(addressable),
        _ => (allocated - special).min(addressable),
    }
}

fn special_sgprs(func: &Function) -> u32 {
    let (subtarget, convention) = (&func.subtarget, Convention::of(func));
    let may_use_flat_stack = convention == Convention::Kernel
        && has_runtime_abi(func)
        && !func.header.ir.attributes.has("amdgpu-no-flat-scratch-init");
    let has_flat_base = subtarget.has(feature::ARCHITECTED_FLAT_SCRATCH)
        || subtarget.has(feature::FLAT_ADDRESS_SPACE)
            && convention.is_entry()
            && (has_flat_scratch(subtarget) || may_use_flat_stack);
    match Generation::of(subtarget) {
        Generation::Gfx8 | Generation::Gfx9 if has_flat_base => 6,
        Generation::Gfx7 if has_flat_base => 4,
        Generation::Gfx8 | Generation::Gfx9 if subtarget.has(feature::XNACK_SUPPORT) => 4,
        _ => 2,
    }
}

/// Whether the function is launched as HSA's kernels are, which Mesa also does for its own.
#[doc(alias = "isAmdHsaOrMesa")]
pub fn has_runtime_abi(func: &Function) -> bool {
    let triple = &func.subtarget.triple;
    triple.mentions("amdhsa") || triple.mentions("mesa3d") && !crate::subtarget::is_shader(func)
}
