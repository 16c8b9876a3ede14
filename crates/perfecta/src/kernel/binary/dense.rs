//! Dense couplings as a matrix of 16-bit whole numbers.
//!
//! The unit is such that the sum of an output's gains stays within 16 bits whichever inputs are 1. Sums are then
//! exact, and what rounding the gains has lost is known in advance. Those losses are kept too, to eight more bits, for
//! the few draws that need them.

use super::couplings::{Couplings, LOGITS, TABLE_ERROR};
use crate::chain::CELLS;
use crate::simd::*;

/// The outputs in a word.
pub(super) const LANES: usize = 32;
/// The most inputs. With more, too few draws are settled by 16 bits.
pub(super) const MOST_INPUTS: usize = 8192;
/// The parts of a unit in which losses are counted.
const FINE: f64 = 254.0;
/// In units, more than any finite logit and any sum together.
const FAR: f64 = (1 << 29) as f64;

pub(super) struct Dense {
    /// The words of one input's gains on all outputs.
    pub words: usize,
    matrix: Vec<Word>,
    /// The sums when every input is 0.
    start: Vec<Word>,
    unit: f64,
    /// The logit of each border between cells, in units.
    logits: Box<[i32; CELLS + 1]>,
    /// For each output, what to add to its sum to stay below its log-odds, and above, with a unit to spare.
    brackets: Vec<[i32; 2]>,
    /// For each output, the log-odds that a sum of 0 stands for, and its losses input by input.
    offsets: Vec<f64>,
    losses: Vec<i8>,
}

impl Dense {
    /// The finite gains of `inputs`, which must hold every neighbour of `outputs`. Rows are padded to `strip` words.
    pub fn new(couplings: &Couplings, inputs: &[u32], outputs: &[u32], strip: usize) -> Self {
        let words = outputs.len().div_ceil(LANES).next_multiple_of(strip);
        let (mut matrix, mut start) =
            (vec![Word::default(); inputs.len() * words], vec![Word::default(); words]);
        let (mut places, mut losses) =
            (vec![0; couplings.bases.len()], vec![0; outputs.len() * inputs.len()]);
        inputs.iter().enumerate().for_each(|(place, &u)| places[u as usize] = place);
        let span = |&v: &u32| couplings.row(v as usize).1.iter().map(|gain| gain.abs()).sum::<f64>();
        let unit =
            outputs.iter().map(span).fold(0.1, f64::max) / (usize::from(u16::MAX) - 1 - inputs.len()) as f64;
        let nearest = |number: f64| (number + 0.5f64.copysign(number)) as i32;
        let (entries, starts): (&mut [u16], &mut [u16]) =
            (bytemuck::cast_slice_mut(&mut matrix), bytemuck::cast_slice_mut(&mut start));
        let (mut brackets, mut offsets) = (Vec::new(), Vec::new());
        for (output, v) in outputs.iter().map(|&v| v as usize).enumerate() {
            let ((neighbors, gains), mut least, mut lost) = (couplings.row(v), 0, [0.0; 2]);
            for (&u, gain) in neighbors.iter().zip(gains) {
                let (place, whole) = (places[u as usize], nearest(gain / unit));
                let loss = gain / unit - f64::from(whole);
                entries[place * words * LANES + output] = whole as u16;
                losses[output * inputs.len() + place] = nearest(loss * FINE) as i8;
                (least, lost) = (least + whole.min(0), [lost[0] + loss.min(0.0), lost[1] + loss.max(0.0)]);
            }
            starts[output] = -least as u16;
            offsets.push(couplings.bases[v] + f64::from(least) * unit);
            let (offset, margin) =
                (offsets[output] / unit, (2.0 * couplings.errors[v] + TABLE_ERROR) / unit + 1.0);
            let ends = [(offset + lost[0] - margin).floor(), (offset + lost[1] + margin).ceil()];
            brackets.push(ends.map(|end| end.clamp(-FAR, FAR) as i32));
        }
        let logits =
            Box::new(LOGITS.map(|logit| nearest((f64::from(logit) / unit).clamp(-2.0 * FAR, 2.0 * FAR))));
        Self { words, matrix, start, unit, logits, brackets, offsets, losses }
    }

    /// The mean cost of the draws that 16 bits leave open, for couplings of about one over the root of the degree.
    pub fn doubt_cost(degree: f64) -> f64 {
        (5e-4 + 6e-7 * degree * degree.sqrt()).min(1.0) * (100.0 + 0.2 * degree)
    }

