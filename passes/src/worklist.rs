//! A stack of instructions to visit, each at most once at a time.

use cranelift_entity::SecondaryMap;
use rllc_mir::{Function, Inst};

#[derive(Default)]
pub struct Worklist {
    stack: Vec<Inst>,
    queued: SecondaryMap<Inst, bool>,
}

impl Worklist {
    /// An instruction that is already queued keeps its place.
    #[inline]
    pub fn push(&mut self, inst: Inst) {
        if !std::mem::replace(&mut self.queued[inst], true) {
            self.stack.push(inst);
        }
    }

    /// The newest instruction that has not been erased.
    #[inline]
    pub fn pop(&mut self, function: &Function) -> Option<Inst> {
        loop {
            let inst = self.stack.pop()?;
            self.queued[inst] = false;
            if !function.is_erased(inst) {
                return Some(inst);
            }
        }
    }

    pub fn is_empty(&self, function: &Function) -> bool {
        self.stack.iter().rev().all(|&inst| function.is_erased(inst))
    }
}

impl Extend<Inst> for Worklist {
    fn extend<I: IntoIterator<Item = Inst>>(&mut self, insts: I) {
        insts.into_iter().for_each(|inst| self.push(inst));
    }
}
