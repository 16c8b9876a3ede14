//! Sixteen-bit thresholds, looked up by the neighbours' values.
//!
//! With five neighbours or fewer, all thresholds of a variable fit in one word, and no logarithm is needed.

use super::MAY_BE;
use crate::real::Interval;
use crate::simd::*;

pub(super) const MOST_LINKS: usize = 5;

/// Tables indexed by the set of links whose neighbour holds the value that favours a 1.
#[repr(C, align(64))]
pub(super) struct Lookup {
    /// A number is certainly below the chance of a 1 if its first 16 bits are less than this.
    ones_below: [u16; 32],
    /// It is certainly above if they are greater than this.
    zeros_above: [u16; 32],
    /// The cell that favours a 1 at each link, four times over, which is the cheapest to spread across a word.
    pub favoring: [u32; MOST_LINKS],
}

impl Lookup {
    /// `own` brackets the variable's own log-odds, widely enough to cover the rounding of the links' as well.
    pub fn new(own: [f32; 2], links: &[[f32; 2]]) -> Self {
        let mut lookup = Self { ones_below: [0; 32], zeros_above: [0; 32], favoring: [0; MOST_LINKS] };
        for (favoring, given) in lookup.favoring.iter_mut().zip(links) {
            *favoring = u32::from_ne_bytes([MAY_BE[usize::from(given[1] > given[0])]; 4]);
        }
        for set in 0..1 << links.len() {
            let term = |(link, [a, b]): (usize, &[f32; 2])| {
                f64::from(if set >> link & 1 == 1 { a.max(*b) } else { a.min(*b) })
            };
            let sum: f64 = links.iter().enumerate().map(term).sum();
            let against = Interval::exp_between(-(sum + f64::from(own[1])), -(sum + f64::from(own[0])));
            lookup.ones_below[set] = (65_536.0 / (1.0 + against.high) - 1e-6) as u16;
            lookup.zeros_above[set] = (65_536.0 / (1.0 + against.low) + 1e-6) as u16;
        }
        lookup
    }

    /// The index of the empty set. An entry is two bytes, so an index names both.
    #[inline(always)]
    pub fn empty_set<S: Simd>(simd: S) -> u16x32<S> {
        u16x32::splat(simd, 0x0100)
    }

    /// Adds a link to the sets of some lanes.
    #[inline(always)]
    pub fn with_link<S: Simd>(simd: S, set: u16x32<S>, link: usize, lanes: u64) -> u16x32<S> {
        mask16x32::from_bitmask(simd, lanes).select(set + (0x0202 << link), set)
    }

    /// The lanes that become 0 and those that become 1, given the links that certainly and that possibly favour a 1,
    /// and bounds on the first 16 bits of each lane's number.
    #[inline(always)]
    pub fn decide<S: Simd>(
        &self,
        simd: S,
        [certain, possible]: [u16x32<S>; 2],
        [least, most]: [u16x32<S>; 2],
    ) -> [u64; 2] {
        let zeros_above = u16x32::simd_from(simd, self.zeros_above).swizzle_dyn(possible.to_bytes());
        let ones_below = u16x32::simd_from(simd, self.ones_below).swizzle_dyn(certain.to_bytes());
        [least.simd_gt(zeros_above).to_bitmask(), most.simd_lt(ones_below).to_bitmask()]
    }
}
