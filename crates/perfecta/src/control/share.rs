//! Dividing one task among the threads of the job that it belongs to.
//!
//! Results come back in order, and callers cut their pieces so that none depends on the number of threads.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// So many cheap items make a piece that is worth handing to a thread.
pub(crate) const PIECE: usize = 1 << 15;

thread_local! {
    /// On a worker, the number of its job's tasks that are running or waiting for a thread. A pool of the calling program
    /// has none: using it would get around [`super::Control::with_threads`].
    static UNFINISHED: OnceCell<Arc<AtomicUsize>> = const { OnceCell::new() };
}

pub(super) fn enlist(unfinished: &Arc<AtomicUsize>) {
    UNFINISHED.with(|own| _ = own.set(unfinished.clone()));
}

pub(super) fn is_worker() -> bool {
    UNFINISHED.with(|own| own.get().is_some())
}

/// Whether the caller is a task of [`super::Control::in_order`], and some thread has no task of its own.
///
/// While all have one, sharing only makes them wait for each other.
pub(crate) fn has_help() -> bool {
    let is_short = |tasks: &Arc<AtomicUsize>| tasks.load(Ordering::Relaxed) < rayon::current_num_threads();
    UNFINISHED.with(|own| own.get().is_some_and(is_short))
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
