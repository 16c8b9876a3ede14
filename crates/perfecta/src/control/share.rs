//! Dividing one task among the threads of the job that it belongs to.
//!
//! Results come back in order, and callers cut their pieces so that none depends on the number of threads.

use std::cell::Cell;

use rayon::prelude::*;

/// So many cheap items make a piece that is worth handing to a thread.
pub(crate) const PIECE: usize = 1 << 15;

thread_local! {
    /// A pool of the calling program does not count: it would get around [`super::Control::with_threads`].
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn enlist() {
    IS_WORKER.set(true);
}

/// Whether the caller is a task of [`super::Control::in_order`] with threads to share its work with.
pub(crate) fn has_help() -> bool {
    IS_WORKER.get()
}

/// The threads that the caller can share its work among.
pub(crate) fn threads() -> usize {
    if has_help() { rayon::current_num_threads() } else { 1 }
}

/// The work's result for each piece, in order.
pub(crate) fn each<P: Send, R: Send>(
    pieces: impl IntoIterator<Item = P>,
    work: impl Fn(P) -> R + Send + Sync,
) -> Vec<R> {
    let pieces = pieces.into_iter();
    if has_help() && pieces.size_hint().1 != Some(1) {
        pieces.collect::<Vec<P>>().into_par_iter().map(work).collect()
    } else {
        pieces.map(work).collect()
    }
}

/// Does the work, while another thread, if there is one, gets ahead with something that will be wanted later.
pub(crate) fn meanwhile<R: Send>(ahead: impl FnOnce() + Send, work: impl FnOnce() -> R + Send) -> R {
    if has_help() { rayon::join(ahead, work).1 } else { work() }
}

/// A vector whose every page has been written, by all threads at hand.
///
/// Fresh zeroed memory that is read first is mapped twice, and the second time interrupts every other thread.
pub(crate) fn filled<T: Copy + Default + Send + Sync>(value: T, len: usize) -> Vec<T> {
    let mut items = vec![T::default(); len];
    each(items.chunks_mut(PIECE), |piece| piece.fill(std::hint::black_box(value)));
    items
}
