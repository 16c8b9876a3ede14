//! The options that ask for a part of each state.

use perfecta::{Model, Request};
use perfecta_io::Result;

#[derive(clap::Args)]
#[command(next_help_heading = "Part of a state", about = None, long_about = None)]
pub(crate) struct WindowArgs {
    /// The sides, such as 64x64, of a box of --graph infinite:D or infinite:triangular
    #[arg(long, value_name = "AxB", value_parser = sides)]
    window: Option<Box<[usize]>>,
    /// The first corner of the box [default: the origin]
    #[arg(long, value_name = "X,Y", requires = "window", allow_hyphen_values = true, value_parser = coordinates)]
    offset: Option<Box<[i64]>>,
    /// Draw only these variables; may be repeated
    #[arg(long, value_name = "LABELS", conflicts_with = "window", allow_hyphen_values = true)]
    only: Vec<String>,
}

fn sides(text: &str) -> Result<Box<[usize]>, &'static str> {
    text.split(['x', 'X', '×', ','])
        .map(|side| side.trim().parse().or(Err("expected sides such as 64x64")))
        .collect()
}

fn coordinates(text: &str) -> Result<Box<[i64]>, &'static str> {
    text.split(',')
        .map(|along| along.trim().parse().or(Err("expected whole numbers such as -8,100")))
        .collect()
}

impl WindowArgs {
    /// The request for just the piece that is asked for, if one is.
    pub fn narrow(&self, mut request: Request) -> Result<Request> {
        if let Some(sides) = &self.window {
            request = request.window(sides.clone());
        }
        if let Some(corner) = &self.offset {
            request = request.offset(corner.clone());
        }
        if self.only.is_empty() {
            return Ok(request);
        }
        let model = request.model();
        let columns = self.labels(model).into_iter().map(|label| model.variable(label));
        let columns = columns.collect::<perfecta::Result<Vec<_>>>()?;
        Ok(request.only(columns))
    }

    /// Commas separate the labels, except in a text that is a label as it stands.
    fn labels(&self, model: &Model) -> Vec<&str> {
        let split = self.only.iter().flat_map(|text| match model.labels().position(text) {
            Some(_) => vec![text.as_str()],
            None => text.split(',').map(str::trim).collect(),
        });
        split.collect()
    }
}
