//! DIMACS formulas in conjunctive normal form, with XOR clauses, sampling sets, literal weights and feature names.

mod weights;

use perfecta::limits::{MAX_TABLE_ENTRIES, check_graph_size, check_memory};
use perfecta::{Cnf, Model};
use weights::{Dialect, Weights};

use crate::error::{Result, ensure};
use crate::limits::NO_ROOM;
use crate::text::Text;

/// Whether the text begins as a formula does. A feature model's names can fill all of its first lines.
pub(super) fn is_formula(text: &Text) -> bool {
    text.head().any(is_problem_line)
        || text.head().next().is_some() && text.head().all(|line| line.starts_with("c "))
}

fn is_problem_line(line: &str) -> bool {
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

/// How the lines begin that weight literals.
const WEIGHTS: [(&[&str], Dialect); 5] = [
    (&["c", "p", "weight"], Dialect::Competition),
    (&["c", "weights"], Dialect::List),
    (&["w"], Dialect::Cachet),
    (&["c", "w"], Dialect::BothLiterals),
    (&["c", "weight"], Dialect::BothLiterals),
];
/// How the lines begin that list a sampling set.
const SAMPLING_SETS: [&[&str]; 3] = [&["c", "ind"], &["c", "p", "show"], &["vp"]];
/// The most bytes that a literal of an XOR clause turns into.
const XOR_BYTES: usize = 300;

/// The numbers after a beginning. Prose that begins in the same way is a plain comment.
fn directive<'a>(line: &'a str, beginning: &[&str]) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
    let mut words = line.split_ascii_whitespace();
    let begins = beginning.iter().all(|due| words.next().is_some_and(|word| word.eq_ignore_ascii_case(due)));
    let is_number =
        |word: &str| word.starts_with(|first: char| first.is_ascii_digit() || "-+.".contains(first));
    (begins && words.clone().next().is_some_and(is_number)).then_some(words)
}

/// The variable and the name in `c 12 NAME`. Some tools mark the variables that they have added, as in `c 12$ NAME`.
fn feature(line: &str) -> Option<(usize, &str)> {
    let (number, name) = line.strip_prefix('c')?.trim_start().split_once(char::is_whitespace)?;
    Some((number.trim_end_matches('$').parse().ok()?, name.trim()))
}

/// What a file has said so far. Its comments may come before the line that declares the variables.
#[derive(Default)]
struct Contents {
    /// The numbers of variables and of clauses.
    declared: Option<(usize, usize)>,
    /// The literals of all clauses, each clause ended by a zero.
    clauses: Vec<i32>,
    xors: Vec<i32>,
    /// Each with its line. A zero ends a line.
    sampling_set: Vec<(usize, u32)>,
    weights: Weights,
    names: Vec<(usize, String)>,
}

pub(super) fn read(mut text: Text, all_variables: bool) -> Result<Model> {
    let mut contents = Contents::default();
    // SATLIB ends its formulas with `%` and a stray zero. What users append to such a file counts.
    let mut is_past_percent = false;
    while text.advance()? {
        match text.line().trim() {
            "%" if contents.declared.is_some() => is_past_percent = true,
            "0" if is_past_percent => is_past_percent = false,
            _ => contents.read_line(&text)?,
        }
    }
    if all_variables {
        contents.sampling_set.clear();
    }
    contents.into_model(&text)
}

