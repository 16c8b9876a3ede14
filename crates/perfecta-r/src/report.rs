//! Scores, counts, marginals, audits and mixing times.

use perfecta::analysis::MixingOptions;
use perfecta::estimate::{Accuracy, Annotations, AuditSettings, Estimator, Marginals, Take};

use crate::draw::{observables, observed};
use crate::failure::Result;
use crate::graph;
use crate::input::Fields;
use crate::output::Output;
use crate::work::Work;

fn estimator(fields: &Fields, work: &Work) -> Result<Estimator> {
    Ok(Estimator { seed: fields.seed()?, options: fields.options()?, control: work.control.clone() })
}

fn accuracy(fields: &Fields, default: Accuracy) -> Accuracy {
    Accuracy {
        error: fields.number("error").unwrap_or(default.error),
        confidence: fields.number("confidence").unwrap_or(default.confidence),
    }
}

pub(crate) fn score(fields: &Fields, work: &mut Work) -> Result<Output> {
    let mut observer = fields.model().observer(&observables(fields)?.expect("R names the observables"));
    let states = fields.states("states")?.expect("R gives the states");
    if observer.needs_ln_z() {
        let accuracy = accuracy(fields, Accuracy::COUNT);
        let count =
            estimator(fields, work)?.normalizer(fields.model(), accuracy, |share| work.advance(share))?;
        observer.normalize(count.ln_z);
        work.note(count.caveat());
    }
    Ok(observed(&observer.observe(&states)?, &observer))
}

pub(crate) fn count(fields: &Fields, work: &Work) -> Result<Output> {
    let accuracy = accuracy(fields, Accuracy::COUNT);
    let count = estimator(fields, work)?.count(fields.model(), accuracy, |share| work.advance(share))?;
    Ok(Output::report(&count, &count))
}

/// Without `pairs`, it takes those that interact.
pub(crate) fn marginals(fields: &Fields, work: &Work) -> Result<Output> {
    let model = fields.model();
    let pairs = match fields.places("pairs") {
        Some(columns) => columns.as_chunks().0.to_vec(),
        None => Marginals::edges(model)?,
    };
    let accuracy = accuracy(fields, Accuracy::MARGINALS);
    let marginals =
        estimator(fields, work)?.marginals(model, &pairs, accuracy, |share| work.advance(share))?;
    Ok(Output::report(&marginals, &marginals))
}

pub(crate) fn audit(fields: &Fields, work: &Work) -> Result<Output> {
    let mut settings = AuditSettings { exact_rows: fields.whole("exact_rows"), ..AuditSettings::default() };
    settings.false_alarm = fields.number("false_alarm").unwrap_or(settings.false_alarm);
    settings.ordered = fields.flag("ordered").unwrap_or(settings.ordered);
    let states = fields.states("states")?.expect("R gives the states");
    let weights = fields.numbers("weights");
    let log_q = fields.numbers("log_q");
    let annotations = Annotations { counts: None, weights: weights.as_deref(), log_q: log_q.as_deref() };
    let feed = |take: &mut Take| take(&states, annotations);
    let audit = estimator(fields, work)?
        .audit_batches(fields.model(), feed, settings, |share| work.advance(share))?;
    Ok(Output::report(&audit, &audit))
}

/// Of a `matrix`, or else of the model's chain.
pub(crate) fn mixing(fields: &Fields, work: &mut Work) -> Result<Output> {
    let default = MixingOptions::default();
    let options = MixingOptions {
        tv: fields.number("tv").unwrap_or(default.tv),
        start: fields.text("start").map(String::from),
        floor: fields.number("floor"),
        steps: fields.whole("steps").unwrap_or(default.steps),
    };
    let mixing = match fields.list("matrix") {
        Some(source) => {
            let chain = graph::matrix(&source)?.transitions()?;
            work.note(chain.notes());
            chain.mixing(&options, &work.control)?
        }
        None => fields.model().mixing(fields.text("chain"), &options, &work.control)?,
    };
    Ok(Output::report(&mixing, &mixing))
}
