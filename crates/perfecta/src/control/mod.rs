//! How work is carried out and stopped. Nothing here can change a row.

pub(crate) mod share;
mod threads;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Result, Spelling};
use crate::simd::SimdLevel;

/// Threads, instruction set and cancellation. Clones share one cancellation flag.
#[derive(Clone)]
pub struct Control {
    cancelled: Arc<AtomicBool>,
    poll: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
    threads: Option<usize>,
    pub(crate) simd: SimdLevel,
    pub(crate) coarse: bool,
    spelling: Spelling,
}

impl std::fmt::Debug for Control {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Control")
            .field("threads", &self.threads)
            .field("simd", &self.simd)
            .finish_non_exhaustive()
    }
}

impl Default for Control {
    fn default() -> Self {
        Self {
            cancelled: Arc::default(),
            poll: None,
            threads: None,
            simd: SimdLevel::best(),
            coarse: false,
            spelling: Spelling::default(),
        }
    }
}

impl Control {
    /// Uses at most this many threads. The default, or 0, is one per core.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: (threads > 0).then_some(threads), ..self }
    }

    /// Uses this instruction set instead of the widest.
    pub fn with_simd(self, simd: SimdLevel) -> Self {
        Self { simd, ..self }
    }

    /// Makes messages name options as a front end's users write them.
    pub fn with_spelling(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }

    /// How messages name options.
    pub fn spelling(&self) -> Spelling {
        self.spelling
    }

    /// Asks `should_stop` often during long work, from the calling thread and from workers. It should be cheap.
    pub fn with_poll(self, should_stop: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { poll: Some(Arc::new(should_stop)), ..self }
    }

    /// For tests: lets first comparisons trust only two or three bits, so that refinement runs all the time.
    #[doc(hidden)]
    pub fn with_coarse_comparisons(self) -> Self {
        Self { coarse: true, ..self }
    }

    /// Makes all work under this control end soon with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails once the work has been cancelled. Long loops call it at least every few milliseconds.
    pub fn check(&self) -> Result<()> {
        if self.poll.as_ref().is_some_and(|should_stop| should_stop()) {
            self.cancel();
        }
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// A control that stops when this one does, and that can be cancelled without affecting this one.
    fn child(&self) -> Self {
        let parent = self.clone();
        Self { cancelled: Arc::default(), ..self.clone() }.with_poll(move || parent.check().is_err())
    }
}
