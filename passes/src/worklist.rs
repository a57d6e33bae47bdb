//! A stack of instructions or registers to visit, each at most once at a time.

use cranelift_entity::EntityRef;
use rllc_mir::{Function, Inst};

#[doc(alias = "GISelWorkList")]
pub struct Worklist<T = Inst> {
    stack: Vec<T>,
    /// A bit for each index.
    queued: Vec<u64>,
}

impl<T> Default for Worklist<T> {
    fn default() -> Self {
        Worklist { stack: Vec::new(), queued: Vec::new() }
    }
}

#[inline(always)]
fn word_and_bit(item: impl EntityRef) -> (usize, u64) {
    (item.index() / 64, 1 << (item.index() % 64))
}

impl<T: EntityRef> Worklist<T> {
    /// An item that is already queued keeps its place.
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        let (word, bit) = word_and_bit(item);
        let Some(queued) = self.queued.get_mut(word) else { return self.grow_and_push(item) };
        if *queued & bit == 0 {
            *queued |= bit;
            self.stack.push(item);
        }
    }

    #[cold]
    #[inline(never)]
    fn grow_and_push(&mut self, item: T) {
        self.queued.resize(item.index() / 32 + 4, 0);
        self.push(item);
    }

    /// Makes room for the items with indices below `count`, and for as many again.
    pub fn reserve(&mut self, count: usize) {
        self.queued.resize(self.queued.len().max(count / 32 + 4), 0);
        self.stack.reserve(count + 64);
    }

    /// The newest item.
    #[inline(always)]
    pub fn pop_any(&mut self) -> Option<T> {
        let item = self.stack.pop()?;
        let (word, bit) = word_and_bit(item);
        self.queued[word] &= !bit;
        Some(item)
    }
}

impl Worklist {
    /// Queues the instructions of the reachable blocks, so that they come off in reverse post-order.
    /// The list must be empty. `keeps` sees them bottom-up, and erases those that it does not keep.
    #[inline(always)]
    pub fn fill(
        &mut self,
        func: &mut Function,
        mut keeps: impl FnMut(&mut Function, Inst) -> bool,
    ) {
        self.reserve(func.inst_capacity());
        let (blocks, mut stack) = (func.post_order(), std::mem::take(&mut self.stack));
        for &block in &*blocks {
            let mut cursor = func.last_inst(block);
            while let Some(inst) = cursor {
                cursor = func.previous_inst(inst);
                if keeps(func, inst) {
                    stack.push(inst);
                }
            }
        }
        if blocks.len() < func.blocks().len() {
            return self.extend(stack);
        }
        // Every instruction is now queued or erased, so the bits can be set wholesale.
        let (word, bit) = word_and_bit(Inst::new(func.inst_capacity()));
        self.queued[..word].fill(u64::MAX);
        self.queued[word] = bit - 1;
        self.stack = stack;
    }

    /// The newest instruction that has not been erased.
    #[inline(always)]
    pub fn pop(&mut self, func: &Function) -> Option<Inst> {
        self.pop_where(|inst| !func.is_erased(inst))
    }

    /// The newest instruction that is wanted. Newer ones are dropped.
    #[inline(always)]
    pub fn pop_where(&mut self, is_wanted: impl Fn(Inst) -> bool) -> Option<Inst> {
        loop {
            let inst = self.pop_any()?;
            if is_wanted(inst) {
                return Some(inst);
            }
        }
    }

    pub fn is_empty(&self, func: &Function) -> bool {
        self.stack.iter().rev().all(|&inst| func.is_erased(inst))
    }
}

impl Extend<Inst> for Worklist {
    #[inline]
    fn extend<I: IntoIterator<Item = Inst>>(&mut self, insts: I) {
        insts.into_iter().for_each(|inst| self.push(inst));
    }
}
