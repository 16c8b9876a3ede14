//! Skew-symmetric matrices of fixed-point numbers, and the step of elimination that keeps them so.
//!
//! With `x` and `y` the rows of a pair and `d` the entry between the two, the step adds `(y[k] x[l] - x[k] y[l]) / d` to
//! the entry `(k, l)`. The Pfaffian is `d` times that of what is left.

use dashu_int::IBig;

use super::row::{BIT, Digits, LANES, NO_SIZE, Row, carry, power};
use super::{LIMB_BITS, MAX_LIMBS};
use crate::real::elementary::power_of_two;
use crate::simd::*;

/// The rows that are updated together, so that each loaded word serves several products.
const BAND: usize = 4;
/// The search for a pivot moves on to an entry that is larger by more than this size.
const ROOK_SLACK: i64 = BIT;
/// The bits by which the other entries of its rows may exceed a pivot whose multipliers must be bounded.
const TOLERANCE: i64 = 2 * BIT;

/// A step whose result would not fit below 1, by about this many bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Overflow(pub usize);

/// A skew-symmetric matrix on numbered *slots*.
#[derive(Clone, Debug)]
pub(crate) struct Skew {
    size: usize,
    limbs: usize,
    level: SimdLevel,
    /// The lower triangle in tiles of eight rows of one chunk. What a tile holds on or above the diagonal is never read.
    tiles: Vec<Digits>,
    /// The steps since the entries were last carried.
    steps: usize,
    /// The selected slots, and their rows.
    pair: [usize; 2],
    rows: [Row; 2],
    /// The last step divided the first row by `2^balance d`, and multiplied the second by `2^balance`.
    balance: i64,
    /// A bound on the binary logarithm of all that the steps have added to an entry at once.
    pub peak: i64,
}

impl Skew {
    /// A matrix of zeros.
    pub fn new(size: usize, limbs: usize, level: SimdLevel) -> Self {
        assert!(limbs <= MAX_LIMBS);
        let chunks = size.div_ceil(LANES);
        let tiles = vec![Digits::default(); chunks * (chunks + 1) / 2 * LANES * limbs];
        let rows = Default::default();
        Self { size, limbs, level, tiles, steps: 0, pair: [0; 2], rows, balance: 0, peak: i64::MIN }
    }

    /// The number of slots.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Where the limbs of one chunk of a row start.
    #[inline(always)]
    fn start(&self, row: usize, chunk: usize) -> usize {
        let band = row / LANES;
        ((band * (band + 1) / 2 + chunk) * LANES + row % LANES) * self.limbs
    }

    /// The digits of an entry off the diagonal.
    #[inline]
    pub fn entry(&self, row: usize, column: usize) -> impl DoubleEndedIterator<Item = f64> {
        let sign = if row > column { 1.0 } else { -1.0 };
        let [row, column] = [row.max(column), row.min(column)];
        let chunk = &self.tiles[self.start(row, column / LANES)..][..self.limbs];
        chunk.iter().map(move |digits| sign * digits.0[column % LANES])
    }

    /// An entry, in units of the last limb.
    pub fn units(&self, row: usize, column: usize) -> IBig {
        self.entry(row, column).fold(IBig::ZERO, |units, digit| (units << LIMB_BITS) + digit as i64)
    }

