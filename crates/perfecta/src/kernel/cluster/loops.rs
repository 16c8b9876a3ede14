//! Asking whether the ends of an edge are connected, by following the loops that pass it.
//!
//! With the edge closed, a loop crosses it at each end. A loop borders one cluster, so if the two are one loop, the
//! ends are connected. If not, and one of them does not wind, it separates the ends. If one of them winds, the ends are
//! connected exactly when opening the edge leaves no loop that winds. A loop is shorter than its cluster is large, and a
//! step along it is one load.

use super::medial::{Medial, SEAMS, number};
use super::sets::{OPENS, OPENS_IF_CONNECTED, OpenIn, Sets};
use crate::simd::SimdLevel;

const EDGE_COST: f64 = 2.5;
const ROUND_COST: f64 = 14.0;
/// The steps between two tests of whether a walk has ended. Most loops end within one such round.
const ROUND: usize = 7;

/// Marks a piece of a loop. An arc that crosses a seam has that seam's bit, so it is never this.
const COUNTED: u32 = 0;

const LOWER: usize = 0;
const UPPER: usize = 1;
/// The set and the end of each walk.
const WALKS: [(usize, usize); 4] = [(LOWER, 0), (LOWER, 1), (UPPER, 0), (UPPER, 1)];

pub(super) struct Loops<'a> {
    medial: &'a Medial,
    /// For each arc, the next one in the lower and in the upper set.
    next: Vec<[u32; 2]>,
    updates: u64,
    rounds: u64,
}

/// For each set, the arcs that the walks from the first and the second end of an edge have reached.
type Walks = [[u32; 2]; 2];

/// Whether a walk in each set is back at the edge whose first dart this is.
#[inline(always)]
fn have_ended(walks: Walks, dart: u32) -> bool {
    let gap = |set: usize| (walks[set][0] ^ dart).min(walks[set][1] ^ dart);
    gap(LOWER) | gap(UPPER) <= 1
}

/// Whether one of two walks has reached the other's end.
#[inline(always)]
fn is_one_loop([first, second]: [u32; 2], dart: u32) -> bool {
    (first == dart + 1) | (second == dart)
}

impl<'a> Loops<'a> {
    pub fn new(medial: &'a Medial, edges: &[OpenIn]) -> Self {
        let mut loops = Self { medial, next: vec![[0; 2]; 2 * edges.len()], updates: 0, rounds: 0 };
        for (edge, &open_in) in edges.iter().enumerate() {
            loops.set(edge, [open_in == OpenIn::Both, open_in != OpenIn::Neither]);
        }
        loops
    }

    /// Opening an edge makes the loops that arrive at its two darts trade their ways on.
    #[inline(always)]
    fn set(&mut self, edge: usize, is_open: [bool; 2]) {
        let [first, second] = self.medial.leaving[edge];
        let trade = |set: usize| (first ^ second) & u32::from(is_open[set]).wrapping_neg();
        let ways = |arc: u32| [arc ^ trade(LOWER), arc ^ trade(UPPER)];
        self.next.as_chunks_mut().0[edge] = [ways(first), ways(second)];
    }

    /// Whether the edge's ends are connected without it, in each set.
    ///
    /// Both sets are walked from both ends at once, since each step waits for the one before.
    #[inline(always)]
    fn connected(&mut self, edge: usize) -> [bool; 2] {
        // A walk that comes back to the edge stays there.
        let dart = 2 * edge as u32;
        self.next.as_chunks_mut().0[edge] = [[dart; 2], [dart + 1; 2]];
        let mut walks = [self.medial.leaving[edge]; 2];
        let next = &self.next[..];
        loop {
            self.rounds += 1;
            for _ in 0..ROUND {
                for (set, end) in WALKS {
                    // An arc that crosses a seam is out of range, so the other steps pay nothing for the seams.
                    let Some(ways) = next.get(walks[set][end] as usize) else {
                        return self.connected_across_seams(edge, walks[LOWER], walks[UPPER]);
                    };
                    walks[set][end] = ways[set];
                }
            }
            if have_ended(walks, dart) {
                return [is_one_loop(walks[LOWER], dart), is_one_loop(walks[UPPER], dart)];
            }
        }
    }

