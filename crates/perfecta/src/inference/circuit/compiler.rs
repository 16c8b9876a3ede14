//! The stages of a compilation, which can be left and taken up again.

use super::formula::Formula;
use super::guide::Guide;
use super::nodes::Nodes;
use super::resolve::Definition;
use super::search::{Halt, Search};
use super::simplify::Simplifier;
use crate::control::Control;
use crate::error::Result;
use crate::limits::check_memory;
use crate::sat::{Answer, Solver};

/// The work between two looks at the control: a few milliseconds.
const SLICE: u64 = 4_000_000;

/// The solutions of a formula.
#[derive(Clone, Debug)]
pub(crate) struct Circuit {
    /// The last is the root. Their variables are those that simplifying has left, among them every kept one.
    pub nodes: Nodes,
    /// The formula's number of each of those.
    pub names: Vec<u32>,
    /// On the formula's numbers. Applied from last to first, they give the other variables that count.
    pub definitions: Vec<Definition>,
}

/// The bytes that a compilation may take.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub all: usize,
    /// The most of them that the cache gets.
    pub cache: usize,
}

pub(crate) enum Progress {
    Done(Circuit),
    Unsatisfiable,
    OutOfMemory,
    /// The budget is used up, and a larger one would let it go on.
    Unfinished,
}

/// A compilation. Its budgets are in nominal nanoseconds, and count from its start.
pub(crate) struct Compiler {
    simplifier: Simplifier,
    stage: Stage,
}

enum Stage {
    Simplifying,
    Solving(Box<Solver>),
    Searching(Box<Search>, Guide),
}

impl Compiler {
    pub fn new(formula: Formula) -> Self {
        Self { simplifier: Simplifier::new(formula), stage: Stage::Simplifying }
    }

    /// A compilation that leaves all to the search, so that small formulas test it.
    #[cfg(test)]
    pub fn without_simplifying(formula: Formula) -> Self {
        let stage = Stage::Solving(Box::new(Solver::new(formula.variables(), &formula.clauses)));
        Self { stage, ..Self::new(formula) }
    }

    pub fn spent(&self) -> u64 {
        self.simplifier.work
            + match &self.stage {
                Stage::Simplifying => 0,
                Stage::Solving(solver) => solver.work,
                Stage::Searching(search, guide) => search.solver.work + guide.work(),
            }
    }

    /// The nodes that the search has made, once there is a solution to start it from.
    pub fn nodes(&self) -> Option<usize> {
        if let Stage::Searching(search, _) = &self.stage { Some(search.nodes.len()) } else { None }
    }

    /// Goes on until the budget is spent. Only [`Progress::Unfinished`] allows another call.
    pub fn advance(&mut self, budget: u64, room: Room, control: &Control) -> Result<Progress> {
        while let Some(left @ 1..) = budget.checked_sub(self.spent()) {
            control.check()?;
            let formula = &self.simplifier.formula;
            match &mut self.stage {
                Stage::Simplifying => {
                    if !self.simplifier.step() {
                        let Formula { roles, clauses } = &self.simplifier.formula;
                        self.stage = Stage::Solving(Box::new(Solver::new(roles.len(), clauses)));
                    }
                }
                Stage::Solving(solver) => match solver.solve(0..formula.variables(), left.min(SLICE)) {
                    Answer::Unsatisfiable => return Ok(Progress::Unsatisfiable),
                    Answer::Unknown if solver.bytes() > room.all => return Ok(Progress::OutOfMemory),
                    Answer::Unknown => {}
                    Answer::Satisfiable => {
                        let search = Search::new(formula.clone(), std::mem::take(solver));
                        self.stage = Stage::Searching(Box::new(search), Guide::new(formula));
                    }
                },
                Stage::Searching(search, guide) => {
                    let Some(turn) =
                        guide.next_turn().checked_sub(search.solver.work).filter(|&turn| turn > 0)
                    else {
                        if let Some(priorities) = guide.take_turn(formula, search.solver.work, control)? {
                            search.restart(priorities);
                        }
                        continue;
                    };
                    // Each of the search's arrays may double before the next look.
                    check_memory(search.all_bytes(), || "the search".into())?;
                    match search.run(left.min(turn).min(SLICE), room) {
                        Halt::OutOfWork => {}
                        Halt::OutOfMemory => return Ok(Progress::OutOfMemory),
                        Halt::Done => {
                            return Ok(Progress::Done(Circuit {
                                nodes: std::mem::take(&mut search.nodes),
                                names: std::mem::take(&mut self.simplifier.names),
                                definitions: std::mem::take(&mut self.simplifier.definitions),
                            }));
                        }
                    }
                }
            }
        }
        Ok(Progress::Unfinished)
    }
}
