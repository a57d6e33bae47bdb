//! What follows from a processor's features and a function's calling convention.

use rllc_amdgpu_facts::feature;
use rllc_mir::{Float, Function, Subtarget};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Generation {
    Gfx6,
    Gfx7,
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}

impl Generation {
    pub fn of(subtarget: &Subtarget) -> Generation {
        let marks = [
            (feature::GFX12, Generation::Gfx12),
            (feature::GFX11, Generation::Gfx11),
            (feature::GFX10, Generation::Gfx10),
            (feature::GFX9, Generation::Gfx9),
            (feature::VOLCANIC_ISLANDS, Generation::Gfx8),
            (feature::SEA_ISLANDS, Generation::Gfx7),
            (feature::SOUTHERN_ISLANDS, Generation::Gfx6),
        ];
        match marks.into_iter().find(|&(mark, _)| subtarget.has(mark)) {
            Some((_, generation)) => generation,
            // HSA needs flat addresses, which GFX6 lacks.
            None if subtarget.triple.mentions("amdhsa") => Generation::Gfx7,
            None => Generation::Gfx6,
        }
    }
}

pub fn wave_size(subtarget: &Subtarget) -> u32 {
    if subtarget.has(feature::WAVEFRONTSIZE32) { 32 } else { 64 }
}

/// Whether the stack is accessed with flat scratch instructions, and not through a buffer.
pub fn has_flat_scratch(subtarget: &Subtarget) -> bool {
    subtarget.has(feature::ARCHITECTED_FLAT_SCRATCH)
        || subtarget.has(feature::ENABLE_FLAT_SCRATCH) && subtarget.has(feature::FLAT_SCRATCH_INSTS)
}

/// Whether the function is a stage of the graphics pipeline.
pub fn is_graphics_stage(func: &Function) -> bool {
    let stage = func.header.ir.calling_convention.strip_prefix("amdgpu_");
    matches!(stage, Some("vs" | "ls" | "hs" | "es" | "gs" | "ps"))
}

/// The same, or a compute shader.
pub fn is_shader(func: &Function) -> bool {
    is_graphics_stage(func) || func.header.ir.calling_convention.starts_with("amdgpu_cs")
}

/// Whether `value` is 1/2π, on a processor that has it as an inline constant.
pub fn is_inverse_two_pi(subtarget: &Subtarget, value: Float) -> bool {
    subtarget.has(feature::INV_2PI_INLINE_IMM)
        && matches!(
            (value.format.bits(), value.bits),
            (16, 0x3118) | (32, 0x3e22_f983) | (64, 0x3fc4_5f30_6dc9_c882)
        )
}

pub const INLINE_INTEGERS: std::ops::RangeInclusive<i64> = -16..=64;

/// Whether `value` is an inline constant, which needs no literal dword.
pub fn is_inline_float(subtarget: &Subtarget, value: Float) -> bool {
    value.to_bits().to_i64().is_some_and(|bits| INLINE_INTEGERS.contains(&bits))
        || matches!(value.exact_log2_of_magnitude(), Some(-1..=2))
        || is_inverse_two_pi(subtarget, value)
}
