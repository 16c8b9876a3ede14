//! Dividing the tables that hold a variable into mini-buckets.
//!
//! Any division gives a valid bound. To find a tight one, each table carries *links*: how strongly it ties each two of
//! its variables, as a correlation would. If the mini-buckets of a variable pull on it with strengths `s_r`, dividing
//! them loses about the sum of `s_r s_t` over their pairs. For weak Gaussian terms that is exact.

use super::terms::Terms;
use crate::real;

/// A mini-bucket's share of the strength counts as at least this.
const LEAST_SHARE: f64 = 0.01;

/// A term or a message.
#[derive(Default)]
struct Member {
    scope: Vec<u32>,
    /// The square of the link between each two variables of the scope, row by row.
    links: Vec<f32>,
}

impl Member {
    fn links_of(&self, v: usize) -> impl Iterator<Item = (usize, f32)> {
        let slot = self.scope.iter().position(|&u| u as usize == v).expect("a variable of the scope");
        let row = &self.links[slot * self.scope.len()..];
        self.scope.iter().zip(row).map(|(&u, &link)| (u as usize, link)).filter(move |&(u, _)| u != v)
    }
}

/// The tables that are multiplied before one variable is summed out of them.
pub(super) struct MiniBucket {
    /// The other variables of its members. Its message is a table on them.
    pub scope: Vec<u32>,
    /// Terms, and the messages of earlier mini-buckets, which are numbered after the terms.
    pub members: Vec<usize>,
    /// The entries of the product.
    pub cells: f64,
    /// How strongly the scope pulls on the variable.
    pub strength: f64,
}

/// The mini-buckets of one variable.
#[derive(Default)]
pub(super) struct Division {
    pub buckets: Vec<MiniBucket>,
    /// The entries of the largest table among their members.
    pub largest_member: f64,
    /// For each, the squared link to each variable of its scope. Shifts move a link to the first that can hold it.
    pulls: Vec<Vec<f32>>,
}

impl Division {
    fn strength(&self) -> f64 {
        self.buckets.iter().map(|bucket| bucket.strength).sum()
    }

    /// A guess at what it adds to the gap. Strong terms lose in proportion to their strength, not to its square.
    pub fn loss(&self) -> f64 {
        let squares: f64 = self.buckets.iter().map(|bucket| bucket.strength * bucket.strength).sum();
        let square = self.strength() * self.strength();
        (square - squares).max(0.0) / 2.0 / (1.0 + square).sqrt()
    }
}

/// The tables that are not yet in a mini-bucket.
pub(super) struct Divider<'a> {
    sizes: &'a [u16],
    ln_sizes: Vec<f32>,
    /// The most entries of a mini-bucket, unless one member has more.
    largest: f64,
    members: Vec<Member>,
    /// The members that hold each variable.
    pub holders: Vec<Vec<usize>>,
    /// Workspace by variable: a squared link that no mini-bucket has taken, and a place in the current scope.
    pulls: Vec<f32>,
    slots: Vec<Option<u32>>,
    pub operations: usize,
}

impl<'a> Divider<'a> {
    pub fn new(terms: &'a Terms, links: Vec<Vec<f32>>, largest: f64) -> Self {
        let count = terms.sizes.len();
        let mut divider = Self {
            sizes: &terms.sizes,
            ln_sizes: terms.sizes.iter().map(|&size| real::ln(size.into()) as f32).collect(),
            largest,
            members: Vec::new(),
            holders: vec![Vec::new(); count],
            pulls: vec![0.0; count],
            slots: vec![None; count],
            operations: 0,
        };
        for (term, links) in terms.terms.iter().zip(links) {
            divider.add(Member { scope: term.scope.clone(), links });
        }
        divider
    }

    fn add(&mut self, member: Member) {
        member.scope.iter().for_each(|&u| self.holders[u as usize].push(self.members.len()));
        self.members.push(member);
    }

