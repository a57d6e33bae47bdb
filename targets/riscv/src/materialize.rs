//! Constant materialization: the instruction sequences that put a constant in a register. They
//! follow those of LLVM's `RISCVMatInt`.
//!
//! Every strategy builds a simpler constant and finishes with a few more steps. The shortest
//! wins, and the earlier on a tie.

use rllc_mir::{Opcode, Subtarget};
use rllc_riscv_facts::{feature, op};
use smallvec::SmallVec;

/// An instruction that works on the result of the step before, or on zero if it is the first.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Step {
    /// An opcode such as `LUI`, which reads no register, and its immediate.
    Load(Opcode, i64),
    /// The opcode, applied to the result and an immediate.
    WithImmediate(Opcode, i64),
    /// The opcode, with the result as both operands.
    WithItself(Opcode),
    /// `ADD_UW` with the zero register.
    ZeroExtend,
}

use Step::*;

pub type Steps = SmallVec<[Step; 8]>;

/// The low `bits` of `value`, sign-extended.
fn low(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

fn fits(value: i64, bits: u32) -> bool {
    low(value, bits) == value
}

/// The low `bits` of `lane`, in every lane of that size.
fn repeated(lane: i64, bits: u32) -> i64 {
    (0..64).step_by(bits as usize).fold(0, |all, place| all | (lane & ((1 << bits) - 1)) << place)
}

/// A single Xqcili or P instruction, for a constant that takes more in the base ISA.
fn extended_load(value: i64, subtarget: &Subtarget) -> Option<Step> {
    let xlen = if subtarget.has(feature::_64BIT) { 64 } else { 32 };
    if fits(value, 12) {
        return None;
    }
    if subtarget.has(feature::XQCILI) && xlen == 32 && low(value, 12) != 0 {
        return Some(Load(if fits(value, 20) { op::QC_LI } else { op::QC_E_LI }, value));
    }
    let is_splat = |&(_, bits): &(Opcode, u32)| {
        bits < xlen && fits(low(value, bits), 10) && low(repeated(value, bits), xlen) == value
    };
    let splats = [(op::PLI_W, 32), (op::PLI_H, 16), (op::PLI_B, 8)].into_iter();
    let (opcode, bits) =
        splats.filter(|_| subtarget.has(feature::EXPERIMENTAL_P)).find(is_splat)?;
    Some(Load(opcode, low(value, bits)))
}

/// The base sequence: LUI and ADDI(W) for the top, then SLLI and ADDI for each further twelve bits,
/// skipping runs of zeros.
fn by_chunks(value: i64, subtarget: &Subtarget) -> Steps {
    let is_single_bit = value.count_ones() == 1 && (!fits(value, 32) || value == 0x800);
    if is_single_bit && subtarget.has(feature::ZBS) {
        return Steps::from_slice(&[WithImmediate(op::BSETI, value.trailing_zeros().into())]);
    }
    if let Some(load) = extended_load(value, subtarget) {
        return Steps::from_slice(&[load]);
    }
    let (last, rest) = (low(value, 12), value.wrapping_sub(low(value, 12)));
    let mut steps = Steps::new();
    let mut add = op::ADDI;
    if fits(value, 32) {
        steps.extend((rest != 0).then_some(Load(op::LUI, rest >> 12 & 0xf_ffff)));
        if !fits(rest, 32) && subtarget.has(feature::_64BIT) {
            add = op::ADDIW;
        }
    } else if fits(rest, 32) {
        steps = by_chunks(rest, subtarget);
    } else {
        let is_word = |value| subtarget.has(feature::ZBA) && u32::try_from(value).is_ok();
        let mut shift = rest.trailing_zeros();
        // LUI shifts by twelve for free.
        let raised = rest >> (shift - 12);
        if shift > 12 && !fits(rest >> shift, 12) && (fits(raised, 32) || is_word(raised)) {
            shift -= 12;
        }
        let (top, opcode) = match rest >> shift {
            top if !fits(top, 32) && is_word(top) => (low(top, 32), op::SLLI_UW),
            top => (top, op::SLLI),
        };
        steps = by_chunks(top, subtarget);
        steps.push(WithImmediate(opcode, shift.into()));
    }
    if last != 0 || steps.is_empty() {
        steps.push(WithImmediate(add, last));
    }
    steps
}

/// The shortest sequence so far.
struct Search<'a> {
    subtarget: &'a Subtarget,
    best: Steps,
}

