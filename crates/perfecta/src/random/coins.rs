//! Exact coins and choices for code that runs forward once and never replays its draws.

use super::{Bits, Key, Purpose, Uniform};
use crate::control::Control;
use crate::error::Result;
use crate::real::{Enclosure, Interval};

/// A stream of randomness that is read once, in order. It serves one row, or a block whose rows are drawn in turn.
pub struct Coins<'a> {
    /// Raw bits and uniform choices.
    pub bits: Bits,
    key: Key,
    row: usize,
    /// Set for coins that are apart from those of the rows.
    purpose: Option<Purpose>,
    refinements: u64,
    control: &'a Control,
}

impl<'a> Coins<'a> {
    /// The coins of a row, below 4096, of the block that has this key. A block with one stream uses row 0.
    pub fn new(key: Key, row: usize, control: &'a Control) -> Self {
        let bits = Bits::new(key.address(Purpose::Update, 0, row as u64), control.simd);
        Self { bits, key, row, purpose: None, refinements: 0, control }
    }

    /// The coins of one sweep, counted from 1, for code that replays it. They give prefixes only: the rest of a number
    /// lies at [`Key::refinement`].
    pub(crate) fn of_sweep(key: Key, sweep: u32, control: &'a Control) -> Self {
        Self {
            bits: Bits::new(key.address(Purpose::Update, sweep, 0), control.simd),
            ..Self::new(key, 0, control)
        }
    }

    /// Coins that are independent of those of every row of the block.
    pub(crate) fn for_purpose(purpose: Purpose, key: Key, control: &'a Control) -> Self {
        let bits = Bits::new(key.address(purpose, 0, 0), control.simd);
        Self { bits, key, row: 0, purpose: Some(purpose), refinements: 0, control }
    }

    /// The control that these coins were made with.
    pub fn control(&self) -> &'a Control {
        self.control
    }

    /// Bounds on a fresh uniform number from its first bits. If they do not settle the draw, [`Coins::refine`]
    /// gives the whole number.
    #[inline]
    pub fn prefix(&mut self) -> Interval {
        let (units, unit) = (f64::from(self.bits.u32() >> (32 - self.length())), self.unit());
        Interval { low: units * unit, high: (units + 1.0) * unit }
    }

    /// The uniform number of which this was a prefix. Call it at most once per prefix.
    #[cold]
    pub fn refine(&mut self, prefix: Interval) -> Uniform<'a> {
        self.refinements += 1;
        let tail = match self.purpose {
            Some(purpose) => self.key.address(purpose, 0, self.refinements),
            None => {
                self.key.refinement(self.refinements as u32, (self.refinements >> 32) as usize, self.row, 0)
            }
        };
        Uniform::new((prefix.low / self.unit()) as u32, self.length(), tail, self.control)
    }

    /// A coin of chance exactly `p`. `rough` encloses `p`, and `refined` encloses it to a given precision.
    #[inline]
    pub fn flip(&mut self, rough: Interval, mut refined: impl FnMut(usize) -> Enclosure) -> Result<bool> {
        self.try_flip(rough, |precision| Ok(refined(precision)))
    }

    /// Like [`Coins::flip`], where refining takes long enough to be cancelled.
    #[inline]
    pub fn try_flip(
        &mut self,
        rough: Interval,
        refined: impl FnMut(usize) -> Result<Enclosure>,
    ) -> Result<bool> {
        let u = self.prefix();
        if u.high <= rough.low || u.low >= rough.high {
            return Ok(u.high <= rough.low);
        }
        self.refine(u).is_below(rough, refined)
    }

    #[inline]
    fn length(&self) -> u32 {
        if self.control.coarse { 3 } else { 32 }
    }

    #[inline]
    fn unit(&self) -> f64 {
        if self.control.coarse { 0.125 } else { 1.0 / 4_294_967_296.0 }
    }
}
