//! `perfecta sample`.

use perfecta_io::Result;

use crate::draw::DrawArgs;
use crate::options::{PlanArgs, count};
use crate::window::WindowArgs;

#[derive(clap::Args)]
pub(crate) struct Sample {
    /// Write only share I of K, counted from 0; in order, the shares make up the whole run
    #[arg(long, value_name = "I/K", value_parser = shard, requires = "seed")]
    shard: Option<(u64, u64)>,
    #[command(flatten)]
    draw: DrawArgs,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    plan: PlanArgs,
}

fn shard(text: &str) -> Result<(u64, u64), &'static str> {
    let parse = |(index, shards): (&str, &str)| Some((count(index).ok()?, count(shards).ok()?));
    text.split_once('/')
        .and_then(parse)
        .filter(|(index, shards)| index < shards)
        .ok_or("expected I/K with I from 0 to K - 1")
}

impl Sample {
    pub fn run(self) -> Result<u8> {
        self.draw
            .run(None, self.shard, |request, _| self.window.narrow(request.options(self.plan.options()?)))
    }
}
