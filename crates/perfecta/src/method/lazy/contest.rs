//! Finding the cheapest pair of a chain and a certificate.

use std::sync::{Arc, OnceLock};

use super::sweep::{self, Sweeps};
use super::{BruteForce, Lazy, walk};
use crate::certificate::{CERTIFICATES, Certificate, CertificateRequest, Influences, Proof, Rarity, Width};
use crate::chain::{Ramp, SWEEP, Schedule};
use crate::error::Result;
use crate::kernel;
use crate::method::{Offer, Problem, Verdict};
use crate::model::System;

/// With an offer in hand, the share of its cost that one more certificate may spend, and the most at effort 1.
const SHARE: f64 = 0.05;
const PATIENCE: f64 = 2e9;

/// Whether a binary system has so many bonds that its influences are dear and seldom contract, and are tried last.
fn is_dense(system: &System) -> bool {
    system.mean_degree() >= 32.0 && system.is_binary_pairwise()
}

#[derive(Clone, Copy)]
enum Entrant {
    /// Sweeps, certified by the influences.
    Influences,
    /// Sweeps, certified by the spectral width.
    Width,
    Walk(&'static Certificate),
}

/// The cheapest offer of the named chain, or of any.
pub(super) fn hold(problem: &Problem, brute_force: &BruteForce, chain: Option<&str>) -> Result<Verdict> {
    let system = problem.system;
    let walks = CERTIFICATES.iter().map(|certificate| (certificate.chain, Entrant::Walk(certificate)));
    let mut entrants: Vec<_> =
        [(SWEEP, Entrant::Influences), (SWEEP, Entrant::Width)].into_iter().chain(walks).collect();
    entrants.rotate_left(usize::from(is_dense(system)));
    entrants.retain(|entrant| chain.is_none_or(|chain| chain == entrant.0));
    let request = CertificateRequest::new(system, problem.budget, problem.memory, problem.control);
    let mut contest = Contest {
        problem,
        brute_force,
        request,
        rarity: None,
        best: None,
        reasons: Vec::new(),
        is_named: chain.is_some(),
    };
    let mut waiting = Vec::new();
    for (_, entrant) in entrants {
        waiting.extend(contest.enter(entrant)?.map(|needs| (entrant, needs)));
    }
    // An offer ends the planner's questions, so those who asked for more before there was one get their turn now.
    while let Some((entrant, needs)) = waiting.pop_if(|_| contest.best.is_some()) {
        if needs <= contest.budget() {
            contest.enter(entrant)?;
        }
    }
    let reason = match (contest.reasons.join("; "), chain) {
        (reasons, _) if !reasons.is_empty() => reasons,
        (_, Some(chain)) => format!("the {chain} chain has no certificate for this kind of model"),
        (_, None) => "no certificate can beat the best offer".into(),
    };
    Ok(match (contest.best, waiting.iter().map(|entry| entry.1).min_by(f64::total_cmp)) {
        (Some(offer), _) if offer.cost.is_finite() => Verdict::Offer(offer),
        (Some(offer), _) => Verdict::Refusal(format!("{}, which is out of reach", offer.summary)),
        (None, Some(needs)) => Verdict::Undecided { needs, so_far: reason },
        (None, None) => Verdict::Refusal(reason),
    })
}

struct Contest<'a> {
    problem: &'a Problem<'a>,
    brute_force: &'a BruteForce,
    request: CertificateRequest<'a>,
    rarity: Option<Rarity>,
    best: Option<Offer>,
    reasons: Vec<String>,
    is_named: bool,
}