    /// Goes on with walks that have just met a seam.
    #[inline(never)]
    fn connected_across_seams(&mut self, edge: usize, lower: [u32; 2], upper: [u32; 2]) -> [bool; 2] {
        let dart = 2 * edge as u32;
        let mut walks = [lower, upper];
        // The exclusive or of a walk's arcs has the bits of the seams that it has crossed an odd number of times.
        let mut sums = walks;
        walks.as_flattened_mut().iter_mut().for_each(|arc| *arc = number(*arc));
        while !have_ended(walks, dart) {
            self.rounds += 1;
            for _ in 0..ROUND {
                for (set, end) in WALKS {
                    let arc = self.next[walks[set][end] as usize][set];
                    sums[set][end] ^= arc;
                    walks[set][end] = number(arc);
                }
            }
        }
        // Opening the edge joins its two loops, for the test of winding. The caller sets it again.
        self.set(edge, [true; 2]);
        let mut is_connected = |set: usize| {
            let ended = usize::from(walks[set][0] != dart);
            let seam = SEAMS.iter().position(|seam| sums[set][ended] & seam != 0);
            is_one_loop(walks[set], dart) || seam.is_some_and(|seam| !self.any_loop_winds(set, seam))
        };
        let in_lower = is_connected(LOWER);
        [in_lower, in_lower || is_connected(UPPER)]
    }

    /// Whether some loop of a set winds across a seam.
    ///
    /// The seam cuts the loops into pieces, which are all walked at once. A loop winds if it has an odd number of them.
    fn any_loop_winds(&mut self, set: usize, seam: usize) -> bool {
        let crossing = &self.medial.crossing[seam];
        let next = &mut self.next[..];
        // A walk that comes to the seam stays there.
        let cut = |&arc: &u32| std::mem::replace(&mut next[number(arc) as usize][set], arc);
        let starts: Vec<u32> = crossing.iter().map(cut).collect();
        let mut ends = starts.clone();
        let mut under_way: Vec<&mut u32> = ends.iter_mut().collect();
        while !under_way.is_empty() {
            for arc in &mut under_way {
                **arc = (0..ROUND).fold(**arc, |arc, _| next[number(arc) as usize][set]);
            }
            under_way.retain(|arc| **arc & SEAMS[seam] == 0);
        }
        // Each arc of the seam now leads to the end of its piece, until the piece has been counted.
        for (&arc, end) in crossing.iter().zip(ends) {
            next[number(arc) as usize][set] = end;
        }
        let winds = crossing.iter().any(|&(mut arc)| {
            let mut is_odd = false;
            while next[number(arc) as usize][set] != COUNTED {
                arc = std::mem::replace(&mut next[number(arc) as usize][set], COUNTED);
                is_odd = !is_odd;
            }
            is_odd
        });
        for (&arc, start) in crossing.iter().zip(starts) {
            next[number(arc) as usize][set] = start;
        }
        winds
    }
}

impl Sets for Loops<'_> {
    fn update(&mut self, first: usize, verdicts: &mut [u8], _: SimdLevel) {
        self.updates += verdicts.len() as u64;
        for (verdict, edge) in verdicts.iter_mut().zip(first..) {
            if *verdict == OPENS_IF_CONNECTED {
                let is_connected = self.connected(edge);
                self.set(edge, is_connected);
                *verdict = OpenIn::of(is_connected).verdict();
            } else {
                self.set(edge, [*verdict == OPENS; 2]);
            }
        }
    }

    fn edges(&self) -> Vec<OpenIn> {
        let open_in = |(ways, &[closed, _]): (&[u32; 2], &[u32; 2])| {
            OpenIn::of([ways[LOWER] != closed, ways[UPPER] != closed])
        };
        self.next.iter().step_by(2).zip(&self.medial.leaving).map(open_in).collect()
    }

    fn cost(&self) -> f64 {
        EDGE_COST * self.updates as f64 + ROUND_COST * self.rounds as f64
    }
}
