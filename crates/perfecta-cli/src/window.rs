//! The options that ask for a part of each state.

use perfecta::window::Window;
use perfecta::{Control, Model, Options};
use perfecta_io::{Error, Result};

use crate::{ModelArgs, terminal};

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
    /// The window that is asked for, or `None` for whole states. `model` is the one that `arguments` name.
    pub fn plan(
        &self,
        arguments: &ModelArgs,
        model: &Model,
        rows: u64,
        options: &Options,
        control: &Control,
    ) -> Result<Option<Window>> {
        terminal::while_busy("planning", || match (arguments.lattice()?, &self.window) {
            (Some(lattice), Some(sides)) => {
                let offset = self.offset.as_deref().unwrap_or_default();
                Ok(Some(Window::of_lattice(lattice, model, sides, offset, rows, options, control)?))
            }
            (Some(lattice), None) => {
                let example = vec!["16"; lattice.dimension()].join("x");
                Err(Error::invalid(format!("{lattice} needs a --window, such as {example}")))
            }
            (None, Some(_)) => Err(Error::invalid(
                "--window needs an infinite lattice, such as --graph infinite:2; for a finite graph use --only",
            )),
            (None, None) if self.only.is_empty() => Ok(None),
            (None, None) => Ok(Some(Window::only(model, &self.labels(model), rows, options, control)?)),
        })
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
