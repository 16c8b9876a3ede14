//! Where charts go.

use std::path::PathBuf;

pub(crate) use destination::Plot;
use perfecta_io::{Reader, Result};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct PlotArgs {
    /// Draw a chart, as .svg or .png
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
}

/// What a chart shows.
#[cfg_attr(not(feature = "charts"), expect(dead_code))]
pub(crate) enum Subject<'a> {
    Mixing(&'a perfecta::analysis::Mixing, Option<&'a perfecta::analysis::Coupling>),
    Coupling(&'a perfecta::analysis::Coupling),
    Audit(&'a perfecta::estimate::Audit),
}

impl PlotArgs {
    /// Opens the file, if one is named, so that a wrong path is found before any work is done.
    pub fn open(&self, reader: &Reader) -> Result<Option<Plot>> {
        self.plot.as_deref().map(|path| Plot::open(path, reader)).transpose()
    }
}

#[cfg(feature = "charts")]
mod destination {
    use perfecta_io::{OutputFile, Reader, Result};
    use perfecta_plot::{Chart, Format};

    use super::Subject;
    use crate::output;

    /// An open destination for a chart.
    pub(crate) struct Plot(Format, OutputFile);

    impl Plot {
        pub(super) fn open(path: &std::path::Path, reader: &Reader) -> Result<Self> {
            Ok(Self(Format::of(path)?, output::create(path, reader)?))
        }

        /// Puts the chart in place.
        pub fn draw(self, subject: Subject) -> Result<()> {
            let chart = match subject {
                Subject::Mixing(mixing, coupling) => Chart::mixing(mixing, coupling)?,
                Subject::Coupling(coupling) => Chart::coupling(coupling),
                Subject::Audit(audit) => Chart::audit(audit),
            };
            output::fill(self.1, &chart.render(self.0)?)
        }
    }
}

#[cfg(not(feature = "charts"))]
mod destination {
    use perfecta_io::{Error, Reader, Result};

    pub(crate) enum Plot {}

    impl Plot {
        pub(super) fn open(_: &std::path::Path, _: &Reader) -> Result<Self> {
            Err(Error::invalid("this build of the program has no charts"))
        }

        pub fn draw(self, _: super::Subject) -> Result<()> {
            match self {}
        }
    }
}
