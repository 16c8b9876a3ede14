//! The search: branch, propagate, split into components, and look each up in the cache.
//!
//! A branch is entered only once the [`Witness`] agrees with it, so the formula is satisfiable under the trail
//! whenever components are made. Whatever the learnt clauses then force in a component, the component's own clauses
//! force too, so its node is right wherever the same component turns up again.

use super::cache::Cache;
use super::compiler::Room;
use super::components::{Component, Components};
use super::formula::Formula;
use super::nodes::{Drafts, Nodes};
use super::witness::Witness;
use crate::sat::{Answer, Literal, Solver};

/// What a node takes beside its words: its start, and its weights and chance once the circuit is used.
const NODE_BYTES: usize = 44;
/// Places in the circuit have 32 bits.
const MOST_WORDS: usize = 1 << 31;
/// The work of a look in the cache, or of a new entry, beside that of its key.
const CACHE_COST: u64 = 120;

/// What a recent conflict adds to the score of a variable, where an unsatisfied clause adds 1.
const ACTIVITY_WEIGHT: f32 = 10.0;

/// Why a search has returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    /// The last node is the root.
    Done,
    OutOfWork,
    OutOfMemory,
}

/// A component that is being compiled. The stack of these takes the place of recursion.
struct Frame {
    component: Component,
    /// The decision of the second branch, until that is entered.
    alternative: Option<Literal>,
    /// Where the component's key, its drafts, the draft of its present branch, and that branch's components start.
    key: usize,
    drafts: usize,
    branch: usize,
    waiting: usize,
}

pub(super) struct Search {
    formula: Formula,
    pub solver: Solver,
    pub nodes: Nodes,
    /// What each variable's place in a tree decomposition adds to its score as a decision.
    priorities: Vec<f32>,
    witness: Witness,
    components: Components,
    whole: Component,
    cache: Cache,
    frames: Vec<Frame>,
    waiting: Vec<Component>,
    keys: Vec<u8>,
    drafts: Drafts,
}

impl Search {
    /// Starts from a solver whose trail holds a solution of the formula.
    pub fn new(formula: Formula, mut solver: Solver) -> Self {
        let (components, whole) = Components::new(&formula);
        let witness = Witness::new(formula.variables(), &components.long, &solver);
        solver.work += 20 * formula.size();
        let mut search = Self {
            nodes: Nodes::new(formula.variables()),
            priorities: Vec::new(),
            cache: Cache::default(),
            frames: Vec::new(),
            waiting: Vec::new(),
            keys: Vec::new(),
            drafts: Drafts::default(),
            formula,
            solver,
            witness,
            components,
            whole,
        };
        search.restart(vec![0.0; search.formula.variables()]);
        search
    }

    /// Starts again from the top with other priorities. The cache and the learnt clauses stay.
    pub fn restart(&mut self, priorities: Vec<f32>) {
        self.priorities = priorities;
        self.solver.backtrack(0);
        assert!(self.solver.settle(0), "the witness is a solution");
        self.frames.clear();
        self.waiting.clear();
        self.keys.clear();
        self.drafts.clear();
        self.components.release_after(&self.whole);
        self.push_frame(self.whole.clone(), None, 0);
    }

    /// Goes on for about this much work, with the cache in the room that the circuit leaves.
    pub fn run(&mut self, work: u64, room: Room) -> Halt {
        let limit = self.solver.work + work;
        while let Some(frame) = self.frames.last() {
            if self.solver.work >= limit {
                return Halt::OutOfWork;
            }
            if self.waiting.len() > frame.waiting {
                self.enter_next();
            } else if let Some(alternative) = frame.alternative {
                self.try_alternative(alternative, limit - self.solver.work);
            } else {
                self.leave();
            }
            match room.all.checked_sub(self.bytes()).filter(|_| self.nodes.words() < MOST_WORDS) {
                Some(left) => self.cache.keep_to(left.min(room.cache)),
                None => return Halt::OutOfMemory,
            }
        }
        Halt::Done
    }

