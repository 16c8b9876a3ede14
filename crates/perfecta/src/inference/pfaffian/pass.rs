//! The upward pass: each region's matrix from those of its children, and from the last one bounds on the sum.

use std::cmp::Ordering;
use std::f64::consts::LN_2;

use dashu_int::UBig;

use super::Dissection;
use super::error_bound::Pfaffian;
use super::front::{Block, Front};
use super::network::character;
use crate::control::{Control, share};
use crate::error::{Error, Result};
use crate::limits::check_memory;
use crate::real::Exact;
use crate::real::fixed::{LIMB_BITS, MAX_LIMBS, MIN_LIMBS, quotient};

/// The matrices of all nodes and regions on some number of limbs.
pub(crate) struct Pass {
    pub limbs: usize,
    /// The entries are scaled by `2^-headroom`, which leaves them room to grow.
    pub(super) headroom: usize,
    nodes: Vec<Block>,
    pub(super) regions: Vec<Block>,
    /// A lower and an upper bound on the sum of the weights of all states.
    pub sum: [Exact; 2],
}

impl Pass {
    /// The blocks that a region joins.
    pub(super) fn parts(&self, dissection: &Dissection, region: usize) -> Vec<&Block> {
        let region = &dissection.regions[region];
        let nodes = region.nodes.iter().map(|&node| &self.nodes[node as usize]);
        nodes.chain(region.children.iter().map(|&child| &self.regions[child])).collect()
    }

    /// The number of bits on which the bounds agree, if the lower one is positive.
    pub fn accuracy(&self) -> Option<f64> {
        let [low, high] = &self.sum;
        (!low.is_zero()).then(|| (low.ln() - (high - low).ln()) / LN_2)
    }
}

impl Dissection {
    /// The limbs that a sum to so many bits takes on a model that is not cold.
    pub fn usual_limbs(&self, bits: usize) -> usize {
        let lost = 8 * self.network.links().ilog2() as usize;
        ((bits + lost).div_ceil(LIMB_BITS - 1) + 2).max(MIN_LIMBS)
    }

    /// A pass whose bounds agree on so many bits, over the states whose first links are as `given`. There must be one.
    pub fn accurate_pass(&self, bits: usize, given: &[bool], memory: u64, control: &Control) -> Result<Pass> {
        let mut limbs = self.usual_limbs(bits);
        loop {
            self.check_limbs(limbs, memory)?;
            let pass = self.pass(limbs, given, control)?;
            let more = match (pass.as_ref().and_then(Pass::accuracy), pass) {
                (Some(accuracy), Some(pass)) if accuracy >= bits as f64 => return Ok(pass),
                (Some(accuracy), _) => ((bits as f64 - accuracy) as usize + 4).div_ceil(LIMB_BITS - 1),
                (None, _) => limbs / 2 + 1,
            };
            limbs = if limbs < MAX_LIMBS { (limbs + more).min(MAX_LIMBS) } else { limbs + more };
        }
    }

    /// Fails unless numbers of so many limbs are within reach.
    pub(super) fn check_limbs(&self, limbs: usize, memory: u64) -> Result<()> {
        let obstacle = match limbs {
            _ if limbs > MAX_LIMBS => "are longer than the planar method can hold",
            _ if self.bytes(limbs) > memory as f64 => "do not fit in the allowed memory",
            _ => return check_memory(self.bytes(limbs) as usize, || "the planar method".into()),
        };
        let bits = limbs * LIMB_BITS;
        Err(Error::OutOfReach(
            format!("the Pfaffians need numbers of {bits} bits or more, which {obstacle}").into(),
        ))
    }

