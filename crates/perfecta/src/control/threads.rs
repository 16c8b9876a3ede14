//! Running numbered tasks on threads and delivering their results in order.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::Duration;

use super::{Control, share};
use crate::error::{Error, Result};

/// Jobs estimated below this many nanoseconds are not worth starting threads for.
const WORTH_THREADS: f64 = 2e6;
/// More threads than cores only get in each other's way. Up to this many do no harm, and let any machine test them.
const HARMLESS_THREADS: usize = 8;

impl Control {
    /// Computes `task(i)` for every `i` and hands the results to `sink` in order, on the calling thread.
    ///
    /// `cost` estimates the whole job in nanoseconds, and at most `in_flight` results exist at a time. The
    /// first error ends the job. Tasks may divide further through [`share`].
    ///
    /// The pool lives for this call alone, because threads do not survive a `fork`.
    pub(crate) fn in_order<T: Send, E: From<Error>>(
        &self,
        mut tasks: Range<u64>,
        cost: f64,
        in_flight: usize,
        task: impl Fn(u64, &Control) -> Result<T> + Sync,
        mut sink: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let threads = if cost < WORTH_THREADS { 1 } else { self.thread_count() };
        if threads == 1 {
            return tasks.try_for_each(|index| sink(self.check().and_then(|()| task(index, self))?));
        }
        let unfinished = &Arc::new(AtomicUsize::new(0));
        let for_workers = unfinished.clone();
        let enlist = move |_| share::enlist(&for_workers);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(enlist).build();
        let pool =
            pool.map_err(|error| Error::Invalid(format!("cannot start {threads} threads: {error}")))?;
        let (workers, task) = (&self.child(), &task);
        pool.in_place_scope_fifo(|scope| {
            let mut pending = VecDeque::new();
            let outcome = (|| loop {
                let room = in_flight.clamp(1, 2 * threads) - pending.len();
                for index in tasks.by_ref().take(room) {
                    let (sender, receiver) = sync_channel(1);
                    unfinished.fetch_add(1, Ordering::Relaxed);
                    scope.spawn_fifo(move |_| {
                        let result = task(index, workers);
                        unfinished.fetch_sub(1, Ordering::Relaxed);
                        drop(sender.send(result));
                    });
                    pending.push_back(receiver);
                }
                let Some(next) = pending.front() else { return Ok(()) };
                match next.recv_timeout(Duration::from_millis(20)) {
                    Ok(result) => {
                        pending.pop_front();
                        sink(result?)?;
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    // The task panicked, and the scope passes that on.
                    Err(RecvTimeoutError::Disconnected) => return Err(Error::Cancelled.into()),
                }
                self.check()?;
            })();
            workers.cancel();
            outcome
        })
    }

    /// Runs one task, with threads to divide its work among if its `cost` is worth them.
    pub(crate) fn alone<T: Send>(&self, cost: f64, task: impl Fn(&Control) -> Result<T> + Sync) -> Result<T> {
        if share::is_worker() {
            return task(self);
        }
        let mut outcome = None;
        self.in_order(
            0..1,
            cost,
            1,
            |_, control| task(control),
            |result| {
                outcome = Some(result);
                Ok::<(), Error>(())
            },
        )?;
        Ok(outcome.expect("the one task has run"))
    }

    pub(crate) fn thread_count(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        match self.threads {
            None => cores(),
            Some(wanted) if wanted <= HARMLESS_THREADS => wanted,
            Some(wanted) => wanted.min(cores().max(HARMLESS_THREADS)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_more_threads_start_than_are_of_use() {
        let started =
            |wanted| Control::default().with_threads(wanted).alone(WORTH_THREADS, |_| Ok(share::threads()));
        assert_eq!(started(3), Ok(3));
        assert_eq!(started(5000), Ok(Control::default().thread_count().max(HARMLESS_THREADS)));
    }
}
