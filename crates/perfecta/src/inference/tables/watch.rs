//! The progress of a sum.

/// Reports the share of some work that is done, every million entries or so.
pub(super) struct Watch<'a> {
    done: usize,
    total: f64,
    progress: &'a mut dyn FnMut(f64),
}

impl<'a> Watch<'a> {
    pub fn new(total: f64, progress: &'a mut dyn FnMut(f64)) -> Self {
        Self { done: 0, total, progress }
    }

    #[inline(always)]
    pub fn add(&mut self, entries: usize) {
        self.done += entries;
        if self.done % (1 << 20) < entries {
            (self.progress)(self.done as f64 / self.total);
        }
    }
}
