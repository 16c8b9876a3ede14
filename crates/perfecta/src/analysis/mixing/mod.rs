//! Everything that is reported about an explicit chain.

pub(super) mod absorption;
pub(super) mod classes;
pub(super) mod curve;
pub(super) mod gap;
pub(super) mod gap_search;
pub(super) mod perron;
pub(super) mod report;
pub(super) mod resolvent;
pub(super) mod spectrum;
pub(super) mod squaring;
pub(super) mod stationary;
pub(super) mod stepping;
pub(super) mod worst_starts;

use serde::Serialize;

use crate::analysis::linalg::add_multiple;
use crate::analysis::matrix::TransitionMatrix;
use crate::analysis::path_coupling::ProvedDistance;
use crate::control::Control;
use crate::error::{Error, Result, require};
use absorption::{Absorption, absorption};
use classes::{Class, Classes};
use curve::{Curve, CurveLength, MAX_CURVE_STEPS, MAX_WORST_START_STATES};
use gap::GapEstimate;
use stationary::Weights;

/// The most entries of a table with one per state and closed class.
const MAX_TABLE: usize = 20_000_000;
/// How long a periodic chain's curve is, unless a length is asked for.
const PERIODIC_STEPS: u64 = 100;

/// What to find out about the approach to the stationary law.
#[derive(Clone, Debug, PartialEq)]
pub struct MixingOptions {
    /// The total variation distance that defines the mixing time. The default is 0.25.
    pub tv: f64,
    /// The label of a state to start from, instead of the worst.
    pub start: Option<String>,
    /// Follows the curve past the mixing time until it is at most this. 0.01 suits a chart.
    pub floor: Option<f64>,
    /// Follows the curve for at least this many steps.
    pub steps: u64,
}

impl Default for MixingOptions {
    fn default() -> Self {
        Self { tv: 0.25, start: None, floor: None, steps: 0 }
    }
}

/// The structure and the speed of a chain. Whatever was left out or is in doubt is named in `notes`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Mixing {
    /// The number of states.
    pub states: usize,
    /// The label of each state.
    pub labels: Vec<String>,
    /// Whether every state can reach every other.
    pub irreducible: bool,
    /// The least common multiple of the periods of the closed classes.
    pub period: u64,
    /// Whether every stationary law is in detailed balance.
    pub reversible: bool,
    /// The communicating classes, in the order of their first states.
    pub classes: Vec<Class>,
    /// The stationary law of each closed class, over all states.
    pub stationary: Vec<Vec<f64>>,
    /// The expected time to return to each state, or `None` where it is infinite or past the range of `f64`.
    pub return_times: Vec<Option<f64>>,
    /// The fate of each transient state.
    pub absorption: Vec<Absorption>,
    /// One minus the second largest modulus of an eigenvalue.
    pub spectral_gap: f64,
    /// An estimate of the absolute error of the gap.
    pub spectral_gap_error: f64,
    /// The tolerance of the mixing time.
    pub tv: f64,
    /// The state that the mixing time and the distances start from, or `None` for the worst at each time.
    pub start: Option<String>,
    /// The first time at which the distance is at most `tv`.
    pub mixing_time: Option<u64>,
    /// The total variation distance from the limiting law at times 0, 1, and so on.
    pub distance: Vec<f64>,
    /// `(time, distance)` at some later times, if the curve is too long to list step by step.
    pub distance_later: Vec<(u64, f64)>,
    /// The name of the chain, if it is a model's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chain: Option<&'static str>,
    /// A proved bound on the distance, if the chain is a model's and one applies.
    pub bound: Option<ProvedDistance>,
    /// Remarks for the user.
    pub notes: Vec<String>,
}

pub(super) fn check_tolerance(tv: f64) -> Result<()> {
    require!((1e-300..1.0).contains(&tv), "a total variation tolerance must be in [1e-300, 1), not {tv}");
    Ok(())
}

