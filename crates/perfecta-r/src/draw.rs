//! Plans and runs, whose rows become matrices.

use perfecta::mcmc::{Length, Mcmc};
use perfecta::{Draws, Imputation, Labels, Observable, Observer, Plan, Receipt, Request, Run};
use savvy::OwnedIntegerSexp;
use serde_json::json;

use crate::failure::{Failure, Result};
use crate::input::Fields;
use crate::output::Output;
use crate::transpose::{self, Transposed};
use crate::work::Work;

fn request(fields: &Fields) -> Result<Request> {
    let rows = fields.whole("n").expect("R gives the number of rows");
    let mut request = Request::new(fields.model()).rows(rows).options(fields.options()?);
    if let Some(only) = fields.places("only") {
        request = request.only(only);
    }
    if let Some(sides) = fields.sizes("window") {
        request = request.window(sides);
    }
    if let Some(corner) = fields.numbers("offset") {
        request = request.offset(corner.iter().map(|&coordinate| coordinate as i64).collect::<Vec<_>>());
    }
    if let Some(mcmc) = fields.list("mcmc") {
        request = request.mcmc(Mcmc {
            length: Length::one_of(mcmc.number("tv"), mcmc.whole("sweeps"), mcmc.whole("steps"))?,
            chain: mcmc.text("chain").map(String::from),
            start: fields.states("start")?,
            thin: mcmc.whole("thin"),
        });
    }
    Ok(request)
}

fn planned(fields: &Fields, work: &mut Work) -> Result<Plan> {
    let plan = request(fields)?.plan(&work.control)?;
    work.note(plan.notes());
    Ok(plan)
}

pub(crate) fn plan(fields: &Fields, work: &mut Work) -> Result<Output> {
    let plan = planned(fields, work)?;
    Ok(Output::report(&plan, &plan.to_json()))
}

pub(crate) fn observables(fields: &Fields) -> Result<Option<Vec<Observable>>> {
    let parse = |names: Vec<String>| names.iter().map(|name| name.parse()).collect::<perfecta::Result<_>>();
    Ok(fields.texts("observe").map(parse).transpose()?)
}

/// Each batch goes into R's matrix as it arrives, so the rows are never held twice.
pub(crate) fn sample(fields: &Fields, work: &mut Work) -> Result<Output> {
    let observables = observables(fields)?;
    let seed = fields.seed()?;
    let run = Run::new(planned(fields, work)?, seed, &work.control)?;
    let count = run.plan().rows();
    let mut done = 0;
    if let Some(observables) = observables {
        let observer = run.plan().request().observer(&observables, &work.control)?;
        let distinct: Vec<_> = observer.observables().collect();
        let (table, tally) = run.observe(0..count, &distinct, &work.control, |rows| {
            done += rows;
            work.advance(done as f64 / count as f64);
        })?;
        return Ok(with_receipt(observed(&table, &observer), &run.receipt(tally)));
    }
    let labels = run.plan().columns().labels();
    let mut matrix = blank_matrix(count as usize, labels)?;
    let cells = matrix.as_mut_slice();
    let tally = run.stream(
        0..count,
        &work.control,
        |rows| Ok(Transposed::new(rows)),
        |batch| {
            batch.write(cells, count as usize, done);
            done += batch.height;
            work.advance(done as f64 / count as f64);
            Ok::<(), perfecta::Error>(())
        },
    )?;
    Ok(with_receipt(shaped(Output::Integers(matrix), count as usize, labels)?, &run.receipt(tally)))
}

pub(crate) fn sample_many(fields: &Fields, work: &mut Work) -> Result<Output> {
    let requests =
        fields.lists("requests").iter().map(|(_, fields)| request(fields)).collect::<Result<Vec<_>>>()?;
    let name = |place: usize| format!("model {}", place + 1);
    let progress = |share| work.advance(share);
    let all = perfecta::run_many(&requests, fields.seed()?, &work.control, name, Run::draws, progress)?;
    let matrices =
        all.into_iter().zip(&requests).map(|(draws, request)| of_draws(draws, request.model().labels()));
    Ok(Output::List(matrices.collect::<Result<_>>()?))
}

/// The completions of the first row, then those of the second, and so on.
pub(crate) fn impute(fields: &Fields, work: &mut Work) -> Result<Output> {
    let model = fields.model();
    let draws = Imputation::new(model, fields.reals("cells").as_slice(), |row| format!("row {}", row + 1))?
        .completions(fields.whole("m").expect("R gives the number of completions"))
        .options(fields.options()?)
        .sample_with(fields.seed()?, &work.control, |share| work.advance(share))?;
    of_draws(draws, model.labels())
}

fn blank_matrix(height: usize, labels: &Labels) -> Result<OwnedIntegerSexp> {
    if i32::try_from(height).is_err() {
        return Err(Failure::invalid(format!("a matrix of R has at most {} rows, not {height}", i32::MAX)));
    }
    let cells = height.saturating_mul(labels.len());
    perfecta::limits::check_memory(cells.saturating_mul(size_of::<i32>()), || {
        format!("a matrix of {height} rows of {} values", labels.len())
    })?;
    Ok(OwnedIntegerSexp::new(cells)?)
}

fn of_draws(Draws { rows, receipt }: Draws, labels: &Labels) -> Result<Output> {
    let height = rows.len();
    let mut matrix = blank_matrix(height, labels)?;
    Transposed::new(rows).write(matrix.as_mut_slice(), height, 0);
    Ok(with_receipt(shaped(Output::Integers(matrix), height, labels)?, &receipt))
}

fn shaped(cells: Output, height: usize, labels: &Labels) -> Result<Output> {
    Ok(matrix(cells, [height, labels.len()], Output::labels(labels)?))
}

fn matrix(cells: Output, shape: [usize; 2], names: Output) -> Output {
    cells.with([("dim", json!(shape).into()), ("dimnames", Output::List(vec![json!(null).into(), names]))])
}

/// The matrix of a table of observables, which is given row by row.
pub(crate) fn observed(table: &[f64], observer: &Observer) -> Output {
    let names: Vec<String> = observer.observables().map(|observable| observable.name().into()).collect();
    let width = names.len();
    matrix(
        Output::Numbers(transpose::of_any(table, width)),
        [table.len() / width, width],
        Output::Texts(names),
    )
}

fn with_receipt(matrix: Output, receipt: &Receipt) -> Output {
    let receipt = Output::from(json!(receipt)).with([("class", json!("pf_receipt").into())]);
    matrix.with([("receipt", receipt)])
}
