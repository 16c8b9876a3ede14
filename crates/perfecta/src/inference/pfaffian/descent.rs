//! The downward pass: the links of each cut in turn, given those of the cuts around it.
//!
//! The chances are a function of the earlier links alone, the same on every machine. A cut that runs out of room starts
//! again on more limbs and replays the links that it has decided, whose chances stay as they were.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use xxhash_rust::xxh3::xxh3_128;

use super::cut::{Cut, Format};
use super::pass::Pass;
use super::{CERTAIN, Dissection};
use crate::control::Control;
use crate::error::Result;
use crate::real::Exact;
use crate::real::fixed::{LIMB_BITS, MAX_LIMBS, Overflow};

/// The bits to which the first pass encloses the sum.
const SUM_BITS: usize = 72;
/// A descent must have room for this many times the limbs that it starts with, so that no row finds too few.
pub(crate) const SPARE_FACTOR: usize = 2;
/// The limbs that a descent takes on a model that is not cold.
const WARM_LIMBS: usize = 7;

impl Dissection {
    /// A guess at the limbs of the upward pass and of the descent, for the cost of a plan.
    pub fn sampling_limbs(&self) -> [usize; 2] {
        // The inverse grows to about the cube of the typical odds, and each bit of it takes two.
        let extra = (7.0 * self.network.frustration_bits() / LIMB_BITS as f64) as usize;
        [self.usual_limbs(SUM_BITS).max(WARM_LIMBS + extra + 1), WARM_LIMBS + extra]
    }
}

/// Values that are made when first wanted, by number of limbs.
struct Cache<T>(Mutex<BTreeMap<usize, T>>);

impl<T: Clone> Cache<T> {
    /// The lock is not held while a value is made, since a thread that waits for its helpers may take up another row.
    fn get(&self, limbs: usize, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let stored = || self.0.lock().expect("no code panics under this lock");
        let known = stored().get(&limbs).cloned();
        known.map_or_else(|| make().map(|made| stored().entry(limbs).or_insert(made).clone()), Ok)
    }
}

/// Gives each link's chance of being on, given the links before it.
pub(crate) struct Descent {
    pub dissection: Arc<Dissection>,
    memory: u64,
    pub(super) first: Arc<Pass>,
    finer: Cache<Option<Arc<Pass>>>,
    /// The law of the first cut is the same for every row.
    roots: Cache<Result<Cut, Overflow>>,
    root_limbs: usize,
}

impl Descent {
    /// Makes the upward pass, and inverts the matrices of the first cut.
    pub fn new(dissection: Arc<Dissection>, memory: u64, control: &Control) -> Result<Self> {
        let first = Arc::new(dissection.accurate_pass(SUM_BITS, &[], memory, control)?);
        let root_limbs = Format::limbs_for(0, first.headroom);
        let finer = Cache(Mutex::default());
        let mut descent =
            Self { dissection, memory, first, finer, roots: Cache(Mutex::default()), root_limbs };
        // A trial on fixed numbers shows what the first cut will usually need.
        let dissection = &descent.dissection;
        descent.root_limbs = control.alone(dissection.descent_cost(root_limbs), |control| {
            let mut is_on = vec![false; dissection.network.links()];
            let choose = &mut |link: usize, chance| xxh3_128(&(link as u64).to_le_bytes()) % CERTAIN < chance;
            let outcome = descent.decide(dissection.root(), root_limbs, &mut is_on, choose, control)?;
            Ok(outcome.map_or(root_limbs, |[used, _]| used))
        })?;
        let roots = descent.roots.0.get_mut().expect("no code panics under this lock");
        roots.retain(|&limbs, _| limbs == descent.root_limbs);
        dissection.check_limbs(SPARE_FACTOR * descent.root_limbs.max(descent.first.limbs), memory)?;
        Ok(descent)
    }

