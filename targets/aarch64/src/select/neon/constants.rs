//! Constant vectors: the immediates of MOVI, MVNI and FMOV, or else a constant-pool load.

use rllc_aarch64_facts::{class, feature, op, subreg};
use rllc_mir::ir::Constant;
use rllc_mir::{Function, Inst, Int, Opcode, Operand, VReg};
use rllc_passes::analysis::{direct_constant, direct_float, skip_copies, trace_constant};
use rllc_passes::select::emit;
use rllc_passes::{Dest, MachineIRBuilder};

use crate::select::constants::load_from_pool;

/// The lanes of a vector of 64 or 128 bits, all integers or all floats.
#[derive(Clone, Debug)]
pub struct ConstantLanes(Vec<Constant>);

fn lane_bits(lane: &Constant) -> Option<Int> {
    match lane {
        Constant::Int(value) => Some(value.clone()),
        Constant::Float(value) => Some(value.to_bits()),
        _ => None,
    }
}

pub fn constant_lanes(func: &Function, inst: Inst) -> Option<ConstantLanes> {
    let ty = func.ty(func.vreg(inst, 0));
    if !matches!(ty.bits(), 32 | 64 | 128) || ty.is_scalable() {
        return None;
    }
    if func.opcode(inst) == op::G_DUP {
        let (value, _) = trace_constant(func, func.vreg(inst, 1), false, true)?;
        let lane = Constant::Int(value.zext(ty.element_bits()));
        return Some(ConstantLanes(vec![lane; ty.lanes() as usize]));
    }
    let lane = |reg| {
        let reg = skip_copies(func, reg);
        direct_constant(func, reg)
            .map(Constant::Int)
            .or(direct_float(func, reg).map(Constant::Float))
    };
    let mut lanes: Vec<Constant> = func.inputs(inst).map(lane).collect::<Option<_>>()?;
    if lanes.iter().any(|lane| matches!(lane, Constant::Int(_))) {
        lanes = lanes.iter().filter_map(lane_bits).map(Constant::Int).collect();
    }
    Some(ConstantLanes(lanes))
}

impl ConstantLanes {
    /// The 64 bits that the vector repeats, if all its lanes are equal.
    fn repeated_word(&self) -> Option<u64> {
        let first =
            lane_bits(&self.0[0]).filter(|_| self.0.iter().all(|lane| *lane == self.0[0]))?;
        first.to_u64().filter(|_| first.width() <= 64).map(|lane| repeat(lane, first.width()))
    }
}

fn repeat(lane: u64, bits: u32) -> u64 {
    (0..64).step_by(bits as usize).fold(0, |word, at| word | lane << at)
}

/// A move of an 8-bit immediate.
#[derive(Clone, Copy)]
struct Move {
    /// For 64 and for 128 bits.
    opcodes: [Opcode; 2],
    immediate: u8,
    shift: Option<u32>,
}

/// Marks an MSL shift, which shifts in ones.
const SHIFT_IN_ONES: u32 = 256;

/// Each bit of the immediate fills a byte.
fn byte_mask(word: u64) -> Option<Move> {
    let bytes = word.to_be_bytes();
    let immediate = bytes.iter().fold(0, |mask, byte| mask << 1 | byte & 1);
    let opcodes = [op::MOVID, op::MOVIv2d_ns];
    bytes.iter().all(|byte| matches!(byte, 0 | 0xff)).then_some(Move {
        opcodes,
        immediate,
        shift: None,
    })
}

/// A shifted byte in each lane of 32 or 16 bits.
fn shifted_byte(word: u64, opcodes: [[Opcode; 2]; 3]) -> Option<Move> {
    let [words, words_over_ones, halfwords] = opcodes;
    let forms: [(_, _, &[u32], _); 3] = [
        (words, 32, &[0, 8, 16, 24], 0),
        (words_over_ones, 32, &[8, 16], SHIFT_IN_ONES),
        (halfwords, 16, &[0, 8], 0),
    ];
    forms.into_iter().find_map(|(opcodes, bits, shifts, kind)| {
        shifts.iter().find_map(|&shift| {
            let immediate = (word >> shift) as u8;
            let fill = if kind == SHIFT_IN_ONES { (1 << shift) - 1 } else { 0 };
            let fits = repeat(u64::from(immediate) << shift | fill, bits) == word;
            fits.then_some(Move { opcodes, immediate, shift: Some(kind + shift) })
        })
    })
}

fn repeated_byte(word: u64) -> Option<Move> {
    let opcodes = [op::MOVIv8b_ns, op::MOVIv16b_ns];
    (repeat(word & 0xff, 8) == word).then_some(Move { opcodes, immediate: word as u8, shift: None })
}

