//! Counts a thread's work, in gates built and terms visited, for limits that need no clock.

use std::cell::Cell;

/// A conflict of the SAT solver takes about as long as this much work.
pub const CONFLICT: u64 = 64;

thread_local! {
    static DONE: Cell<u64> = const { Cell::new(0) };
}

/// Charges every budget of this thread.
pub fn spend(work: u64) {
    DONE.set(DONE.get() + work);
}

pub fn done() -> u64 {
    DONE.get()
}