    /// Adds a carried number to an entry. Digits beyond the last limb are dropped.
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, digits: impl IntoIterator<Item = f64>) {
        let sign = if row > column { 1.0 } else { -1.0 };
        let [row, column] = [row.max(column), row.min(column)];
        let start = self.start(row, column / LANES);
        for (own, digit) in self.tiles[start..][..self.limbs].iter_mut().zip(digits) {
            own.0[column % LANES] += sign * digit;
        }
    }

    /// Adds `factor * 2^exponent` to an entry, for a small whole factor and a negative exponent.
    pub fn add_power(&mut self, row: usize, column: usize, factor: f64, exponent: i64) {
        let (limb, digit) = power(exponent);
        self.add(row, column, std::iter::repeat_n(0.0, limb).chain([factor * digit]));
    }

    /// Carries all entries.
    pub fn carry(&mut self) {
        let end = self.start(self.size.next_multiple_of(LANES), 0);
        dispatch!(self.level, simd => {
            for chunk in self.tiles[..end].chunks_exact_mut(self.limbs) {
                carry(simd, chunk);
            }
        });
        self.steps = 0;
    }

    /// Removes a slot. The last one takes its place.
    pub fn swap_remove(&mut self, slot: usize) {
        self.size -= 1;
        let last = self.size;
        if slot == last {
            return;
        }
        for chunk in 0..=slot / LANES {
            let [from, to] = [last, slot].map(|row| self.start(row, chunk));
            self.tiles.copy_within(from..from + self.limbs, to);
        }
        for row in slot + 1..last {
            let [from, to] = [self.start(last, row / LANES), self.start(row, slot / LANES)];
            for limb in 0..self.limbs {
                self.tiles[to + limb].0[slot % LANES] = -self.tiles[from + limb].0[row % LANES];
            }
        }
    }

    fn clear(&mut self, slot: usize) {
        for chunk in 0..=slot / LANES {
            let start = self.start(slot, chunk);
            self.tiles[start..][..self.limbs].fill(Digits::default());
        }
        for row in slot + 1..self.size {
            let start = self.start(row, slot / LANES);
            self.tiles[start..][..self.limbs].iter_mut().for_each(|digits| digits.0[slot % LANES] = 0.0);
        }
    }

    /// Makes a slot the first or the second of the selected pair.
    pub fn select(&mut self, side: usize, slot: usize) {
        let mut row = std::mem::take(&mut self.rows[side]);
        row.limbs = self.limbs;
        row.digits.clear();
        for chunk in 0..=slot / LANES {
            row.digits.extend_from_slice(&self.tiles[self.start(slot, chunk)..][..self.limbs]);
        }
        let is_below: [bool; LANES] = std::array::from_fn(|lane| lane < slot % LANES);
        for digits in &mut row.digits[slot / LANES * self.limbs..] {
            digits.0 = std::array::from_fn(|lane| if is_below[lane] { digits.0[lane] } else { 0.0 });
        }
        row.digits.resize(self.size.div_ceil(LANES) * self.limbs, Digits::default());
        for column in slot + 1..self.size {
            row.digits_mut(column).zip(self.entry(slot, column)).for_each(|(own, digit)| *own = digit);
        }
        row.measure(self.level);
        self.rows[side] = row;
        self.pair[side] = slot;
    }

    /// Selects two open slots whose entry is nearly the largest between either and any open slot, by a rook's moves
    /// from `start`. If the pivot must be `dominant`, it gives up when their rows hold an entry over four times as large.
    pub fn find_pivot(&mut self, start: usize, is_open: &[bool], dominant: bool) -> Option<[usize; 2]> {
        let best = |row: &Row| {
            let open = (0..is_open.len()).filter(|&slot| is_open[slot]);
            open.max_by_key(|&slot| row.sizes[slot]).unwrap_or(start)
        };
        let will_do = |row: &Row, slot: usize| {
            row.sizes[slot] > NO_SIZE && (!dominant || row.largest <= row.sizes[slot] + TOLERANCE)
        };
        self.select(0, start);
        let mut partner = best(&self.rows[0]);
        while will_do(&self.rows[0], partner) {
            self.select(1, partner);
            let row = &self.rows[1];
            partner = best(row);
            if row.sizes[partner] <= row.sizes[self.pair[0]] + ROOK_SLACK {
                return will_do(row, self.pair[0]).then_some(self.pair);
            }
            self.rows.swap(0, 1);
            self.pair.swap(0, 1);
        }
        None
    }

    /// The floor of the binary logarithm of the entry between the selected pair.
    pub fn pivot_twos(&self) -> i64 {
        self.rows[0].sizes[self.pair[1]].div_euclid(BIT)
    }

    /// Eliminates the selected pair from the other entries. The caller then removes each of its slots that has no border.
    ///
    /// A *border* is a sign. It hands the slot to a new variable, whose only entry was `sign * 2^border_twos`, in the row
    /// of the old one. Once all old variables are gone, the borders hold entries of the inverse.
    pub fn eliminate(&mut self, borders: [Option<f64>; 2], border_twos: i64) -> Result<(), Overflow> {
        let pivot_twos = self.pivot_twos();
        let [x, y] = &mut self.rows;
        let pivot = x.sizes[self.pair[1]];
        if pivot == NO_SIZE {
            return Err(Overflow(self.limbs * LIMB_BITS));
        }
        let mut balance = (x.largest - pivot) / BIT + 1;
        let mut largest = y.largest.div_euclid(BIT) + 1;
        if borders[0].is_some() {
            balance = balance.max(border_twos - pivot_twos);
        }
        if borders[1].is_some() {
            largest = largest.max(border_twos + 1);
        }
        self.balance = balance;
        self.peak = self.peak.max(largest + balance);
        if largest + balance > -2 {
            return Err(Overflow((largest + balance + 2) as usize));
        }
        y.shift(balance as usize, self.level);
        let divisor: Vec<f64> = y.digits_mut(self.pair[0]).map(|digit| -std::mem::take(digit)).collect();
        x.digits_mut(self.pair[1]).for_each(|digit| *digit = 0.0);
        borders[0].into_iter().for_each(|sign| x.set_power(self.pair[0], sign, border_twos));
        borders[1].into_iter().for_each(|sign| y.set_power(self.pair[1], sign, border_twos + balance));
        x.divide(&divisor, self.level);
        for side in (0..2).filter(|&side| borders[side].is_some()) {
            self.clear(self.pair[side]);
        }
        // A step adds at most 2 (limbs + 2) 2^42 to a digit, and 2^53 holds a little over 2,000 such units.
        if (self.steps + 1) * (self.limbs + 2) > 1000 {
            self.carry();
        }
        self.steps += 1;
        let is_spent = |slot: &usize| (0..2).any(|side| self.pair[side] == *slot && borders[side].is_none());
        let live = self.size - (0..self.size).rev().take_while(is_spent).count();
        dispatch!(self.level, simd => update(simd, &mut self.tiles, live, &self.rows));
        Ok(())
    }

    /// For each other slot, the multiples of the pair's two rows that the last step added to its row. They are within
    /// 2^-46 of those of the matrix for which the step was exact, and at most 8, if the pivot was dominant.
    pub fn multipliers(&mut self) -> impl Fn(usize) -> [f64; 2] {
        self.rows[0].measure(self.level);
        let [x, y] = &self.rows;
        let scaled =
            |(mantissa, twos): (f64, i64), more: i64| mantissa * power_of_two((twos + more).clamp(-500, 500));
        let (pivot, pivot_twos) = y.approximate(self.pair[0]);
        let balance = self.balance;
        move |slot| [-scaled(y.approximate(slot), -pivot_twos) / pivot, -scaled(x.approximate(slot), balance)]
    }
}

