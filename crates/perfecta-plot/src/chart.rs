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
pub(crate) enum Mark {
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
pub(crate) struct Series {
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
}

/// One pair of axes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Panel {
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

/// The picture of a report, ready for [`Chart::render`].
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    /// The heading, or empty for none.
    pub(crate) title: String,
    /// The panels, two to a row.
    pub(crate) panels: Vec<Panel>,
}

pub(crate) fn extremes(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
