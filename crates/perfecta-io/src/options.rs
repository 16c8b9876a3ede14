//! What a user can say about files that could be read in two ways.

/// Settles what a [`crate::Reader`] would otherwise work out, or refuse as ambiguous.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// Whether a formula's sampling set is ignored.
    pub all_variables: bool,
}