    /// A pass over the states whose first links are as `given`, unless the entries outgrow their headroom.
    pub fn pass(&self, limbs: usize, given: &[bool], control: &Control) -> Result<Option<Pass>> {
        control.alone(self.pass_cost(limbs), |control| {
            let headroom = limbs + 3;
            let nodes = self.node_blocks(limbs, headroom, given, control)?;
            let regions = self.regions.iter().map(|_| Block::default()).collect();
            let mut pass = Pass { limbs, headroom, nodes, regions, sum: [Exact::ZERO; 2] };
            let mut inner = Pfaffian::new(limbs);
            for height in 0..self.regions[self.root()].height {
                let level: Vec<usize> =
                    (0..self.root()).filter(|&index| self.regions[index].height == height).collect();
                let results =
                    share::each(&level, |&region| self.join_parts(&pass, region, 0, given, control));
                for (region, result) in level.into_iter().zip(results) {
                    let Some((block, pfaffian)) = result? else { return Ok(None) };
                    pass.regions[region] = block;
                    inner.absorb(&pfaffian);
                }
            }
            let sectors = share::each(0..self.network.sectors, |sector| {
                Ok(self.join_parts(&pass, self.root(), sector, given, control)?.and_then(
                    |(rest, mut pfaffian)| {
                        rest.close(&mut pfaffian);
                        pfaffian.absorb(&inner);
                        pfaffian.ball(headroom)
                    },
                ))
            });
            let balls: Option<Vec<[Exact; 2]>> = sectors.into_iter().collect::<Result<_>>()?;
            Ok(balls.map(|balls| Pass { sum: self.combine(&balls), ..pass }))
        })
    }

    fn node_blocks(
        &self,
        limbs: usize,
        headroom: usize,
        given: &[bool],
        control: &Control,
    ) -> Result<Vec<Block>> {
        let bits = limbs * LIMB_BITS;
        // The two ports share the odds about evenly, which keeps the pivots within a region large beside its boundary.
        let weights = share::each(self.network.odds.iter().enumerate(), |(link, odds)| {
            control.check()?;
            let halvings = ((odds[1].ln() - odds[0].ln()) / (2.0 * LN_2)) as usize;
            if given.get(link) == Some(&false) || halvings > bits {
                return Ok([UBig::ZERO; 2]);
            }
            Ok([quotient(odds, bits + halvings), UBig::ONE << (bits - halvings)])
        });
        let weights: Vec<[UBig; 2]> = weights.into_iter().collect::<Result<_>>()?;
        let nodes = 0..self.network.embedding.rotations.len();
        Ok(share::each(nodes, |node| {
            Block::of_node(&self.network, node, weights.as_flattened(), limbs, headroom)
        }))
    }

    fn join_parts(
        &self,
        pass: &Pass,
        region: usize,
        sector: usize,
        given: &[bool],
        control: &Control,
    ) -> Result<Option<(Block, Pfaffian)>> {
        control.check()?;
        let parts = pass.parts(self, region);
        let labels = parts.iter().flat_map(|block| &block.labels).copied();
        let boundary: Vec<u32> = labels.filter(|&label| self.is_boundary(region, label)).collect();
        let fixed = boundary.len();
        let mut front = Front::new(boundary, &parts, |_| true, pass.limbs, control);
        for &link in self.regions[region].cut.iter().filter(|&&link| given.get(link as usize) != Some(&true))
        {
            front.join(link, self.network.sign(link as usize, sector), -(pass.headroom as i64));
        }
        let mut pfaffian = Pfaffian::new(pass.limbs);
        Ok(front.reduce(fixed, &mut pfaffian, control)?.map(|block| (block, pfaffian)))
    }

    /// Bounds on the sum, from the middle and radius of each sector's Pfaffian. All states of a class have one sign.
    fn combine(&self, balls: &[[Exact; 2]]) -> [Exact; 2] {
        let share = Exact::from(1.0 / balls.len() as f64);
        let mut middle = Exact::ZERO;
        let mut radius = Exact::ZERO;
        for class in self.network.classes() {
            let mut own = Exact::ZERO;
            for (sector, ball) in balls.iter().enumerate() {
                own = if character(sector, class) > 0 { &own + &ball[0] } else { &own - &ball[0] };
                radius = &radius + &ball[1];
            }
            middle = if own.sign() == Ordering::Less { &middle - &own } else { &middle + &own };
        }
        let low = &middle - &radius;
        [
            if low.sign() == Ordering::Less { Exact::ZERO } else { &low * &share },
            &(&middle + &radius) * &share,
        ]
    }
}
