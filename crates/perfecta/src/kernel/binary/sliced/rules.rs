//! The thresholds of a bit-sliced kernel.
//!
//! Each link is *favourable* or not, according to whether the neighbour's value raises the odds of a 1. Links that
//! have the same two effects form a group, and a variable's chance of a 1 depends only on how many links of each group
//! are favourable. An unfavourable *gate* forbids a 1 outright.

use std::cmp::Ordering;

use crate::model::{Link, System};
use crate::random::shares;
use crate::real::{Interval, Weight};

/// With more kinds of bond than this, variables hardly share thresholds.
const MOST_BONDS: usize = 16;
/// The most chances of one variable.
const MOST_CHANCES: usize = 256;
/// The leading bits of a threshold that are kept.
const DEPTH: usize = 32;

/// How a view of a bond acts.
pub(super) struct Effect {
    /// The neighbour's value that is favourable.
    pub favored: usize,
    /// The first view that has the same two effects.
    pub group: usize,
    pub is_gate: bool,
    /// The weights of a 1 and of a 0, when the link is unfavourable and when it is favourable.
    weights: [[Weight; 2]; 2],
}

fn compare_odds(a: &[Weight; 2], b: &[Weight; 2]) -> Ordering {
    (&a[0] * &b[1]).compare(&(&b[0] * &a[1]))
}

/// The effect of every view, unless there are too many or some link can forbid a 0.
pub(super) fn effects(system: &System) -> Option<Vec<Effect>> {
    if !system.is_binary_pairwise() || system.bonds().items().len() > MOST_BONDS {
        return None;
    }
    let mut effects: Vec<Effect> = Vec::new();
    for link in system.views() {
        let mut weights = [0, 1].map(|other| [link.weight(1, other), link.weight(0, other)]);
        let favored = usize::from(compare_odds(&weights[0], &weights[1]) == Ordering::Less);
        weights.rotate_left(1 - favored);
        if weights.iter().any(|[_, zero]| zero.is_zero()) {
            return None;
        }
        let alike =
            |effect: &Effect| (0..2).all(|side| compare_odds(&effect.weights[side], &weights[side]).is_eq());
        let group = effects.iter().position(alike).unwrap_or(effects.len());
        effects.push(Effect { favored, group, is_gate: weights[0][0].is_zero(), weights });
    }
    Some(effects)
}

/// The links of a variable in the order in which its rule takes them: gates first, then group by group.
pub(super) fn sorted_links<'a>(system: &'a System, effects: &[Effect], v: usize) -> Vec<Link<'a>> {
    let mut links: Vec<Link> = system.links(v).collect();
    links.sort_by_key(|link| (!effects[link.view].is_gate, effects[link.view].group));
    links
}

/// The update of the variables that have one neighbourhood.
pub(super) struct SlicedRule {
    pub links: usize,
    pub gates: usize,
    /// The number of links in each group.
    pub groups: Vec<usize>,
    /// The chance of a 1 for each choice of counts, the first group's changing fastest.
    pub chances: Vec<Chance>,
    pub thresholds: Vec<Threshold>,
}

/// A chance `p` of a 1, folded about one half so that `p` and `1 - p` share a comparison.
///
/// A uniform number is `V` or `1 - V` by a fair bit, for a uniform `V` below one half.
#[derive(Clone, Copy)]
pub(super) struct Chance {
    /// The place of `min(p, 1 - p)` among the thresholds, counted from 1. One half has the place 0.
    pub threshold: usize,
    /// All ones if `p` is above one half, else zero.
    pub mirrored: u32,
}

/// A chance below one half.
pub(super) struct Threshold {
    /// The first bits after the point.
    pub bits: u32,
    /// The second and later of them, as words of all ones or all zeros.
    pub planes: [u32; 12],
    /// How many bits it has, or more than [`DEPTH`].
    pub length: usize,
    /// Two weights, of which it is the first one's share.
    pub weights: [Weight; 2],
}

impl SlicedRule {
    pub fn new(system: &System, effects: &[Effect], v: usize) -> Option<Self> {
        let links = sorted_links(system, effects, v);
        let times = |a: &[Weight; 2], b: &[Weight; 2]| [&a[0] * &b[0], &a[1] * &b[1]];
        let (gates, soft) = links.split_at(links.partition_point(|link| effects[link.view].is_gate));
        let own = [1, 0].map(|value| system.sites()[v].weight(value));
        let mut table =
            vec![gates.iter().fold(own, |weights, link| times(&weights, &effects[link.view].weights[1]))];
        let mut groups = Vec::new();
        for group in soft.chunk_by(|a, b| effects[a.view].group == effects[b.view].group) {
            if table.len() * (group.len() + 1) > MOST_CHANCES {
                return None;
            }
            let powers = |side: usize| {
                let step = |power: &[Weight; 2]| Some(times(power, &effects[group[0].view].weights[side]));
                std::iter::successors(Some([Weight::ONE, Weight::ONE]), step)
                    .take(group.len() + 1)
                    .collect::<Vec<_>>()
            };
            let counts = powers(1).into_iter().zip(powers(0).into_iter().rev()).map(|(a, b)| times(&a, &b));
            table = counts.flat_map(|count| table.iter().map(move |rest| times(rest, &count))).collect();
            groups.push(group.len());
        }
        let mut thresholds: Vec<Threshold> = Vec::new();
        let fold = |mut weights: [Weight; 2]| {
            let side = weights[0].compare(&weights[1]);
            if side.is_eq() {
                return Chance { threshold: 0, mirrored: 0 };
            }
            weights.rotate_left(usize::from(side.is_gt()));
            let new = Threshold::new(weights);
            let known = thresholds
                .iter()
                .position(|old| old.bits == new.bits && compare_odds(&old.weights, &new.weights).is_eq());
            thresholds.extend(known.is_none().then_some(new));
            Chance {
                threshold: known.map_or(thresholds.len(), |place| place + 1),
                mirrored: if side.is_gt() { u32::MAX } else { 0 },
            }
        };
        Some(Self {
            links: links.len(),
            gates: gates.len(),
            groups,
            chances: table.into_iter().map(fold).collect(),
            thresholds,
        })
    }
}

impl Threshold {
    fn new(weights: [Weight; 2]) -> Self {
        const SCALE: f64 = (1u64 << DEPTH) as f64;
        let Interval { low, high } = shares(&weights, 0)[0];
        // The chance of a 1 against `units / SCALE`, exactly. The interval leaves only a few candidates.
        let against = |units: u32| {
            let units = f64::from(units);
            (&weights[0] * &Weight::plain(SCALE - units)).compare(&(&weights[1] * &Weight::plain(units)))
        };
        let (mut least, mut most) = ((low * SCALE) as u32, (high * SCALE) as u32);
        let could_end = f64::from(most) >= low * SCALE;
        while least < most {
            let middle = most - (most - least) / 2;
            if against(middle).is_ge() { least = middle } else { most = middle - 1 }
        }
        let length = if could_end && against(least).is_eq() {
            DEPTH - least.trailing_zeros() as usize
        } else {
            DEPTH + 1
        };
        let planes = std::array::from_fn(|plane| ((least << (plane + 1)) as i32 >> 31) as u32);
        Self { bits: least, planes, length, weights }
    }
}
