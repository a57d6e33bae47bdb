//! Where a match keeps what it binds.

use std::cell::Cell;

use rllc_mir::{Function, Inst};
use rllc_rules::match_table::ROOT_REGISTERS;
use rllc_rules::table::{ROOT, SLOT_COUNT, Slot};

use super::Value;
use super::value::to_word;

/// Any slot number is in range, so no access needs a check.
pub struct Slots {
    /// What each slot holds, if it is of a kind that fits a word. Most are.
    pub words: [i64; SLOT_COUNT],
    /// What the other slots hold. The interpreter, which does not know kinds, has words here too.
    pub values: [Value; SLOT_COUNT],
}

type BoxedSlots = Box<Slots>;

impl Slots {
    #[cold]
    pub(super) fn new() -> BoxedSlots {
        Box::new(Slots {
            words: [0; SLOT_COUNT],
            values: std::array::from_fn(|_| Value::default()),
        })
    }

    #[inline]
    pub(super) fn bind(&mut self, slot: Slot, value: Value) {
        if let Value::Word(word) = value {
            self.words[usize::from(slot)] = word;
        }
        self.values[usize::from(slot)] = value;
    }

    /// Binds the root and its first registers, as words. Gives a bit for each register that it has.
    #[inline(always)]
    pub(super) fn bind_root(&mut self, func: &Function, root: Inst) -> usize {
        self.words[usize::from(ROOT)] = to_word(root);
        let (operands, mut bound) = (func.operands(root), 0);
        for index in 0..ROOT_REGISTERS {
            let Some(operand) = operands.get(index) else { break };
            if let Some(reg) = operand.as_vreg() {
                self.words[usize::from(ROOT) + 1 + index] = to_word(reg);
                bound |= 1 << index;
            }
        }
        bound
    }

    /// Lets the interpreter read what [`Self::bind_root`] has bound.
    pub(super) fn copy_root_to_values(&mut self) {
        (0..=ROOT_REGISTERS).for_each(|slot| self.values[slot] = Value::Word(self.words[slot]));
    }
}

thread_local! {
    /// Slots are large, so they outlive passes and functions.
    static SPARE: Cell<Vec<BoxedSlots>> = const { Cell::new(Vec::new()) };
}

/// The thread's slots, lent to a builder. There are several, since an action may run rules too.
pub(crate) struct SlotStack(Vec<BoxedSlots>);

impl SlotStack {
    pub fn borrow() -> SlotStack {
        SlotStack(SPARE.take())
    }

    /// The slots for the next match.
    #[inline(always)]
    pub(super) fn top(&mut self) -> &mut Slots {
        if self.0.is_empty() {
            self.push(Slots::new());
        }
        self.0.last_mut().expect("the stack is not empty")
    }

    /// Takes the last match's slots, for its actions.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> BoxedSlots {
        self.0.pop().unwrap_or_else(Slots::new)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, slots: BoxedSlots) {
        self.0.push(slots);
    }
}

impl Drop for SlotStack {
    fn drop(&mut self) {
        SPARE.set(std::mem::take(&mut self.0));
    }
}
