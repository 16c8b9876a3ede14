//! Where charts go.

use std::path::PathBuf;

use perfecta_io::{OutputFile, Reader, Result};
use perfecta_plot::{Chart, Format};

use crate::output;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct PlotArgs {
    /// Draw a chart, as .svg or .png
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
}

/// An open destination for a chart.
pub(crate) struct Plot(OutputFile, Format);

impl PlotArgs {
    /// Opens the file, if one is named, so that a wrong path is found before any work is done.
    pub fn open(&self, reader: &Reader) -> Result<Option<Plot>> {
        let Some(path) = &self.plot else { return Ok(None) };
        let format = Format::of(path)?;
        Ok(Some(Plot(output::create(path, reader)?, format)))
    }
}

impl Plot {
    /// Puts the chart in place.
    pub fn draw(self, chart: &Chart) -> Result<()> {
        output::fill(self.0, &chart.render(self.1)?)
    }
}