    /// Fills one mini-bucket after another, each time with the member that brings the most strength for its size.
    pub fn divide(&mut self, v: usize) -> Division {
        let mut left = self.holders[v].clone();
        let mut division = Division::default();
        for member in left.iter().map(|&member| &self.members[member]) {
            member.links_of(v).for_each(|(u, link)| self.pulls[u] += link);
            let cells = member.scope.iter().map(|&u| f64::from(self.sizes[u as usize])).product();
            division.largest_member = division.largest_member.max(cells);
        }
        self.slots[v] = Some(0);
        while !left.is_empty() {
            let cells = self.sizes[v].into();
            let mut bucket = MiniBucket { scope: Vec::new(), members: Vec::new(), cells, strength: 0.0 };
            let mut pulls = Vec::new();
            while let Some(member) = self.take_best(&mut left, &mut bucket) {
                for &u in &self.members[member].scope {
                    if self.slots[u as usize].replace(0).is_none() {
                        bucket.scope.push(u);
                        bucket.cells *= f64::from(self.sizes[u as usize]);
                        pulls.push(std::mem::take(&mut self.pulls[u as usize]));
                    }
                }
                bucket.members.push(member);
            }
            bucket.scope.iter().for_each(|&u| self.slots[u as usize] = None);
            bucket.strength = f64::from(pulls.iter().sum::<f32>()).sqrt();
            division.buckets.push(bucket);
            division.pulls.push(pulls);
            self.operations += 100;
        }
        self.slots[v] = None;
        division
    }

    /// Moves the members that need no more room into a mini-bucket, and takes out the best other one that fits.
    fn take_best(&mut self, left: &mut Vec<usize>, bucket: &mut MiniBucket) -> Option<usize> {
        let mut best: Option<(usize, f32)> = None;
        let mut place = 0;
        while let Some(&member) = left.get(place) {
            let scope = &self.members[member].scope;
            self.operations += 2 + scope.len();
            let mut cells = bucket.cells;
            let mut ln_growth = 0.0;
            let mut gain = f32::EPSILON * f32::EPSILON;
            for u in scope.iter().map(|&u| u as usize).filter(|&u| self.slots[u].is_none()) {
                cells *= f64::from(self.sizes[u]);
                ln_growth += self.ln_sizes[u];
                gain += self.pulls[u];
            }
            if cells == bucket.cells {
                bucket.members.push(left.swap_remove(place));
                continue;
            }
            let fits = cells <= self.largest || bucket.scope.is_empty();
            if fits && best.is_none_or(|(_, most)| gain / ln_growth > most) {
                best = Some((place, gain / ln_growth));
            }
            place += 1;
        }
        best.map(|(place, _)| left.swap_remove(place))
    }

    /// Replaces the members of each mini-bucket by its message, in which the variable's neighbours are linked.
    pub fn eliminate(&mut self, v: usize, division: &Division) {
        let strength = division.strength();
        self.holders[v].clear();
        for (bucket, pulls) in division.buckets.iter().zip(&division.pulls) {
            let scope = bucket.scope.clone();
            scope.iter().zip(0..).for_each(|(&u, slot)| self.slots[u as usize] = Some(slot));
            // A mini-bucket of weight w links its scope 1/w times as strongly, and tuning makes w about its share.
            let share = (bucket.strength / strength).max(LEAST_SHARE);
            let scale = (share * (1.0 + strength * strength / 2.0)).recip() as f32;
            let mut links: Vec<f32> =
                pulls.iter().flat_map(|a| pulls.iter().map(move |b| (scale * a) * (scale * b))).collect();
            for &index in &bucket.members {
                let member = std::mem::take(&mut self.members[index]);
                for u in member.scope.iter().map(|&u| u as usize).filter(|&u| u != v) {
                    self.holders[u].retain(|&held| held != index);
                    let slot = |u: usize| self.slots[u].expect("a variable of the scope") as usize;
                    for (other, link) in member.links_of(u).filter(|&(other, _)| other != v) {
                        links[slot(u) * scope.len() + slot(other)] += link;
                    }
                }
                self.operations += member.links.len();
            }
            scope.iter().for_each(|&u| self.slots[u as usize] = None);
            self.add(Member { scope, links });
        }
    }
}
