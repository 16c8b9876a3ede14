//! The arguments that name a model.

use std::path::{Path, PathBuf};

use perfecta::window::Lattice;
use perfecta::{BlumeCapel, Ising, LabelledGraph, Model, PerVertex, Potts, Spins};
use perfecta_io::{Diagonal, Error, Matrix, Reader, Result};

use crate::reading::ReadArgs;
use crate::terminal;

/// Each model with its arguments. This is both the help and the list of the options that a model accepts.
const MODELS: [(&str, &str); 9] = [
    ("coloring", "--graph G -q Q [--lists FILE]"),
    ("hardcore", "--graph G --fugacity L"),
    ("ising", "(--graph G | --matrix FILE) [--coupling J] [--field H] [--beta B] [--spins pm1|01]"),
    ("potts", "--graph G -q Q --coupling K [--field FILE] [--beta B]"),
    ("blume-capel", "(--graph G | --matrix FILE) --values -1,0,1 [--coupling J] [--field H] [--quadratic A]"),
    ("two-spin", "--graph G --beta B --gamma C --lambda L"),
    ("matching", "--graph G --fugacity L"),
    ("sink-free", "--graph G"),
    ("file", "PATH [--beta B] [--all-variables]"),
];

/// Whether the model with these arguments uses the weights of a graph's edges.
fn uses_weights(usage: &str) -> bool {
    usage.contains("--coupling")
}

fn models_help() -> String {
    let lines = MODELS.iter().map(|(name, usage)| format!("\n  {name:12} {usage}"));
    format!("One of:{}", lines.collect::<String>())
}

fn value(text: &str) -> Result<i32, &'static str> {
    text.trim().parse().or(Err("expected whole numbers, such as -1,0,1"))
}

