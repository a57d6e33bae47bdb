//! Merging the arms of a pass into a [match table](crate::match_table).

mod questions;

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::check::{CheckedArm, Pools};
use crate::diagnostic::Result;
use crate::match_table::{
    Arm, Batch, CAPACITY, Case, Mask, NO_BATCH, Probe, Probes, ROOT_REGISTERS, Rows, Table, Test,
    filter_bit,
};
use crate::shadowing::EarlierArms;
use crate::table::{Key, List, SLOT_COUNT, Slot, Step};
use questions::{Answer, Question, Translator, Values};

struct OpenBatch {
    values: Values,
    /// The probe of each test. A probe has several if arms need it in different orders.
    tests: Vec<usize>,
    /// For each probe, what each arm that needs it wants.
    answers: FxHashMap<usize, Vec<(usize, Answer)>>,
    arms: Vec<Arm>,
    needs: Vec<Mask>,
    /// For each arm, the set of the root's first operands that must be registers.
    root_registers: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct TableBuilder {
    /// How many results each extern has.
    result_counts: Vec<usize>,
    earlier: EarlierArms,
    by_opcode: BTreeMap<u16, Vec<OpenBatch>>,
    arm_count: u32,
    probes: IndexSet<Probe, FxBuildHasher>,
    /// What the probes refer to.
    pools: Pools,
    slot_maps: Vec<Slot>,
    known_slot_maps: FxHashMap<Vec<Slot>, u32>,
}

/// Moves subtarget tests, such as of features, before the first look at another instruction, since
/// one failure rules out many arms.
fn in_order_of_trial(pools: &Pools, arm: &CheckedArm) -> Vec<Step> {
    let mut steps: Vec<Step> = arm.steps.iter().map(|&(step, _)| step).collect();
    let reads_code = |step: &Step| match *step {
        Step::Check(value) | Step::Is { value, .. } => pools.reads(value, &|_| true),
        _ => true,
    };
    if let Some(first) = steps.iter().position(|step| matches!(step, Step::Def { .. })) {
        steps[first..].sort_by_key(reads_code);
    }
    steps
}

impl TableBuilder {
    pub fn new(result_counts: Vec<usize>) -> TableBuilder {
        TableBuilder { result_counts, ..TableBuilder::default() }
    }

    /// Arms are added best first.
    pub fn add(&mut self, pools: &mut Pools, arm: &CheckedArm, rule: u32, line: u32) -> Result<()> {
        let steps = in_order_of_trial(pools, arm);
        if !self.earlier.add(arm, &steps)? {
            return Ok(());
        }
        let mut batches = self.by_opcode.remove(&arm.root.0).unwrap_or_default();
        let last = batches.last_mut().filter(|batch| batch.arms.len() < CAPACITY);
        let fitted = last.and_then(|batch| self.fit(batch, pools, arm, &steps));
        // An arm that needs nearly all slots takes those of the root's registers too, and then the
        // later batches cannot count on them.
        let inherited = batches.last().map_or(ROOT_REGISTERS, |batch| batch.values.root_registers);
        let fitted = fitted.or_else(|| {
            [inherited, 0].into_iter().find_map(|root_registers| {
                let mut batch = OpenBatch::new(root_registers);
                self.fit(&mut batch, pools, arm, &steps).inspect(|_| batches.push(batch))
            })
        });
        let (needs, slot_map) = fitted.expect("an arm alone fits a batch");
        let slot_map = *self.known_slot_maps.entry(slot_map).or_insert_with_key(|map| {
            self.slot_maps.extend(map);
            (self.slot_maps.len() - map.len()) as u32
        });
        let actions = arm.actions.iter().map(|&action| pools.action(action)).collect();
        let List(start, length) = pools.list(actions);
        let (number, actions) = (self.arm_count, Rows(start, length));
        let batch = batches.last_mut().expect("the arm has a batch");
        batch.needs.push(needs);
        batch.arms.push(Arm { number, rule, line, slot_map, actions });
        self.arm_count += 1;
        self.by_opcode.insert(arm.root.0, batches);
        Ok(())
    }

