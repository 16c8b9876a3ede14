//! Sixteen-bit thresholds, looked up by the neighbours' values.
//!
//! With five neighbours or fewer, a variable's thresholds fit in registers, and no logarithm is needed. They are kept
//! and compared a byte at a time, since processors look up bytes fastest.

use super::{Decision, MAY_BE};
use crate::kernel::tiled::Tile;
use crate::real::Interval;
use crate::simd::*;

pub(super) const MOST_LINKS: usize = 5;

/// The sets of so many links are few enough for the quickest kind of look-up.
const FEW_LINKS: usize = 4;

/// The high and the low bytes of a number for each set of links.
type Thresholds = [[u8; 1 << MOST_LINKS]; 2];

/// Tables indexed by the set of links whose neighbour holds the value that favours a 1.
#[repr(C, align(64))]
pub(super) struct Lookup {
    /// A number is certainly below the chance of a 1 if its first 16 bits are less than this.
    ones_below: Thresholds,
    /// It is certainly above if they are greater than this.
    zeros_above: Thresholds,
    /// The cell that favours a 1 at each link, four times over, which is the cheapest to spread across a word.
    favoring: [u32; MOST_LINKS],
}

impl Lookup {
    /// `own` brackets the variable's own log-odds, widely enough to cover the rounding of the links' as well.
    pub fn new(own: [f32; 2], links: &[[f32; 2]]) -> Self {
        let mut lookup =
            Self { ones_below: [[0; 32]; 2], zeros_above: [[0; 32]; 2], favoring: [0; MOST_LINKS] };
        for (favoring, given) in lookup.favoring.iter_mut().zip(links) {
            *favoring = u32::from_ne_bytes([MAY_BE[usize::from(given[1] > given[0])]; 4]);
        }
        for set in 0..1 << links.len() {
            let term = |(link, [a, b]): (usize, &[f32; 2])| {
                f64::from(if set >> link & 1 == 1 { a.max(*b) } else { a.min(*b) })
            };
            let sum: f64 = links.iter().enumerate().map(term).sum();
            let against = Interval::exp_between(-(sum + f64::from(own[1])), -(sum + f64::from(own[0])));
            let ones_below = (65_536.0 / (1.0 + against.high) - 1e-6) as u16;
            let zeros_above = (65_536.0 / (1.0 + against.low) + 1e-6) as u16;
            [lookup.ones_below[0][set], lookup.ones_below[1][set]] = ones_below.to_be_bytes();
            [lookup.zeros_above[0][set], lookup.zeros_above[1][set]] = zeros_above.to_be_bytes();
        }
        lookup
    }

    /// The update of a tile, given the first `length` bits of each lane's number.
    #[inline(always)]
    pub fn decide<S: Simd>(&self, simd: S, tile: Tile<u8>, prefixes: u16x32<S>, length: u32) -> Decision<S> {
        let links = tile.slots.len().min(MOST_LINKS);
        let none = u8x32::splat(simd, 0);
        // The links that certainly favour a 1, and those that possibly do.
        let (mut certain, mut possible, mut widest) = (none, none, none);
        for link in 0..links {
            let cells = u8x32::simd_from(simd, *tile.read(tile.slots[link]));
            let favoring: u8x32<S> = u32x8::splat(simd, self.favoring[link]).bitcast();
            let bit = u8x32::splat(simd, 1 << link);
            certain |= cells.simd_eq(favoring).select(bit, none);
            possible |= (cells & favoring).simd_eq(0).select(none, bit);
            widest = widest.max(cells);
        }
        let least = bytes_of(prefixes << (16 - length));
        let [high_rest, low_rest] = ((u32::from(u16::MAX) >> length) as u16).to_be_bytes();
        let most = [least[0] | high_rest, least[1] | low_rest];
        Decision {
            is_zero: is_less(look_up(simd, &self.zeros_above, links, possible), least),
            is_one: is_less(most, look_up(simd, &self.ones_below, links, certain)),
            widest,
        }
    }
}

/// The high and the low byte of each lane.
#[inline(always)]
fn bytes_of<S: Simd>(numbers: u16x32<S>) -> [u8x32<S>; 2] {
    [low_bytes(numbers >> 8), low_bytes(numbers)]
}

#[inline(always)]
fn look_up<S: Simd>(simd: S, [high, low]: &Thresholds, links: usize, sets: u8x32<S>) -> [u8x32<S>; 2] {
    [look_up_byte(simd, high, links, sets), look_up_byte(simd, low, links, sets)]
}

#[inline(always)]
fn look_up_byte<S: Simd>(simd: S, table: &[u8; 1 << MOST_LINKS], links: usize, sets: u8x32<S>) -> u8x32<S> {
    if links <= FEW_LINKS {
        u8x32::block_splat(u8x16::from_slice(simd, &table[..1 << FEW_LINKS])).swizzle_dyn_within_blocks(sets)
    } else {
        u8x32::simd_from(simd, *table).swizzle_dyn(sets)
    }
}

/// Compares two numbers that are given by their high and low bytes.
#[inline(always)]
fn is_less<S: Simd>(first: [u8x32<S>; 2], second: [u8x32<S>; 2]) -> mask8x32<S> {
    first[0].simd_lt(second[0]) | (first[0].simd_eq(second[0]) & first[1].simd_lt(second[1]))
}
