//! The arguments that name a model.

use std::path::{Path, PathBuf};

use perfecta::{Kind, Model, Spec, Spelling};
use perfecta_io::{Error, Matrix, Reader, Result};

use crate::parameters::Parameters;
use crate::reading::ReadArgs;
use crate::terminal;

const FILE_USAGE: &str = "PATH [--beta B] [--all-variables]";

fn models_help() -> String {
    let kinds = Kind::all().map(|kind| (kind.name, kind.usage(Spelling::Flags)));
    let lines =
        kinds.chain([("file", FILE_USAGE.into())]).map(|(name, usage)| format!("\n  {name:12} {usage}"));
    format!("One of:{}", lines.collect::<String>())
}

/// A model's name and parameters. They are plain options, so they may come in any order.
#[derive(clap::Args)]
#[command(next_help_heading = "Model", about = None, long_about = None)]
pub struct ModelArgs {
    /// The model's name, as typed.
    #[arg(value_name = "MODEL", help = models_help())]
    name: String,
    /// For `file`: a UAI or BIF network, a DIMACS formula, or dimod's JSON or COO text
    path: Option<PathBuf>,
    #[command(flatten)]
    parameters: Parameters,
    /// Condition on a variable's value; may be repeated
    #[arg(long, value_name = "LABEL=VALUE", allow_hyphen_values = true)]
    given: Vec<String>,
    /// Condition on a file of UAI evidence
    #[arg(long, value_name = "FILE")]
    evidence: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadArgs,
}

impl ModelArgs {
    /// Reads the files, builds the model and conditions it. The reader's notes go to standard error.
    pub fn load(&self, reader: &mut Reader) -> Result<Model> {
        let model = self.load_on_any_domain(reader)?;
        model.check_finite(Spelling::Flags)?;
        Ok(model)
    }

    /// Like [`ModelArgs::load`], but the model may be on an infinite lattice.
    pub(crate) fn load_on_any_domain(&self, reader: &mut Reader) -> Result<Model> {
        reader.set_options(self.reading.options());
        let mut model =
            if self.name.eq_ignore_ascii_case("file") { self.read_file(reader) } else { self.build(reader) }?;
        if let Some(path) = &self.evidence {
            model = reader.evidence(path, &model)?;
        }
        let clamps = self.given.iter().map(|text| Reader::clamp(&model, text)).collect::<Result<Vec<_>>>()?;
        let model = model.given(clamps)?;
        terminal::say_notes(reader.take_notes());
        Ok(model)
    }

    fn build(&self, reader: &mut Reader) -> Result<Model> {
        let spec = Spec::new(&self.name).map_err(|error| Error::invalid(format!("{error}, file")))?;
        let kind = spec.kind();
        let has_graph = spec.argument("graph").is_ok();
        let is_taken = |option: &str| match option {
            "PATH" | "all-variables" => false,
            "weight" => has_graph,
            _ => true,
        };
        self.check_options(kind.name, &kind.usage(Spelling::Flags), is_taken)?;
        let model =
            reader.all_arguments(spec.with_spelling(Spelling::Flags), &self.parameters.texts())?.build()?;
        reader.summarize(&model, kind.uses_weights());
        Ok(model)
    }

    fn read_file(&self, reader: &mut Reader) -> Result<Model> {
        self.check_options("file", FILE_USAGE, |option| ["PATH", "beta", "all-variables"].contains(&option))?;
        let number = |text: &Path| {
            let number = text.to_string_lossy().trim().parse();
            number.map_err(|_| Error::invalid(format!("--beta takes one number, not {}", text.display())))
        };
        let beta = self.parameters.texts().first().map(|(_, text)| number(text)).transpose()?;
        let model = reader.model(self.path("file")?, beta)?;
        reader.summarize(&model, false);
        Ok(model)
    }

    /// Reads `matrix FILE`, which `mixing` takes in place of a model.
    pub(crate) fn load_transitions(&self, reader: &mut Reader) -> Result<Option<Matrix>> {
        if !self.name.eq_ignore_ascii_case("matrix") {
            return Ok(None);
        }
        self.check_options("matrix", "PATH", |option| ["PATH", "weight"].contains(&option))?;
        if !self.given.is_empty() || self.evidence.is_some() {
            return Err(Error::invalid("a transition matrix has no variables to condition on"));
        }
        reader.set_options(self.reading.options());
        let matrix = reader.transitions(self.path("matrix")?)?;
        terminal::say_notes(reader.take_notes());
        Ok(Some(matrix))
    }

    fn path(&self, name: &str) -> Result<&Path> {
        self.path.as_deref().ok_or_else(|| Error::invalid(format!("{name} needs a PATH")))
    }

    /// Refuses an option that the model has no use for.
    fn check_options(&self, name: &str, usage: &str, is_taken: impl Fn(&str) -> bool) -> Result<()> {
        let others = [
            ("PATH", self.path.is_some()),
            ("weight", self.reading.weight.is_some()),
            ("all-variables", self.reading.all_variables),
        ];
        let parameters = self.parameters.texts().into_iter().map(|(option, _)| (option, true));
        match parameters.chain(others).find(|&(option, is_given)| is_given && !is_taken(option)) {
            Some(("PATH", _)) => Err(Error::invalid(format!("{name} has no PATH; it takes {usage}"))),
            Some((option, _)) => Err(Error::invalid(format!(
                "{name} has no {}; it takes {usage}",
                Spelling::Flags.option(option)
            ))),
            None => Ok(()),
        }
    }
}