    /// The sums when these inputs are 1, `STRIP` words at a time.
    #[inline(always)]
    pub fn sum<S: Simd, const STRIP: usize>(&self, simd: S, ones: &[u16], sums: &mut [Word]) {
        for (strip, sums) in sums.as_chunks_mut::<STRIP>().0.iter_mut().enumerate() {
            let mut totals = [u16x32::splat(simd, 0); STRIP];
            for word in 0..STRIP {
                totals[word] = self.start[strip * STRIP + word].load(simd).bitcast();
            }
            for &input in ones {
                let gains = &self.matrix[usize::from(input) * self.words + strip * STRIP..][..STRIP];
                for word in 0..STRIP {
                    totals[word] += gains[word].load(simd).bitcast::<u16x32<S>>();
                }
            }
            for word in 0..STRIP {
                sums[word] = Word(totals[word].bitcast::<u32x16<S>>().to_array());
            }
        }
    }

    /// One input's gains on all outputs.
    #[inline(always)]
    pub fn row(&self, input: usize) -> &[Word] {
        &self.matrix[input * self.words..][..self.words]
    }

    /// Whether a sum makes an output 1 for a uniform number between two borders, and whether that is certain.
    #[inline(always)]
    pub fn decide(&self, output: usize, sum: u16, [below, above]: [usize; 2]) -> (u16, bool) {
        let ([low, high], sum) = (self.brackets[output], i32::from(sum));
        let (is_one, is_zero) = (sum >= self.logits[above] - low, sum <= self.logits[below] - high);
        (is_one.into(), is_one != is_zero)
    }

    /// An output's log-odds given its sum and the inputs, and a bound on their error beyond that of the couplings.
    #[cold]
    #[inline(never)]
    pub fn sharpen(&self, level: SimdLevel, output: usize, sum: u16, inputs: &[u16]) -> (f64, f64) {
        let (losses, mut lost) = (&self.losses[output * inputs.len()..][..inputs.len()], 0);
        dispatch!(level, _ => for (&loss, &input) in losses.iter().zip(inputs) {
            lost += i32::from(loss) * i32::from(input as i16);
        });
        let units = f64::from(sum) + f64::from(lost) / FINE;
        (self.offsets[output] + self.unit * units, self.unit * inputs.len() as f64 * 0.501 / FINE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;
    use crate::{Ising, Model};

    #[test]
    fn the_worst_inputs_stay_within_the_margins() {
        let mut dice = Dice::new(6);
        let (graph, field) = (dice.graph(300, 20_000, -0.3, 0.3), dice.numbers(300, -2.0, 2.0).into());
        let couplings =
            Couplings::new(Model::ising(&graph, &Ising { field, ..Ising::default() }).unwrap().system());
        let all = Vec::from_iter(0..300);
        let dense = Dense::new(&couplings, &all, &all, 4);
        for (output, (_, level)) in (0..300).zip(SimdLevel::supported().into_iter().cycle()) {
            // These inputs drive one output's sum to its top or its bottom, or else its rounding error to either.
            let mut state = vec![0; 300];
            for (&u, units) in couplings
                .row(output)
                .0
                .iter()
                .zip(couplings.row(output).1.iter().map(|gain| gain / dense.unit))
            {
                let pull = [units, -units, units - units.round(), units.round() - units][output / 4 % 4];
                state[u as usize] = u16::from(pull > 0.0);
            }
            let ones = Vec::from_iter((0..300).filter(|&u| state[usize::from(u)] == 1));
            let mut sums = vec![Word::default(); dense.words];
            dispatch!(level, simd => dense.sum::<_, 4>(simd, &ones, &mut sums));
            for (v, &sum) in bytemuck::cast_slice::<Word, u16>(&sums)[..300].iter().enumerate() {
                let (truth, (sharp, margin)) =
                    (couplings.log_odds(v, &state), dense.sharpen(level, v, sum, &state));
                let [low, high] = dense.brackets[v].map(|end| f64::from(end + i32::from(sum)) * dense.unit);
                assert!(low + dense.unit <= truth && truth <= high - dense.unit && high - low < 0.1);
                assert!((sharp - truth).abs() <= margin && margin < 2e-3);
            }
        }
    }
}
