//! DIMACS formulas in conjunctive normal form, whose solutions are equally likely.

use perfecta::limits::{MAX_TABLE_ENTRIES, check_graph_size};
use perfecta::{FactorGraph, Labels, Model};
use rustc_hash::FxHashSet;

use crate::error::{Result, ensure};
use crate::limits::NO_ROOM;
use crate::text::Text;

pub(super) fn is_problem_line(line: &str) -> bool {
    let mut words = line.split_ascii_whitespace();
    ["p", "cnf"].iter().all(|wanted| words.next().is_some_and(|word| word.eq_ignore_ascii_case(wanted)))
}

fn sizes(text: &Text) -> Result<(usize, usize)> {
    let mut words = text.line().split_ascii_whitespace().skip(2);
    let variables: u128 = text.parse(words.next(), "the number of variables")?;
    check_graph_size(variables, 0).map_err(|error| text.error(error))?;
    let clauses: usize = text.parse(words.next(), "the number of clauses")?;
    ensure!(
        clauses <= MAX_TABLE_ENTRIES,
        text,
        "{clauses} clauses are past the limit of {MAX_TABLE_ENTRIES}"
    );
    Ok((variables as usize, clauses))
}

/// How the lines begin that weight literals, in the dialects of Cachet, c2d and the counting competitions.
const WEIGHTS: [&[&str]; 5] =
    [&["w"], &["c", "weights"], &["c", "weight"], &["c", "w"], &["c", "p", "weight"]];
/// How the lines begin that list a sampling set.
const SAMPLING_SETS: [&[&str]; 3] = [&["c", "ind"], &["c", "p", "show"], &["vp"]];

/// The numbers after one of the beginnings. Prose that begins in the same way is a plain comment.
fn directive<'a>(line: &'a str, beginnings: &[&[&str]]) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
    let words = line.split_ascii_whitespace();
    let begins = |beginning: &&&[&str]| words.clone().take(beginning.len()).eq(beginning.iter().copied());
    let rest = words.clone().skip(beginnings.iter().find(begins)?.len());
    rest.clone()
        .next()?
        .starts_with(|first: char| first.is_ascii_digit() || "-+.".contains(first))
        .then_some(rest)
}

pub(super) fn read(mut text: Text, all_variables: bool) -> Result<Model> {
    let mut declared = None;
    let mut sampling_line = None;
    let mut sampled = FxHashSet::default();
    // The literals of all clauses, each clause ended by a zero.
    let mut literals: Vec<i32> = Vec::new();
    while text.advance()? {
        let line = text.line().trim();
        let words = line.split_ascii_whitespace();
        let is_weight = directive(line, &WEIGHTS).is_some();
        ensure!(!is_weight, text, "weighted formulas are not read; write a UAI network");
        if is_problem_line(line) {
            let sizes = sizes(&text)?;
            ensure!(declared.is_none_or(|known| known == sizes), text, "a second `p` line gives other sizes");
            declared = Some(sizes);
        } else if let Some(variables) = directive(line, &SAMPLING_SETS) {
            sampling_line.get_or_insert(text.number);
            sampled.extend(variables.filter_map(|word| word.parse::<usize>().ok()));
        } else if line == "%" && declared.is_some() {
            // SATLIB ends its formulas with `%` and a stray zero.
            break;
        } else if let Some((variables, _)) = declared.filter(|_| !line.starts_with(['c', 'C', '#'])) {
            ensure!(!line.starts_with(['x', 'X']), text, "XOR clauses are not read");
            for word in words {
                let literal: i32 = text.parse(Some(word), "a literal")?;
                ensure!(
                    literal.unsigned_abs() as usize <= variables,
                    text,
                    "the literal {literal} is beyond the {variables} declared variables"
                );
                ensure!(
                    literals.len() < MAX_TABLE_ENTRIES,
                    text,
                    "the formula is past the limit of {MAX_TABLE_ENTRIES} literals"
                );
                ensure!(literals.try_reserve(1).is_ok(), text, "{NO_ROOM}");
                literals.push(literal);
            }
        } else {
            let is_clause = !line.is_empty() && words.clone().all(|word| word.parse::<i32>().is_ok());
            ensure!(!is_clause, text, "a clause comes before the line `p cnf N M`");
        }
    }
    let (variables, expected) =
        declared.ok_or_else(|| text.origin.error(0, "there is no line `p cnf N M`"))?;
    if let Some(line) = sampling_line {
        ensure!(
            all_variables || (1..=variables).all(|variable| sampled.contains(&variable)),
            text.origin => line,
            "the formula has a sampling set, but solutions cannot be projected on one; to sample and count the \
             solutions in all variables, give {}",
            text.origin.spelling.switch("all-variables")
        );
    }
    let clauses = literals.split_inclusive(|&literal| literal == 0);
    let listed = clauses.clone().count();
    ensure!(listed == expected, text.origin => 0, "the `p` line declares {expected} clauses, but there are {listed}");
    let mut graph = FactorGraph::new(Labels::numbered(1, variables), &vec![2; variables])?;
    for clause in clauses {
        let clause = clause.iter().filter(|&&literal| literal != 0);
        graph.add_clause(
            &clause.map(|&literal| (literal.unsigned_abs() as usize - 1, literal > 0)).collect::<Vec<_>>(),
        )?;
    }
    graph.build().map_err(|error| text.origin.error(0, error))
}
