//! The rules of one pass, merged so that a match runs each test at most once.
//!
//! The arms for one root opcode are cut into batches of up to 64, which keep their order. Within a
//! batch, a set of arms or of tests is the bits of a word. A match takes the first arm that is still
//! viable and runs the first of its tests that has not run. The outcome rules out every arm that
//! wants another one, so one look at a type or an opcode can settle dozens of arms. An arm that has
//! no test left has matched.
//!
//! Rows hold only numbers, so that a build script can write them as a binary file.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

use crate::table::{Key, List, Program, Slot, Step};

/// A set of a batch's arms, or of its tests.
pub type Mask = u64;

/// The most arms of a batch, and the most tests.
pub(crate) const CAPACITY: usize = Mask::BITS as usize;

pub(crate) const NO_BATCH: u32 = u32::MAX;

/// Nearly every arm wants the root's first registers. So a match starts by binding this many
/// operands to the slots after the root's, where they are virtual registers.
pub const ROOT_REGISTERS: usize = 4;

#[doc(alias = "MatchTable")]
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// By opcode, its first batch or [`NO_BATCH`].
    pub entries: Cow<'static, [u32]>,
    pub batches: Cow<'static, [Batch]>,
    pub tests: Cow<'static, [Test]>,
    pub cases: Cow<'static, [Case]>,
    pub arms: Cow<'static, [Arm]>,
    /// For each arm, where the batch keeps what the arm's actions call slot 0, 1 and so on.
    pub slot_maps: Cow<'static, [Slot]>,
    /// A line for each rule, read only to name or choose rules.
    pub catalog: Cow<'static, str>,
}

/// The start and length of a run of rows.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Rows(pub u32, pub u32);

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Batch {
    /// The arms that can match, by the set of the root's first operands that are registers.
    pub viable: [Mask; 1 << ROOT_REGISTERS],
    pub first_arm: u32,
    pub first_test: u32,
    /// The opcode's next batch, or [`NO_BATCH`].
    pub next: u64,
    /// For each arm, the tests that it has an interest in. Most matches read only the first few, so
    /// these come last.
    pub needs: [Mask; CAPACITY],
}

/// A probe, and what follows from its outcome.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Test {
    /// The arms that stay viable if the probe fails.
    pub on_failure: Mask,
    /// The same if it succeeds, unless the value that it gives has a case.
    pub on_success: Mask,
    /// The tests that may still have to run once it has failed, and once it has succeeded.
    pub left_on_failure: Mask,
    pub left_on_success: Mask,
    /// A bit for the low six bits of each case's value: most values have no case.
    pub case_filter: Mask,
    pub cases: Rows,
    /// An index into [`Probes::list`], or for a built-in table into the compiled probes.
    pub probe: u64,
    pub arguments: Arguments,
}

/// What a compiled probe works on. Probes that differ only in these share their code.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Arguments {
    pub slots: [Slot; 8],
    pub words: [i64; 2],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Case {
    pub value: i64,
    pub arms: Mask,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Arm {
    /// Its place among all of the table's arms, by priority.
    pub number: u32,
    /// The rule's number in its table.
    pub rule: u32,
    pub line: u32,
    /// Its start in [`Table::slot_maps`].
    pub slot_map: u32,
    /// In [`Program::lists`].
    pub(crate) actions: Rows,
}

/// How far a match has come.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Progress {
    batch: u32,
    registers: u8,
    viable: Mask,
    /// The tests that may still have to run.
    left: Mask,
}

#[derive(Clone, Copy)]
pub enum Outcome {
    Failure,
    /// With a value that has no case.
    Success,
    /// An index into the test's cases.
    Case(usize),
}

/// What a match comes to next, by its index in the table.
pub enum Next {
    Test(usize),
    Arm(usize),
    Nothing,
}

/// What a test does.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Probe {
    /// Gives the key's value.
    Read(Key),
    /// Succeeds if all the steps do.
    All(Vec<Step>),
}

/// The probes of a table, with the expressions that they refer to.
#[derive(Clone, Debug, Default)]
pub struct Probes {
    pub list: Vec<Probe>,
    pub program: Program,
}

#[derive(Clone, Copy)]
pub struct RuleEntry<'a> {
    pub name: &'a str,
    pub path: &'a str,
    pub line: &'a str,
    /// Whether the rule is listed under `always`, so that no option disables it.
    pub always: bool,
    groups: &'a str,
}

impl Rows {
    /// What has been added to `rows` since it had `start` of them.
    pub(crate) fn since<T>(start: usize, rows: &[T]) -> Rows {
        Rows(start as u32, (rows.len() - start) as u32)
    }

    #[inline(always)]
    pub fn of<T>(self, rows: &[T]) -> &[T] {
        &rows[self.0 as usize..self.0 as usize + self.1 as usize]
    }
}