/// A sign, three bits of exponent and four of fraction, in each lane of `bits` bits.
fn small_float(word: u64, bits: u32, opcodes: [Opcode; 2]) -> Option<Move> {
    let low = if bits == 32 { 19 } else { 48 };
    let (sign, digits) = (word >> (bits - 1) & 1, word >> low & 0x7f);
    // Expand the immediate as FMOV does: the exponent's top bit is the inverse of the immediate's,
    // which fills the bits below it.
    let top = 1 << (bits - 2);
    let exponent = if digits & 0x40 == 0 { top } else { top - (0x40 << low) };
    let fits = repeat(sign << (bits - 1) | exponent | digits << low, bits) == word;
    fits.then_some(Move { opcodes, immediate: (sign << 7 | digits) as u8, shift: None })
}

fn single_move(word: u64, is_quad: bool) -> Option<Move> {
    let moves = [
        [op::MOVIv2i32, op::MOVIv4i32],
        [op::MOVIv2s_msl, op::MOVIv4s_msl],
        [op::MOVIv4i16, op::MOVIv8i16],
    ];
    let inverting_moves = [
        [op::MVNIv2i32, op::MVNIv4i32],
        [op::MVNIv2s_msl, op::MVNIv4s_msl],
        [op::MVNIv4i16, op::MVNIv8i16],
    ];
    byte_mask(word)
        .or_else(|| shifted_byte(word, moves))
        .or_else(|| repeated_byte(word))
        .or_else(|| small_float(word, 32, [op::FMOVv2f32_ns, op::FMOVv4f32_ns]))
        .or_else(|| small_float(word, 64, [op::FMOVv2f64_ns; 2]).filter(|_| is_quad))
        .or_else(|| shifted_byte(!word, inverting_moves))
}

/// A move, and the FNEG that then flips the top bit of each lane.
fn negated_move(func: &Function, word: u64, is_quad: bool) -> Option<(Move, Opcode)> {
    let negations = [
        (32, [op::FNEGv2f32, op::FNEGv4f32]),
        (64, [op::FNEGDr, op::FNEGv2f64]),
        (16, [op::FNEGv4f16, op::FNEGv8f16]),
    ];
    let is_supported = |bits| bits != 16 || func.subtarget.has(feature::FULLFP16);
    negations.into_iter().filter(|&(bits, _)| is_supported(bits)).find_map(|(bits, opcodes)| {
        let negated = single_move(word ^ repeat(1 << (bits - 1), bits), is_quad)?;
        Some((negated, opcodes[usize::from(is_quad)]))
    })
}

impl Move {
    fn emit(self, b: &mut MachineIRBuilder<'_>, dest: Dest, is_quad: bool) -> VReg {
        let numbers = [Some(self.immediate.into()), self.shift].into_iter().flatten();
        let operands: Vec<Operand> = numbers.map(|number| i64::from(number).into()).collect();
        let inst = emit(b, self.opcodes[usize::from(is_quad)], &[dest], &operands);
        b.func.vreg(inst, 0)
    }
}

pub fn build_constant_lanes(b: &mut MachineIRBuilder<'_>, lanes: &ConstantLanes) {
    let result = b.func.vreg(b.root, 0);
    let bits = b.func.ty(result).bits();
    let (word, is_quad) = (lanes.repeated_word().filter(|_| bits >= 64), bits == 128);
    let class = if is_quad { class::FPR128 } else { class::FPR64 };
    if word == Some(0) && !is_quad {
        // Only the 128-bit MOVI is a zero-cycle zeroing idiom.
        let zeros = b.build(op::MOVIv2d_ns, class::FPR128, &[0.into()]);
        b.build(op::COPY, result, &[Operand::read_part(zeros, subreg::dsub)]);
        b.func.constrain(result, class);
    } else if let Some(single) = word.and_then(|word| single_move(word, is_quad)) {
        single.emit(b, result.into(), is_quad);
    } else if let Some((first, negate)) = word.and_then(|word| negated_move(b.func, word, is_quad))
    {
        let negated = first.emit(b, class.into(), is_quad);
        emit(b, negate, &[result.into()], &[negated.into()]);
    } else {
        let loaded = load_from_pool(b, Constant::Vector(lanes.0.clone()), bits);
        b.copy(result, loaded);
        b.func.constrain(result, if bits == 32 { class::FPR32 } else { class });
    }
    b.erase_root();
}

/// Loads TBL's byte indices for a shuffle mask from the constant pool. An undef lane reads lane 0.
pub fn load_byte_indices(b: &mut MachineIRBuilder<'_>, mask: Operand) -> VReg {
    let ty = b.func.ty(b.func.vreg(b.root, 0));
    let bytes = i64::from(ty.element_bits() / 8);
    let starts = b.func.shuffle_mask(mask).unwrap_or_default().iter();
    let starts = starts.map(|&lane| i64::from(lane.max(0)) * bytes);
    let indices = starts.flat_map(|start| start..start + bytes);
    let indices = indices.map(|index| Constant::Int(Int::new(8, index))).collect();
    load_from_pool(b, Constant::Vector(indices), ty.bits())
}