/// A model's name and parameters. They are plain options, so they may come in any order.
#[derive(clap::Args)]
#[command(next_help_heading = "Model", about = None, long_about = None)]
pub struct ModelArgs {
    /// The model's name, as typed.
    #[arg(value_name = "MODEL", help = models_help())]
    pub name: String,
    /// For `file`: a UAI network, a DIMACS formula, or dimod's JSON or COO text
    pub path: Option<PathBuf>,
    /// A graph file, or torus:AxB, grid:AxB, triangular:AxB, path:N, cycle:N, complete:N, petersen,
    /// regular:N,D[,SEED] or gnp:N,P[,SEED]
    #[arg(long, value_name = "G")]
    #[allow(rustdoc::broken_intra_doc_links)]
    graph: Option<PathBuf>,
    /// A symmetric or triangular matrix of couplings
    #[arg(long, value_name = "FILE", conflicts_with = "graph")]
    matrix: Option<PathBuf>,
    /// The number of colours or states
    #[arg(short, long = "colors", aliases = ["q", "colours"], value_name = "Q", allow_negative_numbers = true)]
    q: Option<usize>,
    /// Rows of a vertex's label and the colours that it may take
    #[arg(long, value_name = "FILE")]
    lists: Option<PathBuf>,
    /// The weight of an occupied vertex or edge: a number, or a file with one for each
    #[arg(long, value_name = "L", allow_hyphen_values = true)]
    fugacity: Option<PathBuf>,
    /// Multiplies every edge weight; positive is ferromagnetic [default: 1, but potts needs it]
    #[arg(long, value_name = "J", allow_hyphen_values = true)]
    coupling: Option<f64>,
    /// A number, or a file with one per vertex; for potts, a file with Q per vertex [default: 0]
    #[arg(long, value_name = "H", allow_hyphen_values = true)]
    field: Option<PathBuf>,
    /// The inverse temperature [default: 1]; for two-spin, the weight of a 1-1 edge
    #[arg(long, value_name = "B", allow_hyphen_values = true)]
    beta: Option<f64>,
    /// The values of a spin: pm1 or 01 [default: pm1, but a matrix of couplings needs it]
    #[arg(long, value_name = "CODING")]
    spins: Option<Spins>,
    /// The values of every variable, which are whole numbers
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true, value_parser = value)]
    values: Option<Vec<i32>>,
    /// Multiplies a value's square: a number, or a file with one per vertex [default: 0]
    #[arg(long, value_name = "A", allow_hyphen_values = true)]
    quadratic: Option<PathBuf>,
    /// The weight of a 0-0 edge
    #[arg(long, value_name = "C", allow_hyphen_values = true)]
    gamma: Option<f64>,
    /// The weight of a 1: a number, or a file with one per vertex
    #[arg(long, value_name = "L", allow_hyphen_values = true)]
    lambda: Option<PathBuf>,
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
        if let Some(lattice) = self.lattice()? {
            return Err(Error::invalid(format!(
                "{lattice} needs `sample` or `plan`, with a --window such as 64x64"
            )));
        }
        self.load_on_any_graph(reader)
    }

    /// Like [`ModelArgs::load`], but one edge stands for an infinite lattice.
    pub(crate) fn load_on_any_graph(&self, reader: &mut Reader) -> Result<Model> {
        let kind = self.kind()?;
        reader.set_options(self.reading.options());
        let mut model = self.build(kind, reader)?;
        if self.field.is_none() && ["ising", "blume-capel"].contains(&kind) {
            reader.check_no_field()?;
        }
        reader.summarize(&model, MODELS.iter().any(|&(name, usage)| name == kind && uses_weights(usage)));
        if let Some(path) = &self.evidence {
            model = reader.evidence(path, &model)?;
        }
        let clamps = self.given.iter().map(|text| Reader::clamp(&model, text)).collect::<Result<Vec<_>>>()?;
        let model = model.given(clamps)?;
        terminal::say_notes(&reader.take_notes());
        Ok(model)
    }

    /// The infinite lattice that `--graph` names, if it names one.
    pub(crate) fn lattice(&self) -> Result<Option<Lattice>> {
        let name = self.graph.as_deref().and_then(Path::to_str).filter(|name| Lattice::is_named_by(name));
        let Some(lattice) = name.map(str::parse::<Lattice>).transpose()? else { return Ok(None) };
        let is_number = |text: &PathBuf| text.to_string_lossy().trim().parse::<f64>().is_ok();
        if !["ising", "hardcore", "two-spin"].contains(&self.kind()?) {
            return Err(Error::invalid(format!("{lattice} takes the models ising, hardcore and two-spin")));
        }
        if self.is_conditioned()
            || ![&self.field, &self.fugacity, &self.lambda].into_iter().flatten().all(is_number)
        {
            return Err(Error::invalid(format!(
                "all sites of {lattice} are alike, so it takes no file and no --given"
            )));
        }
        Ok(Some(lattice))
    }

    /// Reads `matrix FILE`, which `mixing` takes in place of a model.
    pub(crate) fn load_transitions(&self, reader: &mut Reader) -> Result<Option<Matrix>> {
        if !self.name.eq_ignore_ascii_case("matrix") {
            return Ok(None);
        }
        self.check_options("matrix", "PATH")?;
        if self.is_conditioned() {
            return Err(Error::invalid("a transition matrix has no variables to condition on"));
        }
        reader.set_options(self.reading.options());
        let matrix =
            reader.transitions(self.path.as_ref().ok_or_else(|| Error::invalid("matrix needs a PATH"))?)?;
        terminal::say_notes(&reader.take_notes());
        Ok(Some(matrix))
    }

    fn is_conditioned(&self) -> bool {
        !self.given.is_empty() || self.evidence.is_some()
    }

    /// The model's proper name, after checking that it has a use for every option that was given.
    fn kind(&self) -> Result<&'static str> {
        let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "").replace("colour", "color");
        let (name, usage) =
            MODELS.into_iter().find(|(name, _)| plain(name) == plain(&self.name)).ok_or_else(|| {
                let names = MODELS.map(|(name, _)| name).join(", ");
                Error::invalid(format!("there is no model {:?}; choose one of {names}", self.name))
            })?;
        self.check_options(name, usage).map(|()| name)
    }

    fn check_options(&self, name: &str, usage: &str) -> Result<()> {
        let options = [
            ("PATH", self.path.is_some()),
            ("--graph", self.graph.is_some()),
            ("--matrix", self.matrix.is_some()),
            ("-q", self.q.is_some()),
            ("--lists", self.lists.is_some()),
            ("--fugacity", self.fugacity.is_some()),
            ("--coupling", self.coupling.is_some()),
            ("--field", self.field.is_some()),
            ("--beta", self.beta.is_some()),
            ("--spins", self.spins.is_some()),
            ("--values", self.values.is_some()),
            ("--quadratic", self.quadratic.is_some()),
            ("--gamma", self.gamma.is_some()),
            ("--lambda", self.lambda.is_some()),
            ("--all-variables", self.reading.all_variables),
            ("--weight", self.reading.weight.is_some()),
            ("--diagonal", self.reading.diagonal.is_some()),
        ];
        let accepts = |option: &str| match option {
            "--weight" => usage.contains("--graph") || name == "matrix",
            "--diagonal" => usage.contains("--matrix"),
            _ => usage.split([' ', '[', ']', '(']).any(|word| word == option),
        };
        match options.into_iter().find(|&(option, is_given)| is_given && !accepts(option)) {
            Some((option, _)) => Err(Error::invalid(format!("{name} has no {option}; it takes {usage}"))),
            None => Ok(()),
        }
    }

    /// What the diagonal of the network means.
    fn diagonal(&self, graph: &LabelledGraph, spins: Option<Spins>) -> Result<Diagonal> {
        // A fault of the weights names its file itself.
        graph.weights()?;
        let file = self.matrix.as_deref().or(self.graph.as_deref()).unwrap_or(Path::new("")).display();
        Diagonal::settle(self.reading.diagonal, graph, spins)
            .map_err(|fault| Error::invalid(format!("{file}: {fault}")))
    }

    fn build(&self, kind: &'static str, reader: &mut Reader) -> Result<Model> {
        let missing = |option: &str| Error::invalid(format!("{kind} needs {option}"));
        let graph = |reader: &mut Reader| match self.lattice()? {
            Some(lattice) => Ok(lattice.edge()),
            None => reader.graph(self.graph.as_ref().ok_or_else(|| missing("--graph"))?),
        };
        let network = |reader: &mut Reader| match (&self.matrix, &self.graph) {
            (Some(path), _) => reader.couplings(path),
            (None, Some(_)) => graph(reader),
            (None, None) => Err(missing("--graph or --matrix")),
        };
        let q = || self.q.ok_or_else(|| missing("-q"));
        let fugacity = || self.fugacity.as_deref().ok_or_else(|| missing("--fugacity"));
        let (coupling, beta) = (self.coupling.unwrap_or(1.0), self.beta.unwrap_or(1.0));
        Ok(match kind {
            "coloring" => {
                let (q, graph) = (q()?, graph(reader)?);
                match &self.lists {
                    Some(path) => {
                        Model::list_coloring(&graph, q, &reader.color_lists(path, graph.labels())?)?
                    }
                    None => Model::coloring(&graph, q)?,
                }
            }
            "hardcore" => {
                let (fugacity, mut graph) = (fugacity()?, graph(reader)?);
                let fugacity = per_vertex(reader, Some(fugacity), &mut graph)?;
                Model::hard_core(&graph, fugacity)?
            }
            "ising" => {
                let spins = self.spins.unwrap_or_default();
                let mut graph = network(reader)?;
                if self.spins.is_none() && (self.matrix.is_some() || graph.is_weighted_matrix()) {
                    return Err(missing(
                        "--spins pm1 or --spins 01 with a matrix, since networks are fitted in both codings",
                    ));
                }
                let field = per_vertex(reader, self.field.as_deref(), &mut graph)?;
                let field = self.diagonal(&graph, Some(spins))?.add_to(field, &graph, coupling)?;
                Model::ising(&graph, &Ising { coupling, field, beta, spins })?
            }
            "potts" => {
                let coupling = self.coupling.ok_or_else(|| missing("--coupling"))?;
                let (q, mut graph) = (q()?, graph(reader)?);
                if let Some(numbers) = self.field.as_deref().and_then(typed_numbers) {
                    return Err(Error::invalid(format!(
                        "the field of potts is a file with {q} numbers per vertex, not {numbers}"
                    )));
                }
                let field =
                    self.field.as_ref().map(|path| reader.potts_field(path, &mut graph, q)).transpose()?;
                Model::potts(&graph, &Potts { q, coupling, field, beta })?
            }
            "blume-capel" => {
                let values = self.values.clone().ok_or_else(|| missing("--values"))?;
                let mut graph = network(reader)?;
                let field = per_vertex(reader, self.field.as_deref(), &mut graph)?;
                let quadratic = per_vertex(reader, self.quadratic.as_deref(), &mut graph)?;
                let field = self.diagonal(&graph, None)?.add_to(field, &graph, coupling)?;
                Model::blume_capel(&graph, &BlumeCapel { values, coupling, field, quadratic })?
            }
            "two-spin" => {
                let beta = self.beta.ok_or_else(|| missing("--beta"))?;
                let gamma = self.gamma.ok_or_else(|| missing("--gamma"))?;
                let (lambda, mut graph) =
                    (self.lambda.as_deref().ok_or_else(|| missing("--lambda"))?, graph(reader)?);
                let lambda = per_vertex(reader, Some(lambda), &mut graph)?;
                Model::two_spin(&graph, beta, gamma, lambda)?
            }
            "matching" => {
                let (fugacity, graph) = (fugacity()?, graph(reader)?);
                let fugacity = match fugacity.to_string_lossy().parse() {
                    Ok(number) => PerVertex::Uniform(number),
                    // A file names the edges by the labels that the model gives them.
                    Err(_) => {
                        reader.per_vertex(no_list(fugacity)?, Model::matching(&graph, 1.0)?.labels(), None)?
                    }
                };
                Model::matching(&graph, fugacity)?
            }
            "sink-free" => Model::sink_free(&graph(reader)?)?,
            _ => reader.model(self.path.as_ref().ok_or_else(|| missing("a PATH"))?, self.beta)?,
        })
    }
}

fn per_vertex(
    reader: &mut Reader,
    number_or_path: Option<&Path>,
    graph: &mut LabelledGraph,
) -> Result<PerVertex> {
    number_or_path.map_or(Ok(0.0.into()), |text| reader.field(no_list(text)?, graph))
}

/// The text, if it is one or more numbers where a file's name could stand, and no file has that name.
fn typed_numbers(text: &Path) -> Option<&str> {
    let is_number = |word: &str| word.trim().parse::<f64>().is_ok();
    text.to_str().filter(|own| own.split(',').all(is_number) && !text.exists())
}

/// Refuses a list of numbers, which would otherwise be reported as a missing file.
fn no_list(number_or_path: &Path) -> Result<&Path> {
    match typed_numbers(number_or_path).filter(|text| text.contains(',')) {
        Some(list) => Err(Error::invalid(format!(
            "{list} is neither one number, such as 0.5, nor a file; a number per variable goes in a file"
        ))),
        None => Ok(number_or_path),
    }
}
