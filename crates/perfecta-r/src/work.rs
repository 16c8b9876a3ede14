//! The threads, the notes, the progress and the interrupts of one call.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use perfecta::{Control, Spelling};
use perfecta_io::{ReadOptions, Reader, Weight, escaped};
use savvy::{FunctionArgs, FunctionSexp};

use crate::failure::Result;
use crate::input::Fields;

/// How long R's thread works between two visits to R.
const VISIT_EVERY: Duration = Duration::from_millis(100);

/// R notices Ctrl-C only while it runs, so its thread goes back to it now and then.
struct Watch {
    visit: FunctionSexp,
    last_visit: Instant,
    /// The jump that R began during a visit, which goes on once the work has unwound.
    jump: Option<savvy::Error>,
}

thread_local! {
    /// Only R's own thread has one, so no worker can call R. It is taken out for a visit, during which R may call us.
    static WATCH: Cell<Option<Watch>> = const { Cell::new(None) };
}

fn should_stop(share: &AtomicU64) -> bool {
    let Some(mut watch) = WATCH.take() else { return false };
    if watch.jump.is_none() && watch.last_visit.elapsed() >= VISIT_EVERY {
        let mut arguments = FunctionArgs::new();
        let share = f64::from_bits(share.load(Ordering::Relaxed));
        watch.jump = arguments.add("", share).and_then(|()| watch.visit.call(arguments)).err();
        watch.last_visit = Instant::now();
    }
    let has_jumped = watch.jump.is_some();
    WATCH.set(Some(watch));
    has_jumped
}

pub(crate) struct Work {
    pub control: Control,
    pub reader: Reader,
    notes: Vec<String>,
    share: Arc<AtomicU64>,
}

impl Work {
    pub fn begin(fields: &Fields, visit: FunctionSexp) -> Self {
        WATCH.set(Some(Watch { visit, last_visit: Instant::now(), jump: None }));
        let share = Arc::new(AtomicU64::new(0));
        let shown = share.clone();
        let control = Control::default()
            .with_spelling(Spelling::R)
            .with_threads(fields.whole("threads").unwrap_or(0) as usize)
            .with_poll(move || should_stop(&shown));
        Self { reader: Reader::new(&control), control, notes: Vec::new(), share }
    }

    /// Records the share of the work that is done, for the next visit.
    pub fn advance(&self, share: f64) {
        self.share.store(share.to_bits(), Ordering::Relaxed);
    }

    pub fn note(&mut self, notes: impl IntoIterator<Item = impl Into<String>>) {
        self.notes.extend(notes.into_iter().map(Into::into));
    }

    /// Sets the reader's options from the keywords of a source, and gives it the source's `bytes` if it has any.
    /// Returns the name by which to read them.
    pub fn open(&mut self, source: &Fields) -> Result<&'static str> {
        self.reader.set_options(ReadOptions {
            delimiter: source.text("delimiter").map(str::parse).transpose()?,
            header: source.flag("header"),
            weight: Weight::of_keyword(source.text("weight")),
            diagonal: source.text("diagonal").map(str::parse).transpose()?,
            all_variables: source.flag("all_variables").unwrap_or_default(),
        });
        let name = source.text("name").unwrap_or_default();
        if let Some(bytes) = source.bytes("bytes") {
            self.reader.provide(name, bytes);
        }
        Ok(name)
    }

    /// The notes, or the jump that stopped the work.
    pub fn end(mut self) -> savvy::Result<Vec<String>> {
        if let Some(jump) = WATCH.take().and_then(|watch| watch.jump) {
            return Err(jump);
        }
        Ok(self.reader.take_notes().iter().chain(&self.notes).map(|note| escaped(note)).collect())
    }
}
