//! A search that records its trace, for formulas and for other models with many zeros.
//!
//! The system is [`encode`]d as a formula and compiled into a circuit while the plan is made, since only doing it tells
//! what it costs. Rows are then [`draw`]n from the circuit, and [`sums`] are passes over it.

mod draw;
mod encode;
mod sums;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use draw::{LANES, Walks};
use encode::Encoding;

use super::{Candidate, Offer, Problem, SumOffer, SumProblem, planning_budget};
use crate::choice::Answer;
use crate::control::Control;
use crate::error::{Advice, Error, Result};
use crate::inference::amount;
use crate::inference::circuit::{Circuit, Compiler, Progress, Room};
use crate::limits::check_memory;
use crate::model::{System, Table};
use crate::real::Weight;

/// For each variable and literal of the formula: the least budget that is worth starting on, and the bytes of the
/// copies that simplifying takes.
const LEAST_WORK: f64 = 400.0;
const FORMULA_BYTES: f64 = 64.0;
/// A formula of more variables and literals is past the solver's 31-bit places.
const LARGEST_FORMULA: f64 = 2e8;
/// The share of another method's offer that may go to a search, which may come to nothing.
const SEARCH_SHARE: f64 = 0.08;
/// The same on a model without clauses, which other methods are likelier to serve.
const SHARE_WITHOUT_CLAUSES: f64 = 0.02;
/// The longest search at effort 1 on such a model.
const LONGEST_WITHOUT_CLAUSES: f64 = 4e8;
/// A formula of more variables gets a longer search, since its user expects to wait.
const LARGE_FORMULA: usize = 10_000;
const LONGEST_ON_LARGE_FORMULA: f64 = 1e10;
/// From this budget on, the search of a formula no longer takes turns with methods that have made no offer.
const LONGEST_WAIT: f64 = 2e8;
/// The cost of a pass over the circuit, for each of its words.
const PASS_COST: f64 = 6.0;

/// A system's circuit, with what it takes to read states from it.
struct Compiled {
    circuit: Circuit,
    encoding: Encoding,
    /// For each of the circuit's literals.
    weights: Vec<Weight>,
}

#[derive(Default)]
pub(super) struct Compile {
    started: Option<(Compiler, Encoding)>,
    /// The option that would let it go on.
    lacking: Option<&'static str>,
}

/// What a question about rows and one about sums have in common.
struct Question<'a> {
    system: &'a System,
    keeps_all: bool,
    budget: f64,
    ceiling: f64,
    memory: u64,
    effort: f64,
    is_forced: bool,
    control: &'a Control,
}

impl Question<'_> {
    fn is_formula(&self) -> bool {
        self.system.factors().iter().any(|factor| !matches!(factor.table, Table::Dense(_)))
    }

    /// What the search may cost beside the best offer.
    fn worth(&self) -> f64 {
        self.ceiling * if self.is_formula() { SEARCH_SHARE } else { SHARE_WITHOUT_CLAUSES }
    }
}

impl Candidate for Compile {
    fn consider(&mut self, problem: &Problem) -> Result<Answer<Offer>> {
        let Problem { system, options, budget, memory, control, .. } = *problem;
        let is_forced = options.forced_method()?.is_some();
        let ceiling = problem.ceiling();
        let question = Question {
            system,
            keeps_all: false,
            budget,
            ceiling,
            memory,
            effort: options.effort,
            is_forced,
            control,
        };
        Ok(self.compile(&question)?.map(|compiled| offer(problem, Arc::new(compiled))))
    }

    fn consider_sums(&mut self, problem: &SumProblem) -> Result<Answer<SumOffer>> {
        let SumProblem { system, marginals, options, budget, ceiling, control, .. } = *problem;
        let question = Question {
            system,
            keeps_all: marginals.is_some(),
            budget,
            ceiling,
            memory: options.memory,
            effort: options.effort,
            is_forced: options.forced_method()?.is_some(),
            control,
        };
        Ok(self.compile(&question)?.map(|compiled| {
            let firsts: rustc_hash::FxHashSet<usize> =
                marginals.into_iter().flatten().map(|pair| pair[0]).collect();
            let passes = 4 + 3 * firsts.iter().map(|&v| system.size(v)).sum::<usize>();
            let cost = PASS_COST * passes as f64 * compiled.circuit.nodes.words() as f64;
            let system = system.clone();
            let pairs = marginals.map(<[_]>::to_vec);
            SumOffer::new(cost, move |control, _| compiled.sums(&system, pairs.as_deref(), control))
        }))
    }

    fn advise(&mut self, _: &Problem) -> Vec<Advice> {
        self.lacking
            .map(|option| Advice::raise(option, "for a longer search by compile"))
            .into_iter()
            .collect()
    }
}

