//! Runs independent jobs on several threads and hands their results over in order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

/// Gives `take` the result of `job(0)`, `job(1)` and so on. After an error no more jobs start.
pub fn in_order<T: Send, E>(
    count: usize,
    threads: usize,
    job: impl Fn(usize) -> T + Sync,
    mut take: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let threads = threads.min(count);
    if threads <= 1 {
        return (0..count).try_for_each(|index| take(job(index)));
    }
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        // Bounded, so that a slow reader of the output holds the workers back.
        let (sender, receiver) = mpsc::sync_channel(threads);
        for sender in std::iter::repeat_n(sender, threads) {
            let (next, job) = (&next, &job);
            scope.spawn(move || {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    if index >= count || sender.send((index, job(index))).is_err() {
                        break;
                    }
                }
            });
        }
        let (mut early, mut wanted) = (BTreeMap::new(), 0);
        for (index, result) in receiver {
            early.insert(index, result);
            while let Some(result) = early.remove(&wanted) {
                take(result)?;
                wanted += 1;
            }
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_come_in_order_up_to_the_first_error() {
        for threads in [1, 2, 7] {
            let mut seen = Vec::new();
            let outcome = super::in_order(
                1000,
                threads,
                |index| index,
                |index| {
                    seen.push(index);
                    if index == 600 { Err(index) } else { Ok(()) }
                },
            );
            assert_eq!((outcome, seen), (Err(600), (0..=600).collect()));
        }
    }
}
