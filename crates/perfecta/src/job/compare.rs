//! Every method on one model, against a clock. No plan ever depends on the outcome.

use std::fmt;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::{Request, Run};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::method::{Method, Options};
use crate::model::Model;

/// The cells of the run that each method plans for.
const CELLS: usize = 1 << 24;
/// How long each method draws rows.
const TRIAL: Duration = Duration::from_millis(250);
/// A method that has no row after this many times its share of the clock is stopped.
const GRACE: u32 = 20;

/// The measured speed of every method on one model, the fastest first.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// One entry per method.
    pub methods: Vec<Timing>,
}

/// How one method fared, on one core.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Timing {
    /// The method.
    pub method: &'static str,
    /// The rows that it drew per second once it was set up, or `None` if it drew none.
    pub rows_per_second: Option<f64>,
    /// The seconds that planning and building tables took, if it drew rows.
    pub setup_seconds: Option<f64>,
    /// What it did, or why it drew no rows.
    pub note: String,
}

/// Lets each method that applies draw rows on one core for about a quarter of a second.
///
/// The options' method is ignored, and their chain and epsilon go to the lazy sampler alone.
pub fn compare(model: &Model, options: &Options, control: &Control) -> Result<Comparison> {
    compare_for(model, options, TRIAL, control)
}

fn compare_for(model: &Model, options: &Options, each: Duration, control: &Control) -> Result<Comparison> {
    let mut methods = Vec::new();
    for method in Method::all() {
        let common = Options { memory: options.memory, effort: options.effort, ..Options::default() };
        let options =
            Options { method: Some(method), ..if method == Method::LAZY { options.clone() } else { common } };
        let (caller, start) = (control.clone(), Instant::now());
        let limit = each.saturating_mul(GRACE).max(Duration::from_secs(2));
        let timed = Control::default()
            .with_threads(1)
            .with_simd(control.simd)
            .with_poll(move || caller.check().is_err() || start.elapsed() > limit);
        let mut timing =
            Timing { method: method.name(), rows_per_second: None, setup_seconds: None, note: String::new() };
        match measure(model, &options, each, &timed, &mut timing) {
            Ok(()) => {}
            Err(Error::Cancelled) if timing.rows_per_second.is_some() => {}
            Err(Error::Cancelled) => timing.note = format!("no row within {:.0} s", limit.as_secs_f64()),
            Err(Error::OutOfReach(reason)) => timing.note = reason.summary,
            Err(error) => return Err(error),
        }
        control.check()?;
        methods.push(timing);
    }
    methods.sort_by(|a, b| b.rows_per_second.unwrap_or(0.0).total_cmp(&a.rows_per_second.unwrap_or(0.0)));
    Ok(Comparison { methods })
}

/// Fills in the timing. Drawing ends in [`Error::Cancelled`] once its time is up.
fn measure(
    model: &Model,
    options: &Options,
    each: Duration,
    control: &Control,
    timing: &mut Timing,
) -> Result<()> {
    let (start, rows) = (Instant::now(), (CELLS / model.labels().len()).max(1) as u64);
    let plan = Request::new(model).rows(rows).options(options.clone()).plan(control)?;
    let telling = plan.parts().max_by_key(|part| (part.method.is_none(), part.variables));
    timing.note =
        telling.map_or("every variable has one possible value", |part| &part.methods[0].note).into();
    if plan.check_reach().is_err() {
        return Ok(());
    }
    let run = Run::new(plan, 0, control)?;
    let setup = start.elapsed();
    let start = Instant::now();
    let mut drawn = 0;
    loop {
        let count = |batch: usize| {
            drawn += batch;
            timing.rows_per_second = Some(drawn as f64 / start.elapsed().as_secs_f64().max(1e-9));
            timing.setup_seconds = Some(setup.as_secs_f64());
            if start.elapsed() < each { Ok(()) } else { Err(Error::Cancelled) }
        };
        run.stream(0..rows, control, |batch| Ok(batch.len()), count)?;
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.methods.iter().map(|timing| timing.method.len()).max().unwrap_or(0);
        writeln!(out, "{:width$}  {:>12}  {:>9}", "method", "rows/s", "set-up")?;
        for Timing { method, rows_per_second, setup_seconds, note } in &self.methods {
            let speed = rows_per_second
                .map_or("-".into(), |speed| format!("{speed:.*}", if speed < 100.0 { 2 } else { 0 }));
            let setup = setup_seconds.map_or("-".into(), |seconds| format!("{seconds:.3} s"));
            writeln!(out, "{method:width$}  {speed:>12}  {setup:>9}  {note}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::LabelledGraph;

    #[test]
    fn methods_that_apply_get_a_speed_and_the_others_a_reason() {
        let model = Model::coloring(&LabelledGraph::generate("petersen").unwrap(), 10).unwrap();
        let run = |control| compare_for(&model, &Options::default(), Duration::from_millis(5), control);
        let control = Control::default();
        let comparison = run(&control).unwrap();
        let of = |name| comparison.methods.iter().find(|timing| timing.method == name).unwrap();
        assert_eq!(comparison.methods.len(), Method::all().count());
        assert!(of("cftp").rows_per_second.is_some() && of("cluster").rows_per_second.is_none());
        assert!(comparison.to_string().contains("hard constraints"), "{comparison}");
        control.cancel();
        assert_eq!(run(&control), Err(Error::Cancelled));
    }
}
