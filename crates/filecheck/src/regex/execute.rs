//! Runs one regex from one position, and finds every position where it can end.
//!
//! This is a backtracking matcher with an explicit stack. Once a search gets costly it memoizes the
//! states that it has visited, which makes it linear in the text. Back-references rule out
//! memoization; such a search is bounded only by its budget of steps.

use rustc_hash::FxHashMap;

use super::{Boundary, Instruction, Regex, TooMuchWork};

/// Nearly every search ends sooner than this, and so never pays for memoization.
const STEPS_BEFORE_REMEMBERING: usize = 4096;
const MAX_REMEMBERED_WORDS: usize = 1 << 21;
const BASE_BUDGET: usize = 50_000_000;
const BUDGET_PER_BYTE: usize = 200;
const UNSET: usize = usize::MAX;

#[derive(Default)]
pub struct Machine {
    pending: Vec<Pending>,
    slots: Vec<usize>,
    /// By element, instruction and run of 64 positions: one bit for each position visited.
    visited: FxHashMap<(usize, usize, usize), u64>,
    steps: usize,
    budget: usize,
}

enum Pending {
    Resume { counter: usize, position: usize },
    Restore { slot: usize, value: usize },
}

impl Machine {
    pub fn start_search(&mut self, text_length: usize) {
        self.steps = 0;
        self.budget = text_length.saturating_mul(BUDGET_PER_BYTE).saturating_add(BASE_BUDGET);
        self.pending.clear();
        if !self.visited.is_empty() {
            self.visited = FxHashMap::default();
        }
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), TooMuchWork> {
        self.steps += steps;
        if self.steps > self.budget { Err(TooMuchWork) } else { Ok(()) }
    }

    /// Adds to `ends` where `regex` can end when it starts at `start`, in any order.
    ///
    /// With a `memory_key`, ends that an earlier call with that key has given may be left out.
    pub fn run(
        &mut self,
        regex: &Regex,
        text: &[u8],
        start: usize,
        memory_key: Option<usize>,
        ends: &mut Vec<usize>,
    ) -> Result<(), TooMuchWork> {
        let memory_key = memory_key.filter(|_| !regex.has_back_reference);
        self.spend(regex.slot_count / 16)?;
        self.slots.clear();
        self.slots.resize(regex.slot_count, UNSET);
        self.pending.push(Pending::Resume { counter: 0, position: start });
        while let Some(pending) = self.pending.pop() {
            match pending {
                Pending::Restore { slot, value } => self.slots[slot] = value,
                Pending::Resume { counter, position } => {
                    ends.extend(self.follow(regex, text, counter, position, memory_key)?);
                }
            }
        }
        Ok(())
    }

    /// Follows one path to its end or failure, leaving its alternatives pending.
    fn follow(
        &mut self,
        regex: &Regex,
        text: &[u8],
        mut counter: usize,
        mut position: usize,
        memory_key: Option<usize>,
    ) -> Result<Option<usize>, TooMuchWork> {
        loop {
            self.spend(1)?;
            if memory_key.is_some_and(|key| self.revisits(key, counter, position)) {
                return Ok(None);
            }
            let Some(instruction) = regex.program.get(counter) else { return Ok(Some(position)) };
            let next_byte = text.get(position).copied();
            match instruction {
                Instruction::One(set) if next_byte.is_some_and(|byte| set.contains(byte)) => {
                    position += 1;
                }
                Instruction::Any(set) if next_byte.is_some_and(|byte| set.contains(byte)) => {
                    self.pending.push(Pending::Resume { counter: counter + 1, position });
                    position += 1;
                    continue;
                }
                Instruction::Any(_) => {}
                Instruction::Assert(boundary) if boundary.holds(text, position) => {}
                Instruction::One(_) | Instruction::Assert(_) => return Ok(None),
                Instruction::Fork(ahead) => {
                    self.pending.push(Pending::Resume { counter: counter + ahead, position });
                }
                Instruction::Jump(ahead) => counter += ahead - 1,
                &Instruction::Save(slot) => {
                    let value = std::mem::replace(&mut self.slots[slot], position);
                    self.pending.push(Pending::Restore { slot, value });
                }
                &Instruction::Repeat { slot, back } => {
                    if self.slots[slot] != position {
                        self.pending.push(Pending::Resume { counter: counter - back, position });
                    }
                }
                &Instruction::BackReference(slot) => {
                    let Some(group) = text.get(self.slots[slot]..self.slots[slot + 1]) else {
                        return Ok(None);
                    };
                    self.spend(group.len() / 16)?;
                    if !text[position..].starts_with(group) {
                        return Ok(None);
                    }
                    position += group.len();
                }
            }
            counter += 1;
        }
    }

    fn revisits(&mut self, key: usize, counter: usize, position: usize) -> bool {
        if self.steps < STEPS_BEFORE_REMEMBERING {
            return false;
        }
        if self.visited.len() >= MAX_REMEMBERED_WORDS {
            self.visited.clear();
        }
        let word = self.visited.entry((key, counter, position / 64)).or_default();
        let bit = 1 << (position % 64);
        std::mem::replace(word, *word | bit) & bit != 0
    }
}

impl Boundary {
    fn holds(self, text: &[u8], position: usize) -> bool {
        let (before, after) = (text[..position].last(), text.get(position));
        let in_word =
            |byte: Option<&u8>| byte.is_some_and(|&b| b == b'_' || b.is_ascii_alphanumeric());
        match self {
            Self::LineStart => matches!(before, None | Some(b'\n')),
            Self::LineEnd => matches!(after, None | Some(b'\n')),
            Self::WordStart => !in_word(before) && in_word(after),
            Self::WordEnd => in_word(before) && !in_word(after),
        }
    }
}
