//! Walking several tables in step with the table of one bucket.
//!
//! A table lists its variables in the order of their steps, the first changing slowest. So every table of a bucket
//! starts with the variable that is summed out, and goes on with some of the scope. The last variables of the scope
//! make up a *tile*, which is worked on as a vector, and the others count the tiles.

use std::ops::AddAssign;

/// The most entries of a tile, for all values together.
const LARGEST_TILE: usize = 1 << 20;

/// How many of the first variables of a scope count the tiles, and the entries of a tile.
///
/// A larger tile takes longer to set up, and a smaller one is entered more often. Offsets within a tile must fit
/// 16 bits.
#[inline]
pub(crate) fn split(values: usize, radices: &[usize], entries: usize) -> (usize, usize) {
    let wanted = (4 << (entries.ilog2() / 2)).min(512).min(2048 / values);
    let (mut outer, mut tile) = (radices.len(), 1);
    while let Some(radix) = radices[..outer].last()
        && (tile * radix <= wanted
            || tile < 8 && tile * radix * values <= LARGEST_TILE && tile * radix <= 1 << 16)
    {
        (outer, tile) = (outer - 1, tile * radix);
    }
    (outer, tile)
}

/// Which entry of a table belongs to entry `j` of a tile, counted from the table's cursor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pattern {
    /// The first.
    Constant,
    /// Entry `j`.
    Run,
    /// Entry `j / 2`, which is what a sweep over binary variables meets at most steps.
    Doubled,
    /// The one given by [`Tiling::offsets`].
    Listed(usize),
}

/// A table's place at the current tile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor {
    /// Where the entries for the tile and the first value start.
    pub start: usize,
    /// The distance from one value to the next.
    pub stride: usize,
    /// The number of entries that a tile reads for one value.
    pub length: usize,
    pub pattern: Pattern,
    /// Where the cursor's moves are listed, if it has any.
    jumps: Option<usize>,
}

impl Cursor {
    /// Whether different tiles read different entries.
    pub fn moves(&self) -> bool {
        self.jumps.is_some()
    }

    /// The entries that a tile reads for one value.
    #[inline(always)]
    pub fn window(&self, value: usize) -> std::ops::Range<usize> {
        let start = self.start + value * self.stride;
        start..start + self.length
    }
}

/// The tiles of one bucket.
#[derive(Default)]
pub(crate) struct Tiling {
    /// The number of values of the variable that is summed out.
    pub values: usize,
    /// The entries of a tile, for one value.
    pub tile: usize,
    /// The entries of the message.
    pub entries: usize,
    radices: Vec<usize>,
    /// The values of the variables that count the tiles.
    digits: Vec<usize>,
    /// For each cursor and digit, how far the cursor moves when that digit goes up and the later ones wrap.
    jumps: Vec<isize>,
    offsets: Vec<u16>,
    /// The sets of variables whose offsets are listed, in that order.
    listed: Vec<u64>,
}

impl Tiling {
    /// Starts at the first tile of a bucket whose scope has these numbers of values.
    #[inline(always)]
    pub fn reset(&mut self, values: usize, radices: impl Iterator<Item = usize>) {
        self.radices.clear();
        self.radices.extend(radices);
        let entries = self.radices.iter().product();
        let (outer, tile) = split(values, &self.radices, entries);
        (self.values, self.tile, self.entries) = (values, tile, entries);
        self.digits.clear();
        self.digits.resize(outer, 0);
        self.jumps.clear();
        self.offsets.clear();
        self.listed.clear();
    }

    /// A cursor on a table that starts at `start`. Bit `i` of `held` says whether it holds variable `i` of the scope.
    #[inline(always)]
    pub fn cursor(&mut self, start: usize, held: u64) -> Cursor {
        let (outer, holds) = (self.digits.len(), |slot: &usize| held >> slot & 1 == 1);
        let length = (outer..self.radices.len()).filter(holds).map(|slot| self.radices[slot]).product();
        let pattern = if length == 1 {
            Pattern::Constant
        } else if length == self.tile {
            Pattern::Run
        } else if 2 * length == self.tile
            && self.radices.last() == Some(&2)
            && !holds(&(self.radices.len() - 1))
        {
            Pattern::Doubled
        } else {
            Pattern::Listed(self.list(held >> outer))
        };
        let jumps = (held & ((1 << outer) - 1) != 0).then_some(self.jumps.len());
        let mut stride = length;
        if let Some(first) = jumps {
            self.jumps.resize(first + outer, 0);
            for slot in (0..outer).rev() {
                let wrapped = (stride - length) as isize;
                self.jumps[first + slot] = if holds(&slot) { stride as isize - wrapped } else { -wrapped };
                stride *= if holds(&slot) { self.radices[slot] } else { 1 };
            }
        }
        Cursor { start, stride, length, pattern, jumps }
    }

