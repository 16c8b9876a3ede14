//! Read-once coupling from the past (Wilson, "How to couple from the past using a read-once source of randomness").
//!
//! A *block* is a random map of fixed length that keeps the law, with a flag that says it has coalesced. A block that
//! coalesces, followed by those that do not until the next that does, is what coupling from the past would compose.
//! No number is used twice, so the coupling within a block may look at the bound.

use crate::error::Result;
use crate::model::Block;

/// Fills `rows`. `block` applies a fresh block to a state, which need not be feasible, and says if it coalesced.
pub(super) fn read_once(rows: &mut Block, mut block: impl FnMut(&mut [u16]) -> Result<bool>) -> Result<()> {
    let mut state = vec![0; rows.variables()];
    while !block(&mut state)? {}
    for row in 0..rows.rows() {
        loop {
            // The row is the state from before the block that coalesces.
            rows.set_row(row, state.iter().copied());
            if block(&mut state)? {
                break;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::method::row_by_row::Work;
    use crate::method::row_by_row::tests::passes;
    use crate::{FactorGraph, Labels, Model};

    /// A block of a walk on 0, 1, 2 that stays put at the ends, whose law is uniform.
    fn walk(state: &mut [u16], work: &mut Work, ends_early: bool) -> Result<bool> {
        let mut chains = [0, state[0], 2];
        for _ in 0..4 {
            let is_up = work.coins.bits.below(2) == 1;
            chains = chains.map(|x| if is_up { (x + 1).min(2) } else { x.saturating_sub(1) });
            if ends_early && chains[0] == chains[2] {
                break;
            }
        }
        state[0] = chains[1];
        Ok(chains[0] == chains[2])
    }

    #[test]
    fn the_harness_passes_the_driver_and_rejects_each_mistake() {
        let model: Model = FactorGraph::new(Labels::numbered(0, 1), &[3]).unwrap().build().unwrap();
        let run = |ends_early| {
            passes(&model, |rows, work| read_once(rows, |state| walk(state, work, ends_early)).unwrap())
        };
        assert!(run(false) && !run(true));
        let after_the_block =
            |rows: &mut Block, work: &mut Work| while !walk(rows.column_mut(0), work, false).unwrap() {};
        assert!(!passes(&model, after_the_block));
        let only_quick_rows = |rows: &mut Block, work: &mut Work| loop {
            let mut blocks = 0;
            read_once(rows, |state| walk(state, work, false).inspect(|_| blocks += 1)).unwrap();
            if blocks == 2 {
                break;
            }
        };
        assert!(!passes(&model, only_quick_rows));
    }
}