    /// Adds the arm's tests, and gives them with its slot map. `None` closes the batch.
    fn fit(
        &mut self,
        batch: &mut OpenBatch,
        pools: &Pools,
        arm: &CheckedArm,
        steps: &[Step],
    ) -> Option<(Mask, Vec<Slot>)> {
        let mut translator = Translator {
            arm,
            from: pools,
            to: &mut self.pools,
            result_counts: &self.result_counts,
            values: &mut batch.values,
            slot_map: Vec::new(),
        };
        let translated = translator.steps(steps)?;
        let mut questions = translator.questions(steps, &translated);
        if questions.len() > CAPACITY {
            questions = vec![Question { probe: Probe::All(translated), answer: Answer::Success }];
        }
        let slot_map = translator.slot_map;
        let probes = questions.iter().map(|each| self.probes.insert_full(each.probe.clone()).0);
        let probes: Vec<usize> = probes.collect();
        let needs = batch.number_tests(&questions, &probes)?;
        for (Question { answer, .. }, probe) in questions.into_iter().zip(probes) {
            batch.answers.entry(probe).or_default().push((batch.arms.len(), answer));
        }
        let registers = steps.iter().filter_map(|step| batch.values.root_register(step));
        batch.root_registers.push(registers.fold(0, |set, index| set | 1 << index));
        Some((needs, slot_map))
    }

    pub fn finish(self, catalog: String) -> (Table, Probes) {
        let (mut entries, mut batches) = (Vec::new(), Vec::new());
        let (mut arms, mut tests, mut cases) = (Vec::new(), Vec::new(), Vec::new());
        for (&opcode, open) in &self.by_opcode {
            entries.resize(opcode.into(), NO_BATCH);
            entries.push(batches.len() as u32);
            for (place, batch) in open.iter().enumerate() {
                let (first_arm, first_test) = (arms.len() as u32, tests.len() as u32);
                let next = if place + 1 < open.len() { batches.len() as u32 + 1 } else { NO_BATCH };
                let viable = std::array::from_fn(|registers| batch.arms_that_need_only(registers));
                let needs = std::array::from_fn(|arm| batch.needs.get(arm).copied().unwrap_or(0));
                batches.push(Batch { viable, needs, first_arm, first_test, next: next.into() });
                arms.extend(&batch.arms);
                tests.extend(batch.tests.iter().map(|&probe| self.test(batch, probe, &mut cases)));
            }
        }
        let table = Table {
            entries: entries.into(),
            batches: batches.into(),
            tests: tests.into(),
            cases: cases.into(),
            arms: arms.into(),
            slot_maps: self.slot_maps.into(),
            catalog: catalog.into(),
        };
        (table, Probes { list: self.probes.into_iter().collect(), program: self.pools.program() })
    }

