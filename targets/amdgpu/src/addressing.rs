//! The address spaces, and the constant offsets that each kind of access can add to its address.

use rllc_amdgpu_facts::feature;
use rllc_mir::{Subtarget, Type};

use crate::subtarget::{Generation, has_flat_scratch};

pub const FLAT: u32 = 0;
pub const GLOBAL: u32 = 1;
pub const REGION: u32 = 2;
pub const LOCAL: u32 = 3;
pub const CONSTANT: u32 = 4;
pub const PRIVATE: u32 = 5;
pub const CONSTANT_32_BIT: u32 = 6;
pub const BUFFER_FAT: u32 = 7;
pub const BUFFER_RESOURCE: u32 = 8;
/// Pointers into these hold a buffer descriptor.
pub const BUFFERS: std::ops::RangeInclusive<u32> = 7..=9;

fn fits_unsigned(offset: i64, bits: u32) -> bool {
    offset >> bits == 0
}

fn fits_signed(offset: i64, bits: u32) -> bool {
    matches!(offset >> (bits - 1), -1 | 0)
}

/// The width of a flat instruction's signed immediate.
pub fn flat_offset_bits(subtarget: &Subtarget) -> u32 {
    match Generation::of(subtarget) {
        Generation::Gfx12 => 24,
        Generation::Gfx10 => 12,
        _ => 13,
    }
}

/// The width of a buffer instruction's unsigned immediate.
pub fn buffer_offset_bits(subtarget: &Subtarget) -> u32 {
    if Generation::of(subtarget) >= Generation::Gfx12 { 23 } else { 12 }
}

/// For the flat instruction of `space`: `FLAT`, `GLOBAL` or `PRIVATE`.
pub fn is_flat_offset(subtarget: &Subtarget, offset: i64, space: u32) -> bool {
    let generation = Generation::of(subtarget);
    let is_usable = match space {
        FLAT => {
            !subtarget.has(feature::FLAT_SEGMENT_OFFSET_BUG)
                && (offset >= 0 || generation >= Generation::Gfx12)
        }
        PRIVATE if offset < 0 => {
            !subtarget.has(feature::NEGATIVE_SCRATCH_OFFSET_BUG)
                && (offset % 4 == 0
                    || !subtarget.has(feature::NEGATIVE_UNALIGNED_SCRATCH_OFFSET_BUG))
        }
        _ => true,
    };
    let bits = flat_offset_bits(subtarget);
    offset == 0
        || subtarget.has(feature::FLAT_INST_OFFSETS) && is_usable && fits_signed(offset, bits)
}

pub fn is_buffer_offset(subtarget: &Subtarget, offset: i64) -> bool {
    fits_unsigned(offset, buffer_offset_bits(subtarget))
}

fn is_global_offset(subtarget: &Subtarget, offset: i64) -> bool {
    let uses_buffers = match Generation::of(subtarget) {
        Generation::Gfx6 => true,
        Generation::Gfx7 => !subtarget.has(feature::FLAT_FOR_GLOBAL),
        _ => false,
    };
    if uses_buffers {
        is_buffer_offset(subtarget, offset)
    } else {
        is_flat_offset(subtarget, offset, GLOBAL)
    }
}

/// For memory that a scalar (SMEM) load can read. Before GFX12 those read whole, aligned dwords.
fn is_uniform_offset(subtarget: &Subtarget, offset: i64, access: Type, is_buffer: bool) -> bool {
    match Generation::of(subtarget) {
        _ if offset % 4 != 0 => is_buffer_offset(subtarget, offset),
        generation if generation < Generation::Gfx12 && access.bytes() < 4 => {
            is_global_offset(subtarget, offset)
        }
        _ if offset < 0 && !is_buffer => false,
        Generation::Gfx6 => fits_unsigned(offset / 4, 8),
        Generation::Gfx7 => fits_unsigned(offset / 4, 32),
        Generation::Gfx8 => fits_unsigned(offset, 20),
        Generation::Gfx12 => fits_signed(offset, 24),
        _ => fits_signed(offset, 21),
    }
}

/// Whether the instruction that is likely to do the access has room for `offset`.
pub fn folds_offset(subtarget: &Subtarget, offset: i64, access: Type, space: u32) -> bool {
    match space {
        FLAT => is_flat_offset(subtarget, offset, FLAT),
        PRIVATE if has_flat_scratch(subtarget) => is_flat_offset(subtarget, offset, PRIVATE),
        PRIVATE => is_buffer_offset(subtarget, offset),
        LOCAL => fits_unsigned(offset, 16),
        REGION if subtarget.has(feature::GDS) => fits_unsigned(offset, 16),
        CONSTANT | CONSTANT_32_BIT => is_uniform_offset(subtarget, offset, access, false),
        _ if BUFFERS.contains(&space) => is_uniform_offset(subtarget, offset, access, true),
        _ => is_global_offset(subtarget, offset),
    }
}
