//! Several uniform choices from one random word.

use crate::control::Control;
use crate::random::{Bits, Coins};
use crate::real::Interval;

/// Exactly uniform, independent numbers below some counts whose product fits 64 bits.
///
/// They are the digits of one number below that product, by Lemire's multiplication with rejection (Brackett-Rozinsky
/// and Lemire, "Batched Ranged Random Integer Generation").
#[derive(Clone, Copy)]
pub(super) struct Choices<const N: usize> {
    counts: [u64; N],
    /// Whether 32 random bits are enough to make rejections rare.
    is_narrow: bool,
    /// What is left of the word must be at least this.
    surplus: u64,
}

impl<const N: usize> Choices<N> {
    /// Each count must fit 32 bits.
    pub fn new(counts: [u64; N]) -> Self {
        let product = counts.iter().try_fold(1u64, |product, &count| product.checked_mul(count));
        let product = product.expect("the limits on a model keep the product small").max(1);
        let is_narrow = product <= 1 << 27;
        let surplus = if is_narrow { 1 << 32 } else { product.wrapping_neg() } % product;
        Self { counts, is_narrow, surplus }
    }

    #[inline(always)]
    pub fn draw(&self, bits: &mut Bits) -> [u32; N] {
        if self.is_narrow {
            self.digits::<32>(|| bits.u32().into())
        } else {
            self.digits::<64>(|| bits.u64())
        }
    }

    #[inline(never)]
    pub fn fill(self, batch: &mut [[u32; N]], bits: &mut Bits) {
        batch.fill_with(|| self.draw(bits));
    }

    #[inline(always)]
    fn digits<const BITS: u32>(&self, mut word: impl FnMut() -> u64) -> [u32; N] {
        loop {
            let (mut rest, mut digits) = (word(), [0; N]);
            for place in 0..N {
                let product = u128::from(rest) * u128::from(self.counts[place]);
                (digits[place], rest) = ((product >> BITS) as u32, (product % (1 << BITS)) as u64);
            }
            if rest >= self.surplus {
                return digits;
            }
        }
    }
}

/// Steps draw their choices this many at a time, which keeps the drawing out of the loop that waits on the state.
pub(crate) const BATCH: usize = 128;

/// The sizes of the batches that make up some steps.
pub(crate) fn batches(steps: u64) -> impl Iterator<Item = usize> {
    (0..steps).step_by(BATCH).map(move |done| (steps - done).min(BATCH as u64) as usize)
}

/// The first look at a uniform number tells which of this many equal *cells* it lies in.
pub(crate) const CELLS: usize = 2048;

/// The cells that a first look cannot tell apart: one, unless comparisons are coarse.
pub(crate) fn cells_per_look(control: &Control) -> usize {
    if control.coarse { CELLS / 8 } else { 1 }
}

/// What a step of a random-site chain needs: a uniform variable, and a first look at a uniform number.
#[derive(Clone, Copy)]
pub(crate) struct Picks {
    choices: Choices<2>,
    width: usize,
}

impl Picks {
    pub fn new(variables: usize, control: &Control) -> Self {
        Self { choices: Choices::new([variables as u64, CELLS as u64]), width: cells_per_look(control) }
    }

    /// Draws a variable and a cell for each step of a batch.
    pub fn fill(&self, batch: &mut [[u32; 2]], bits: &mut Bits) {
        self.choices.fill(batch, bits);
    }

    /// The borders between which a first look puts the number of a cell.
    #[inline(always)]
    pub fn borders(&self, cell: u32) -> [usize; 2] {
        let cell = cell as usize;
        [(cell & !(self.width - 1)) % CELLS, (cell | (self.width - 1)) % CELLS + 1]
    }

    /// The prefix of the same number, which [`Coins::refine`] takes. A coarse look is one already.
    #[cold]
    pub fn prefix(self, cell: u32, coins: &mut Coins) -> Interval {
        let [low, high] = self.borders(cell).map(|border| border as f64 / CELLS as f64);
        if self.width > 1 {
            return Interval { low, high };
        }
        let (units, unit) = (f64::from(coins.bits.u32() >> CELLS.ilog2()), 1.0 / (1u64 << 32) as f64);
        Interval { low: low + units * unit, high: low + (units + 1.0) * unit }
    }
}
