//! The charts of a chain's approach to its stationary law.

use perfecta::finite::Mixing;
use perfecta::{Error, Result};

use crate::chart::{Chart, Mark, Panel, Series};

impl Chart {
    /// The distance curve of a chain, with its mixing time marked.
    pub fn mixing(report: &Mixing) -> Result<Self> {
        let Some((end, _)) = report.curve().last() else {
            return Err(Error::Invalid(format!("there is no curve to plot: {}", report.notes.join("; "))));
        };
        let start = report.start.as_ref().map_or("worst start".into(), |start| format!("from {start}"));
        let mut series =
            vec![Series::new(format!("true distance, {start}"), Mark::Line, over_time(report.curve()))];
        if let Some(time) = report.mixing_time {
            let name = format!("tolerance {}, reached at step {time}", report.tv);
            series.push(Series::new(name, Mark::Dashed, over_time([(0, report.tv), (end, report.tv)])));
        }
        let panel =
            Panel { log_y: report.tv < 0.01, ..Panel::new("", "steps", "total variation distance", series) };
        Ok(Self { title: format!("Mixing of a chain on {} states", report.states), panels: vec![panel] })
    }
}

fn over_time(points: impl IntoIterator<Item = (u64, f64)>) -> impl Iterator<Item = (f64, f64)> {
    points.into_iter().map(|(time, value)| (time as f64, value))
}
