//! One pass over a source's rows, within a time.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use perfecta::{Control, Error, Result, Rows, Tally, Values};
use xxhash_rust::xxh3::Xxh3;

use crate::evidence::Finding;
use crate::judge::{Judge, Oracle};
use crate::source::{Order, Source};

/// The seconds after which work that has been cancelled counts as hung.
const GRACE: f64 = 60.0;

/// Runs work under a control that is cancelled after some seconds. If it does not stop then, the process ends.
pub fn within<T>(seconds: f64, control: &Control, work: impl FnOnce() -> T) -> T {
    let (running, watch) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let outlasts = |seconds| {
                watch.recv_timeout(Duration::from_secs_f64(seconds)) == Err(RecvTimeoutError::Timeout)
            };
            if outlasts(seconds) {
                control.cancel();
                if outlasts(GRACE) {
                    println!("FAULT: still running {GRACE} s after it was cancelled");
                    std::process::exit(1);
                }
            }
        });
        // Dropping it, in a panic too, lets the watcher go.
        let _running = running;
        work()
    })
}

/// Which rows to take. The pass ends with the first batch that goes past either limit.
#[derive(Clone, Copy)]
pub struct Pass {
    pub order: Order,
    pub seed: u64,
    pub rows: u64,
    pub seconds: f64,
    /// The further seconds that a batch may take before it is cancelled.
    pub slack: f64,
}

#[derive(Default)]
pub struct Record {
    pub rows: u64,
    /// The rare events of the pieces that were finished.
    pub tally: Tally,
    /// The error that ended the pass, if its limits did not.
    pub error: Option<Error>,
    /// The number of rows so far and their hash, at places that lie ever further apart.
    pub marks: Vec<(u64, u64)>,
    hash: Xxh3,
}

impl Record {
    fn enter(&mut self, rows: &Rows) {
        let mut bytes: &[u8] = match rows.values() {
            Values::I8(cells) => bytemuck::cast_slice(cells),
            Values::I16(cells) => bytemuck::cast_slice(cells),
            Values::I32(cells) => bytemuck::cast_slice(cells),
        };
        let width = bytes.len() / rows.len().max(1);
        while !bytes.is_empty() {
            let next = self.marks.last().map_or(1, |&(rows, _)| rows + rows.div_ceil(16));
            let count = (bytes.len() / width).min((next - self.rows) as usize);
            self.hash.update(bytes.split_off(..count * width).expect("so many rows are left"));
            self.rows += count as u64;
            self.marks.extend((self.rows == next).then(|| (next, self.hash.digest())));
        }
    }

    /// How many leading rows two passes are known to share, or a row by which they differ.
    pub fn shared(&self, other: &Self) -> Result<u64, u64> {
        self.marks.iter().zip(&other.marks).try_fold(0, |_, (a, b)| if a == b { Ok(a.0) } else { Err(a.0) })
    }
}

impl Pass {
    /// Hands the rows to `read` for as long as it returns true. The control is used up.
    pub fn run(self, source: &mut Source, control: Control, mut read: impl FnMut(&Rows) -> bool) -> Record {
        let (start, mut record) = (Instant::now(), Record::default());
        let outcome = within(self.seconds + self.slack, &control, || {
            source.pieces(self.order, self.seed).try_for_each(|(seed, range)| {
                let tally = (source.draw)(seed, range, &control, &mut |rows| {
                    record.enter(&rows);
                    let goes_on = read(&rows)
                        && record.rows < self.rows
                        && start.elapsed().as_secs_f64() < self.seconds;
                    if goes_on { Ok(()) } else { Err(Error::Cancelled) }
                })?;
                record.tally += tally;
                Ok(())
            })
        });
        Record { error: outcome.err().filter(|error| *error != Error::Cancelled), ..record }
    }

    /// Tests the rows. Also returns the number of draws that they held.
    pub fn judge(self, source: &mut Source, oracle: &dyn Oracle, control: Control) -> (Record, Finding, u64) {
        let (mut judge, mut impossible) = (Judge::new(oracle, source.block as usize, self.seed), None);
        let record = self.run(source, control, |rows| {
            impossible = judge.read(rows).err();
            impossible.is_none()
        });
        (record, impossible.map_or_else(|| judge.finish(), Finding::impossible), judge.draws)
    }
}
