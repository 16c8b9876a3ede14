//! What a chart shows, apart from how it is drawn.

use std::path::Path;

use perfecta::{Error, Result};

/// A kind of picture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Vector graphics, whose text stays text.
    Svg,
    /// Pixels.
    Png,
}

impl Format {
    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("svg") => Ok(Self::Svg),
            Some("png") => Ok(Self::Png),
            _ => Err(Error::Invalid(format!("a plot must be named .svg or .png, not {}", path.display()))),
        }
    }
}

/// How the points of a series are shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    /// Joined by a line.
    Line,
    /// Joined by a dashed line, for bounds and references.
    Dashed,
    /// A dot each.
    Dots,
    /// A bar of this width each, centred on the point.
    Bars(f64),
}

/// Points that share a colour. Those that an axis cannot show, such as 0 on a logarithmic one, are left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// The entry in the legend, or empty for none.
    pub name: String,
    /// How the points are shown.
    pub mark: Mark,
    /// The points, as `(x, y)`.
    pub points: Vec<(f64, f64)>,
}

impl Series {
    /// A series of these points.
    pub fn new(name: impl Into<String>, mark: Mark, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { name: name.into(), mark, points: points.into_iter().collect() }
    }

    /// The share of the finite `values` in each of some equal bins.
    pub fn histogram(name: impl Into<String>, values: &[f64], bins: usize) -> Self {
        let values: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
        let (low, high) = extremes(values.iter().copied()).unwrap_or((0.0, 0.0));
        let mut width = if high > low { (high - low) / bins.max(1) as f64 } else { 1.0 };
        let mut edge = low;
        // Bins of a fractional width would hold unequal numbers of integers, and show a false comb.
        if high == low || values.iter().all(|value| value.fract() == 0.0) {
            (width, edge) = (width.floor() + 1.0, low - 0.5);
        }
        let mut shares = vec![0.0; bins.max(1) + 1];
        let last = (((high - edge) / width).ceil() as usize).clamp(1, shares.len()) - 1;
        for value in &values {
            shares[(((value - edge) / width) as usize).min(last)] += 1.0 / values.len() as f64;
        }
        let bars = (0..=last).map(|bin| (edge + (bin as f64 + 0.5) * width, shares[bin]));
        Self::new(name, Mark::Bars(width), bars)
    }
}

/// One pair of axes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Panel {
    /// The heading, or empty for none.
    pub title: String,
    /// What the horizontal axis measures.
    pub x_label: String,
    /// What the vertical axis measures.
    pub y_label: String,
    /// Whether the vertical axis is logarithmic.
    pub log_y: bool,
    /// What is drawn, from back to front.
    pub series: Vec<Series>,
}

impl Panel {
    /// A panel with linear axes.
    pub fn new(title: impl Into<String>, x_label: &str, y_label: &str, series: Vec<Series>) -> Self {
        Self { title: title.into(), x_label: x_label.into(), y_label: y_label.into(), log_y: false, series }
    }
}

/// Panels under one heading, two to a row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    /// The heading, or empty for none.
    pub title: String,
    /// The panels, row by row.
    pub panels: Vec<Panel>,
}

pub(crate) fn extremes(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_histogram_counts_every_finite_value_once() {
        let whole = Series::histogram("", &[1.0, 2.0, 2.0, 4.0, f64::NAN], 10);
        assert_eq!(whole.points, [(1.0, 0.25), (2.0, 0.5), (3.0, 0.0), (4.0, 0.25)]);
        assert_eq!(Series::histogram("", &[0.5, 0.75, 1.25, 1.5], 2).points, [(0.75, 0.5), (1.25, 0.5)]);
        assert_eq!(Series::histogram("", &[0.25], 0).points.len(), 1);
    }
}
