//! Finding the cheapest pair of a chain and a certificate.

use super::sweep::{self, SweepProposal};
use super::{BruteForce, walk};
use crate::certificate::{CERTIFICATES, Certificate, CertificateRequest, Influences, Rarity, Width};
use crate::chain::{Ramp, SWEEP, Schedule};
use crate::choice::{Answer, Chooser};
use crate::error::Result;
use crate::kernel;
use crate::method::{Offer, Problem};
use crate::model::System;

/// Once a certificate has made an offer, one more may spend this share of the best offer's cost. At effort 1 it may
/// spend no more than a fixed amount, or so many times the method's budget.
const SHARE: f64 = 0.05;
const LONGEST_SEARCH: f64 = 2e9;
const MOST_BUDGETS: f64 = 8.0;
/// The mean degree from which a binary system's influences are costly and seldom contract, so they are tried last.
const DENSE_DEGREE: f64 = 32.0;
/// No step of a chain is quicker than this.
const LEAST_STEP_COST: f64 = 2.0;

fn is_dense(system: &System) -> bool {
    system.mean_degree() >= DENSE_DEGREE && system.is_binary_pairwise()
}

/// A chain with a way to certify it.
#[derive(Clone, Copy)]
enum Alternative {
    /// Sweeps, certified by the influences.
    Influences,
    /// Sweeps, certified by the spectral width.
    Width,
    Walk(&'static Certificate),
}

/// The alternatives of the named chain, or of any, in the order in which they are tried.
fn alternatives(system: &System, chain: Option<&str>) -> Vec<Alternative> {
    let walks = CERTIFICATES.iter().map(|certificate| (certificate.chain, Alternative::Walk(certificate)));
    let mut all: Vec<_> =
        [(SWEEP, Alternative::Influences), (SWEEP, Alternative::Width)].into_iter().chain(walks).collect();
    all.rotate_left(usize::from(is_dense(system)));
    let is_allowed = |own: &str| chain.is_none_or(|chain| chain == own);
    all.into_iter().filter(|(own, _)| is_allowed(own)).map(|(_, alternative)| alternative).collect()
}

/// The cheapest offer of the named chain, or of any. `chooser` keeps the answers from one budget to the next.
pub(super) fn choose_certificate(
    chooser: &mut Option<Chooser<Offer>>,
    problem: &Problem,
    brute_force: &BruteForce,
    chain: Option<&str>,
) -> Result<Answer<Offer>> {
    let alternatives = alternatives(problem.system, chain);
    let request = CertificateRequest::new(problem.system, problem.budget, problem.memory, problem.control);
    let mut certifier = Certifier { brute_force, request, rarity: None, is_named: chain.is_some() };
    let longest = (LONGEST_SEARCH * problem.options.effort).max(MOST_BUDGETS * problem.budget);
    let allowed = |own: Option<&Offer>| {
        own.map_or(problem.budget, |own| longest.min(SHARE * own.cost.min(problem.ceiling())))
    };
    let chooser = chooser.get_or_insert_with(|| Chooser::new(alternatives.len()));
    let answer = chooser.resume(allowed, |turn| {
        let problem = problem.narrowed(turn.budget, turn.best);
        certifier.ask(alternatives[turn.candidate], &problem, turn.best.is_some())
    })?;
    Ok(match (answer, chain) {
        (Answer::Yes(offer), _) if !offer.cost.is_finite() => {
            Answer::No(format!("{}, which is out of reach", offer.summary))
        }
        (Answer::NotApplicable(_), Some(chain)) => {
            Answer::NotApplicable(format!("the {chain} chain has no certificate for this kind of model"))
        }
        (answer, _) => answer,
    })
}

/// What the alternatives share.
struct Certifier<'a> {
    brute_force: &'a BruteForce,
    request: CertificateRequest<'a>,
    rarity: Option<Rarity>,
    is_named: bool,
}

impl Certifier<'_> {
    /// `is_certified` says that another alternative has made an offer.
    fn ask(
        &mut self,
        alternative: Alternative,
        problem: &Problem,
        is_certified: bool,
    ) -> Result<Answer<Offer>> {
        self.request.budget = problem.budget;
        let system = problem.system;
        match alternative {
            Alternative::Influences => {
                let first_budget = sweep::first_budget(system).max(Influences::cost(system));
                if (is_certified || is_dense(system)) && problem.budget < first_budget {
                    return Ok(Answer::needs(first_budget));
                }
                sweep::consider(problem, self.brute_force)
            }
            // On a sparse graph, the width does better than the influences only where those fail.
            Alternative::Width if is_certified && !is_dense(system) => Ok(Answer::slower()),
            Alternative::Width => self.request.width()?.and_then(|width| Ok(self.by_width(problem, width))),
            Alternative::Walk(certificate) => Ok(match self.by_gap(problem, certificate)? {
                // The failure of a certificate that another outreaches tells the user nothing.
                Answer::No(reason) if !self.is_named && !certificate.is_widest => {
                    Answer::NotApplicable(reason)
                }
                answer => answer,
            }),
        }
    }

    fn by_gap(&mut self, problem: &Problem, certificate: &Certificate) -> Result<Answer<Offer>> {
        // No gap is above 1/n, and only entropy avoids order n steps per variable.
        let variables = problem.system.len() as f64;
        let start_e_folds = if certificate.is_near_linear { 0.0 } else { 0.25 * variables };
        let least_steps = variables * (start_e_folds - self.brute_force.epsilon.ln());
        if LEAST_STEP_COST * least_steps * problem.rows as f64 >= problem.ceiling() {
            return Ok(Answer::Slower("other chains cannot be the cheapest".into()));
        }
        (certificate.prove)(&self.request)?.and_then(|gap| {
            let rarity = match gap.ln_rarest {
                Some(rarest) => Rarity { rarest, start: rarest },
                None => *self.rarity.get_or_insert_with(|| Rarity::of(problem.system)),
            };
            walk::offer(problem, self.brute_force, certificate, gap, rarity).map(Answer::Yes)
        })
    }

    fn by_width(&self, problem: &Problem, width: Width) -> Answer<Offer> {
        let Problem { system, rows, .. } = *problem;
        let brute_force = self.brute_force.clone();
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
            return Answer::No(format!("the {certificate} certificate needs {sweeps:.0e} sweeps"));
        }
        let kernel = is_dense
            .then(|| kernel::two_block(system, rows))
            .flatten()
            .unwrap_or_else(|| kernel::heat_bath(system, rows));
        let summary = format!(
            "the {certificate} certificate holds for {sweeps} heat-bath sweeps, at a spectral width of {}",
            width.shown()
        );
        let schedule = Schedule { scan, ramp: Ramp { stages: 1 }, sweeps: sweeps as u32 };
        let cost = sweeps * kernel.cost(rows);
        let proposal = SweepProposal { system: system.clone(), kernel, schedule, brute_force };
        let offer = proposal.offer(certificate, cost, summary).detail("spectral_width", width.shown());
        Answer::Yes(self.brute_force.complete(offer, rows, sweeps * system.len() as f64))
    }
}
