//! Drawing the rows of a request into a file, for `sample` and `mcmc` alike.

use std::path::{Path, PathBuf};
use std::time::Instant;

use perfecta::{Request, Run};
use perfecta_io::{Reader, Result};

use crate::job::JobArgs;
use crate::options::count;
use crate::output::OutputArgs;
use crate::{status, terminal};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct DrawArgs {
    /// The number of rows
    #[arg(short = 'n', long, default_value = "1", value_parser = count, allow_negative_numbers = true)]
    rows: u64,
    /// Record how the rows were made, as JSON
    #[arg(long, value_name = "FILE")]
    receipt: Option<PathBuf>,
    #[command(flatten)]
    job: JobArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl DrawArgs {
    /// Draws all rows, or one shard of so many. `complete` adds the subcommand's own options to the request,
    /// and may read a file of `states`.
    pub fn run(
        &self,
        states: Option<&Path>,
        shard: Option<(u64, u64)>,
        complete: impl FnOnce(Request, &mut Reader) -> Result<Request>,
    ) -> Result<u8> {
        let start = Instant::now();
        let mut reader = self.job.reader(states)?;
        let control = reader.control().clone();
        let model = self.job.model.load_on_any_domain(&mut reader)?;
        let request = complete(Request::new(&model).rows(self.rows), &mut reader)?;
        let (index, shards) = shard.unwrap_or((0, 1));
        let mut output = self.output.open(&request, &[], self.receipt.as_deref(), &reader)?;
        output.encoder.check(self.rows.div_ceil(shards))?;

        let bar = output.progress(self.rows).with_message("planning");
        let seed = self.job.seed()?;
        let run = Run::new(request.plan(&control)?, seed, &control)?;
        bar.suspend(|| terminal::say_notes(run.plan().notes()));
        bar.set_message("sampling");
        let range = run.plan().shard(index, shards)?;
        let rows = range.end - range.start;
        let tally = output.write(rows, &bar, |encoder, sink| {
            run.stream(range, &control, |rows| encoder.encode(rows), sink)
        })?;

        let receipt =
            if shard.is_some() { run.shard_receipt(tally, index, shards)? } else { run.receipt(tally) };
        output.commit(Some(&receipt))?;
        terminal::say_done(run.plan().describe_rows(rows), Some(seed), start, &reader);
        Ok(status::DONE)
    }
}
