//! The explicit chain of a small model.

use rustc_hash::FxHashMap;

use crate::analysis::linalg::{RowBatch, Sparse};
use crate::analysis::matrix::TransitionMatrix;
use crate::analysis::mixing::curve::MAX_WORST_START_STATES;
use crate::analysis::mixing::{Mixing, MixingOptions};
use crate::analysis::path_coupling::ProvedDistance;
use crate::chain::{Chain, Move, SWEEP, chain, chain_name, conditional, feasible_states};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::graph::Labels;
use crate::model::{Model, Reduced, System};
use crate::random::shares;
use crate::real::{Bounds, Interval};

/// The most feasible states of a model whose chain is written out.
pub const MAX_MODEL_STATES: usize = 200_000;
/// The most values in the list of a model's states.
const MAX_CELLS: usize = 1 << 24;

impl Model {
    /// The matrix of a chain on the feasible states, each labelled by its values joined with commas.
    ///
    /// The default chain is `metropolis` for colourings and `glauber` otherwise. A step picks among the variables
    /// that clamping leaves free, and a step of `sweep` updates them all.
    pub fn transition_matrix(&self, chain: Option<&str>, control: &Control) -> Result<TransitionMatrix> {
        self.matrix_within(self.chain_or_default(chain)?, MAX_MODEL_STATES, control)
    }

    /// [`TransitionMatrix::mixing`] of [`Model::transition_matrix`], with a proved bound where one applies.
    pub fn mixing(&self, chain: Option<&str>, options: &MixingOptions, control: &Control) -> Result<Mixing> {
        let name = self.chain_or_default(chain)?;
        let start = options.start.as_ref().map(|start| {
            start.split([',', ';', ' ', '\t']).filter(|value| !value.is_empty()).collect::<Vec<_>>().join(",")
        });
        let options = MixingOptions { start, ..options.clone() };
        let mut report = self.transition_matrix(Some(name), control)?.mixing(&options, control)?;
        report.chain = Some(name);
        report.bound = ProvedDistance::for_coloring(&self.reduced()?.system, name, options.tv);
        if !report.irreducible {
            let fault =
                if report.classes.len() == report.states { "is frozen" } else { "cannot reach every state" };
            report
                .notes
                .insert(0, format!("the {name} chain {fault}, so running it does not sample this model"));
        }
        Ok(report)
    }

    pub(super) fn chain_or_default(&self, chain: Option<&str>) -> Result<&'static str> {
        let is_coloring = self.system().is_coloring();
        chain_name(chain.unwrap_or(if is_coloring { "metropolis" } else { "glauber" }))
    }

    pub(super) fn matrix_within(
        &self,
        name: &str,
        most: usize,
        control: &Control,
    ) -> Result<TransitionMatrix> {
        let reduced = self.reduced()?;
        let most = most.min(MAX_CELLS / self.labels().len());
        let most = if name == SWEEP { most.min(MAX_WORST_START_STATES) } else { most };
        let states = feasible_states(&reduced.system, most, control)?.ok_or_else(|| {
            Error::out_of_reach(format!(
                "the model is too large to write out its {name} chain: its feasible states cannot be listed within \
                 the limit of {most}; a coupling runs on a model of any size"
            ))
        })?;
        if states.is_empty() {
            return Err(Error::Infeasible("every state has weight zero".into()));
        }
        let listed =
            Listed { states: &states, number: states.iter().map(Vec::as_slice).zip(0..).collect(), control };
        let moves = if reduced.system.is_empty() {
            listed.moves(|_, emit| emit(&[], Interval::point(1.0)))?
        } else if let Some(chain) = chain(name, &reduced.system)? {
            listed.moves(|state, emit| <dyn Chain>::transitions(&*chain, state, 0, emit))?
        } else {
            listed.sweep(&reduced.system)?
        };
        let label = |state: &Vec<u16>| {
            self.shown(&reduced, state).iter().map(i32::to_string).collect::<Vec<_>>().join(",")
        };
        TransitionMatrix::new(moves, Labels::named(states.iter().map(label).collect())?)
    }

    /// The user's values of all variables, from the indices of the free ones.
    fn shown(&self, reduced: &Reduced, state: &[u16]) -> Vec<i32> {
        let mut values = vec![0; self.labels().len()];
        let free = state.iter().enumerate().map(|(v, &index)| (reduced.column(v), index));
        for (v, index) in free.chain(reduced.fixed.iter().map(|&(v, index)| (v as usize, index))) {
            values[v] = self.values(v)[index as usize];
        }
        values
    }
}

/// Refuses a move that would be rounded away, and with it perhaps the only path between two states.
fn check_range(chance: f64) -> Result<()> {
    let message = "the weights are too extreme to write out the chain: some moves have chances below 1e-290";
    if (1e-290..2.0).contains(&chance) { Ok(()) } else { Err(Error::out_of_reach(message)) }
}

/// The feasible states, numbered.
struct Listed<'a> {
    states: &'a [Vec<u16>],
    number: FxHashMap<&'a [u16], usize>,
    control: &'a Control,
}

impl Listed<'_> {
    fn moves(&self, transitions: impl Fn(&[u16], &mut dyn FnMut(Move, Interval))) -> Result<Sparse> {
        let mut moves = Sparse::with_capacity(0);
        let mut row = Vec::new();
        let mut next = Vec::new();
        for (x, state) in self.states.iter().enumerate() {
            self.control.check()?;
            row.clear();
            transitions(state, &mut |changes, chance| {
                if !chance.is_zero() {
                    next.clone_from(state);
                    changes.iter().for_each(|&(v, value)| next[v] = value);
                    let y = if changes.is_empty() { x } else { self.number[&next[..]] };
                    row.push((y, (chance.low + chance.high) / 2.0));
                }
            });
            row.iter().filter(|entry| entry.0 != x).try_for_each(|entry| check_range(entry.1))?;
            moves.push_unsorted_row(&mut row);
            TransitionMatrix::check_size(self.states.len(), moves.entry_count())?;
        }
        Ok(moves)
    }

    /// The product of the heat-bath updates. It is built transposed, so that a stack's columns are its rows.
    fn sweep(&self, system: &System) -> Result<Sparse> {
        let count = self.states.len();
        let mut product = RowBatch::from_matrix(faer::Mat::identity(count, count).as_ref());
        let mut spare = RowBatch::default();
        let mut updates = Vec::new();
        for v in system.interactions()?.scan().order.iter().rev().map(|&v| v as usize) {
            let update = self.moves(|state, emit| {
                let chances = shares::<Interval>(&conditional(system, v, |u| Some(state[u])), 0);
                chances.into_iter().zip(0..).for_each(|(chance, value)| emit(&[(v, value)], chance));
            })?;
            product.times_sparse(&update, &mut spare, self.control)?;
            std::mem::swap(&mut product, &mut spare);
            updates.push(update);
        }
        // A sweep can make any one move alone. As long as those survive, so do the classes.
        for (update, x) in updates.iter().flat_map(|update| (0..count).map(move |x| (update, x))) {
            for (y, _) in update.row(x).filter(|entry| entry.0 != x) {
                check_range(product.entries[x * count + y])?;
            }
        }
        let mut moves = Sparse::with_capacity(0);
        product.entries.chunks(count).for_each(|row| moves.push_row(row.iter().copied().enumerate(), 0.0));
        Ok(moves)
    }
}
