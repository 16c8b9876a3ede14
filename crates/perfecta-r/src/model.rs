//! Models, and their variables.

use perfecta::{FactorGraph, Fallback, Kind, Model, Spec, Spelling};
use perfecta_io::answer_columns;
use savvy::OwnedIntegerSexp;
use serde_json::{Map, json};

use crate::Content;
use crate::argument::Builder;
use crate::failure::{Failure, Result};
use crate::input::Fields;
use crate::output::Output;
use crate::work::Work;

/// For each kind, the form of each of its arguments and whether it is required.
pub(crate) fn kinds() -> Output {
    let arguments = |kind: &Kind| -> Map<_, _> {
        let entry = |argument: &perfecta::Argument| {
            let is_required = argument.default == Fallback::Required;
            (argument.name.replace('-', "_"), json!({ "form": argument.form, "is_required": is_required }))
        };
        kind.arguments.iter().map(entry).collect()
    };
    Output::named(Kind::all().map(|kind| (kind.name, json!(arguments(kind)).into())))
}

/// The library's name of the kind that a user named, provided that it takes these arguments.
pub(crate) fn kind(fields: &Fields) -> Result<Output> {
    let spec = spec(fields)?;
    let names: Vec<_> = fields.texts("names").iter().flatten().map(|name| name.replace('_', "-")).collect();
    names.iter().try_for_each(|name| spec.argument(name).map(drop))?;
    spec.check_complete(|name| names.iter().any(|given| given == name))?;
    Ok(json!(spec.kind().name).into())
}

fn spec(fields: &Fields) -> Result<Spec> {
    Ok(Spec::new(fields.text("kind").expect("R names a kind"))?.with_spelling(Spelling::R))
}

fn held(model: Model) -> Output {
    let words =
        [model.to_string()].into_iter().chain(perfecta_io::coding(&model)).collect::<Vec<_>>().join(", ");
    Content::Model(model).with_words(&words)
}

pub(crate) fn specify(fields: &Fields, work: &mut Work) -> Result<Output> {
    let mut builder = Builder::new(spec(fields)?);
    let given = fields.list("arguments").expect("R gives the arguments");
    for argument in builder.spec.kind().arguments {
        if let Some(value) = given.list(&argument.name.replace('-', "_")) {
            builder.give(argument, &value, work)?;
        }
    }
    Ok(held(builder.spec.build()?))
}

pub(crate) fn load(fields: &Fields, work: &mut Work) -> Result<Output> {
    let name = work.open(fields)?;
    let mut model = work.reader.model(name, fields.number("beta"))?;
    if let Some(evidence) = fields.list("evidence") {
        let name = work.open(&evidence)?;
        model = work.reader.evidence(name, &model)?;
    }
    Ok(held(model))
}

pub(crate) fn factor_graph(fields: &Fields) -> Result<Output> {
    let values: Vec<_> =
        fields.lists("variables").iter().filter_map(|(_, entry)| entry.integers("values")).collect();
    let mut graph = FactorGraph::with_values(fields.labels("labels", values.len())?, &values)?;
    for ((_, factor), number) in fields.lists("factors").iter().zip(1..) {
        let scope = factor.places("scope").expect("a factor has a scope");
        graph
            .add_table(&scope, factor.reals("cells").as_slice())
            .map_err(|fault| Failure::invalid(format!("factor {number}: {fault}")))?;
    }
    Ok(held(graph.build()?))
}

pub(crate) fn given(fields: &Fields) -> Result<Output> {
    let columns = fields.places("columns").expect("R gives the columns");
    let values = fields.integers("values").expect("R gives the values");
    Ok(held(fields.model().given(columns.into_iter().zip(values.into_iter().map(i64::from)))?))
}

/// The `labels` of the variables, and the `shape` of their lattice.
pub(crate) fn variables(model: &Model) -> Result<Output> {
    model.check_finite(Spelling::R)?;
    Ok(Output::named([("labels", Output::labels(model.labels())?), ("shape", json!(model.shape()).into())]))
}

/// For each variable, the names of its states or null. It is null if no variable has any.
pub(crate) fn state_names(model: &Model) -> Output {
    let columns = model.columns();
    let names = |column| columns.names(column).map(|names| names.iter().collect::<Vec<_>>());
    json!(columns.has_names().then(|| (0..columns.labels().len()).map(names).collect::<Vec<_>>())).into()
}

/// The values of one variable.
pub(crate) fn values(fields: &Fields) -> Result<Output> {
    let column = fields.places("column").expect("R gives a column")[0];
    Ok(Output::Integers(OwnedIntegerSexp::try_from_slice(fields.model().values(column))?))
}

/// The column of each of some `names`.
pub(crate) fn find(fields: &Fields) -> Result<Output> {
    let model = fields.model();
    model.check_finite(Spelling::R)?;
    let names = fields.texts("names").expect("R gives the names");
    let columns = names.iter().map(|name| model.variable(name)).collect::<perfecta::Result<Vec<_>>>()?;
    Ok(Output::places(columns)?)
}

/// The place of each variable among the `names` of a table's columns, which may be more.
pub(crate) fn match_columns(fields: &Fields) -> Result<Output> {
    let names = fields.texts("names").expect("R gives the names");
    Ok(Output::places(answer_columns(fields.model().labels(), &names)?)?)
}