    /// The coarsest of a fixed series of passes that has more than so many limbs.
    pub(super) fn pass(&self, limbs: usize, control: &Control) -> Result<Arc<Pass>> {
        let mut pass = self.first.clone();
        let mut own = pass.limbs;
        while pass.limbs <= limbs {
            own = (own + own / 2).min(MAX_LIMBS).max(own + 1);
            if own > limbs {
                self.dissection.check_limbs(own, self.memory)?;
                let finer =
                    self.finer.get(own, || Ok(self.dissection.pass(own, &[], control)?.map(Arc::new)))?;
                pass = finer.unwrap_or(pass);
            }
        }
        Ok(pass)
    }

    /// Bounds on the sum of the weights of all states that agree on so many bits.
    pub fn sum(&self, bits: usize, control: &Control) -> Result<[Exact; 2]> {
        let mut pass = self.first.clone();
        while pass.accuracy().is_none_or(|accuracy| accuracy < bits as f64) {
            pass = self.pass(pass.limbs, control)?;
        }
        Ok(pass.sum.clone())
    }

    /// Asks `choose` whether each link is on, given its chance out of [`CERTAIN`]. It ends with `None` as soon as a
    /// choice had no chance.
    pub fn walk(
        &self,
        mut choose: impl FnMut(usize, u128) -> bool,
        control: &Control,
    ) -> Result<Option<Vec<bool>>> {
        let regions = &self.dissection.regions;
        let mut is_on = vec![false; self.dissection.network.links()];
        let mut limbs = vec![self.root_limbs; regions.len()];
        for (index, region) in regions.iter().enumerate().rev() {
            let Some([_, needed]) = self.decide(index, limbs[index], &mut is_on, &mut choose, control)?
            else {
                return Ok(None);
            };
            region.children.iter().for_each(|&child| limbs[child] = needed);
        }
        Ok(Some(is_on))
    }

    /// Decides the links of one cut, starting on so many limbs. Returns the limbs that it used, and those that it needed.
    fn decide(
        &self,
        region: usize,
        mut limbs: usize,
        is_on: &mut [bool],
        choose: &mut impl FnMut(usize, u128) -> bool,
        control: &Control,
    ) -> Result<Option<[usize; 2]>> {
        let links = &self.dissection.regions[region].cut;
        let mut undecided = links.len();
        while undecided > 0 {
            let mut attempt = self.cut(region, limbs, is_on, control)?;
            for (place, link) in links.iter().map(|&link| link as usize).enumerate().rev() {
                let Ok(cut) = &mut attempt else { break };
                if place < undecided {
                    let chance = cut.chance();
                    is_on[link] = choose(link, chance);
                    if chance == if is_on[link] { 0 } else { CERTAIN } {
                        return Ok(None);
                    }
                    undecided = place;
                }
                if place == 0 {
                    return Ok(Some([limbs, cut.needed_limbs()]));
                }
                if place.is_multiple_of(16) {
                    control.check()?;
                }
                if let Err(overflow) = cut.settle(is_on[link]) {
                    attempt = Err(overflow);
                }
            }
            limbs = attempt.err().map_or(limbs, |overflow| more_limbs(limbs, overflow));
        }
        Ok(Some([limbs; 2]))
    }

    /// The law of a region's cut, given the links that leave the region.
    pub(super) fn cut(
        &self,
        region: usize,
        limbs: usize,
        is_on: &[bool],
        control: &Control,
    ) -> Result<Result<Cut, Overflow>> {
        let dissection = &self.dissection;
        let make = || {
            let pass = self.pass(limbs, control)?;
            let is_kept = |label: u32| !dissection.is_boundary(region, label) || is_on[label as usize / 2];
            match Format::new(limbs, pass.headroom) {
                Ok(format) => {
                    dissection.cut(region, &pass.parts(dissection, region), is_kept, format, control)
                }
                Err(overflow) => Ok(Err(overflow)),
            }
        };
        if region == dissection.root() { self.roots.get(limbs, make) } else { make() }
    }

    /// The limbs with which the first cut starts.
    pub(super) fn root_limbs(&self) -> usize {
        self.root_limbs
    }
}

/// The limbs for the next try. Each bit of range takes two.
pub(super) fn more_limbs(limbs: usize, Overflow(bits): Overflow) -> usize {
    limbs + (2 * bits).div_ceil(LIMB_BITS).clamp(1, limbs / 2)
}
