//! Turning the edges' random numbers into verdicts, exactly.

use super::Ferromagnet;
use super::ferromagnet::Pull;
use crate::error::Result;
use crate::kernel::Sweep;
use crate::model::Interned;
use crate::random::shares;
use crate::real::{Bounds, Enclosure, Interval};

/// The chances that an edge closes when its ends are connected without it, and when they are not.
fn closing<N: Bounds>(pull: &Pull, q: usize, precision: usize, sqrt: fn(&N) -> N) -> [N; 2] {
    let shares = shares::<N>(&[pull.differ.clone(), pull.agree.clone()], precision);
    let weak = sqrt(&shares[0].div(&shares[1]));
    let whole = |number| N::whole(number, precision);
    let apart = whole(q as u64).mul(&weak).div(&whole(q as u64 - 1).mul(&weak).add(&whole(1)));
    [weak, apart]
}

/// For each chance of [`closing`]: the first 32-bit number that it may not exceed, and how many more are in doubt.
#[derive(Clone, Copy)]
struct EdgeThresholds([[u32; 2]; 2]);

impl EdgeThresholds {
    fn new(pull: &Pull, q: usize) -> Self {
        let units = |end: f64| (end * 4_294_967_296.0) as u32;
        let chances = closing(pull, q, 0, Interval::sqrt);
        Self(chances.map(|chance| [units(chance.low), units(chance.high) - units(chance.low)]))
    }

    /// The verdict of a number's first bits, unless they leave it [`IN_DOUBT`].
    #[inline(always)]
    fn verdict(self, prefix: u32) -> u8 {
        let [[near, near_doubt], [apart, apart_doubt]] = self.0;
        let is_in_doubt =
            (prefix.wrapping_sub(near) <= near_doubt) | (prefix.wrapping_sub(apart) <= apart_doubt);
        if is_in_doubt { IN_DOUBT } else { u8::from(prefix < near) + u8::from(prefix < apart) }
    }
}

const IN_DOUBT: u8 = u8::MAX;

/// The thresholds of the graph's edges, and then of the edges to the ghost.
pub(super) struct Thresholds {
    couplings: Interned<EdgeThresholds>,
    fields: Interned<EdgeThresholds>,
    /// The variables that have a field.
    pub tied: Vec<u32>,
}

impl Thresholds {
    pub fn new(magnet: &Ferromagnet) -> Self {
        let thresholds = |(pull, _): &(Pull, _)| EdgeThresholds::new(pull, magnet.q);
        let variables = 0..magnet.fields.len() as u32;
        Self {
            couplings: magnet.couplings.map(thresholds),
            fields: magnet.fields.map(thresholds),
            tied: variables.filter(|&v| magnet.fields[v as usize].1.is_ne()).collect(),
        }
    }

    /// The number of edges.
    pub fn len(&self) -> usize {
        self.couplings.len() + self.tied.len()
    }

    /// The variable that an edge ties to the ghost, if it does.
    #[inline(always)]
    fn tied_by(&self, edge: usize) -> Option<usize> {
        edge.checked_sub(self.couplings.len()).map(|place| self.tied[place] as usize)
    }

    /// Writes the verdicts of the edges from `first` on, given the first 32 bits of their numbers.
    #[inline(always)]
    pub fn judge(
        &self,
        magnet: &Ferromagnet,
        first: usize,
        prefixes: &[u32],
        verdicts: &mut [u8],
        sweep: &Sweep,
    ) -> Result<()> {
        let common = self.couplings.common().filter(|_| first + verdicts.len() <= self.couplings.len());
        let places = verdicts.iter_mut().zip(prefixes);
        match common {
            _ if sweep.control.coarse => verdicts.fill(IN_DOUBT),
            Some(&common) => places.for_each(|(verdict, &prefix)| *verdict = common.verdict(prefix)),
            None => {
                for ((verdict, &prefix), edge) in places.zip(first..) {
                    let own = self.tied_by(edge).map_or_else(|| self.couplings[edge], |v| self.fields[v]);
                    *verdict = own.verdict(prefix);
                }
            }
        }
        if verdicts.iter().fold(0, |all, verdict| all | verdict) == IN_DOUBT {
            for place in 0..verdicts.len() {
                if verdicts[place] == IN_DOUBT {
                    verdicts[place] = self.exact_verdict(magnet, first + place, prefixes[place], sweep)?;
                }
            }
        }
        Ok(())
    }

    /// The verdict by all the bits of the number.
    #[cold]
    fn exact_verdict(&self, magnet: &Ferromagnet, edge: usize, prefix: u32, sweep: &Sweep) -> Result<u8> {
        let (pull, _) = self.tied_by(edge).map_or_else(|| &magnet.couplings[edge], |v| &magnet.fields[v]);
        let length = sweep.trusted_bits(32);
        let u = sweep.uniform(prefix >> (32 - length), length, [edge, 0, 0]);
        let rough = closing(pull, magnet.q, 0, Interval::sqrt);
        let is_below = |which: usize| {
            let fine = |precision| Ok(closing(pull, magnet.q, precision, Enclosure::sqrt)[which].clone());
            u.is_below(rough[which], fine)
        };
        Ok(u8::from(is_below(0)?) + u8::from(is_below(1)?))
    }
}
