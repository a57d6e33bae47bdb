//! Limits on the solver: one by the clock, and one by work, which is the same on every machine.

use std::time::{Duration, Instant};

use crate::work::{self, CONFLICT};

#[derive(Clone, Copy)]
pub struct Budget {
    deadline: Instant,
    work_limit: u64,
}

impl Budget {
    pub fn new(time: Duration, conflicts: Option<u64>) -> Budget {
        Budget::from_now(time, conflicts.map_or(u64::MAX, |count| count.saturating_mul(CONFLICT)))
    }

    fn from_now(time: Duration, work: u64) -> Budget {
        Budget { deadline: Instant::now() + time, work_limit: work::done().saturating_add(work) }
    }

    pub fn time_left(self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    fn work_left(self) -> u64 {
        self.work_limit.saturating_sub(work::done())
    }

    pub fn is_spent(self) -> bool {
        self.work_left() == 0 || self.time_left().is_zero()
    }

    /// What is left, but no more than this many conflicts.
    pub fn at_most(self, conflicts: u64) -> Budget {
        Budget::from_now(self.time_left(), self.work_left().min(conflicts * CONFLICT))
    }

    /// A part of what is left.
    pub fn share(self, divisor: u32) -> Budget {
        Budget::from_now(self.time_left() / divisor, self.work_left() / u64::from(divisor))
    }
}
