//! The joint law of the links of one cut, from the inverse of a matrix.
//!
//! The link between the ports `u` and `v` is off with chance `K(u, v) K^-1(v, u)`. Once it is known to be off or on, one
//! step of elimination on the inverse, with that chance or that chance less 1 as pivot, gives the law of the others.
//!
//! Nothing here bounds its error. A step that finds too little room says so, and the caller tries again on more limbs.

use dashu_base::{BitTest, Signed};
use dashu_int::IBig;

use super::Dissection;
use super::error_bound::is_odd;
use super::front::{Block, Front, WORTH_CHECKING};
use super::network::character;
use crate::control::{Control, share};
use crate::error::Result;
use crate::real::fixed::{LIMB_BITS, Overflow, Skew};

/// Chances are whole multiples of `1 / CERTAIN`.
pub(crate) const CERTAIN: u128 = 1 << CHANCE_BITS;
const CHANCE_BITS: usize = 112;
/// The bits to which chances should be right: 64 for a whole row, and more for the sum over its links.
const TARGET_BITS: usize = 84;
/// Less room than this is not worth a try.
const LEAST_RANGE: usize = 8;

/// How the bits of the numbers are spent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Format {
    pub limbs: usize,
    /// The matrix is scaled by `2^-headroom`, and its inverse by `2^-range`.
    pub headroom: usize,
    range: usize,
}

impl Format {
    /// Errors are scaled up once by the range or the headroom, and amplified by up to the range in later steps.
    pub fn new(limbs: usize, headroom: usize) -> Result<Self, Overflow> {
        let spare = ((limbs - 1) * LIMB_BITS).saturating_sub(TARGET_BITS);
        let range = (spare / 2).min(spare.saturating_sub(headroom));
        if range < LEAST_RANGE {
            return Err(Overflow(LEAST_RANGE - range));
        }
        Ok(Self { limbs, headroom, range: range - (range + headroom) % 2 })
    }

    /// The fewest limbs that give this range.
    pub fn limbs_for(range: usize, headroom: usize) -> usize {
        let range = range.max(LEAST_RANGE);
        (TARGET_BITS + range + range.max(headroom)).div_ceil(LIMB_BITS) + 1
    }
}

/// The law of a cut's undecided links. The link at place `i` has the slots `2 i` and `2 i + 1`.
#[derive(Clone)]
pub(super) struct Cut {
    format: Format,
    /// The inverse in each sector.
    inverses: Vec<Skew>,
    /// If there are several sectors, what each adds to the weight of the states that remain, on a common scale.
    pub weights: Vec<IBig>,
}

impl Dissection {
    /// Adds the links of a region's cut to a front.
    ///
    /// A sector's matrix can be singular, as it is for dimers on a torus or at the critical point of a ferromagnet. So the
    /// weights of the seams get an irregular change that is too small to matter to the law.
    pub(super) fn join_cut(&self, front: &mut Front, region: usize, sector: usize, headroom: usize) {
        const NUDGE_BITS: usize = 16;
        for &link in &self.regions[region].cut {
            let sign = self.network.sign(link as usize, sector);
            front.join(link, sign, -(headroom as i64));
            if self.network.seams[link as usize] != 0 {
                let nudge = xxhash_rust::xxh3::xxh3_64(&link.to_le_bytes()) >> (64 - NUDGE_BITS);
                front.join(link, sign * nudge as f64, -((headroom + TARGET_BITS + NUDGE_BITS) as i64));
            }
        }
    }

    /// The law of a region's cut, given blocks whose kept variables make up a whole network with it.
    pub(super) fn cut(
        &self,
        region: usize,
        blocks: &[&Block],
        is_kept: impl Fn(u32) -> bool + Sync,
        format: Format,
        control: &Control,
    ) -> Result<Result<Cut, Overflow>> {
        let sectors = if region == self.root() { self.network.sectors } else { 1 };
        let ports = || self.regions[region].cut.iter().flat_map(|&link| [2 * link, 2 * link + 1]).collect();
        let inverses = share::each(0..sectors, |sector| {
            let mut front = Front::new(ports(), blocks, &is_kept, format.limbs, control);
            self.join_cut(&mut front, region, sector, format.headroom);
            let links = self.regions[region].cut.iter();
            let signs = links.flat_map(|&link| [self.network.sign(link as usize, sector), 1.0]).collect();
            invert(front, signs, format, sectors > 1, control)
        });
        let inverses: Result<Vec<_>, Overflow> =
            inverses.into_iter().collect::<Result<Vec<_>>>()?.into_iter().collect();
        Ok(inverses.and_then(|inverses| {
            let (inverses, pfaffians): (Vec<Skew>, Vec<IBig>) = inverses.into_iter().unzip();
            let weights = if sectors > 1 { self.sector_weights(&pfaffians) } else { Vec::new() };
            let mut cut = Cut { format, inverses, weights };
            cut.rescale_weights().map(|()| cut)
        }))
    }

    /// Each sector's Pfaffian, times its coefficient in the sum of the sizes of the allowed classes.
    fn sector_weights(&self, pfaffians: &[IBig]) -> Vec<IBig> {
        let mut weights = vec![IBig::ZERO; pfaffians.len()];
        for class in self.network.classes() {
            let terms =
                pfaffians.iter().enumerate().map(|(sector, pfaffian)| pfaffian * character(sector, class));
            let sign = terms.clone().sum::<IBig>().sign();
            weights.iter_mut().zip(terms).for_each(|(weight, term)| *weight += term * sign);
        }
        weights
    }
}

