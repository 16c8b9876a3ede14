//! Running a recursion on a vector of bounds until their sum is small enough.

use super::SLACK;
use crate::choice::Answer;
use crate::control::Control;
use crate::control::share::{self, PIECE};
use crate::error::Result;
use crate::real::ln;

/// How far a recursion may overspend to lower a count that it has certified and that is dear to the run.
const OVERDRAFT: f64 = 1e8;
/// The cost of judging a sweep, which outweighs the sweep on a tiny system.
const TURN_COST: f64 = 150.0;

/// What a certificate may spend, and what its answer is worth. Costs are nominal nanoseconds.
pub(crate) struct Allowance<'a> {
    /// What is left to spend.
    pub budget: f64,
    /// The cost to the run of one more certified sweep.
    pub sweep_cost: f64,
    /// More sweeps than this are of no use.
    pub most_sweeps: f64,
    pub control: &'a Control,
}

/// The answer of a recursion whose entries grow, or fall too slowly.
pub(crate) fn no_contraction<T>() -> Answer<T> {
    Answer::No("no certificate holds for sweeps: the influences do not contract".into())
}

/// The answer of a recursion whose budget does not cover one more sweep of this cost.
pub(super) fn out_of_budget(cost: f64) -> Answer<f64> {
    Answer::unfinished(cost, "no certificate for sweeps was found in time")
}

/// Where a recursion stands, and where it must get to.
pub(super) struct Goal {
    /// The sweeps that have been run already.
    pub done: f64,
    /// It fails once an entry passes this.
    pub runaway: f64,
    pub ln_target: f64,
    /// The cost of one of its sweeps.
    pub cost: f64,
}

/// The sweeps after which the entries, each times its `weight`, sum to at most `e^ln_target`.
///
/// `sweep` must bound from above a monotone map `F` with `F(c x) <= c F(x)` for `c <= 1`. Then entries may be raised
/// or scaled up at will, and once a sweep multiplies each by at most `r < 1`, so does every later one.
pub(super) fn decay(
    entries: &mut [f64],
    weight: impl Fn(usize) -> f64 + Sync,
    Goal { mut done, runaway, ln_target, cost }: Goal,
    allowance: &mut Allowance,
    mut sweep: impl FnMut(&mut [f64]),
) -> Result<Answer<f64>> {
    let mut before = vec![0.0; entries.len()];
    let mut ln_scale = 0.0;
    let mut best = f64::INFINITY;
    let mut sum = Change::of(entries, entries, &weight).sum;
    let mut growing = 0;
    let settle = |best: f64, otherwise| if best.is_finite() { Answer::Yes(best) } else { otherwise };
    // The last factor covers the rounding of the sum.
    let ln_excess = |sum: f64, ln_scale: f64| ln(sum) + ln_scale * (1.0 - SLACK) - ln_target + 1e-7;
    loop {
        if ln_excess(sum, ln_scale) <= 0.0 {
            return Ok(Answer::Yes(done.min(best)));
        }
        if growing >= 200 || done >= allowance.most_sweeps {
            return Ok(settle(best, no_contraction()));
        }
        let is_worth_more = best.is_finite() && best * allowance.sweep_cost >= 100.0 * cost;
        if allowance.budget < if is_worth_more { -OVERDRAFT.max(100.0 * cost) } else { cost } {
            return Ok(settle(best, out_of_budget(cost)));
        }
        allowance.control.check()?;
        allowance.budget -= cost + TURN_COST;
        // Scaling keeps the entries from underflow, and the floor keeps those that fall fastest from it.
        let scale = if sum < 1e-60 { (1u128 << 100) as f64 } else { 1.0 };
        let floor = sum * scale * 1e-60;
        share::each(entries.chunks_mut(PIECE).zip(before.chunks_mut(PIECE)), |(entries, before)| {
            for (entry, before) in entries.iter_mut().zip(before) {
                *entry = if *entry == 0.0 { 0.0 } else { (*entry * scale).max(floor) };
                *before = *entry;
            }
        });
        sweep(entries);
        done += 1.0;
        ln_scale -= ln(scale);
        let previous = sum * scale;
        let change = Change::of(&before, entries, &weight);
        if change.most > runaway || change.sum.is_nan() {
            return Ok(settle(best, no_contraction()));
        }
        let ratio = change.ratio;
        sum = change.sum;
        growing = if sum < previous { 0 } else { growing + 1 };
        let finish =
            |ratio: f64| done + (ln_excess(sum, ln_scale) / -ln(ratio) * (1.0 + SLACK)).max(0.0).ceil();
        if ratio < 1.0 - 1e-12 {
            // The sum's own rate is about the best that waiting for the ratio to settle could give.
            let certified = finish(ratio * (1.0 + SLACK));
            let gained = best - certified;
            let in_sight = certified - finish(sum / previous);
            best = best.min(certified);
            let worth =
                |sweeps: f64, more: f64| sweeps > 1e-3 * best && sweeps * allowance.sweep_cost > more * cost;
            if !(worth(gained, 1.0)
                || worth(in_sight, 10.0)
                || sum * crate::real::exp(ln_scale) > 1e-3 && done < 0.1 * best && worth(best, 1e4))
            {
                return Ok(Answer::Yes(best));
            }
        }
    }
}

/// What a sweep has made of the entries.
#[derive(Clone, Copy, Default)]
struct Change {
    /// Their weighted sum, and the largest of them.
    sum: f64,
    most: f64,
    /// The largest factor by which one has grown.
    ratio: f64,
}

impl Change {
    fn of(before: &[f64], after: &[f64], weight: &(impl Fn(usize) -> f64 + Sync)) -> Self {
        let pieces = before.chunks(PIECE).zip(after.chunks(PIECE)).enumerate();
        let changes = share::each(pieces, |(piece, (before, after))| {
            let mut change = Self::default();
            for ((&before, &entry), index) in before.iter().zip(after).zip(piece * PIECE..) {
                change.sum += entry * weight(index);
                if entry > change.ratio * before || entry > change.most {
                    std::hint::cold_path();
                    change.most = change.most.max(entry);
                    change.ratio = change.ratio.max(entry / before);
                }
            }
            change
        });
        changes.into_iter().fold(Self::default(), |all, own| Self {
            sum: all.sum + own.sum,
            most: all.most.max(own.most),
            ratio: all.ratio.max(own.ratio),
        })
    }
}