/// Adds `y[k] x[l] - x[k] y[l]` to each entry `(k, l)` of the first `size` rows.
#[inline(always)]
fn update<S: Simd>(simd: S, tiles: &mut [Digits], size: usize, [x, y]: &[Row; 2]) {
    let limbs = x.limbs;
    let chunks = || x.digits.chunks_exact(limbs).zip(y.digits.chunks_exact(limbs));
    let mut tiles = tiles.chunks_exact_mut(LANES * limbs);
    for (index, down) in chunks().enumerate().take(size.div_ceil(LANES)) {
        for (across, tile) in chunks().take(index + 1).zip(&mut tiles) {
            let (upper, lower) = tile.split_at_mut(BAND * limbs);
            update_band::<S, 0>(simd, upper, down, across);
            if index * LANES + BAND < size {
                update_band::<S, BAND>(simd, lower, down, across);
            }
        }
    }
}

/// Updates the rows of a tile from its `FIRST` on, given `x` and `y` for its rows and for its columns.
#[inline(always)]
fn update_band<S: Simd, const FIRST: usize>(
    simd: S,
    band: &mut [Digits],
    (x_down, y_down): (&[Digits], &[Digits]),
    (x_across, y_across): (&[Digits], &[Digits]),
) {
    let limbs = x_down.len();
    for limb in 1..limbs {
        let mut sums = [f64x8::splat(simd, 0.0); BAND];
        for row in 0..BAND {
            sums[row] = band[row * limbs + limb].load(simd);
        }
        let down = x_down[..limb].iter().zip(&y_down[..limb]);
        let across = x_across[..limb].iter().zip(&y_across[..limb]).rev();
        for ((x_down, y_down), (x_across, y_across)) in down.zip(across) {
            for row in 0..BAND {
                sums[row] = x_across.load(simd).mul_add(y_down.0[FIRST + row], sums[row]);
            }
            for row in 0..BAND {
                sums[row] = (-y_across.load(simd)).mul_add(x_down.0[FIRST + row], sums[row]);
            }
        }
        for row in 0..BAND {
            band[row * limbs + limb].store(sums[row]);
        }
    }
}
