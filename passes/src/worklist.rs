//! A stack of instructions or registers to visit, each at most once at a time.

use cranelift_entity::EntityRef;
use rllc_mir::{Function, Inst};

#[doc(alias = "GISelWorkList")]
pub struct Worklist<T = Inst> {
    stack: Vec<T>,
    /// By index.
    queued: Vec<bool>,
}

impl<T> Default for Worklist<T> {
    fn default() -> Self {
        Worklist { stack: Vec::new(), queued: Vec::new() }
    }
}

impl<T: EntityRef> Worklist<T> {
    /// An item that is already queued keeps its place.
    #[inline]
    pub fn push(&mut self, item: T) {
        if item.index() >= self.queued.len() {
            self.grow(item.index());
        }
        if !std::mem::replace(&mut self.queued[item.index()], true) {
            self.stack.push(item);
        }
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        self.queued.resize(2 * index + 64, false);
        self.stack.reserve(index + 64);
    }

    /// The newest item.
    #[inline]
    pub fn pop_any(&mut self) -> Option<T> {
        self.stack.pop().inspect(|item| self.queued[item.index()] = false)
    }
}

impl Worklist {
    /// The newest instruction that has not been erased.
    #[inline]
    pub fn pop(&mut self, func: &Function) -> Option<Inst> {
        std::iter::from_fn(|| self.pop_any()).find(|&inst| !func.is_erased(inst))
    }

    pub fn is_empty(&self, func: &Function) -> bool {
        self.stack.iter().rev().all(|&inst| func.is_erased(inst))
    }
}

impl Extend<Inst> for Worklist {
    fn extend<I: IntoIterator<Item = Inst>>(&mut self, insts: I) {
        insts.into_iter().for_each(|inst| self.push(inst));
    }
}