    /// Lists the offsets for a table that holds these of a tile's variables, and returns where they start.
    #[inline(always)]
    fn list(&mut self, held: u64) -> usize {
        if let Some(index) = self.listed.iter().position(|&known| known == held) {
            return index * self.tile;
        }
        self.listed.push(held);
        let first = self.offsets.len();
        self.offsets.resize(first + self.tile, 0);
        let (mut done, mut stride) = (1, 1);
        for (slot, &radix) in self.radices[self.digits.len()..].iter().enumerate().rev() {
            let step = if held >> slot & 1 == 1 { stride } else { 0 };
            let (known, rest) = self.offsets[first..].split_at_mut(done);
            for digit in 1..radix {
                for (new, old) in rest[(digit - 1) * done..].iter_mut().zip(&*known) {
                    *new = old + (digit * step) as u16;
                }
            }
            (done, stride) = (done * radix, stride.max(step * radix));
        }
        first
    }

    /// The offsets of a [`Pattern::Listed`].
    #[inline(always)]
    pub fn offsets(&self, first: usize) -> &[u16] {
        &self.offsets[first..][..self.tile]
    }

    /// Moves the cursors on to the next tile, if there is one.
    #[inline(always)]
    pub fn advance<'a>(&mut self, cursors: impl Iterator<Item = &'a mut Cursor>) {
        for slot in (0..self.digits.len()).rev() {
            self.digits[slot] += 1;
            if self.digits[slot] < self.radices[slot] {
                for cursor in cursors {
                    let jump = cursor.jumps.map_or(0, |first| self.jumps[first + slot]);
                    cursor.start = cursor.start.wrapping_add_signed(jump);
                }
                return;
            }
            self.digits[slot] = 0;
        }
    }

    /// Calls `meet` on each entry of a tile with the entry of a cursor's window that belongs to it.
    #[inline(always)]
    pub fn gather<N>(&self, tile: &mut [N], pattern: Pattern, window: &[N], meet: impl Fn(&mut N, &N)) {
        match pattern {
            Pattern::Constant => {
                let factor = &window[0];
                for entry in tile {
                    meet(entry, factor);
                }
            }
            Pattern::Run => {
                for (entry, factor) in tile.iter_mut().zip(window) {
                    meet(entry, factor);
                }
            }
            Pattern::Doubled => {
                for ([even, odd], factor) in tile.as_chunks_mut().0.iter_mut().zip(window) {
                    meet(even, factor);
                    meet(odd, factor);
                }
            }
            Pattern::Listed(first) => {
                for (entry, &offset) in tile.iter_mut().zip(self.offsets(first)) {
                    meet(entry, &window[offset as usize]);
                }
            }
        }
    }

    /// Adds each entry of a tile to the entry of a window that it belongs to.
    #[inline(always)]
    pub fn scatter<N: Copy + Default + AddAssign>(&self, pattern: Pattern, tile: &[N], window: &mut [N]) {
        match pattern {
            Pattern::Constant => {
                // Eight sums side by side can be vectorised, and give the same result at every level.
                let (chunks, rest) = tile.as_chunks::<8>();
                let mut sums = [N::default(); 8];
                for chunk in chunks {
                    for lane in 0..8 {
                        sums[lane] += chunk[lane];
                    }
                }
                sums.iter().chain(rest).for_each(|&sum| window[0] += sum);
            }
            Pattern::Run => {
                for (sum, &entry) in window.iter_mut().zip(tile) {
                    *sum += entry;
                }
            }
            Pattern::Doubled => {
                for (sum, &[even, odd]) in window.iter_mut().zip(tile.as_chunks().0) {
                    *sum += even;
                    *sum += odd;
                }
            }
            Pattern::Listed(first) => {
                for (&offset, &entry) in self.offsets(first).iter().zip(tile) {
                    window[offset as usize] += entry;
                }
            }
        }
    }

    /// The entry of a window that belongs to an entry of a tile.
    #[inline(always)]
    pub fn offset(&self, pattern: Pattern, entry: usize) -> usize {
        match pattern {
            Pattern::Constant => 0,
            Pattern::Run => entry,
            Pattern::Doubled => entry / 2,
            Pattern::Listed(first) => self.offsets[first + entry] as usize,
        }
    }
}

/// The set of places in a scope that an ascending part of it takes.
#[inline(always)]
pub(crate) fn held(scope: &[u32], part: &[u32]) -> u64 {
    let mut slot = 0;
    part.iter().fold(0, |held, &step| {
        while scope[slot] != step {
            slot += 1;
        }
        held | 1 << slot
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn offsets_within_a_tile_fit_sixteen_bits() {
        assert!(super::split(2, &[30_000, 2, 3], 180_000).1 <= 1 << 16);
    }
}
