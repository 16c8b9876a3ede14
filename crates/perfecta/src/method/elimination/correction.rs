//! The coin that makes up for all rounding, for the rare row that meets a margin.
//!
//! A row is drawn with a chance in proportion to `C`, the product of the sizes of its cells. Without their margins
//! they come to `L`. Between the two lies `A`, the row's weight times a constant, since the messages in the chances
//! cancel along the row. So a row that has met a margin is kept with chance `(A - L) / (C - L)`, and in all each row
//! is kept in proportion to `A`.

use super::thresholds::Thresholds;
use crate::control::Control;
use crate::error::Result;
use crate::inference::number::{Float, Number, TERM_ROUNDINGS};
use crate::inference::tables::convert::Converter;
use crate::inference::tables::schedule::Schedule;
use crate::inference::wide::Wide;
use crate::random::Uniform;
use crate::real::{Bounds, Enclosure, Exact, Interval, Weight};

/// The relative doubt that coarse comparisons give the first products.
const COARSE_DOUBT: f64 = 0.002;
/// The bits that are added to a precision, so that `1 - L / C` is known not to be zero.
const GUARD: usize = 64;

/// One row, in the terms of the argument.
struct Row<'a> {
    schedule: Schedule<'a>,
    state: Vec<u16>,
    /// For each step its scale, its cell, and its cell without margins.
    sizes: Vec<[f64; 3]>,
}

impl Row<'_> {
    /// `A` times the partition function that the pass found, `C` and `L`, and the number of factors of the first.
    fn products<N: Number>(&self, precision: usize, control: &Control) -> Result<([N; 3], usize)> {
        let mut converter = Converter::<N>::new(precision);
        let mut products = [(); 3].map(|()| converter.weight(Weight::ONE));
        let mut factors = self.sizes.len();
        for term in self.schedule.system.terms(&self.state) {
            control.check()?;
            products[0] = products[0].times(&converter.weight(term));
            factors += 1;
        }
        for sizes in &self.sizes {
            control.check()?;
            for (product, &size) in products.iter_mut().zip(sizes) {
                *product = product.times(&converter.weight(Weight::plain(size)));
            }
        }
        Ok((products, factors))
    }
}

/// Whether a row that has met a margin is thrown away. It is given by the rank of each variable's value.
pub(super) fn is_rejected(
    schedule: Schedule,
    thresholds: &Thresholds,
    ranks: &[u16],
    u: &Uniform,
    control: &Control,
) -> Result<bool> {
    let mut row = Row { schedule, state: vec![0; ranks.len()], sizes: Vec::new() };
    let mut work = Default::default();
    let mut allowed = Vec::new();
    for step in 0..ranks.len() {
        let v = schedule.tree.variable(step);
        let cells = thresholds.cells(step);
        let own = thresholds.of_row(schedule, step, |v| ranks[v], &mut work, control)?;
        let [whole, inner] =
            cells.cell(ranks[v].into(), own).map(|cell| (cell.end - cell.start).max(0) as f64);
        row.sizes.push([cells.scale(), whole, inner]);
        schedule.allowed(step, &mut allowed);
        row.state[v] = allowed[usize::from(ranks[v])];
    }
    let mut is_first = true;
    u.is_below(Interval { low: 0.0, high: 1.0 }, |precision| {
        let precision = precision + GUARD;
        let of = |number: &Wide| <Enclosure as Bounds>::of(&number.to_exact(), precision);
        let [weight, whole, inner] = if std::mem::take(&mut is_first) {
            let (products, factors) = row.products::<Wide>(0, control)?;
            let error = Wide::error(TERM_ROUNDINGS * factors as f64);
            let [weight, whole, inner] = products.each_ref().map(of);
            let weight_error = if control.coarse { COARSE_DOUBT } else { error };
            [
                around(&weight, weight_error, precision),
                around(&whole, error, precision),
                around(&inner, error, precision),
            ]
        } else {
            row.products::<Enclosure>(precision, control)?.0
        };
        let whole_times_z =
            thresholds.partition.iter().fold(whole.clone(), |product, factor| product.mul(&of(factor)));
        Ok(weight.div(&whole_times_z).complement().div(&inner.div(&whole).complement()))
    })
}

/// The numbers within a share `error` of another.
fn around(number: &Enclosure, error: f64, precision: usize) -> Enclosure {
    number.mul(&Enclosure::between(&(&Exact::ONE - &error.into()), &(&Exact::ONE + &error.into()), precision))
}