impl Search<'_> {
    fn sequence(&self, start: i64, finish: &[Step]) -> Steps {
        let mut steps = by_chunks(start, self.subtarget);
        steps.extend_from_slice(finish);
        steps
    }

    fn offer(&mut self, steps: Steps) {
        if steps.len() < self.best.len() {
            self.best = steps;
        }
    }

    /// Tries the sequence that builds `start` and then applies `finish`.
    fn consider(&mut self, start: i64, finish: &[Step]) {
        self.offer(self.sequence(start, finish));
    }

    /// Builds a positive `value` from a constant with other high bits, which a last step clears.
    fn clear_top(&mut self, value: i64, then: &[Step]) {
        let zeros = value.leading_zeros();
        let shift = [&[WithImmediate(op::SRLI, zeros.into())], then].concat();
        self.consider(!(!value << zeros), &shift);
        self.consider(value << zeros, &shift);
        if zeros == 32 && self.subtarget.has(feature::ZBA) {
            self.consider(low(value, 32), &[&[ZeroExtend], then].concat());
        }
    }

    /// Sets or clears the bits above the low 31 one at a time, with BSETI or BCLRI.
    fn flip_bits(&mut self, value: i64) {
        const LOW: i64 = i32::MAX as i64;
        for (start, opcode) in [(value & LOW, op::BSETI), (value | !LOW, op::BCLRI)] {
            let mut steps = if start == 0 { Steps::new() } else { self.sequence(start, &[]) };
            let differing = (31..64).filter(|bit| (value ^ start) >> bit & 1 != 0);
            steps.extend(differing.map(|bit| WithImmediate(opcode, bit)));
            self.offer(steps);
        }
    }

    /// Multiplies a 32-bit constant by 3, 5 or 9 with SH1ADD, SH2ADD or SH3ADD, and perhaps adds an
    /// ADDI.
    fn multiply(&mut self, value: i64) {
        let factored = |product: i64| {
            [(3, op::SH1ADD), (5, op::SH2ADD), (9, op::SH3ADD)]
                .into_iter()
                .find(|(factor, _)| product % factor == 0 && fits(product / factor, 32))
                .map(|(factor, opcode)| (product / factor, WithItself(opcode)))
        };
        let last = low(value, 12);
        if let Some((start, scale)) = factored(value) {
            self.consider(start, &[scale]);
        } else if let Some((start, scale)) = factored(value.wrapping_sub(last)) {
            self.consider(start, &[scale, WithImmediate(op::ADDI, last)]);
        }
    }

    /// Rotates a negative 12-bit constant: `value` is all ones but for at most eleven adjacent
    /// bits.
    fn rotate(&mut self, value: i64, opcode: Opcode) {
        let amounts = [64 - value.trailing_ones(), 32 - ((value >> 32) as i32).trailing_ones()];
        let is_small = |&amount: &u32| (-2048..0).contains(&value.rotate_left(amount));
        if let Some(amount) = amounts.into_iter().find(is_small) {
            self.consider(value.rotate_left(amount), &[WithImmediate(opcode, amount.into())]);
        }
    }
}

/// The steps that leave `value` in a register. On RV32 it must be sign-extended from 32 bits.
pub fn steps(value: i64, subtarget: &Subtarget) -> Steps {
    let mut search = Search { subtarget, best: by_chunks(value, subtarget) };
    let zeros = value.trailing_zeros();
    if (1..12).contains(&zeros) && search.best.len() >= 2 {
        let shifted = search.sequence(value >> zeros, &[WithImmediate(op::SLLI, zeros.into())]);
        // Both instructions then have a compressed form.
        if fits(value >> zeros, 6) && !subtarget.has(feature::LUI_ADDI_FUSION) {
            search.best = shifted;
        } else {
            search.offer(shifted);
        }
    }
    if search.best.len() <= 2 {
        return search.best;
    }
    // Rounding the low bits up to 0x1800 leaves more trailing zeros in the next chunk.
    if zeros < 12 && value & 0x1800 == 0x1000 {
        let last = (value & 0xfff) - 0x800;
        search.consider(value.wrapping_sub(last), &[WithImmediate(op::ADDI, last)]);
    }
    if value > 0 {
        search.clear_top(value, &[]);
    } else if search.best.len() > 3 {
        search.clear_top(!value, &[WithImmediate(op::XORI, -1)]);
    }
    let can_pack = subtarget.has(feature::ZBKB) || subtarget.has(feature::EXPERIMENTAL_P);
    if can_pack && has_equal_halves(value) {
        search.consider(low(value, 32), &[WithItself(op::PACK)]);
    }
    if subtarget.has(feature::ZBS) && search.best.len() > 2 {
        search.flip_bits(value);
        if let [WithImmediate(op::ADDI, 1), WithImmediate(op::SLLI, bit), ..] = search.best[..] {
            search.best.remove(0);
            search.best[0] = WithImmediate(op::BSETI, bit);
        }
    }
    if subtarget.has(feature::ZBA) {
        search.multiply(value);
    }
    if subtarget.has(feature::ZBB) {
        search.rotate(value, op::RORI);
    } else if subtarget.has(feature::XTHEADBB) {
        search.rotate(value, op::TH_SRRI);
    }
    search.best
}

