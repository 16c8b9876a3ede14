//! Long work outside the interpreter's lock, with Ctrl-C and progress.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use perfecta::Control;
use perfecta_io::{Reader, escaped};
use pyo3::prelude::*;

use crate::error::Result;

/// How long the calling thread works between two visits to the interpreter.
const VISIT_EVERY: Duration = Duration::from_millis(100);

/// The most threads, or 0 for one per core, and a function that is told the share of the work that is done.
#[derive(Default, FromPyObject)]
pub(crate) struct Work(usize, Option<Py<PyAny>>);

/// The names and the texts of the options that determine a plan.
#[derive(FromPyObject)]
pub(crate) struct Options(Vec<(String, String)>);

impl Options {
    pub fn parse(self) -> Result<perfecta::Options> {
        let mut options = perfecta::Options::default();
        self.0.iter().try_for_each(|(name, text)| options.set(name, text))?;
        Ok(options)
    }
}

/// The seed, the options and the work of a call that both plans and draws.
#[derive(FromPyObject)]
pub(crate) struct Means(u64, Options, Work);

impl Means {
    pub fn parse(self) -> Result<(u64, perfecta::Options, Work)> {
        Ok((self.0, self.1.parse()?, self.2))
    }
}

/// Python runs signal handlers only when asked, so the thread that called in goes back now and then to ask.
pub(crate) struct Watch {
    caller: ThreadId,
    last_visit: Mutex<Instant>,
    progress: Option<Py<PyAny>>,
    share: AtomicU64,
    raised: OnceLock<PyErr>,
}

impl Watch {
    /// Records the share of the work that is done, for the next visit.
    pub fn advance(&self, share: f64) {
        self.share.store(share.to_bits(), Ordering::Relaxed);
    }

    /// A function that advances by so many of `total` rows at a time.
    pub fn counter(&self, total: u64) -> impl FnMut(usize) {
        let mut done = 0;
        move |rows| {
            done += rows;
            self.advance(done as f64 / total as f64);
        }
    }

    /// Stops the work, and keeps the first exception of Python code to be raised once it has unwound.
    pub fn keep(&self, error: PyErr) {
        self.raised.get_or_init(|| error);
    }

    fn is_visit_due(&self) -> bool {
        let (now, mut last) =
            (Instant::now(), self.last_visit.lock().unwrap_or_else(PoisonError::into_inner));
        let is_due = now - *last >= VISIT_EVERY;
        if is_due {
            *last = now;
        }
        is_due
    }

    fn should_stop(&self) -> bool {
        if thread::current().id() != self.caller || !self.is_visit_due() {
            return self.raised.get().is_some();
        }
        let visit = |py: Python<'_>| {
            py.check_signals()?;
            let share = f64::from_bits(self.share.load(Ordering::Relaxed));
            self.progress.as_ref().map_or(Ok(()), |progress| progress.call1(py, (share,)).map(drop))
        };
        // There is nobody left to work for once the interpreter shuts down.
        Python::try_attach(visit).is_none_or(|outcome| outcome.map_err(|error| self.keep(error)).is_err())
    }
}

impl Work {
    /// Runs a job with the interpreter's lock released.
    pub fn run<T: Send>(
        self,
        py: Python<'_>,
        job: impl FnOnce(&Control, &Watch) -> Result<T> + Send,
    ) -> Result<T> {
        let watch = Arc::new(Watch {
            caller: thread::current().id(),
            last_visit: Mutex::new(Instant::now()),
            progress: self.1,
            share: AtomicU64::new(0),
            raised: OnceLock::new(),
        });
        let polled = watch.clone();
        let control = Control::default().with_threads(self.0).with_poll(move || polled.should_stop());
        let outcome = py.detach(|| job(&control, &watch));
        watch.raised.get().map_or(outcome, |error| Err(error.clone_ref(py).into()))
    }
}

/// Runs a job that reads input, and turns the reader's notes into warnings.
pub(crate) fn read_with<T: Send>(
    py: Python<'_>,
    work: Work,
    job: impl FnOnce(&mut Reader, &Control, &Watch) -> perfecta_io::Result<T> + Send,
) -> Result<T> {
    let (result, notes) = work.run(py, |control, watch| {
        let mut reader = Reader::new(control);
        Ok((job(&mut reader, control, watch)?, reader.take_notes()))
    })?;
    notes.iter().try_for_each(|note| warn(py, note))?;
    Ok(result)
}

/// [`read_with`] for a job that only reads.
pub(crate) fn read<T: Send>(
    py: Python<'_>,
    job: impl FnOnce(&mut Reader) -> perfecta_io::Result<T> + Send,
) -> Result<T> {
    read_with(py, Work::default(), |reader, _, _| job(reader))
}

pub(crate) fn warn(py: Python<'_>, note: &str) -> PyResult<()> {
    py.import("perfecta._errors")?.call_method1("warn", (escaped(note),)).map(drop)
}
