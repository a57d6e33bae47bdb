//! Narrowing shifts of scalars that take several registers.

use std::cmp::Ordering;

use rllc_mir::op::*;
use rllc_mir::{Opcode, Predicate, Type, VReg};

use crate::MachineIRBuilder;
use crate::analysis::constant_value;
use crate::legalizer::shorthand::{binary, compare, select};
use crate::legalizer::{Outcome, pieces, registers, replaced, require};

/// From this many words on, one multiword expansion is much smaller than repeated halving.
const MANY_WORDS: u32 = 8;

struct Shift {
    opcode: Opcode,
    amount: VReg,
    /// The pieces of the shifted value.
    word: Type,
}

pub fn narrow(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let [result, value, amount] = registers(&b.context());
    let bits = b.func.ty(result).bits();
    require(bits.is_multiple_of(2))?;
    let is_flat = bits.is_multiple_of(narrow.bits())
        && bits / narrow.bits() >= MANY_WORDS
        && narrow.bits().is_power_of_two();
    let word = if is_flat { narrow } else { Type::scalar(bits / 2) };
    let shift = Shift { opcode: b.func.opcode(b.root), amount, word };
    let words = match constant_value(b.func, amount).map(|amount| amount.at_most(bits + 1)) {
        Some(0) => pieces::split_evenly(b, value, word),
        Some(amount) if is_flat => shift.words_by_constant(b, value, amount),
        Some(amount) => shift.halves_by_constant(b, value, amount).to_vec(),
        None if is_flat => shift.words(b, value),
        None => shift.halves(b, value).to_vec(),
    };
    b.merge(result, &words);
    replaced(b)
}

impl Shift {
    fn amount_of(&self, b: &mut MachineIRBuilder<'_>, bits: u32) -> VReg {
        b.constant(b.func.ty(self.amount), bits.into())
    }

    fn by(&self, b: &mut MachineIRBuilder<'_>, opcode: Opcode, word: VReg, bits: u32) -> VReg {
        let amount = self.amount_of(b, bits);
        binary(b, opcode, word, amount)
    }

    /// The word that is shifted in.
    fn filler(&self, b: &mut MachineIRBuilder<'_>, highest: VReg) -> VReg {
        match self.opcode {
            G_ASHR => self.by(b, G_ASHR, highest, self.word.bits() - 1),
            _ => b.constant(self.word, 0),
        }
    }

    /// The logical shifts that move bits along and against this one's direction.
    fn directions(&self) -> [Opcode; 2] {
        if self.opcode == G_SHL { [G_SHL, G_LSHR] } else { [G_LSHR, G_SHL] }
    }

    /// The index of the word that lands on `index` after moving `distance` words.
    fn source(&self, index: usize, distance: usize) -> usize {
        if self.opcode == G_SHL { index.wrapping_sub(distance) } else { index + distance }
    }

    fn split_in_two(&self, b: &mut MachineIRBuilder<'_>, value: VReg) -> [VReg; 2] {
        let halves = pieces::split_evenly(b, value, self.word);
        [halves[0], halves[1]]
    }

    fn halves_by_constant(
        &self,
        b: &mut MachineIRBuilder<'_>,
        value: VReg,
        amount: u32,
    ) -> [VReg; 2] {
        let ([low, high], half) = (self.split_in_two(b, value), self.word.bits());
        if amount > 2 * half {
            return [self.filler(b, high); 2];
        }
        match (self.opcode, amount.cmp(&half)) {
            (G_SHL, Ordering::Equal) => [self.filler(b, high), low],
            (G_SHL, Ordering::Greater) => {
                [self.filler(b, high), self.by(b, G_SHL, low, amount - half)]
            }
            (G_SHL, Ordering::Less) => {
                let [new_low, kept] = [low, high].map(|word| self.by(b, G_SHL, word, amount));
                let carried = self.by(b, G_LSHR, low, half - amount);
                [new_low, binary(b, G_OR, kept, carried)]
            }
            (_, Ordering::Equal) => [high, self.filler(b, high)],
            (right, Ordering::Greater) => {
                [self.by(b, right, high, amount - half), self.filler(b, high)]
            }
            (right, Ordering::Less) => {
                let distance = self.amount_of(b, amount);
                let kept = binary(b, G_LSHR, low, distance);
                let carried = self.by(b, G_SHL, high, half - amount);
                [binary(b, G_OR, kept, carried), binary(b, right, high, distance)]
            }
        }
    }

