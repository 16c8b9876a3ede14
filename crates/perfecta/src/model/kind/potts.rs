//! The Potts model, and its generalisation by a table of interactions.

use super::energy::{BETA, COUPLING, Scale, field_site, network};
use super::{Kind, NETWORK, Q};
use crate::error::{Result, require};
use crate::graph::{LabelledGraph, Labels};
use crate::limits::MAX_TABLE_ENTRIES;
use crate::model::{
    Argument, Bond, Fallback, Form, Interned, Model, NumberTable, Site, Spec, check_terms, numbered_values,
};
use crate::real::{Exact, Weight};

const FIELD: Argument =
    Argument::new("field", Form::PerValue, "FILE", "The field: q numbers per vertex").or(Fallback::Absent);
const INTERACTION: Argument = Argument::new(
    "interaction",
    Form::Table,
    "FILE",
    "A symmetric q x q table of log-weights, in place of [x = x']",
)
.or(Fallback::Absent);

pub(super) const POTTS: Kind = Kind::new(
    "potts",
    "Values 0 to q - 1 of weight exp(beta (coupling * sum of w [x = x'] over edges + sum of field(v, x))).",
    &[NETWORK, Q, COUPLING.or(Fallback::Required), FIELD, BETA, INTERACTION],
    build,
);

fn build(spec: &Spec) -> Result<Model> {
    let (graph, coupling) = network(spec)?;
    let field = spec.list("field")?.map(<[f64]>::to_vec);
    let potts = Potts { q: spec.whole("q")?, coupling, field, beta: spec.real("beta")? };
    match spec.table("interaction")? {
        Some(table) => with_interaction(&graph, &potts, table),
        None => Model::potts(&graph, &potts),
    }
}

/// Edges have no direction, so the table must be symmetric.
fn with_interaction(graph: &LabelledGraph, potts: &Potts, table: &NumberTable) -> Result<Model> {
    let NumberTable { columns, cells, .. } = table;
    let q = potts.q;
    let rows = cells.len() / columns;
    require!(rows == q && *columns == q, "the interaction is {rows} x {columns}, but q is {q}");
    for (index, &cell) in cells.iter().enumerate() {
        let (row, column) = (index / q, index % q);
        require!(
            cell.is_finite(),
            "the interaction of {row} and {column} must be a finite number, not {cell}"
        );
        require!(
            cell == cells[column * q + row],
            "the interaction must be symmetric, but its cells ({row}, {column}) and ({column}, {row}) differ"
        );
    }
    check_terms(cells.len().saturating_mul(graph.weights()?.map_or(1, <[f64]>::len)))?;
    let largest = cells.iter().fold(1.0, |largest: f64, cell| largest.max(cell.abs()));
    let bond = |coupling: Exact| {
        let entries = cells.iter().map(|&cell| Weight::exp(&coupling * &cell.into())).collect();
        Bond::Table { columns: q, entries }
    };
    lower(graph, potts, Scale::new(potts.beta * largest)?.bonds(graph, potts.coupling, bond)?)
}

/// The weight `exp(beta (coupling * sum of w [x = x'] over edges + sum of field(v, x)))` on the values `0..q`.
#[derive(Clone, Debug, PartialEq)]
pub struct Potts {
    /// The number of values.
    pub q: usize,
    /// Multiplies every edge weight. Positive is ferromagnetic.
    pub coupling: f64,
    /// `q` numbers per vertex, vertex by vertex.
    pub field: Option<Vec<f64>>,
    /// The inverse temperature.
    pub beta: f64,
}

impl Potts {
    /// The model without a field, at beta = 1.
    pub fn new(q: usize, coupling: f64) -> Self {
        Self { q, coupling, field: None, beta: 1.0 }
    }
}

impl Model {
    /// A Potts model.
    pub fn potts(graph: &LabelledGraph, potts: &Potts) -> Result<Self> {
        let bond = |coupling| Bond::Equal(Weight::exp(coupling));
        lower(graph, potts, Scale::new(potts.beta)?.bonds(graph, potts.coupling, bond)?)
    }
}

fn lower(graph: &LabelledGraph, potts: &Potts, bonds: Interned<Bond>) -> Result<Model> {
    let q = potts.q;
    let scale = Scale::new(potts.beta)?;
    let values = numbered_values(q)?;
    let sites = match &potts.field {
        None => Interned::uniform(Site::Flat(q), graph.labels().len()),
        Some(field) => field_sites(field, q, graph.labels(), &scale)?,
    };
    Ok(Model::on_graph("potts", graph, values, sites, bonds)?.nominal().tempered(potts.beta))
}

fn field_sites(field: &[f64], q: usize, labels: &Labels, scale: &Scale) -> Result<Interned<Site>> {
    let given = field.len();
    require!(given <= MAX_TABLE_ENTRIES, "the field is past the limit of {MAX_TABLE_ENTRIES} numbers");
    require!(
        given == labels.len() * q,
        "the field has {given} numbers, but {} x {q} are needed",
        labels.len()
    );
    let what = scale.fields();
    for (index, &value) in field.iter().enumerate() {
        require!(scale.is_field(value), "the field of {} must be {what}, not {value}", labels.get(index / q));
    }
    check_terms(given)?;
    let rows = field.chunks(q).map(bytemuck::cast_slice::<f64, u64>);
    Ok(Interned::keyed(rows, |row| field_site(bytemuck::cast_slice(row))))
}
