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

    /// A histogram of each named sample, all on the same bins, of which there are about `bins`. A bar is the share of
    /// the sample's finite values that fall in its bin.
    pub fn histograms(samples: &[(&str, &[f64])], bins: usize) -> Vec<Self> {
        let finite =
            |values: &[f64]| values.iter().copied().filter(|value| value.is_finite()).collect::<Vec<_>>();
        let (edge, width, count) =
            equal_bins(samples.iter().flat_map(|sample| finite(sample.1)).collect(), bins.max(1));
        let histogram = |&(name, values): &(&str, &[f64])| {
            let (values, mut counts) = (finite(values), vec![0.0; count]);
            values.iter().for_each(|value| counts[(((value - edge) / width) as usize).min(count - 1)] += 1.0);
            let bar =
                |bin: usize| (edge + (bin as f64 + 0.5) * width, counts[bin] / values.len().max(1) as f64);
            Self::new(name, Mark::Bars(width), (0..count).map(bar))
        };
        samples.iter().map(histogram).collect()
    }
}

/// The left edge, the width and the number of at most `bins` bins that cover the values.
fn equal_bins(mut values: Vec<f64>, bins: usize) -> (f64, f64, usize) {
    values.sort_by(f64::total_cmp);
    let (low, span) = values.first().zip(values.last()).map_or((0.0, 0.0), |(low, high)| (*low, high - low));
    let gaps = values.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 1e-9 * span);
    let spacing = gaps.reduce(f64::min).unwrap_or(1.0);
    let is_whole = |steps: f64| (steps - steps.round()).abs() < 1e-6;
    if !values.iter().all(|value| is_whole((value - low) / spacing)) {
        return (low, span / bins as f64, bins);
    }
    // Values on a lattice, such as energies, show a false comb unless each bin holds equally many of its points.
    let points = (span / spacing).round() as usize + 1;
    let per_bin = points.div_ceil(bins);
    (low - spacing / 2.0, spacing * per_bin as f64, points.div_ceil(per_bin))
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
        let even = Series::histograms(&[("a", &[0.0, 2.0, 2.0, 6.0, f64::NAN]), ("b", &[4.0])], 10);
        assert_eq!(even[0].points, [(0.0, 0.25), (2.0, 0.5), (4.0, 0.0), (6.0, 0.25)]);
        assert_eq!(even[1].points, [(0.0, 0.0), (2.0, 0.0), (4.0, 1.0), (6.0, 0.0)]);
        assert_eq!(
            Series::histograms(&[("", &[0.5, 0.8, 1.27, 1.5])], 2)[0].points,
            [(0.75, 0.5), (1.25, 0.5)]
        );
        assert_eq!(Series::histograms(&[("", &[0.25]), ("", &[])], 0)[0].points, [(0.25, 1.0)]);
    }
}
