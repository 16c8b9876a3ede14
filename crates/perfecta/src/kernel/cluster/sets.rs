//! What a sweep asks of the lower and the upper set of open edges, however they are stored.

use crate::simd::SimdLevel;

/// What an edge's random number says. It is the count of the closing chances that the number is below.
pub(super) const OPENS: u8 = 0;
pub(super) const OPENS_IF_CONNECTED: u8 = 1;
const CLOSES: u8 = 2;

/// The sets in which an edge is open. The upper set holds the lower one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OpenIn {
    Neither,
    Upper,
    Both,
}

impl OpenIn {
    /// The state of an edge that is open in the lower set or not, and in the upper.
    #[inline(always)]
    pub fn of([lower, upper]: [bool; 2]) -> Self {
        match u8::from(lower) + u8::from(upper) {
            0 => Self::Neither,
            1 => Self::Upper,
            _ => Self::Both,
        }
    }

    /// The verdict with this outcome for any two sets between those that gave it.
    #[inline(always)]
    pub fn verdict(self) -> u8 {
        match self {
            Self::Both => OPENS,
            Self::Upper => OPENS_IF_CONNECTED,
            Self::Neither => CLOSES,
        }
    }
}

/// The two sets. Edges have the graph's numbers, and those to the ghost come after them.
pub(super) trait Sets {
    /// Updates the edges from `first` on in turn, and replaces the verdict of each by that of its outcome.
    fn update(&mut self, first: usize, verdicts: &mut [u8], level: SimdLevel);

    /// The state of every edge.
    fn edges(&self) -> Vec<OpenIn>;

    /// The cost of all updates so far.
    fn cost(&self) -> f64;
}
