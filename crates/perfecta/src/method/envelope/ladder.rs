//! Bounds with ever larger tables, for as long as the next one is likely to repay its tuning.

use std::sync::Arc;

use super::bound::Bound;
use super::layout::Layout;
use super::proposal::Proposal;
use super::rejection::Rejection;
use super::terms::Terms;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits::check_memory;
use crate::real;

/// The most entries of a mini-bucket on the first rung, and on any.
pub(super) const FIRST_SIZE: f64 = 64.0;
const LARGEST_SIZE: f64 = (1 << 28) as f64;
/// The most doublings of the tables from one rung to the next.
const LONGEST_STRIDE: usize = 4;
/// The passes that tuning is expected to take, and the fewest and the most that it does.
pub(super) const USUAL_PASSES: f64 = 14.0;
const LEAST_PASSES: usize = 5;
const MOST_PASSES: usize = 60;
/// While no gap is known, tuning takes only half the usual passes if more would cost over this.
const BLIND_TUNING: f64 = 1.2e8;
/// Progress is judged over so many passes.
const RECENT_PASSES: usize = 3;
/// Tuning stops once a pass closes less than this share of the gap.
const LEAST_PROGRESS: f64 = 0.003;
/// The cost of a pass, for an entry of a mini-bucket, for each table that it meets, and for a mini-bucket itself.
pub(super) const CELL_COST: f64 = 2.0;
const MEETING_COST: f64 = 0.6;
const SHIFT_COST: f64 = 12.0;
pub(super) const BUCKET_COST: f64 = 600.0;
/// The bytes that tuning takes for an entry of a mini-bucket, of a message and of a shift.
const CELL_BYTES: f64 = 4.0;
const MESSAGE_BYTES: f64 = 16.0;
const SHIFT_BYTES: f64 = 80.0;
/// What a doubling of the tables is taken to leave of the gap: before that has been seen, and at best and at worst.
const USUAL_DECAY: f64 = 0.88;
const DECAYS: [f64; 2] = [0.8, 0.96];
/// Up to this size the gap falls faster, and says little of how it will go on.
const SMALL_SIZE: f64 = 512.0;
const SMALL_DECAY: f64 = 0.7;
/// The share of the entries that grow with the limit. The others are in mini-buckets that have room to spare.
const GROWING_SHARE: f64 = 0.6;
/// A layout is tuned only if it has so many times the entries of the best.
const LEAST_GROWTH: f64 = 1.2;
/// The share of a rung's cost that is spent on trying layouts for it.
const LAYOUT_SHARE: f64 = 0.2;
/// A rung is made only if it is expected to cut the rest of the job to this share.
const WORTHWHILE: f64 = 0.85;

/// A tuned bound.
pub(super) struct Rung {
    pub sampler: Arc<Rejection>,
    /// The entries of its largest mini-bucket.
    pub largest: f64,
    /// The limit on those that it was made for, or their mean if the terms have forced that higher.
    size: f64,
    price: Price,
    is_whole: bool,
}

/// What a layout takes.
#[derive(Clone, Copy, Default)]
struct Price {
    cells: f64,
    /// The part of the cost of a pass that is due to the number of tables, and the part that is due to their size.
    overhead: f64,
    arithmetic: f64,
    bytes: f64,
}

/// A rung that might be made.
#[derive(Clone, Copy)]
pub(super) struct Forecast {
    /// The limit on a mini-bucket, and the cost, of the next rung on the way to it.
    pub size: f64,
    pub next_cost: f64,
    /// The cost of tuning it and of drawing all rows.
    pub total_cost: f64,
}

pub(super) struct Ladder {
    terms: Arc<Terms>,
    rows: f64,
    memory: f64,
    /// The marginals by the last bound.
    laws: Vec<Vec<f32>>,
    /// The rung with the cheapest rows.
    pub best: Rung,
    /// The largest limit that has been tried, and the least that has proved too large for the memory.
    tried: f64,
    too_large: f64,
    decay: f64,
    /// The cost of one try at a layout.
    layout_cost: f64,
    pub spent: f64,
}

