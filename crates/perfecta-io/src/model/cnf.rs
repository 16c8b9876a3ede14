//! DIMACS formulas in conjunctive normal form, whose solutions are equally likely.

use perfecta::limits::{MAX_TABLE_ENTRIES, check_graph_size};
use perfecta::{FactorGraph, Labels, Model};

use super::fits_in_memory;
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

pub(super) fn read(mut text: Text, notes: &mut Vec<String>) -> Result<Model> {
    let (mut declared, mut projection) = (None, None);
    // The literals of all clauses, each clause ended by a zero.
    let mut literals: Vec<i32> = Vec::new();
    while text.advance()? {
        let line = text.line().trim();
        let words = line.split_ascii_whitespace();
        let starts = |prefix: &[&str]| words.clone().take(prefix.len()).eq(prefix.iter().copied());
        ensure!(
            !starts(&["w"]) && !starts(&["c", "p", "weight"]),
            text,
            "weighted formulas are not read; write a UAI network"
        );
        if is_problem_line(line) {
            let sizes = sizes(&text)?;
            ensure!(declared.is_none_or(|known| known == sizes), text, "a second `p` line gives other sizes");
            declared = Some(sizes);
        } else if starts(&["c", "ind"]) || starts(&["c", "p", "show"]) {
            projection.get_or_insert(text.number);
        } else if line == "%" && declared.is_some() {
            // SATLIB ends its formulas with `%` and a stray zero.
            break;
        } else if let Some((variables, _)) = declared.filter(|_| !line.starts_with(['c', 'C', '#'])) {
            ensure!(!line.starts_with('x'), text, "XOR clauses are not read");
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
    let clauses = literals.split_inclusive(|&literal| literal == 0);
    let listed = clauses.clone().count();
    ensure!(listed == expected, text.origin => 0, "the `p` line declares {expected} clauses, but there are {listed}");
    let arities = clauses.clone().map(|clause| clause.len() - 1);
    ensure!(fits_in_memory(variables, arities, 0), text.origin => 0, "{NO_ROOM}");
    let mut graph = FactorGraph::new(Labels::numbered(1, variables), &vec![2; variables])?;
    for clause in clauses {
        let clause = clause.iter().filter(|&&literal| literal != 0);
        graph.add_clause(
            &clause.map(|&literal| (literal.unsigned_abs() as usize - 1, literal > 0)).collect::<Vec<_>>(),
        )?;
    }
    notes.extend(projection.map(|line| {
        text.origin
            .say(line, "the sampling set is not used: rows are uniform over the solutions in all variables")
    }));
    graph.build().map_err(|error| text.origin.error(0, error))
}