/// The inverse on the first slots, each times its sign, and if it is `wanted` the Pfaffian in units of the last limb.
fn invert(
    front: Front,
    signs: Vec<f64>,
    format: Format,
    wanted: bool,
    control: &Control,
) -> Result<Result<(Skew, IBig), Overflow>> {
    let Front { mut matrix, mut labels, .. } = front;
    let border_twos = -((format.headroom + format.range) as i64) / 2;
    let mut is_open = vec![true; labels.len()];
    let mut pfaffian = IBig::ONE;
    let mut order = Vec::new();
    let mut peak = -(format.range as i64);
    while let Some(start) = is_open.iter().rposition(|&open| open) {
        if matrix.size() > WORTH_CHECKING {
            control.check()?;
        }
        let Some(pair @ [i, j]) = matrix.find_pivot(start, &is_open, false) else {
            return Ok(Err(Overflow(format.limbs * LIMB_BITS)));
        };
        // A small pivot spoils the inverse even if its large entries lie outside the first slots.
        peak = peak.max(2 * border_twos - matrix.pivot_twos());
        if peak > -2 {
            return Ok(Err(Overflow((peak + 2) as usize)));
        }
        if wanted {
            pfaffian *= matrix.units(i, j);
            order.extend([labels[i], labels[j]]);
        }
        if let Err(overflow) = matrix.eliminate(pair.map(|slot| signs.get(slot).copied()), border_twos) {
            return Ok(Err(overflow));
        }
        for slot in [i.max(j), i.min(j)] {
            is_open[slot] = false;
            if slot >= signs.len() {
                matrix.swap_remove(slot);
                labels.swap_remove(slot);
                is_open.swap_remove(slot);
            }
        }
    }
    matrix.peak = peak;
    Ok(Ok((matrix, if is_odd(&order) { -pfaffian } else { pfaffian })))
}

impl Cut {
    /// The chance that the link at a place is off, as a numerator and a positive denominator.
    pub fn fraction_off(&self, place: usize) -> [IBig; 2] {
        let entries = self.inverses.iter().map(|inverse| inverse.units(2 * place + 1, 2 * place));
        let point = self.format.limbs * LIMB_BITS - self.format.range;
        if self.weights.is_empty() {
            return [entries.sum(), IBig::ONE << point];
        }
        let total: IBig = self.weights.iter().sum();
        [entries.zip(&self.weights).map(|(entry, weight)| entry * weight).sum(), total << point]
    }

    /// The chance that the last undecided link is on.
    pub fn chance(&self) -> u128 {
        let place = self.inverses[0].size() / 2 - 1;
        let off = if self.weights.is_empty() {
            // The digits are not carried, so their leading parts cancel in the wrapping sum.
            let term = |(digit, limb): (f64, usize)| match (self.format.range + CHANCE_BITS)
                .checked_sub(limb * LIMB_BITS)
            {
                Some(up) => i128::from(digit as i64).unbounded_shl(up as u32),
                None => i128::from(digit as i64)
                    .unbounded_shr((limb * LIMB_BITS - self.format.range - CHANCE_BITS) as u32),
            };
            self.inverses[0].entry(2 * place + 1, 2 * place).zip(1..).map(term).fold(0, i128::wrapping_add)
        } else {
            let [numerator, denominator] = self.fraction_off(place);
            i128::try_from((numerator << CHANCE_BITS) / denominator).unwrap_or(0)
        };
        // What is this close to certain is mostly rounding, and a step with such a pivot would give only noise.
        const NOISE: i128 = 1 << (CHANCE_BITS - TARGET_BITS);
        match off {
            ..NOISE => CERTAIN,
            _ if off > CERTAIN as i128 - NOISE => 0,
            _ => CERTAIN - off as u128,
        }
    }

    /// Conditions on the state of the last undecided link.
    pub fn settle(&mut self, is_on: bool) -> Result<(), Overflow> {
        for (sector, inverse) in self.inverses.iter_mut().enumerate() {
            let [first, second] = [inverse.size() - 2, inverse.size() - 1];
            if is_on {
                inverse.add_power(second, first, -1.0, -(self.format.range as i64));
            }
            if let Some(weight) = self.weights.get_mut(sector) {
                *weight *= if is_on { inverse.units(first, second) } else { inverse.units(second, first) };
            }
            inverse.select(0, first);
            inverse.select(1, second);
            inverse.eliminate([None; 2], 0)?;
            inverse.swap_remove(second);
            inverse.swap_remove(first);
        }
        self.rescale_weights()
    }

    /// Drops the weights' surplus bits, and fails if more of them cancel than the inverses have left of the range.
    fn rescale_weights(&mut self) -> Result<(), Overflow> {
        let Some(longest) = self.weights.iter().map(IBig::bit_len).max() else { return Ok(()) };
        let total: IBig = self.weights.iter().sum();
        if !total.is_positive() {
            return Err(Overflow(self.format.limbs * LIMB_BITS));
        }
        // What cancels here scales up the errors of the inverses, which their own growth has scaled up already.
        let cancelled = longest.saturating_sub(total.bit_len()) as i64;
        if let excess @ 1.. = self.peak() + cancelled {
            return Err(Overflow(excess as usize));
        }
        let surplus = longest.saturating_sub(2 * self.format.limbs * LIMB_BITS);
        self.weights.iter_mut().for_each(|weight| *weight >>= surplus);
        Ok(())
    }

    /// The binary logarithm of the largest share of the range that a step has taken.
    fn peak(&self) -> i64 {
        self.inverses.iter().map(|inverse| inverse.peak).max().unwrap_or(0)
    }

    /// The limbs that would have been enough for the inverses so far.
    pub fn needed_limbs(&self) -> usize {
        Format::limbs_for((self.format.range as i64 + self.peak() + 2) as usize, self.format.headroom)
    }
}