impl Price {
    fn of(terms: &Terms, layout: &Layout) -> Self {
        let mut price = Self::default();
        for step in &layout.steps {
            let cell_bytes = CELL_BYTES + MESSAGE_BYTES / f64::from(terms.sizes[step.variable]);
            for bucket in &layout.buckets[step.buckets.clone()] {
                let messages = bucket.members.iter().filter(|&&member| member >= terms.terms.len()).count();
                price.cells += bucket.cells;
                price.arithmetic += bucket.cells * (CELL_COST + MEETING_COST * messages as f64);
                price.bytes += cell_bytes * bucket.cells;
            }
            for shift in &step.shifts {
                let met: f64 = shift.ends.iter().map(|&end| layout.buckets[end].cells).sum();
                price.arithmetic += MEETING_COST * met + SHIFT_COST * shift.cells as f64;
                price.bytes += SHIFT_BYTES * shift.cells as f64;
            }
            price.overhead += BUCKET_COST * (step.buckets.len() + step.shifts.len()) as f64;
        }
        price
    }
}

/// Tunes the bound of a layout, and measures it. `before` is an earlier rung, which tells what a pass is worth.
/// Also returns the marginals and the cost.
fn make_rung(
    terms: &Arc<Terms>,
    layout: &Layout,
    size: f64,
    before: Option<(&Rejection, f64)>,
    control: &Control,
) -> Result<(Rung, Vec<Vec<f32>>, f64)> {
    let price = Price::of(terms, layout);
    let pass_cost = price.overhead + price.arithmetic;
    let goes_on = |history: &[f64]| {
        let passes = history.len();
        let Some((before, rows)) =
            before.filter(|(before, _)| passes >= LEAST_PASSES && before.gap.is_finite())
        else {
            return (passes as f64) < (BLIND_TUNING / pass_cost).clamp(USUAL_PASSES / 2.0, USUAL_PASSES);
        };
        let now = history[passes - 1];
        let progress = (history[passes - 1 - RECENT_PASSES] - now) / RECENT_PASSES as f64;
        let change = now - before.ln_bound();
        let stake = rows * before.row_cost() * real::exp(change);
        let is_gaining = progress * stake > pass_cost && progress > LEAST_PROGRESS * (before.gap + change);
        passes < MOST_PASSES && (is_gaining || change > 0.0 && (passes as f64) < USUAL_PASSES)
    };
    control.alone(USUAL_PASSES * pass_cost, |control| {
        check_memory(price.bytes as usize, || "the envelope's tables".into())?;
        let mut bound = Bound::new(terms, layout);
        let passes = bound.tune(goes_on, control)?;
        let mut laws = vec![Vec::new(); layout.steps.len()];
        for step in &layout.steps {
            laws[step.variable] = std::mem::take(&mut bound.beliefs[step.buckets.start].own);
        }
        bound.finish(control)?;
        if bound.ln() == f64::NEG_INFINITY {
            return Err(Error::Infeasible("an upper bound on the total weight is zero".into()));
        }
        let sampler = Rejection::new(Proposal::new(terms, bound), control)?;
        let spent = (passes + 1) as f64 * pass_cost + sampler.spent;
        let largest = layout.buckets.iter().map(|bucket| bucket.cells).fold(0.0, f64::max);
        let size = size.max(price.cells / layout.buckets.len() as f64);
        let rung = Rung { sampler: Arc::new(sampler), largest, size, price, is_whole: layout.is_whole() };
        Ok((rung, laws, spent))
    })
}

impl Ladder {
    /// Makes the first rung. If the memory holds no bound at all, its tables are as small as the terms allow.
    pub fn new(terms: Terms, rows: f64, memory: f64, control: &Control) -> Result<Self> {
        let terms = Arc::new(terms);
        let uniform: Vec<_> =
            terms.sizes.iter().map(|&size| vec![f32::from(size).recip(); size.into()]).collect();
        let mut size = FIRST_SIZE;
        let mut too_large = LARGEST_SIZE;
        let mut layout = Layout::new(&terms, &uniform, size, 0.0, control)?;
        while size > 1.0 && Price::of(&terms, &layout).bytes > memory {
            too_large = size;
            size /= 2.0;
            layout = Layout::new(&terms, &uniform, size, 0.0, control)?;
        }
        let (best, laws, spent) = make_rung(&terms, &layout, size, None, control)?;
        let layout_cost = layout.spent;
        let spent = spent + layout_cost;
        Ok(Self {
            terms,
            rows,
            memory,
            laws,
            best,
            tried: size,
            too_large,
            decay: USUAL_DECAY,
            layout_cost,
            spent,
        })
    }

