//! Sharing out the 2^32 values of a draw among the values of a variable.
//!
//! Each value gets a *cell* that holds at least its chance of the `scale`, and that holds at most so much once the
//! *margin* on each side of each threshold between cells is left out. A row that meets no margin is kept at once, and
//! the others go to [`super::correction`].

/// The number of values of a draw.
pub(super) const UNITS: f64 = (1u64 << 32) as f64;

/// The cells of one step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cells {
    /// What each cell gets beyond its share of the scale. A threshold is off by under half of this.
    padding: u32,
    values: u32,
}

impl Cells {
    /// The cells for running sums of chances that are within `error` of the truth.
    pub fn new(values: usize, error: f64, least_padding: u32) -> Self {
        // Rounding a threshold to a whole number moves it by a half, and the product before that by far less.
        let padding = (2 * (1 + (0.51 + error * UNITS) as u32)).max(least_padding);
        assert!(f64::from(padding) * (values as f64) < UNITS, "the limits on a model keep errors small");
        Self { padding, values: values as u32 }
    }

    /// The units that are shared out by chance.
    #[inline(always)]
    pub fn scale(self) -> f64 {
        UNITS - f64::from(self.padding * self.values)
    }

    #[inline(always)]
    pub fn margin(self) -> u32 {
        2 * self.padding
    }

    /// Where the cell of a value ends, given the chance of it or an earlier one.
    #[inline(always)]
    pub fn threshold(self, value: usize, chance: f64) -> u32 {
        // Adding 2^52 rounds to a whole number and leaves it in the low bits.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let start = ROUNDER + f64::from(self.padding) * (value + 1) as f64;
        (chance * self.scale() + start).to_bits() as u32
    }

    /// The units of a value's cell, and those among them that are in no margin.
    pub fn cell(self, value: usize, thresholds: &[u32]) -> [std::ops::Range<i64>; 2] {
        let start = value.checked_sub(1).map(|before| i64::from(thresholds[before]));
        let end = thresholds.get(value).copied().map(i64::from);
        let margin = i64::from(self.margin());
        [0, margin]
            .map(|inset| start.map_or(0, |start| start + inset)..end.map_or(1 << 32, |end| end - inset))
    }
}