impl Compile {
    fn compile(&mut self, question: &Question) -> Result<Answer<Compiled>> {
        let Question { system, budget, memory, control, .. } = *question;
        let (compiler, _) = match &mut self.started {
            Some(started) => started,
            None => match start(question)?.into_yes() {
                Ok(started) => self.started.insert(started),
                Err(other) => return Ok(other),
            },
        };
        let is_formula = question.is_formula();
        let longest = question.effort
            * match system.len() {
                _ if !is_formula && !question.is_forced => LONGEST_WITHOUT_CLAUSES,
                ..=LARGE_FORMULA => planning_budget(system),
                _ => planning_budget(system).max(LONGEST_ON_LARGE_FORMULA),
            };
        // Where the quick questions have brought no offer for a formula, no method is likelier to make one than this.
        let runs_to_the_end = is_formula && question.ceiling == f64::INFINITY;
        let longest_wait = if runs_to_the_end { LONGEST_WAIT.min(longest / 4.0) } else { longest };
        let budget = if budget >= longest_wait { longest } else { budget };
        let worth = question.worth();
        let room = Room { all: memory as usize, cache: memory as usize };
        let circuit = match compiler.advance(budget.min(longest).min(worth) as u64, room, control)? {
            Progress::Done(circuit) => circuit,
            Progress::Unsatisfiable => {
                return Err(Error::Infeasible(
                    "a search shows that the constraints contradict each other".into(),
                ));
            }
            Progress::OutOfMemory => {
                self.started = None;
                self.lacking = Some("memory");
                return Ok(Answer::No(format!("its search outgrew the {} allowed", amount(memory as f64))));
            }
            Progress::Unfinished => {
                let spent = compiler.spent() as f64;
                let so_far = match compiler.nodes() {
                    Some(nodes) => format!("its search was not done after {nodes} nodes"),
                    None => "its search had not yet found a solution".into(),
                };
                self.lacking = is_formula.then_some("effort");
                return Ok(match spent {
                    _ if spent >= worth.floor() => Answer::slower(),
                    _ if spent >= longest.floor() => Answer::No(so_far),
                    _ => Answer::unfinished((2.0 * spent).min(longest_wait).min(worth), so_far),
                });
            }
        };
        let (_, encoding) = self.started.take().expect("the compilation has started");
        let weights =
            circuit.names.iter().flat_map(|&v| &encoding.weights[2 * v as usize..][..2]).cloned().collect();
        Ok(Answer::Yes(Compiled { circuit, encoding, weights }))
    }
}

fn start(question: &Question) -> Result<Answer<(Compiler, Encoding)>> {
    let system = question.system;
    if !question.is_forced && !encode::has_zeros(system) {
        return Ok(Answer::NotApplicable("it is for models with constraints to propagate".into()));
    }
    // The terms bound the size from below, and counting them costs nothing.
    let terms = (system.len() + system.graph().edge_count() + system.factors().len()) as f64;
    let size = if question.budget < LEAST_WORK * terms { terms } else { encode::size(system).max(terms) };
    if LEAST_WORK * size > question.worth() {
        return Ok(Answer::slower());
    } else if question.budget < LEAST_WORK * size {
        return Ok(Answer::needs(LEAST_WORK * size));
    }
    let bytes = FORMULA_BYTES * size;
    if bytes > question.memory as f64 || size > LARGEST_FORMULA {
        return Ok(Answer::No(format!("its formula alone would take {}", amount(bytes))));
    }
    check_memory(bytes as usize, || "the formula to compile".into())?;
    let (formula, encoding) = encode::encode(system, question.keeps_all);
    Ok(Answer::Yes((Compiler::new(formula), encoding)))
}

fn offer(problem: &Problem, compiled: Arc<Compiled>) -> Offer {
    let Circuit { nodes, names, definitions } = &compiled.circuit;
    let defining: usize = definitions.iter().map(|definition| 8 + definition.clauses.literals().len()).sum();
    let variables = problem.system.len();
    let per_row = 8.0 * names.len() as f64 + 0.5 * variables as f64;
    let per_word = 100.0 + 2.0 * (defining + variables) as f64;
    let rows = problem.rows as f64;
    let cost = 1000.0
        + 2.0 * PASS_COST * nodes.words() as f64
        + rows * per_row
        + (rows / LANES as f64).ceil() * per_word;
    let memory = 4 * (nodes.words() + defining) + 12 * nodes.len();
    let node_count = nodes.len();
    let summary = format!("a circuit of {node_count} nodes, in {}", amount(memory as f64));
    let block_rows = problem.scalar_block_rows(per_row).max(LANES);
    let offer = Offer::new(cost, block_rows, summary, move |control| Walks::new(compiled.clone(), control));
    Offer { memory: memory as u64, least_rows: LANES, ..offer }.detail("nodes", node_count)
}
