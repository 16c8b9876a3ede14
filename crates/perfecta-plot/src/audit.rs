//! The chart of an audit.

use perfecta::estimate::{Audit, Histogram};

use crate::chart::{Chart, Mark, Panel, Series, extremes};

impl Chart {
    /// The audited rows beside exact ones, with a panel for each check that has something to show.
    pub fn audit(report: &Audit) -> Self {
        let title = |name: &str| match report.checks.iter().find(|check| check.name == name) {
            Some(check) => format!("{name}: {}", if check.passed { "pass" } else { "FAIL" }),
            None => name.into(),
        };
        let plot = &report.plot;
        let mut panels = vec![
            histogram(title("energy"), "energy", &plot.energy),
            histogram(title("magnetization"), "magnetization", &plot.magnetization),
        ];
        panels.extend(differences(title("marginals"), &plot.marginals));
        panels.extend(differences(title("edge correlations"), &plot.correlations));
        panels.extend(autocorrelation(title("dependence"), &plot.autocorrelation));
        let failed: Vec<_> =
            report.checks.iter().filter(|check| !check.passed).map(|check| check.name).collect();
        let title = match failed.join(", ") {
            _ if report.passed => format!("No bias found in {} rows", report.rows),
            failed => format!("Bias in {} rows: {failed}", report.rows),
        };
        Self { title, panels }
    }
}

fn histogram(title: String, quantity: &str, Histogram { edges, audited, exact }: &Histogram) -> Panel {
    let bars = |name: &str, shares: &[f64]| {
        let centres = edges.array_windows().map(|[left, right]| (left + right) / 2.0);
        Series::new(name, Mark::Bars(edges[1] - edges[0]), centres.zip(shares.iter().copied()))
    };
    Panel::new(title, quantity, "share of rows", vec![bars("exact", exact), bars("audited", audited)])
}

/// A bias of a few hundredths would be lost beside a diagonal, so the vertical axis is the difference.
fn differences(title: String, shares: &[[f64; 2]]) -> Option<Panel> {
    let dots = shares.iter().map(|[audited, exact]| (*exact, audited - exact));
    around_zero(title, ["share of exact rows", "audited minus exact"], dots.collect())
}

/// The lags double, so they are evenly spaced by their logarithm.
fn autocorrelation(title: String, lags: &[(usize, f64)]) -> Option<Panel> {
    let dots = lags.iter().map(|&(lag, correlation)| ((lag as f64).log2(), correlation));
    around_zero(title, ["log2 of the lag, in rows", "autocorrelation of the energy"], dots.collect())
}

fn around_zero(title: String, [x, y]: [&str; 2], dots: Vec<(f64, f64)>) -> Option<Panel> {
    let (left, right) = extremes(dots.iter().map(|dot| dot.0))?;
    let zero = Series::new("", Mark::Dashed, [(left, 0.0), (right, 0.0)]);
    Some(Panel::new(title, x, y, vec![zero, Series::new("", Mark::Dots, dots)]))
}

#[cfg(test)]
mod tests {
    use perfecta::estimate::Estimator;
    use perfecta::{Ising, LabelledGraph, Model};

    use super::*;

    #[test]
    fn the_chart_names_the_checks_that_failed() {
        let graph = LabelledGraph::generate("torus:4x4").unwrap();
        let at = |coupling| Model::ising(&graph, &Ising { coupling, ..Default::default() }).unwrap();
        let chart = |coupling| {
            let rows = perfecta::sample(&at(coupling), 2000, 1).unwrap().rows;
            Chart::audit(&Estimator::new(1).audit(&at(0.3), &rows, Default::default(), |_| {}).unwrap())
        };
        assert_eq!(chart(0.3).title, "No bias found in 2000 rows");
        let hot = chart(0.25);
        assert_eq!((hot.panels.len(), &*hot.panels[0].title), (5, "energy: FAIL"));
        assert!(hot.title.starts_with("Bias in 2000 rows: energy"));
        assert!(hot.render(crate::Format::Svg).is_ok());
    }
}
