//! The partition function, and the laws of neighbouring spins and of dimers.

use std::f64::consts::LOG2_E;
use std::sync::Arc;

use dashu_base::UnsignedAbs;
use dashu_int::UBig;

use super::lowering::Reading;
use super::{Dissected, Piece};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::inference::pfaffian::Descent;
use crate::inference::{Beliefs, Sums};
use crate::method::{Options, SumOffer};
use crate::model::System;
use crate::real::{Bounds, Enclosure, Exact};

/// The bits to which Z is enclosed. Its logarithm in `f64` can show no more.
const SUM_BITS: usize = 48;
/// The most that the digits of a whole number may cost at effort 1.
const LONGEST_INTEGER: f64 = 2e10;

/// The sums of a system, with the laws of these pairs if marginals are wanted.
pub(super) fn offer(
    dissected: Arc<Dissected>,
    system: Arc<System>,
    marginals: Option<Vec<[usize; 2]>>,
    options: Options,
) -> SumOffer {
    let cost = |Piece { dissection, .. }: &Piece| {
        let limbs = dissection.usual_limbs(SUM_BITS);
        dissection.pass_cost(limbs) + if marginals.is_some() { dissection.beliefs_cost(limbs) } else { 0.0 }
    };
    SumOffer::new(dissected.pieces.iter().map(cost).sum(), move |control, _| {
        let ln_z = Sums::ln_between(&dissected.enclose(SUM_BITS, options.memory, control)?);
        let is_counted = marginals.is_none() && system.has_whole_weights();
        let count = if is_counted { dissected.integer(ln_z[1], &options, control)? } else { None };
        let beliefs =
            marginals.map(|pairs| dissected.beliefs(&system, &pairs, options.memory, control)).transpose()?;
        Ok(Sums { ln_z, count, width: None, beliefs })
    })
}

impl Dissected {
    /// Bounds on Z that agree on so many bits.
    fn enclose(&self, bits: usize, memory: u64, control: &Control) -> Result<[Exact; 2]> {
        let bits = bits + 2 + self.pieces.len().max(1).ilog2() as usize;
        let precision = bits + 64;
        let mut product = Enclosure::product(&self.scale, precision);
        for piece in &self.pieces {
            let [low, high] = piece.dissection.accurate_pass(bits, &[], memory, control)?.sum;
            product = product.mul(&Enclosure::between(&low, &high, precision));
        }
        Ok(product.bounds())
    }

    /// The whole number Z, from bounds that are less than 1 apart, if that is within reach.
    fn integer(&self, ln_z: f64, options: &Options, control: &Control) -> Result<Option<UBig>> {
        let bits = (ln_z * LOG2_E) as usize + 3;
        let cost = |Piece { dissection, .. }: &Piece| dissection.pass_cost(dissection.usual_limbs(bits));
        if self.pieces.iter().map(cost).sum::<f64>() > options.effort * LONGEST_INTEGER {
            return Ok(None);
        }
        match self.enclose(bits, options.memory, control) {
            Ok([_, high]) => Ok(Some(high.floor().unsigned_abs())),
            Err(Error::OutOfReach(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The marginals of dimers, or of spins without fields.
    fn beliefs(
        &self,
        system: &System,
        pairs: &[[usize; 2]],
        memory: u64,
        control: &Control,
    ) -> Result<Beliefs> {
        let mut singles = vec![vec![0.5; 2]; system.len()];
        let mut laws = Vec::new();
        for Piece { dissection, reading } in &self.pieces {
            let mut links = Descent::new(dissection.clone(), memory, control)?.beliefs(control)?;
            match reading {
                Reading::Dimers(variables) => {
                    variables.iter().zip(&links).for_each(|(&v, law)| singles[v] = law.into())
                }
                Reading::Spins { marked, .. } => {
                    links
                        .iter_mut()
                        .zip(marked)
                        .filter(|(_, marked)| **marked)
                        .for_each(|(law, _)| law.reverse());
                }
            }
            laws.push(links);
        }
        let of_spins = |&[piece, link]: &[usize; 2]| {
            let [equal, different]: [f64; 2] = laws[piece][link];
            vec![equal / 2.0, different / 2.0, different / 2.0, equal / 2.0]
        };
        // Two dimers that share a vertex exclude each other.
        let of_dimers = |&[u, v]: &[usize; 2]| {
            vec![(singles[u][0] - singles[v][1]).max(0.0), singles[v][1], singles[u][1], 0.0]
        };
        let pairs = match system.dimers() {
            Some(_) => pairs.iter().map(of_dimers).collect(),
            None => self.pairs.iter().map(of_spins).collect(),
        };
        Ok(Beliefs { singles, pairs })
    }
}