/// The bit for a value in [`Test::case_filter`].
#[inline(always)]
pub fn filter_bit(value: i64) -> Mask {
    1 << (value & 63)
}

impl Arm {
    #[inline]
    pub fn actions(&self) -> List {
        List(self.actions.0, self.actions.1)
    }
}

impl Table {
    /// `None` if no rule has a root with this opcode.
    #[inline]
    pub fn first_batch(&self, opcode: u16) -> Option<usize> {
        let batch = *self.entries.get(usize::from(opcode))?;
        (batch != NO_BATCH).then_some(batch as usize)
    }

    #[inline]
    pub fn has_root(&self, opcode: u16) -> bool {
        self.first_batch(opcode).is_some()
    }

    /// The first arm that matches and that `is_enabled`. `registers` has a bit for each of the
    /// [`ROOT_REGISTERS`] that is bound, and `probe` runs a test.
    #[inline]
    pub fn find(
        &self,
        opcode: u16,
        registers: usize,
        mut probe: impl FnMut(&Test) -> Option<i64>,
        is_enabled: impl Fn(&Arm) -> bool,
    ) -> Option<&Arm> {
        let mut progress = self.start(self.first_batch(opcode)?, registers);
        loop {
            let test = match self.next(&mut progress, &is_enabled) {
                Next::Test(index) => &self.tests[index],
                Next::Arm(index) => return Some(&self.arms[index]),
                Next::Nothing => return None,
            };
            progress = self.after(progress, test, self.outcome(test, probe(test)));
        }
    }

    /// A match that enters a batch.
    #[inline]
    pub fn start(&self, batch: usize, registers: usize) -> Progress {
        let viable = self.batches[batch].viable[registers];
        Progress { batch: batch as u32, registers: registers as u8, viable, left: Mask::MAX }
    }

    /// Passes over disabled arms, and batches that have no viable one.
    #[inline]
    pub fn next(&self, progress: &mut Progress, is_enabled: impl Fn(&Arm) -> bool) -> Next {
        loop {
            let batch = &self.batches[progress.batch as usize];
            while progress.viable != 0 {
                let first = progress.viable.trailing_zeros();
                let open = batch.needs[first as usize] & progress.left;
                let arm = (batch.first_arm + first) as usize;
                if open != 0 {
                    return Next::Test((batch.first_test + open.trailing_zeros()) as usize);
                } else if is_enabled(&self.arms[arm]) {
                    return Next::Arm(arm);
                }
                progress.viable &= progress.viable - 1;
            }
            if batch.next == NO_BATCH.into() {
                return Next::Nothing;
            }
            *progress = self.start(batch.next as usize, progress.registers.into());
        }
    }

    /// `value` is what the test's probe has given.
    #[inline(always)]
    pub fn outcome(&self, test: &Test, value: Option<i64>) -> Outcome {
        let Some(value) = value else { return Outcome::Failure };
        if test.case_filter & filter_bit(value) == 0 {
            return Outcome::Success;
        }
        let mut cases = test.cases.of(&self.cases).iter();
        cases.position(|case| case.value == value).map_or(Outcome::Success, Outcome::Case)
    }

    /// The same match, with only those tests left that a viable arm needs.
    pub fn without_needless_tests(&self, progress: Progress) -> Progress {
        let (mut arms, mut needed) = (progress.viable, 0);
        while arms != 0 {
            needed |= self.batches[progress.batch as usize].needs[arms.trailing_zeros() as usize];
            arms &= arms - 1;
        }
        Progress { left: progress.left & needed, ..progress }
    }

    /// The match once `test` has had this outcome.
    #[inline]
    pub fn after(&self, progress: Progress, test: &Test, outcome: Outcome) -> Progress {
        let (viable, left) = match outcome {
            Outcome::Failure => (test.on_failure, test.left_on_failure),
            Outcome::Success => (test.on_success, test.left_on_success),
            Outcome::Case(index) => (test.cases.of(&self.cases)[index].arms, test.left_on_success),
        };
        Progress { viable: progress.viable & viable, left: progress.left & left, ..progress }
    }

    /// The rules, in the order of their numbers.
    pub fn rules(&self) -> impl Iterator<Item = RuleEntry<'_>> {
        self.catalog.lines().map(|row| {
            let mut fields = row.splitn(5, '\t');
            let [name, line, always, groups, path] = [(); 5].map(|()| fields.next().unwrap_or(""));
            RuleEntry { name, path, line, always: always == "true", groups }
        })
    }
}

impl<'a> RuleEntry<'a> {
    /// The rule's own name, then those of the groups that hold it.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        std::iter::once(self.name).chain(self.groups.split_terminator(','))
    }
}
