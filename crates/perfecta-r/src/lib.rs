//! The compiled part of the R package in `r/`.
//!
//! R calls one function, with the name of an operation and a list of plain vectors. The package turns users' objects
//! into those, and signals the notes and the failure that come back as conditions.

mod argument;
mod draw;
mod failure;
mod graph;
mod input;
mod model;
mod output;
mod report;
mod transpose;
mod work;

use std::panic::{AssertUnwindSafe, catch_unwind};

use savvy::{FunctionSexp, ListSexp, Sexp, savvy};

use crate::failure::{Failure, Result};
use crate::input::Fields;
use crate::output::Output;
use crate::work::Work;

/// What R holds an external pointer to.
#[savvy]
struct Handle {
    content: Content,
}

enum Content {
    Graph(perfecta::Domain),
    Model(perfecta::Model),
}

impl Content {
    /// A `pointer` to it, and the `words` that R prints for it.
    fn with_words(self, words: &str) -> Output {
        Output::named([("pointer", Output::Handle(self)), ("words", Output::Texts(vec![words.into()]))])
    }
}

fn perform(operation: &str, fields: &Fields, work: &mut Work) -> Result<Output> {
    match operation {
        "kinds" => Ok(model::kinds()),
        "kind" => model::kind(fields),
        "graph" => graph::build(fields, work),
        "edges" => graph::edges(fields),
        "specify" => model::specify(fields, work),
        "load" => model::load(fields, work),
        "factor-graph" => model::factor_graph(fields),
        "given" => model::given(fields),
        "variables" => model::variables(fields.model()),
        "state-names" => Ok(model::state_names(fields.model())),
        "values" => model::values(fields),
        "find" => model::find(fields),
        "match" => model::match_columns(fields),
        "plan" => draw::plan(fields, work),
        "sample" => draw::sample(fields, work),
        "sample-many" => draw::sample_many(fields, work),
        "impute" => draw::impute(fields, work),
        "score" => report::score(fields, work),
        "count" => report::count(fields, work),
        "marginals" => report::marginals(fields, work),
        "audit" => report::audit(fields, work),
        "mixing" => report::mixing(fields, work),
        _ => panic!("there is no operation {operation:?}"),
    }
}

/// Returns a list of the `value` or the `failure`, and the `notes`. Long work calls `visit` now and then with the share
/// that is done. If that does not return, as after Ctrl-C, the work stops and R's jump goes on.
#[savvy]
fn call(operation: &str, fields: ListSexp, visit: FunctionSexp) -> savvy::Result<Sexp> {
    // savvy's hook prints through R, which a worker thread must not do. savvy puts the former hook back.
    std::panic::set_hook(Box::new(|_| {}));
    let fields = Fields::new(fields);
    let mut work = Work::begin(&fields, visit);
    let outcome = catch_unwind(AssertUnwindSafe(|| perform(operation, &fields, &mut work)));
    let notes = work.end()?;
    let outcome = match outcome.unwrap_or_else(|payload| Err(Failure::of_panic(&*payload))) {
        Ok(value) => ("value", value),
        Err(failure) => ("failure", failure.into_output()?),
    };
    Output::named([outcome, ("notes", Output::Texts(notes))]).into_sexp()
}