fn has_equal_halves(value: i64) -> bool {
    low(value, 32) == value >> 32
}

/// Whether a load from the constant pool beats computing `value`.
pub fn is_better_loaded(value: i64, subtarget: &Subtarget, optimizes_for_size: bool) -> bool {
    let budget = load_latency(&subtarget.cpu) + 1;
    if fits(value, 32) || steps(value, subtarget).len() <= budget {
        return false;
    }
    // With a second register, the low word can be shifted and added to itself.
    let (word, rest) = (low(value, 32), value.wrapping_sub(low(value, 32)));
    let repeats = word != 0
        && (rest == word << (rest.trailing_zeros() - word.trailing_zeros())
            || (subtarget.has(feature::ZBA) && has_equal_halves(value)));
    optimizes_for_size || !repeats || steps(word, subtarget).len() + 2 > budget
}

/// In cycles.
fn load_latency(cpu: &str) -> usize {
    const TWO: &[&str] = &["andes-ax45", "andes-nx45", "syntacore-scr3", "syntacore-scr4"];
    const THREE: &[&str] =
        &["rocket", "sifive-s", "sifive-u", "sifive-x", "spacemit-x60", "syntacore-scr"];
    let is_among = |families: &[&str]| families.iter().any(|family| cpu.starts_with(family));
    [(TWO, 2), (THREE, 3)].iter().find(|(families, _)| is_among(families)).map_or(4, |row| row.1)
}

#[cfg(test)]
mod tests {
    use rllc_mir::Triple;

    use super::*;

    fn run(value: i64, step: &Step) -> i64 {
        match *step {
            Load(op::LUI, bits) => low(bits << 12, 32),
            Load(op::PLI_B, lane) if fits(lane, 8) => repeated(lane, 8),
            Load(op::PLI_H, lane) if fits(lane, 10) => repeated(lane, 16),
            Load(op::PLI_W, lane) if fits(lane, 10) => repeated(lane, 32),
            ZeroExtend => value & 0xffff_ffff,
            WithImmediate(op::ADDI, term) if fits(term, 12) => value.wrapping_add(term),
            WithImmediate(op::ADDIW, term) if fits(term, 12) => low(value.wrapping_add(term), 32),
            WithImmediate(op::XORI, -1) => !value,
            WithImmediate(op::SLLI, amount) => value << amount,
            WithImmediate(op::SLLI_UW, amount) => (value & 0xffff_ffff) << amount,
            WithImmediate(op::SRLI, amount) => (value as u64 >> amount) as i64,
            WithImmediate(op::RORI, amount @ 0..64) => value.rotate_right(amount as u32),
            WithImmediate(op::BSETI, bit) => value | 1 << bit,
            WithImmediate(op::BCLRI, bit) => value & !(1 << bit),
            WithItself(op::SH1ADD) => value.wrapping_mul(3),
            WithItself(op::SH2ADD) => value.wrapping_mul(5),
            WithItself(op::SH3ADD) => value.wrapping_mul(9),
            WithItself(op::PACK) => value << 32 | value & 0xffff_ffff,
            _ => panic!("{step:?} is no instruction"),
        }
    }

    #[test]
    fn the_steps_give_the_value() {
        let fields = [0, 1, 0x7ff, 0x800, 0x1801, 0x7fff_ffff, 0x1234_5679, 0x1234_5678_9abc_def1];
        let placed = (0..64).flat_map(|shift| fields.map(|field: i64| field.rotate_left(shift)));
        let values: Vec<i64> = placed
            .flat_map(|high| fields.map(|field| high ^ field))
            .flat_map(|value| [value, !value, value.wrapping_mul(9)])
            .chain([8, 16, 32].into_iter().flat_map(|bits| fields.map(|lane| repeated(lane, bits))))
            .collect();
        for features in ["", "+zba", "+zbs", "+zbb,+zbkb", "+experimental-p"] {
            let triple = Triple::new("riscv64");
            let subtarget = Subtarget::new(&crate::BACKEND, &triple, "", None, features);
            for &value in &values {
                let steps = steps(value, &subtarget);
                assert_eq!(steps.iter().fold(0, run), value, "{features}: {steps:?}");
                assert!(steps.len() <= 8, "{features}: {steps:?}");
            }
        }
    }
}
