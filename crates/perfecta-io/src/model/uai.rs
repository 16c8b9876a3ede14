//! The format of the UAI inference competitions: Markov and Bayesian networks, and evidence.

use perfecta::limits::{MAX_TABLE_ENTRIES, check_graph_size};
use perfecta::{FactorGraph, Labels, Model};

use crate::error::{Result, ensure};
use crate::limits::NO_ROOM;
use crate::text::Text;

pub(super) fn is_preamble(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or_default();
    ["markov", "bayes"].iter().any(|kind| first.eq_ignore_ascii_case(kind))
}

/// Both kinds of network are the product of their tables.
pub(super) fn read(mut text: Text) -> Result<Model> {
    while !is_preamble(text.line()) {
        ensure!(text.advance()?, text.origin => 0, "a UAI network begins with MARKOV or BAYES");
    }
    text.comment_word = Some("c");
    let is_bayesian = text.word::<String>("the kind of network")?.eq_ignore_ascii_case("bayes");
    let variables: u128 = text.word("the number of variables")?;
    let has_pyagrum_header = text.line().contains("# nbr Nodes");
    check_graph_size(variables, 0).map_err(|error| text.error(error))?;
    let sizes = (0..variables).map(|_| text.word("a number of values")).collect::<Result<Vec<usize>>>()?;
    let values = sizes.iter().fold(0usize, |sum, &size| sum.saturating_add(size));
    ensure!(values <= MAX_TABLE_ENTRIES, text, "{values} values are past the limit of {MAX_TABLE_ENTRIES}");
    let graph = FactorGraph::new(Labels::numbered(0, sizes.len()), &sizes);
    let mut graph = graph.map_err(|error| text.error(error))?;
    let factors: usize = text.word("the number of factors")?;
    ensure!(
        factors <= MAX_TABLE_ENTRIES,
        text,
        "{factors} factors are past the limit of {MAX_TABLE_ENTRIES}"
    );
    // The scopes lie end to end, and each factor keeps its scope's length and its table's size.
    let (mut scopes, mut shapes, mut total) = (Vec::new(), Vec::new(), 0);
    let mut named_scopes = 0;
    for _ in 0..factors {
        let arity: usize = text.word("the size of a scope")?;
        ensure!(arity <= sizes.len(), text, "a scope holds {arity} variables, but there are {variables}");
        ensure!(scopes.try_reserve(arity).and(shapes.try_reserve(1)).is_ok(), text, "{NO_ROOM}");
        for _ in 0..arity {
            scopes.push(text.word("a variable")?);
        }
        named_scopes += usize::from(text.line().trim_start().starts_with('#'));
        let size = graph.table_size(&scopes[scopes.len() - arity..]).map_err(|error| text.error(error))?;
        total += size;
        ensure!(
            total <= MAX_TABLE_ENTRIES,
            text,
            "the tables are past the limit of {MAX_TABLE_ENTRIES} entries"
        );
        shapes.push([arity as u32, size as u32]);
    }
    // In pyAgrum's tables, the first parent or variable changes fastest. With only one, the two orders agree.
    let is_from_pyagrum = has_pyagrum_header || is_bayesian && named_scopes == factors;
    ensure!(
        !is_from_pyagrum || shapes.iter().all(|&[arity, _]| arity <= 1 + u32::from(is_bayesian)),
        text.origin => 0,
        "the comments after `#` mark this as pyAgrum's file, whose tables have the first variable changing fastest, \
         while the format has the last; if these tables follow the format, remove the comments"
    );
    text.allowance.expect_table();
    let (mut scopes, mut entries) = (&scopes[..], Vec::new());
    for [arity, size] in shapes {
        let (count, line): (usize, u32) = (text.word("the size of a table")?, text.number);
        ensure!(
            count == size as usize,
            text,
            "a table has {count} entries, but its variables have {size} states"
        );
        entries.clear();
        for _ in 0..size {
            entries.push(entry(&mut text)?);
        }
        if is_bayesian && let Some(&child) = scopes[..arity as usize].last() {
            check_conditional(&entries, sizes[child]).map_err(|error| text.origin.error(line, error))?;
        }
        graph
            .add_table(&scopes[..arity as usize], &entries)
            .map_err(|error| text.origin.error(line, error))?;
        scopes = &scopes[arity as usize..];
    }
    ensure!(!text.find_word()?, text, "there is more after the last of the {factors} tables");
    graph.build().map_err(|error| text.origin.error(0, error))
}

/// Checks that a table of a Bayesian network holds a law of its last variable for each state of the others.
fn check_conditional(entries: &[f64], values: usize) -> Result<(), String> {
    // Published tables have zeros for states of the parents that cannot occur.
    let tolerance = super::rounding_tolerance(values);
    let mut sums = entries.chunks(values).map(|law| law.iter().sum::<f64>());
    match sums.find(|&sum| sum != 0.0 && (sum - 1.0).abs() > tolerance) {
        Some(sum) => Err(format!(
            "a BAYES table sums to {} over its last variable, not to 1. pgmpy writes the axes of a table in \
             reverse; if the product of the tables is meant as it stands, write MARKOV",
            (sum * 1e6).round() / 1e6
        )),
        None => Ok(()),
    }
}

fn entry(text: &mut Text) -> Result<f64> {
    text.find_word()?;
    let mut digits = text.line().bytes().take_while(|byte| byte.is_ascii_digit() || b"+.".contains(byte));
    let is_positive = digits.any(|digit| (b'1'..=b'9').contains(&digit));
    let value: f64 = text.word("a table entry")?;
    // Rounding to zero would turn an unlikely state into an impossible one.
    ensure!(
        value != 0.0 || !is_positive,
        text,
        "a table entry is too small for a 64-bit float; rescale its table"
    );
    Ok(value)
}

pub(super) fn condition(mut text: Text, model: &Model) -> Result<Model> {
    let (variables, mut numbers) = (model.labels().len(), Vec::<(usize, u32)>::new());
    text.comment_word = Some("c");
    while text.find_word()? {
        numbers.push((text.word("a whole number")?, text.number));
        ensure!(numbers.len() <= 4 * variables + 2, text, "there is more evidence than there are variables");
    }
    // The older format starts with the number of cases, so that one case takes an even count of numbers.
    let pairs = match &numbers[..] {
        [] => &[][..],
        [(count, _), pairs @ ..] if count.checked_mul(2) == Some(pairs.len()) => pairs,
        [(1, _), (count, _), pairs @ ..] if count.checked_mul(2) == Some(pairs.len()) => pairs,
        _ => {
            return Err(text
                .origin
                .error(0, "expected one case: a count, then that many variables with their values"));
        }
    };
    let clamp = |&[(variable, line), (index, _)]: &[(usize, u32); 2]| {
        ensure!(variable < variables, text.origin => line, "there is no variable {variable} among {variables}, which count from 0");
        let values = model.values(variable);
        ensure!(index < values.len(), text.origin => line, "variable {variable} has no state {index} among {}, which count from 0", values.len());
        Ok((variable, values[index].into()))
    };
    Ok(model.given(pairs.as_chunks().0.iter().map(clamp).collect::<Result<Vec<_>>>()?)?)
}