    /// The cost of all rows from the best rung.
    pub fn cost(&self) -> f64 {
        self.rows * self.best.sampler.row_cost()
    }

    /// The rung that is expected to make the rest of the job cheapest, if that is a new one. Its tuning may take
    /// the `longest` time.
    pub fn forecast(&self, longest: f64) -> Option<Forecast> {
        let Rung { sampler, size: best_size, price, is_whole, .. } = &self.best;
        let growth = |size: f64| 1.0 + GROWING_SHARE * (size / best_size - 1.0);
        let pass_cost = |size: f64| price.overhead + price.arithmetic * growth(size);
        let tuning = |size: f64| self.layout_cost + sampler.spent + USUAL_PASSES * pass_cost(size);
        let mut best: Option<Forecast> = None;
        let mut size = *best_size;
        let mut gap = sampler.gap;
        let mut stride = Vec::new();
        while !is_whole && 2.0 * size < self.too_large && price.bytes * growth(2.0 * size) <= self.memory {
            size *= 2.0;
            if tuning(size) > longest {
                break;
            }
            gap *= if size <= SMALL_SIZE { SMALL_DECAY } else { self.decay };
            if size <= self.tried {
                continue;
            }
            stride.push(size);
            // A pilot that lost all its lanes tells nothing, but larger tables see more of the dead ends.
            let rows_cost =
                if gap.is_finite() { self.cost() * real::exp(gap - sampler.gap) } else { f64::INFINITY };
            let total_cost = tuning(size) + rows_cost;
            if best.is_none_or(|best| total_cost <= best.total_cost) {
                // Equal strides lead there.
                let strides = stride.len().div_ceil(LONGEST_STRIDE);
                let next = stride[stride.len().div_ceil(strides) - 1];
                best = Some(Forecast { size: next, next_cost: tuning(next), total_cost });
            }
        }
        best.filter(|best| best.total_cost <= WORTHWHILE * self.cost())
    }

    /// Makes the next rung of a forecast, unless it proves too large or no larger than the best.
    pub fn climb(&mut self, Forecast { size, next_cost, .. }: Forecast, control: &Control) -> Result<()> {
        let layout = Layout::new(&self.terms, &self.laws, size, LAYOUT_SHARE * next_cost, control)?;
        self.spent += layout.spent;
        let price = Price::of(&self.terms, &layout);
        if price.bytes + self.best.sampler.proposal.bytes() as f64 > self.memory {
            self.too_large = size;
            return Ok(());
        }
        self.tried = size;
        if price.cells < LEAST_GROWTH * self.best.price.cells && !layout.is_whole() {
            return Ok(());
        }
        let before = &self.best.sampler;
        let (rung, laws, spent) = make_rung(&self.terms, &layout, size, Some((before, self.rows)), control)?;
        self.laws = laws;
        self.spent += spent;
        // Both bounds are on the same Z, so their difference is free of the pilots' noise.
        let left = rung.sampler.gap / (rung.sampler.gap + before.ln_bound() - rung.sampler.ln_bound());
        if left > 0.0 && self.best.size >= SMALL_SIZE {
            let doublings = real::ln(size / self.best.size) / std::f64::consts::LN_2;
            // One doubling is too few to judge by, so the usual decay counts as two more.
            let ln_decay = (real::ln(left) + 2.0 * real::ln(USUAL_DECAY)) / (doublings + 2.0);
            self.decay = real::exp(ln_decay).clamp(DECAYS[0], DECAYS[1]);
        }
        if rung.sampler.row_cost() <= before.row_cost() {
            self.best = rung;
        }
        Ok(())
    }
}