    pub fn all_bytes(&self) -> usize {
        self.bytes() + self.cache.bytes()
    }

    /// The memory that cannot be given up.
    fn bytes(&self) -> usize {
        let path = self.components.bytes() + self.keys.len() + 4 * self.drafts.end();
        4 * self.nodes.words() + NODE_BYTES * self.nodes.len() + path + self.solver.bytes()
    }

    /// Finds the node of the last waiting component, or enters its first branch, which is the witness's.
    fn enter_next(&mut self) {
        let component = self.waiting.pop().expect("a component waits");
        let key = self.keys.len();
        let known = if let [free] = *self.components.variables(&component) {
            Some(free)
        } else {
            self.components.write_key(&component, &mut self.keys);
            self.solver.work += CACHE_COST + 2 * (self.keys.len() - key) as u64;
            self.cache.get(&self.keys[key..])
        };
        if let Some(node) = known {
            return self.deliver(&component, key, node);
        }
        let decision = self.witness.literal(self.choose(&component));
        assert!(self.solver.assume(decision), "the witness is a solution");
        self.push_frame(component, Some(!decision), key);
    }

    /// The variable to branch on. It counts, so that the two branches share no solution.
    fn choose(&self, component: &Component) -> usize {
        let score = |v: usize| {
            self.priorities[v]
                + self.components.frequency(v) as f32
                + ACTIVITY_WEIGHT * self.solver.activity(v)
        };
        let counted = self
            .components
            .variables(component)
            .iter()
            .map(|&v| v as usize)
            .filter(|&v| self.formula.counts(v));
        let best = counted.map(|v| (score(v).to_bits(), v)).max();
        best.expect("a component without such a variable is dropped").1
    }

    fn push_frame(&mut self, component: Component, alternative: Option<Literal>, key: usize) {
        let drafts = self.drafts.end();
        self.frames.push(Frame {
            component,
            alternative,
            key,
            drafts,
            branch: drafts,
            waiting: self.waiting.len(),
        });
        self.open_branch();
    }

    /// Records the literals that the trail gives the innermost component, and splits the rest.
    fn open_branch(&mut self) {
        let frame = self.frames.last_mut().expect("a frame is open");
        let variables = self.components.variables(&frame.component).iter().map(|&v| v as usize);
        let assigned =
            variables.filter(|&v| self.solver.state(Literal::new(v, true)) != 0 && self.formula.counts(v));
        frame.branch = self.drafts.end();
        self.drafts.open(assigned.map(|v| self.solver.true_literal(v)));
        self.components.split(&frame.component, &self.formula, &mut self.solver, &mut self.waiting);
    }

    /// Enters the second branch if it has a solution. If the work runs out first, the next call asks again.
    fn try_alternative(&mut self, alternative: Literal, work: u64) {
        self.solver.backtrack(self.frames.len() - 2);
        let frame = self.frames.last_mut().expect("a frame is open");
        let variables = self.components.variables(&frame.component);
        let answer = if self.solver.assume(alternative) {
            self.witness.follow(&mut self.solver, &self.components.long, variables, work)
        } else {
            Answer::Unsatisfiable
        };
        if answer != Answer::Unknown {
            frame.alternative = None;
        }
        if answer == Answer::Satisfiable {
            self.open_branch();
        }
    }

    fn leave(&mut self) {
        let frame = self.frames.pop().expect("a frame is open");
        let node = self.nodes.finish(&mut self.drafts, frame.drafts);
        if let Some(level) = self.frames.len().checked_sub(1) {
            self.solver.backtrack(level);
            self.solver.work += CACHE_COST;
            self.cache.insert(&self.keys[frame.key..], node);
            self.deliver(&frame.component, frame.key, node);
        }
    }

    /// Makes a component's node a child of the present branch.
    fn deliver(&mut self, component: &Component, key: usize, node: u32) {
        self.keys.truncate(key);
        self.components.release(component);
        self.drafts.add_child(self.frames.last().expect("a frame is open").branch, node);
    }
}
