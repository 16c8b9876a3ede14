//! The random numbers of a lattice, addressed by coordinates, and what they mean for an update.
//!
//! The chance `p_k` of a 1 among `k` neighbours that hold 1 is monotone in `k`. So all that an update needs of its
//! uniform number is the *rank*: how many of the `p_k` lie above it.

use std::cmp::Ordering;

use super::lattice::{LAST, Lattice, MAX_DIMENSION, Point};
use crate::control::Control;
use crate::error::{Error, Result, require};
use crate::model::Model;
use crate::random::{Address, Key, Purpose, Stream, Uniform, shares};
use crate::real::{Enclosure, Interval, Weight};
use crate::simd::*;

/// The consecutive sites whose first bits make one word.
pub(super) const RUN: usize = 32;
/// The first bits of the 1024 sites of a tile, run by run. They come from one stream.
pub(super) type NoiseTile = [[u16; RUN]; 32];

/// The heat-bath update of a model that is the same at every site of a lattice.
pub(super) struct Noise {
    pub lattice: Lattice,
    /// Whether neighbours that hold 1 make a 1 likelier.
    pub attractive: bool,
    /// For each `k`, the weights of 1 and of 0, and `p_k`.
    chances: Vec<([Weight; 2], Interval)>,
    /// The logarithm of a tile's side along each axis.
    tile_bits: [u32; MAX_DIMENSION],
}

impl Noise {
    /// The update of the lattice whose every edge is like the model's.
    pub fn new(lattice: Lattice, model: &Model) -> Result<Self> {
        let system = model.system();
        require!(
            system.len() == 2 && system.graph().edge_count() == 1 && system.is_binary_pairwise(),
            "an infinite lattice takes an Ising, hard-core or two-spin model"
        );
        let site = &system.sites()[0];
        let bond = &system.bonds()[0];
        require!(
            *site == system.sites()[1] && bond.weight(0, 1) == bond.weight(1, 0) && model.clamps().is_empty(),
            "on an infinite lattice every site has the same parameters, and none can be given"
        );
        let degree = lattice.moves().len();
        let weight = |own: u16, ones: usize| {
            (0..degree)
                .fold(site.weight(own), |weight, slot| &weight * &bond.weight(own, (slot < ones).into()))
        };
        let weights: Vec<[Weight; 2]> =
            (0..=degree).map(|ones| [1, 0].map(|own| weight(own, ones))).collect();
        if weights.iter().any(|pair| pair.iter().all(Weight::is_zero)) {
            return Err(Error::out_of_reach("windows need one value that no constraint forbids"));
        }
        let [alike, unlike] = [0, 1].map(|other| &bond.weight(0, other) * &bond.weight(1, 1 - other));
        let mut tile_bits = [0; MAX_DIMENSION];
        tile_bits[LAST] = RUN.ilog2();
        let others = lattice.axes().rev().skip(usize::from(lattice.dimension() > 1));
        others.cycle().take(5).for_each(|axis| tile_bits[axis] += 1);
        let chances = weights.into_iter().map(|pair| (pair.clone(), shares(&pair, 0)[0])).collect();
        Ok(Self { lattice, attractive: alike.compare(&unlike) == Ordering::Greater, chances, tile_bits })
    }

    /// The number of neighbours of a site.
    pub fn degree(&self) -> u16 {
        self.chances.len() as u16 - 1
    }

    /// The most that one neighbour can change the chance of a 1.
    pub fn influence(&self) -> f64 {
        self.chances.windows(2).map(|pair| distance(pair[0].1, pair[1].1)).fold(0.0, f64::max)
    }

    /// The most that all neighbours together can change it.
    pub fn range(&self) -> f64 {
        distance(self.chances[0].1, self.chances[self.chances.len() - 1].1)
    }

    /// The start of the run that holds a last coordinate. The origin lies mid-run, where small windows waste least.
    pub fn run_start(coordinate: i64) -> i64 {
        coordinate - (coordinate + RUN as i64 / 2).rem_euclid(RUN as i64)
    }

    /// The number of a site: that of its tile times 1024, plus its place in the tile.
    pub fn number(&self, point: &Point) -> u128 {
        let bits = self.lattice.coordinate_bits() as u32;
        let (tile, place) = self.lattice.axes().fold((0, 0), |(tile, place): (u128, u128), axis| {
            let shifted = (point[axis] + (1 << (bits - 1)) + RUN as i64 / 2) as u128;
            let low = self.tile_bits[axis];
            (tile << (bits - low) | shifted >> low, place << low | shifted & ((1 << low) - 1))
        });
        tile << 10 | place
    }

    /// The first bits of every site in the tile of the site with this number.
    #[inline(always)]
    pub fn tile<S: Simd>(simd: S, key: Key, sweep: u32, number: u128, tile: &mut NoiseTile) {
        let mut stream = Stream::new(address(key, Purpose::Update, sweep, number >> 10));
        for run in tile {
            *run = bytemuck::cast(stream.word(simd).to_array());
        }
    }

    /// How many of a site's sixteen first bits are used.
    pub fn length(control: &Control) -> u32 {
        if control.coarse { 3 } else { 15 }
    }

    /// For each `p_k`, two prefixes: those below the first are certainly under it, and those from the second on over.
    pub fn thresholds(&self, control: &Control) -> impl Iterator<Item = [u16; 2]> {
        let scale = f64::from(1 << Self::length(control));
        self.chances
            .iter()
            .map(move |(_, p)| [(p.low * scale) as u16, (p.high * scale).ceil().min(scale) as u16])
    }

    /// The exact rank of a site whose first sixteen bits are known.
    pub fn rank(&self, key: Key, sweep: u32, number: u128, bits: u16, control: &Control) -> Result<u16> {
        let length = Self::length(control);
        let mut rank = 0;
        let prefix = bits >> (16 - length);
        for ([under, over], (weights, rough)) in self.thresholds(control).zip(&self.chances) {
            let whole =
                || Uniform::new(prefix.into(), length, address(key, Purpose::Refine, sweep, number), control);
            let refined = |precision| Ok(shares::<Enclosure>(weights, precision).swap_remove(0));
            rank += u16::from(prefix < under || prefix < over && whole().is_below(*rough, refined)?);
        }
        Ok(rank)
    }
}

/// A positive bound on the distance between two chances.
fn distance(a: Interval, b: Interval) -> f64 {
    (a.high - b.low).max(b.high - a.low) + 4.0 * f64::EPSILON
}

fn address(key: Key, purpose: Purpose, sweep: u32, number: u128) -> Address {
    key.part((number >> 56) as u32).address(purpose, sweep, number as u64 & ((1 << 56) - 1))
}
