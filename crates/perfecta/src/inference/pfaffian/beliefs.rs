//! The chance of every link at once.
//!
//! A region's *surroundings* are the matrix that is left on its boundary when all other nodes have been eliminated. With
//! them the region is a whole network again, whose inverse gives the chances of its cut. Each sector has its own.

use dashu_int::IBig;
use dashu_ratio::Relaxed;

use super::cut::Format;
use super::descent::more_limbs;
use super::error_bound::Pfaffian;
use super::front::{Block, Front};
use super::pass::Pass;
use super::{Descent, Dissection};
use crate::control::{Control, share};
use crate::error::Result;
use crate::real::fixed::{LIMB_BITS, Overflow};

/// Chances below this cannot be told from rounding, and are given as 0.
const RESOLUTION: f64 = 1e-22;

/// Links, each with its chance of being off as a numerator and a denominator.
type Fractions = Vec<(u32, [IBig; 2])>;

impl Descent {
    /// For each link, the chances that it is off and that it is on.
    pub fn beliefs(&self, control: &Control) -> Result<Vec<[f64; 2]>> {
        let mut limbs = self.root_limbs();
        loop {
            match control
                .alone(self.dissection.beliefs_cost(limbs), |control| self.beliefs_on(limbs, control))?
            {
                Ok(beliefs) => return Ok(beliefs),
                Err(overflow) => limbs = more_limbs(limbs, overflow).max(limbs + limbs / 4),
            }
        }
    }

    fn beliefs_on(&self, limbs: usize, control: &Control) -> Result<Result<Vec<[f64; 2]>, Overflow>> {
        let dissection = &*self.dissection;
        let root = match self.cut(dissection.root(), limbs, &[], control)? {
            Ok(root) => root,
            Err(overflow) => return Ok(Err(overflow)),
        };
        let pass = &self.pass(limbs, control)?;
        let format = Format::new(limbs, pass.headroom).expect("the first cut has this format");
        let weights = if root.weights.is_empty() { vec![IBig::ONE] } else { root.weights.clone() };
        let sweep =
            |sector| Sweep { dissection, pass, format, sector, control }.below(dissection.root(), None);
        let mut sums = vec![[IBig::ZERO, IBig::ZERO]; dissection.network.links()];
        for (fractions, weight) in share::each(0..weights.len(), sweep).into_iter().zip(&weights) {
            let fractions = match fractions? {
                Ok(fractions) => fractions,
                Err(overflow) => return Ok(Err(overflow)),
            };
            for (link, fraction) in fractions {
                sums[link as usize].iter_mut().zip(fraction).for_each(|(sum, term)| *sum += term * weight);
            }
        }
        for (place, &link) in dissection.regions[dissection.root()].cut.iter().enumerate() {
            sums[link as usize] = root.fraction_off(place);
        }
        let law = |[off, total]: [IBig; 2]| {
            [off.clone(), &total - off].map(|part| {
                match Relaxed::from_parts_signed(part, total.clone()).to_f64_fast() {
                    ..RESOLUTION => 0.0,
                    chance => chance.min(1.0),
                }
            })
        };
        Ok(Ok(sums.into_iter().map(law).collect()))
    }
}

impl Dissection {
    /// The nominal cost of the chances of all links on so many limbs.
    pub fn beliefs_cost(&self, limbs: usize) -> f64 {
        4.0 * self.network.sectors as f64 * self.pass_cost(limbs)
    }
}

/// The way down the tree in one sector.
struct Sweep<'a> {
    dissection: &'a Dissection,
    pass: &'a Pass,
    format: Format,
    sector: usize,
    control: &'a Control,
}

impl Sweep<'_> {
    /// The chances of the links within the children of a region.
    fn below(&self, region: usize, surroundings: Option<&Block>) -> Result<Result<Fractions, Overflow>> {
        let children = &self.dissection.regions[region].children;
        let results = share::each(children, |&child| {
            let siblings =
                children.iter().filter(|&&other| other != child).map(|&other| &self.pass.regions[other]);
            let blocks: Vec<&Block> = siblings.chain(surroundings).collect();
            let labels = self.pass.regions[child].labels.iter().copied();
            let boundary: Vec<u32> =
                labels.filter(|&label| self.dissection.is_boundary(child, label)).collect();
            let fixed = boundary.len();
            let mut front = Front::new(boundary, &blocks, |_| true, self.format.limbs, self.control);
            self.dissection.join_cut(&mut front, region, self.sector, self.format.headroom);
            match front.reduce(fixed, &mut Pfaffian::new(self.format.limbs), self.control)? {
                Some(own) => self.within(child, &own),
                None => Ok(Err(Overflow(LIMB_BITS))),
            }
        });
        let results: Result<Vec<Fractions>, Overflow> =
            results.into_iter().collect::<Result<Vec<_>>>()?.into_iter().collect();
        Ok(results.map(|lists| lists.into_iter().flatten().collect()))
    }

    /// The chances of all links within a region that is not the root.
    fn within(&self, region: usize, surroundings: &Block) -> Result<Result<Fractions, Overflow>> {
        self.control.check()?;
        let mut blocks = self.pass.parts(self.dissection, region);
        blocks.push(surroundings);
        let links = self.dissection.regions[region].cut.iter().enumerate();
        let own: Fractions =
            match self.dissection.cut(region, &blocks, |_| true, self.format, self.control)? {
                Ok(cut) => links.map(|(place, &link)| (link, cut.fraction_off(place))).collect(),
                Err(overflow) => return Ok(Err(overflow)),
            };
        Ok(self.below(region, Some(surroundings))?.map(|deeper| own.into_iter().chain(deeper).collect()))
    }
}
