//! How many values a row shares with the one before it, and with rows a little further back.

use crate::model::Block;

/// The rows from the first pair of a four to the second. It is even.
const GAP: usize = 8;

/// The shares of equal values among the rows `t - GAP - 1`, `t - GAP`, `t - 1` and `t`, which are the *four* that
/// ends at `t`.
pub(super) struct Overlaps {
    /// For each `t`, the mean share within the two pairs, and that between the first row of one and the second of the
    /// other.
    shares: Vec<[f64; 2]>,
    /// Each variable's latest values.
    history: Vec<[u16; GAP + 1]>,
}

impl Overlaps {
    pub fn new(variables: usize) -> Self {
        Self { shares: Vec::new(), history: vec![[0; GAP + 1]; variables] }
    }

    /// Takes the next rows.
    pub fn add(&mut self, block: &Block) {
        let rows = block.rows();
        let mut within = vec![0u32; rows];
        let mut across = vec![0u32; rows];
        let mut line = Vec::new();
        for (v, history) in self.history.iter_mut().enumerate() {
            line.clear();
            line.extend_from_slice(history);
            line.extend_from_slice(block.column(v));
            let [a, b, c, d] = [0, 1, GAP, GAP + 1].map(|start| &line[start..start + rows]);
            for row in 0..rows {
                within[row] += u32::from(a[row] == b[row]) + u32::from(c[row] == d[row]);
                across[row] += u32::from(a[row] == d[row]) + u32::from(c[row] == b[row]);
            }
            history.copy_from_slice(&line[rows..]);
        }
        let share = |count: u32| f64::from(count) / (2 * self.history.len()) as f64;
        self.shares.extend((0..rows).map(|row| [share(within[row]), share(across[row])]));
    }

    /// The shares of fours that have no row in common, and that use up the rows from `first` on.
    pub fn fours(&self, first: usize) -> Vec<[f64; 2]> {
        let runs = self.shares.get(first + GAP + 1..).unwrap_or_default().chunks(2 * GAP);
        runs.flat_map(|run| run.iter().take(GAP).step_by(2).copied()).collect()
    }
}