    fn test(&self, batch: &OpenBatch, probe: usize, cases: &mut Vec<Case>) -> Test {
        let answers = &batch.answers[&probe];
        let viable = |accepts: &dyn Fn(&Answer) -> bool| {
            let ruled_out = answers.iter().filter(|(_, answer)| !accepts(answer));
            ruled_out.fold(Mask::MAX, |viable, (arm, _)| viable & !(1 << arm))
        };
        let values = answers.iter().flat_map(|(_, answer)| match answer {
            Answer::OneOf(values) => &values[..],
            _ => &[],
        });
        let first_case = cases.len();
        cases.extend(values.collect::<BTreeSet<_>>().into_iter().map(|&value| Case {
            value,
            arms: viable(&|answer| matches!(answer, Answer::OneOf(set) if set.contains(&value))),
        }));
        let left = |is_settled: &dyn Fn(usize) -> bool| {
            let settled = batch.tests.iter().zip(0..).filter(|&(&other, _)| is_settled(other));
            settled.fold(Mask::MAX, |left, (_, test)| left & !(1 << test))
        };
        let is_implied =
            |other: usize| binds_registers_of(&self.probes[probe], &self.probes[other]);
        Test {
            on_failure: viable(&|answer| matches!(answer, Answer::Failure)),
            on_success: viable(&|answer| matches!(answer, Answer::Success)),
            left_on_failure: left(&|other| other == probe),
            left_on_success: left(&|other| other == probe || is_implied(other)),
            case_filter: cases[first_case..]
                .iter()
                .fold(0, |bits, case| bits | filter_bit(case.value)),
            cases: Rows::since(first_case, cases),
            probe: probe as u64,
            arguments: Default::default(),
        }
    }
}

/// Whether `other` only binds registers, all of which `probe` binds too.
fn binds_registers_of(probe: &Probe, other: &Probe) -> bool {
    let (Probe::All(steps), Probe::All(others)) = (probe, other) else { return false };
    others.iter().all(|step| matches!(step, Step::Reg { .. }) && steps.contains(step))
}

impl OpenBatch {
    fn new(root_registers: usize) -> OpenBatch {
        let values = Values::new(root_registers);
        let (tests, answers, arms, needs, root_registers) = Default::default();
        OpenBatch { values, tests, answers, arms, needs, root_registers }
    }

    fn arms_that_need_only(&self, registers: usize) -> Mask {
        let arms = self.root_registers.iter().zip(0..);
        arms.filter(|&(needed, _)| needed & !registers == 0).fold(0, |set, (_, arm)| set | 1 << arm)
    }

    /// Gives each question a test. Tests run by number, so an arm's must have rising numbers: an
    /// extern may be costly, and may rely on the guards before it. A test that only reads the
    /// function can run as soon as its slot is bound, and so is shared more often.
    fn number_tests(&mut self, questions: &[Question], probes: &[usize]) -> Option<Mask> {
        let (old_count, mut needs) = (self.tests.len(), 0 as Mask);
        // By slot, the lowest number of a test that may read it, where that is known.
        let mut readable = [None; SLOT_COUNT];
        readable[..=self.values.root_registers].fill(Some(0));
        for (question, &probe) in questions.iter().zip(probes) {
            let (input, outputs) = plain_read(&question.probe);
            let after_all = (Mask::BITS - needs.leading_zeros()) as usize;
            let first = input.and_then(|slot| readable[usize::from(slot)]).unwrap_or(after_all);
            let shared = (first..self.tests.len()).find(|&test| self.tests[test] == probe);
            let test = shared.unwrap_or_else(|| {
                self.tests.push(probe);
                self.tests.len() - 1
            });
            if test == CAPACITY {
                self.tests.truncate(old_count);
                return None;
            }
            needs |= 1 << test;
            outputs.into_iter().for_each(|slot| readable[usize::from(slot)] = Some(test + 1));
        }
        Some(needs)
    }
}

/// For a probe that calls no extern, the one slot that it reads and those that it binds.
fn plain_read(probe: &Probe) -> (Option<Slot>, Vec<Slot>) {
    match *probe {
        Probe::Read(Key::Count(slot) | Key::Type(slot) | Key::Bank(slot)) => (Some(slot), vec![]),
        Probe::Read(Key::Def { slot, reg, .. }) => (Some(reg), vec![slot]),
        Probe::All(ref steps) if let Some(&Step::Reg { inst, .. }) = steps.first() => {
            let slots = steps.iter().map(|step| match *step {
                Step::Reg { slot, inst: owner, .. } if owner == inst => Some(slot),
                _ => None,
            });
            slots.collect::<Option<_>>().map_or((None, vec![]), |slots| (Some(inst), slots))
        }
        _ => (None, vec![]),
    }
}