impl Contest<'_> {
    /// The cheapest offer of any method.
    fn leader(&self) -> Option<&Offer> {
        self.best.iter().chain(self.problem.best).min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    fn ceiling(&self) -> f64 {
        self.leader().map_or(f64::INFINITY, |offer| offer.cost)
    }

    fn budget(&self) -> f64 {
        let patience = (PATIENCE * self.problem.options.effort).max(8.0 * self.problem.budget);
        if self.best.is_some() { patience.min(SHARE * self.ceiling()) } else { self.problem.budget }
    }

    /// Hears one entrant. Returns the budget that it needs, if it could not tell with this one.
    fn enter(&mut self, entrant: Entrant) -> Result<Option<f64>> {
        self.request.budget = self.budget();
        let (proof, is_told) = match entrant {
            Entrant::Influences => (self.by_influences()?, true),
            Entrant::Width => (self.by_width()?, true),
            Entrant::Walk(certificate) => (self.by_gap(certificate)?, self.is_named || certificate.is_widest),
        };
        match proof {
            Proof::Holds(offer) if self.best.as_ref().is_none_or(|best| offer.cost < best.cost) => {
                self.best = Some(offer)
            }
            Proof::Fails(reason) if is_told && !self.reasons.contains(&reason) => self.reasons.push(reason),
            Proof::Needs(needs) => {
                let reason = "some certificates were not tried in full, as they would cost too much".into();
                self.reasons.extend(Some(reason).filter(|reason| !self.reasons.contains(reason)));
                return Ok(Some(needs));
            }
            _ => {}
        }
        Ok(None)
    }

    fn by_influences(&self) -> Result<Proof<Offer>> {
        let (budget, first) = (
            self.budget(),
            sweep::first_budget(self.problem.system).max(Influences::cost(self.problem.system)),
        );
        if (self.best.is_some() || is_dense(self.problem.system)) && budget < first {
            return Ok(Proof::Needs(first));
        }
        Ok(
            match sweep::consider(
                &Problem { budget, best: self.leader(), ..*self.problem },
                self.brute_force,
            )? {
                Verdict::Offer(offer) => Proof::Holds(offer),
                Verdict::Refusal(reason) => Proof::Fails(reason),
                Verdict::Undecided { needs, .. } => Proof::Needs(needs),
            },
        )
    }

    fn by_gap(&mut self, certificate: &Certificate) -> Result<Proof<Offer>> {
        // No gap is above 1/n, no step is quicker than 2 ns, and only entropy avoids order n steps per variable.
        let (variables, e_folds) = (self.problem.system.len() as f64, -self.brute_force.epsilon.ln());
        let e_folds = e_folds + if certificate.is_near_linear { 0.0 } else { 0.25 * variables };
        if 2.0 * variables * e_folds * self.problem.rows as f64 >= self.ceiling() {
            return Ok(Proof::NotApplicable);
        }
        (certificate.prove)(&self.request)?.try_map(|gap| {
            let rarity = match gap.ln_rarest {
                Some(rarest) => Rarity { rarest, start: rarest },
                None => *self.rarity.get_or_insert_with(|| Rarity::of(self.problem.system)),
            };
            walk::offer(self.problem, self.brute_force, certificate, gap, rarity).map(Proof::Holds)
        })
    }

    fn by_width(&self) -> Result<Proof<Offer>> {
        // On a sparse graph, the width does better than the influences only where those fail.
        if self.best.is_some() && !is_dense(self.problem.system) {
            return Ok(Proof::NotApplicable);
        }
        self.request.width()?.try_map(|width| Ok(self.scan(width)))
    }

    fn scan(&self, width: Width) -> Proof<Offer> {
        let (Problem { system, rows, .. }, brute_force) = (*self.problem, self.brute_force.clone());
        let scan = system.graph().scan();
        let (sweeps, certificate) =
            width.sweeps(scan.classes.len(), brute_force.epsilon.ln() * (1.0 + 1e-13));
        let is_dense = is_dense(system);
        // With a class per variable or so, the bound is far worse than that of random sites.
        if sweeps > u32::MAX.into()
            || is_dense
                && !self.is_named
                && 8 * scan.classes.len().pow(2) > system.len()
                && scan.classes.len() > 2
        {
            return Proof::Fails(format!("the {certificate} certificate needs {sweeps:.0e} sweeps"));
        }
        let kernel = is_dense
            .then(|| kernel::two_block(system, rows))
            .flatten()
            .unwrap_or_else(|| kernel::heat_bath(system, rows));
        let summary = format!(
            "the {certificate} certificate holds for {sweeps} heat-bath sweeps, at a spectral width of {}",
            width.shown()
        );
        let (schedule, steps) = (
            Schedule { scan, ramp: Ramp { stages: 1 }, sweeps: sweeps as u32 },
            sweeps * system.len() as f64,
        );
        let (system, name) = (Arc::clone(system), kernel.name());
        let offer = Offer::new(sweeps * kernel.cost(rows), kernel.lanes(), summary, move |_| {
            let (system, kernel, schedule) = (system.clone(), kernel.clone(), schedule.clone());
            let proposal = Sweeps {
                system,
                kernel,
                schedule,
                brute_force: brute_force.clone(),
                states: OnceLock::new(),
            };
            Ok(Lazy::new(proposal, brute_force.epsilon.clone()))
        });
        let offer = offer
            .detail("chain", SWEEP)
            .detail("kernel", name)
            .detail("certificate", certificate)
            .detail("sweeps", sweeps as u64);
        let offer =
            offer.detail("stages", 1).detail("steps", steps as u64).detail("spectral_width", width.shown());
        Proof::Holds(self.brute_force.complete(offer, rows, steps))
    }
}
