//! The charts of a chain's approach to its stationary law.

use perfecta::analysis::{Coupling, Mixing, ProvedDistance};
use perfecta::{Error, Result};

use crate::chart::{Chart, Mark, Panel, Series};

impl Chart {
    /// The true distance curve of a chain, with its proved bound if it has one, and a coupling's estimate if given.
    pub fn mixing(report: &Mixing, coupling: Option<&Coupling>) -> Result<Self> {
        if report.distance.is_empty() {
            return Err(Error::Invalid(format!("there is no curve to plot: {}", report.notes.join("; "))));
        }
        let start = report.start.as_ref().map_or("the worst start".into(), |start| format!("{start:?}"));
        let truth = Series::new(format!("true distance from {start}"), Mark::Line, over_time(report.curve()));
        let bound = report.bound.as_ref().or(coupling.and_then(|coupling| coupling.bound.as_ref()));
        let name = report.chain.map_or("A chain".into(), |chain| format!("The {chain} chain"));
        let time = report.mixing_time.map_or(String::new(), |time| format!(": mixing time {time}"));
        let panels = vec![distances(Some(truth), coupling, bound, report.tv)];
        Ok(Self { title: format!("{name} on {} states{time}", report.states), panels })
    }

    /// A coupling's estimate of the distance, with the truth and the bound where it has them, and beside that its
    /// Hamming distance.
    pub fn coupling(report: &Coupling) -> Self {
        let truth = Series::new(
            "true distance from the worst start",
            Mark::Line,
            over_time(report.distance.iter().copied()),
        );
        let truth = (!report.distance.is_empty()).then_some(truth);
        let hamming = over_time(report.times.iter().copied().zip(report.hamming.iter().copied()));
        let hamming = Series::new(format!("mean of {} runs", report.runs), Mark::Line, hamming);
        let panels = vec![
            distances(truth, Some(report), report.bound.as_ref(), report.tv),
            Panel::new("", "steps", "Hamming distance", vec![hamming]),
        ];
        let Coupling { coupling, chain, variables, .. } = report;
        Self {
            title: format!("The {coupling} coupling of the {chain} chain on {variables} variables"),
            panels,
        }
    }
}

fn distances(
    truth: Option<Series>,
    coupling: Option<&Coupling>,
    bound: Option<&ProvedDistance>,
    tv: f64,
) -> Panel {
    let mut series = Vec::from_iter(truth);
    series.extend(coupling.map(|report| {
        let apart = over_time(report.times.iter().copied().zip(report.not_coalesced.iter().copied()));
        Series::new(format!("coupling: share of {} runs still apart", report.runs), Mark::Line, apart)
    }));
    let seen = series.iter().flat_map(|series| series.points.last()).fold(1.0, |end, point| point.0.max(end));
    // A very loose bound may run off the chart, or it would squeeze the other curves into the axis.
    let end = bound.map_or(seen, |bound| (1.3 * bound.mixing_time as f64).clamp(seen, 20.0 * seen));
    series.extend(bound.map(|bound| {
        let points =
            (0..=400).map(|point| end * f64::from(point) / 400.0).map(|t| (t, bound.distance(t).min(1.0)));
        Series::new(format!("bound, by {}", bound.source), Mark::Line, points)
    }));
    series.push(Series::new(format!("tolerance {tv:?}"), Mark::Dashed, [(0.0, tv), (end, tv)]));
    Panel { log_y: tv < 0.01, ..Panel::new("", "steps", "total variation distance", series) }
}

fn over_time(points: impl IntoIterator<Item = (u64, f64)>) -> impl Iterator<Item = (f64, f64)> {
    points.into_iter().map(|(time, value)| (time as f64, value))
}

#[cfg(test)]
mod tests {
    use perfecta::analysis::CouplingOptions;
    use perfecta::{Control, LabelledGraph, Model};

    use super::*;

    #[test]
    fn one_chart_holds_the_truth_the_estimate_and_the_bound() {
        let (graph, control) = (LabelledGraph::generate("path:3").unwrap(), Control::default());
        let model = Model::coloring(&graph, 5).unwrap();
        let coupling = model
            .couple(&CouplingOptions { true_distance: true, ..Default::default() }, 1, &control)
            .unwrap();
        let mixing = model.mixing(None, &Default::default(), &control).unwrap();
        for chart in [Chart::coupling(&coupling), Chart::mixing(&mixing, Some(&coupling)).unwrap()] {
            let svg = String::from_utf8(chart.render(crate::Format::Svg).unwrap()).unwrap();
            assert!(
                ["true distance", "still apart", "bound, by Jerrum"].iter().all(|name| svg.contains(name))
            );
        }
        let frozen = Model::coloring(&graph, 2).unwrap().mixing(None, &Default::default(), &control).unwrap();
        assert!(Chart::mixing(&frozen, None).is_err());
    }
}