    /// Splits into halves: computes the result for an amount below and above half the width, and
    /// selects. An amount of 0 is a third case, since the bits that cross would need a shift by a
    /// whole half.
    fn halves(&self, b: &mut MachineIRBuilder<'_>, value: VReg) -> [VReg; 2] {
        let amount = self.amount;
        let half = self.amount_of(b, self.word.bits());
        let [low, high] = self.split_in_two(b, value);
        let (excess, lack) = (binary(b, G_SUB, amount, half), binary(b, G_SUB, half, amount));
        let zero = self.amount_of(b, 0);
        let is_short = compare(b, Predicate::Ult, amount, half);
        let is_zero = compare(b, Predicate::Eq, amount, zero);

        let is_left = self.opcode == G_SHL;
        let (giver, taker) = if is_left { (low, high) } else { (high, low) };
        let short_giver = binary(b, self.opcode, giver, amount);
        let from_low = binary(b, G_LSHR, low, if is_left { lack } else { amount });
        let from_high = binary(b, G_SHL, high, if is_left { amount } else { lack });
        let short_taker = binary(b, G_OR, from_low, from_high);
        let long_giver = self.filler(b, high);
        let long_taker = binary(b, self.opcode, giver, excess);

        let new_giver = |b: &mut MachineIRBuilder<'_>| select(b, is_short, short_giver, long_giver);
        let new_taker = |b: &mut MachineIRBuilder<'_>| {
            let moved = select(b, is_short, short_taker, long_taker);
            select(b, is_zero, taker, moved)
        };
        if is_left { [new_giver(b), new_taker(b)] } else { [new_taker(b), new_giver(b)] }
    }

    fn words_by_constant(
        &self,
        b: &mut MachineIRBuilder<'_>,
        value: VReg,
        amount: u32,
    ) -> Vec<VReg> {
        let words = pieces::split_evenly(b, value, self.word);
        let (distance, bits) = (amount / self.word.bits(), amount % self.word.bits());
        let [_, forward, backward] =
            [distance, bits, self.word.bits() - bits].map(|bits| self.amount_of(b, bits));
        b.constant(self.word, 0);
        let filler = self.filler(b, words[words.len() - 1]);
        let [along, against] = self.directions();
        let shifted = |index: usize| {
            let source = self.source(index, distance as usize);
            let Some(&word) = words.get(source) else { return filler };
            if bits == 0 {
                return word;
            }
            let opcode = if source + 1 == words.len() { self.opcode } else { along };
            let kept = binary(b, opcode, word, forward);
            let Some(neighbour) = self.neighbour(&words, source, filler) else { return kept };
            let carried = binary(b, against, neighbour, backward);
            binary(b, G_OR, kept, carried)
        };
        (0..words.len()).map(shifted).collect()
    }

    /// The word whose bits follow those of word `index`, unless they are all zero.
    fn neighbour(&self, words: &[VReg], index: usize, filler: VReg) -> Option<VReg> {
        words.get(self.source(index, 1)).copied().or((self.opcode == G_ASHR).then_some(filler))
    }

    /// For a variable amount: each word of the result is a select over all the words that it could
    /// come from.
    fn words(&self, b: &mut MachineIRBuilder<'_>, value: VReg) -> Vec<VReg> {
        let zero = self.amount_of(b, 0);
        let is_zero = compare(b, Predicate::Eq, self.amount, zero);
        let words = pieces::split_evenly(b, value, self.word);
        b.constant(self.word, 0);
        let [log, mask] =
            [self.word.bits().ilog2(), self.word.bits() - 1].map(|bits| self.amount_of(b, bits));
        let distance = binary(b, G_LSHR, self.amount, log);
        let bits = binary(b, G_AND, self.amount, mask);
        let filler = self.filler(b, words[words.len() - 1]);
        let shifted = |index: usize| {
            let moved = (0..words.len()).fold(filler, |otherwise, candidate| {
                let expected = self.amount_of(b, candidate as u32);
                let matches = compare(b, Predicate::Eq, distance, expected);
                let source = self.source(index, candidate);
                let word = words.get(source).map_or(filler, |&word| {
                    self.funnel(b, word, self.neighbour(&words, source, filler), bits)
                });
                select(b, matches, word, otherwise)
            });
            select(b, is_zero, words[index], moved)
        };
        (0..words.len()).map(shifted).collect()
    }

    /// Shifts one word by less than its width, filling it from `neighbour`.
    fn funnel(
        &self,
        b: &mut MachineIRBuilder<'_>,
        word: VReg,
        neighbour: Option<VReg>,
        bits: VReg,
    ) -> VReg {
        let [along, against] = self.directions();
        let kept = binary(b, along, word, bits);
        let Some(neighbour) = neighbour else { return kept };
        let zero = self.amount_of(b, 0);
        let is_zero = compare(b, Predicate::Eq, bits, zero);
        let width = self.amount_of(b, self.word.bits());
        let backward = binary(b, G_SUB, width, bits);
        let carried = binary(b, against, neighbour, backward);
        let nothing = b.constant(self.word, 0);
        let carried = select(b, is_zero, nothing, carried);
        binary(b, G_OR, kept, carried)
    }
}