impl Contents {
    fn read_line(&mut self, text: &Text) -> Result<()> {
        let line = text.line().trim();
        let variables = self.declared.map(|(variables, _)| variables);
        if line.starts_with(|first: char| first.is_ascii_digit() || first == '-')
            && let Some(variables) = variables
        {
            return read_literals(text, line, variables, &mut self.clauses);
        }
        let weights =
            WEIGHTS.iter().find_map(|&(beginning, dialect)| Some((dialect, directive(line, beginning)?)));
        if is_problem_line(line) {
            let sizes = sizes(text)?;
            ensure!(
                self.declared.is_none_or(|known| known == sizes),
                text,
                "a second `p` line gives other sizes"
            );
            self.declared = Some(sizes);
        } else if let Some((dialect, words)) = weights {
            self.weights.read(text, dialect, words)?;
        } else if let Some(words) = SAMPLING_SETS.iter().find_map(|beginning| directive(line, beginning)) {
            for word in words {
                self.sampling_set
                    .push((text.parse(Some(word), "a variable of the sampling set")?, text.number));
            }
        } else if line.starts_with(['c', 'C', '#']) {
            self.names.extend(feature(line).map(|(variable, name)| (variable, name.into())));
        } else if let Some(variables) = variables {
            let Some(literals) = line.strip_prefix(['x', 'X']) else {
                return read_literals(text, line, variables, &mut self.clauses);
            };
            let start = self.xors.len();
            read_literals(text, literals, variables, &mut self.xors)?;
            let ends_once = self.xors[start..]
                .iter()
                .position(|&literal| literal == 0)
                .is_some_and(|end| start + end + 1 == self.xors.len());
            ensure!(ends_once, text, "an XOR clause takes one line, and ends in 0");
            ensure!(
                self.clauses.last().is_none_or(|&last| last == 0),
                text,
                "the clause before this XOR clause does not end in 0"
            );
        } else {
            let mut words = line.trim_start_matches(['x', 'X']).split_ascii_whitespace().peekable();
            let is_clause = words.peek().is_some() && words.all(|word| word.parse::<i32>().is_ok());
            ensure!(!is_clause, text, "a clause comes before the line `p cnf N M`");
        }
        Ok(())
    }

    fn into_model(self, text: &Text) -> Result<Model> {
        let origin = &text.origin;
        let (variables, expected) =
            self.declared.ok_or_else(|| origin.error(0, "there is no line `p cnf N M`"))?;
        let [clauses, xors] = [&self.clauses, &self.xors].map(|literals| {
            literals
                .split_inclusive(|&literal| literal == 0)
                .map(|clause| clause.strip_suffix(&[0]).unwrap_or(clause))
        });
        // Tools that append XOR clauses to a formula often leave its count as it was.
        let listed = clauses.clone().count() + xors.clone().count();
        let is_as_declared = expected == listed || expected == clauses.clone().count();
        ensure!(is_as_declared, origin => 0, "the `p` line declares {expected} clauses, but there are {listed}");
        let fill = || {
            check_memory(16 * self.clauses.len() + XOR_BYTES * self.xors.len(), || "the formula".into())?;
            let mut formula = Cnf::new(variables)?;
            clauses.clone().try_for_each(|clause| formula.add_clause(clause))?;
            xors.clone().try_for_each(|xor| formula.add_xor(xor))?;
            // A comment that only looks like a name is no error.
            let mut names = self.names.iter().filter(|(variable, _)| (1..=variables).contains(variable));
            names.try_for_each(|(variable, name)| formula.add_name(*variable, name))?;
            Ok::<_, perfecta::Error>(formula)
        };
        let mut formula = fill().map_err(|error| origin.error(0, error))?;
        if let Some(&(_, line)) = self.sampling_set.first() {
            ensure!(
                           self.sampling_set.iter().any(|&(variable, _)| variable > 0),
                           origin => line,
                           "the sampling set is empty; to take all variables, give {}",
            origin.spelling.switch("all-variables")
                       );
        }
        for &(variable, line) in self.sampling_set.iter().filter(|(variable, _)| *variable > 0) {
            formula.add_to_sampling_set(variable).map_err(|error| origin.error(line, error))?;
        }
        self.weights.add_to(&mut formula, variables, origin)?;
        formula.build().map_err(|error| origin.error(0, error))
    }
}

fn read_literals(text: &Text, words: &str, variables: usize, literals: &mut Vec<i32>) -> Result<()> {
    for word in words.split_ascii_whitespace() {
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
    Ok(())
}
