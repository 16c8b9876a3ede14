//! What is compiled.

use crate::sat::Clauses;

/// What a variable means to the count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Solutions that differ only in such variables count once.
    Hidden,
    /// It counts, with weight 1 for both values. If others define it, the circuit may leave it to a definition.
    Plain,
    /// It counts, and the circuit itself must hold it: it has weights, or its marginal is wanted.
    Kept,
}

/// Clauses on variables with roles. Its *solutions* are the values of the variables that count for which some values
/// of the hidden ones satisfy all clauses.
#[derive(Clone, Debug, Default)]
pub(crate) struct Formula {
    pub roles: Vec<Role>,
    pub clauses: Clauses,
}

impl Formula {
    pub fn variables(&self) -> usize {
        self.roles.len()
    }

    /// The variables and the literals, which the time of a pass follows.
    pub fn size(&self) -> u64 {
        (self.variables() + self.clauses.literals().len()) as u64
    }

    #[inline]
    pub fn counts(&self, variable: usize) -> bool {
        self.roles[variable] != Role::Hidden
    }
}