impl TransitionMatrix {
    /// Finds the classes, stationary laws, gap, distance curve and mixing time.
    pub fn mixing(&self, options: &MixingOptions, control: &Control) -> Result<Mixing> {
        [options.tv].into_iter().chain(options.floor).try_for_each(check_tolerance)?;
        let find = |label: &String| {
            let first = self.labels().get(0);
            let unknown =
                || Error::Invalid(format!("no state has the label {label:?}; the first is {first:?}"));
            self.labels().position(label).ok_or_else(unknown)
        };
        let start = options.start.as_ref().map(find).transpose()?;
        let (n, classes) = (self.states(), Classes::of(&self.moves));
        let (closed, period) = (classes.closed().count(), classes.period());
        // Each recurrent state's share of the law of its own class.
        let (mut shares, mut reversible) = (vec![0.0; n], true);
        let converges = closed == 1 && period == 1;
        let mut gap = GapEstimate::exactly(if converges { 1.0 } else { 0.0 });
        for (index, class) in classes.list.iter().enumerate().filter(|(_, class)| class.closed || converges) {
            control.check()?;
            let moves = classes.block(&self.moves, index);
            let weights =
                if class.closed { Weights::stationary(&moves, control)? } else { Weights::balancing(&moves) };
            if class.closed {
                reversible &= weights.balanced;
                for (&x, share) in class.states.iter().zip(&weights.shares) {
                    shares[x as usize] = share.to_f64();
                }
            }
            if converges {
                // The matrix is block triangular, so its eigenvalues are those of its classes.
                gap = gap.min(GapEstimate::of(&moves, &weights, class.closed, control)?);
            }
        }
        let return_time = |share: &f64| Some(1.0 / share).filter(|time| time.is_finite());
        let mut report = Mixing {
            states: n,
            labels: self.labels().iter().map(String::from).collect(),
            irreducible: classes.list.len() == 1,
            period,
            reversible,
            return_times: shares.iter().map(return_time).collect(),
            spectral_gap: gap.value,
            spectral_gap_error: gap.error,
            tv: options.tv,
            start: options.start.clone(),
            notes: self.notes().to_vec(),
            ..Mixing::default()
        };
        report.notes.extend(gap.caveat());
        if closed * n > MAX_TABLE {
            report.notes.push(format!(
                "{closed} closed classes are too many to list stationary laws and absorption probabilities; a state's \
                 stationary probability is one over its return time"
            ));
        } else {
            for class in classes.closed() {
                let mut law = vec![0.0; n];
                class.states.iter().for_each(|&x| law[x as usize] = shares[x as usize]);
                report.stationary.push(law);
            }
            match absorption(&self.moves, &classes, control)? {
                Some(fates) => report.absorption = fates,
                None => report.notes.push(
                    "absorption is left out: it is too slow to follow, and elimination cannot serve".into(),
                ),
            }
        }
        report.classes = classes.list;
        self.add_curve(&mut report, start, options, control)?;
        Ok(report)
    }

    fn add_curve(
        &self,
        report: &mut Mixing,
        start: Option<usize>,
        options: &MixingOptions,
        control: &Control,
    ) -> Result<()> {
        let Some((target, periodic)) = report.limit_from(start) else {
            report.notes.push(
                "there is no mixing time: with several closed classes, the limit depends on the start".into(),
            );
            return Ok(());
        };
        if periodic {
            report
                .notes
                .push("there is no mixing time: a periodic chain does not converge; (P + I)/2 would".into());
        }
        if start.is_none() && self.states() > MAX_WORST_START_STATES {
            report.notes.push(format!(
                "the worst start is sought only up to {MAX_WORST_START_STATES} states; give a start to get its curve and mixing time"
            ));
            return Ok(());
        }
        let extent = CurveLength {
            tolerance: (!periodic).then_some(options.tv),
            floor: options.floor.unwrap_or(1.0),
            steps: if periodic && options.steps == 0 { PERIODIC_STEPS } else { options.steps },
        };
        let starts: Vec<usize> = start.map_or_else(|| (0..self.states()).collect(), |start| vec![start]);
        let Curve { distance, later, mixing_time } =
            Curve::of(&self.moves, &starts, &target, extent, control)?;
        let last = later.last().map_or(distance.len() as u64 - 1, |point| point.0);
        match mixing_time {
            None if !periodic => report.notes.push(format!(
                "the mixing time is more than {last} steps, which is as far as the curve was followed"
            )),
            Some(time) if time > 1 << 40 => report
                .notes
                .push("rounding leaves only the first twelve digits of the mixing time certain".into()),
            _ if last < options.steps => {
                report.notes.push(format!("the curve of so large a chain ends after {MAX_CURVE_STEPS} steps"))
            }
            _ => {}
        }
        (report.distance, report.distance_later, report.mixing_time) = (distance, later, mixing_time);
        Ok(())
    }
}

impl Mixing {
    /// Every computed `(time, distance)`, ascending in time.
    pub fn curve(&self) -> impl Iterator<Item = (u64, f64)> {
        (0..).zip(self.distance.iter().copied()).chain(self.distance_later.iter().copied())
    }

    /// The long-run law from a start, or from all starts, and whether it gives weight to a periodic class.
    fn limit_from(&self, start: Option<usize>) -> Option<(Vec<f64>, bool)> {
        let closed = || self.classes.iter().filter(|class| class.closed);
        let chances: Vec<f64> = match (self.stationary.len(), start) {
            (1, _) => vec![1.0],
            (0, _) | (_, None) => return None,
            (_, Some(x)) => match self.absorption.iter().find(|fate| fate.state == x) {
                Some(fate) => fate.probabilities.clone(),
                None => closed().map(|class| f64::from(class.states.contains(&(x as u32)))).collect(),
            },
        };
        let mut law = vec![0.0; self.states];
        self.stationary.iter().zip(&chances).for_each(|(own, &chance)| add_multiple(&mut law, chance, own));
        let periodic = closed().zip(&chances).any(|(class, &chance)| chance > 0.0 && class.period > 1);
        chances.iter().any(|&chance| chance > 0.0).then_some((law, periodic))
    }
}
