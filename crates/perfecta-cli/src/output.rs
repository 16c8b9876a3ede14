//! Where rows and receipts go.

use std::io::Write;
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use perfecta::{Observable, Receipt, Request};
use perfecta_io::{Batch, Encoder, Error, Format, OutputFile, Reader, Result, Writer};

use crate::terminal;

/// The options of every subcommand that writes rows.
#[derive(clap::Args)]
#[command(next_help_heading = "Output", about = None, long_about = None)]
pub(crate) struct OutputArgs {
    /// A .csv, .npy, .jsonl, .parquet or .png file [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, whatever the file's extension
    #[arg(long, value_name = "F")]
    format: Option<Format>,
    /// Write these columns instead of the states: log-weight, energy, magnetization; in score also log-probability
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    observe: Vec<Observable>,
}

/// An open destination for rows. Nothing appears at its paths before [`Output::commit`].
pub(crate) struct Output<'a> {
    pub encoder: Encoder<'a>,
    file: OutputFile,
    receipt: Option<OutputFile>,
}

impl OutputArgs {
    /// Opens the files, so that a wrong path is found before any work is done. `unless_named` are the observables
    /// to write without `--observe`; none means the states.
    pub fn open<'a>(
        &self,
        request: &'a Request,
        unless_named: &[Observable],
        receipt: Option<&Path>,
        reader: &Reader,
    ) -> Result<Output<'a>> {
        let path = self.output.as_deref().filter(|path| *path != Path::new("-"));
        let format = self.format.map_or_else(|| path.map_or(Ok(Format::Csv), Format::of), Ok)?;
        let file = path.map_or_else(|| Ok(OutputFile::stdout()), |path| create(path, reader))?;
        let receipt = receipt.map(|path| create(path, reader)).transpose()?;
        if receipt.as_ref().is_some_and(|receipt| receipt.collides_with(&file)) {
            return Err(Error::invalid("the rows and the receipt cannot go to the same file"));
        }
        let encoder = match if self.observe.is_empty() { unless_named } else { &self.observe } {
            [] => Encoder::new(format, &request.columns(reader.control())?),
            observables => Encoder::observing(format, request.observer(observables, reader.control())?),
        };
        Ok(Output { encoder, file, receipt })
    }

    /// The file that was named, if any.
    pub fn path(&self) -> Option<&Path> {
        self.output.as_deref()
    }
}

/// Prepares a file that is not one of the inputs.
pub(crate) fn create(path: &Path, reader: &Reader) -> Result<OutputFile> {
    check_not_read(path, reader)?;
    OutputFile::create(path)
}

/// Puts a file in place with this content.
pub(crate) fn fill(mut file: OutputFile, content: &[u8]) -> Result<()> {
    file.write_all(content).map_err(Error::Write)?;
    file.commit()
}

pub(crate) fn check_not_read(path: &Path, reader: &Reader) -> Result<()> {
    if reader.has_read(path) {
        return Err(Error::invalid(format!("{} is an input, and would be overwritten", path.display())));
    }
    Ok(())
}

impl Output<'_> {
    /// A progress bar for this many rows, unless it would garble them on the screen.
    pub fn progress(&self, rows: u64) -> ProgressBar {
        terminal::progress(rows, !self.file.is_terminal())
    }

    /// The file itself, for rows that the encoder cannot write.
    pub fn file(&mut self) -> &mut OutputFile {
        &mut self.file
    }

    /// Writes exactly `rows` rows, which `produce` encodes and passes in order to the function that it is given.
    pub fn write<T>(
        &mut self,
        rows: u64,
        bar: &ProgressBar,
        produce: impl FnOnce(&Encoder, &mut dyn FnMut(Batch) -> Result<()>) -> Result<T>,
    ) -> Result<T> {
        let mut writer = Writer::new(&self.encoder, rows, &mut self.file)?;
        bar.set_length(rows);
        bar.reset_eta();
        let outcome = produce(&self.encoder, &mut |batch| {
            bar.inc(batch.rows());
            writer.write(batch)
        })?;
        writer.finish()?;
        bar.finish_and_clear();
        Ok(outcome)
    }

    /// Puts the rows and the receipt in place, once both are whole.
    pub fn commit(mut self, receipt: Option<&Receipt>) -> Result<()> {
        if let (Some(file), Some(receipt)) = (&mut self.receipt, receipt) {
            file.write_all(format!("{:#}\n", serde_json::json!(receipt)).as_bytes()).map_err(Error::Write)?;
        }
        self.file.commit()?;
        self.receipt.map_or(Ok(()), OutputFile::commit)
    }
}
