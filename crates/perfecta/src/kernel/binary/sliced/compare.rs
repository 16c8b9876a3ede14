//! Comparing 512 uniform numbers below one half with a few thresholds, on as few random bits as will do.
//!
//! The first bits of all numbers come as *planes*, one bit per row. They leave only a few rows tied with a threshold.
//! Further planes would be spent almost entirely on rows that are decided, so from then on each group of sixteen rows
//! takes sixteen bits at a time, and gives them all to one of its tied rows.

use super::rules::Threshold;
use crate::error::Result;
use crate::kernel::{Sweep, lanes_of};
use crate::random::Stream;
use crate::simd::*;

/// Sets the second word of each of `tables` to the rows whose number is below its threshold.
///
/// It takes `P` planes, and `N - P = 2` further words without asking whether they are needed.
#[inline(always)]
pub(super) fn compare<S: Simd, const P: usize, const N: usize>(
    simd: S,
    thresholds: &[Threshold],
    tables: &mut [[u32x16<S>; 2]],
    stream: &mut Stream,
    site: usize,
    sweep: &Sweep,
) -> Result<()> {
    let (zero, words) = (u32x16::splat(simd, 0), stream.words::<S, N>(simd));
    let (mut planes, mut open) = ([zero; P], zero);
    for plane in 0..P {
        planes[plane] = words[plane].load(simd);
    }
    // The first word of a table holds the rows that are tied.
    for (threshold, table) in thresholds.iter().zip(&mut *tables) {
        // The planes hold the complements of the numbers' bits, so the last plane of a tie says which way it broke.
        let (mut tied, mut below) = (!zero, zero);
        for plane in 0..P {
            below ^= tied & (below ^ planes[plane]);
            tied &= planes[plane] ^ threshold.planes[plane];
        }
        *table = [if threshold.length > P + 1 { tied } else { zero }, below & !tied];
        open |= table[0];
    }
    let mut open: u16x32<S> = open.bitcast();
    let (mut words, length) = (
        [words[N - 2].load(simd), words[N - 1].load(simd)],
        if P == 1 { sweep.trusted_bits(16) } else { 16 },
    );
    loop {
        let none = u16x32::splat(simd, 0);
        let (mut numbers, mut rows) = ([none; 2], [none; 2]);
        for turn in 0..2 {
            numbers[turn] = words[turn].bitcast::<u16x32<S>>() >> (16 - length);
            rows[turn] = open & (none - open);
            open ^= rows[turn];
        }
        let mut nearest = !none;
        for (threshold, table) in thresholds.iter().zip(&mut *tables) {
            let own = (threshold.bits << (P + 1) >> (32 - length)) as u16;
            let below =
                numbers[0].simd_lt(own).select(rows[0], none) | numbers[1].simd_lt(own).select(rows[1], none);
            table[1] |= table[0] & below.bitcast::<u32x16<S>>();
            nearest = nearest.min(numbers[0] ^ own).min(numbers[1] ^ own);
        }
        if nearest.simd_eq(0).any_true() {
            std::hint::cold_path();
            for turn in 0..2 {
                for (threshold, table) in thresholds.iter().zip(&mut *tables) {
                    let tied = (rows[turn] & table[0].bitcast::<u16x32<S>>()).to_array();
                    let below = break_ties(
                        threshold,
                        tied,
                        numbers[turn].to_array(),
                        [P as u32 + 1, length],
                        site,
                        sweep,
                    )?;
                    table[1] |= u16x32::simd_from(simd, below).bitcast::<u32x16<S>>();
                }
            }
        }
        if !open.simd_ne(0).any_true() {
            return Ok(());
        }
        std::hint::cold_path();
        words = [stream.word(simd), stream.word(simd)];
    }
}

/// Of the rows that were tied on `planes` bits and are still tied after `length` more, those that are below.
#[cold]
fn break_ties(
    threshold: &Threshold,
    tied: [u16; 32],
    numbers: [u16; 32],
    [planes, length]: [u32; 2],
    site: usize,
    sweep: &Sweep,
) -> Result<[u16; 32]> {
    let (mut below, prefix) = ([0; 32], threshold.bits >> (32 - planes - length));
    for group in (0..32).filter(|&group| u32::from(numbers[group]) == prefix % (1 << length)) {
        for row in lanes_of(tied[group].into()) {
            let u = sweep.uniform(prefix, planes + length, [site, 16 * group + row, 0]);
            below[group] |= u16::from(u.is_below_share(&threshold.weights, 1)?) << row;
        }
    }
    Ok(below)
}
