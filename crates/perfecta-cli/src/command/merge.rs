//! `perfecta merge`.

use std::path::{Path, PathBuf};

use perfecta::Receipt;
use perfecta_io::{Error, Result};

use crate::{status, terminal};

#[derive(clap::Args)]
pub(crate) struct Merge {
    /// The receipt of each shard, in any order
    #[arg(value_name = "RECEIPT", required = true)]
    receipts: Vec<PathBuf>,
}

impl Merge {
    pub fn run(self) -> Result<u8> {
        let shards = self.receipts.iter().map(|path| read(path)).collect::<Result<_>>()?;
        terminal::print(&"", Some(&Receipt::merge(shards)?))?;
        Ok(status::DONE)
    }
}

fn read(path: &Path) -> Result<Receipt> {
    let file = std::fs::File::open(path).map_err(|error| Error::file(path, error))?;
    serde_json::from_reader(std::io::BufReader::new(file))
        .map_err(|error| Error::invalid(format!("{} is not a receipt: {error}", path.display())))
}
