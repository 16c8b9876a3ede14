//! Coupling from the past, evaluated backward from the sites that are asked for.
//!
//! A site's value after a sweep follows from its random number and from some of its neighbours' earlier values. Only
//! those are worked out. Before the horizon every value is unknown, and the horizon doubles until the answer is not.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::control::Control;
use crate::error::Result;

/// The bytes that one remembered update takes, with the slack of hash tables.
pub(super) const UPDATE_BYTES: u64 = 256;

/// The heat-bath sweeps of one sample, on a graph that need not be written out.
pub(super) trait Sweeps {
    type Site: Copy + Eq + Hash;
    /// An update under way.
    type Visit;

    /// Starts the update of a site in a sweep. Every call for the same two must see the same random number.
    fn visit(&mut self, site: Self::Site, sweep: u32) -> Result<Self::Visit>;
    /// The neighbour in a slot, and whether a sweep comes to it first.
    fn neighbor(&self, site: Self::Site, slot: usize) -> Option<(Self::Site, bool)>;
    /// Takes the value of the neighbour in a slot into account.
    fn read(&self, visit: &mut Self::Visit, site: Self::Site, slot: usize, value: bool);
    /// The new value, if what has been read decides it.
    fn verdict(&self, visit: &Self::Visit) -> Option<bool>;

    /// The new value of an update that has read every neighbour and still has no verdict.
    fn settle(
        &self,
        visit: &Self::Visit,
        site: Self::Site,
        sweep: u32,
        value: impl Fn(Self::Site) -> bool,
    ) -> Result<bool>;
}

struct Frame<S: Sweeps> {
    site: S::Site,
    sweep: u32,
    visit: S::Visit,
    slot: usize,
    /// Whether every neighbour so far was known.
    complete: bool,
}

/// What is known of one sample.
pub(super) struct Backward<'a, S: Sweeps> {
    sweeps: S,
    /// A site's value after a sweep, or `None` if the current horizon leaves it unknown. Sweep 1 is the last.
    values: FxHashMap<(S::Site, u32), Option<bool>>,
    stack: Vec<Frame<S>>,
    horizon: u32,
    most_sweeps: u32,
    most_updates: u64,
    /// The updates so far.
    pub updates: u64,
    control: &'a Control,
}

impl<'a, S: Sweeps> Backward<'a, S> {
    pub fn new(sweeps: S, most_sweeps: u32, most_updates: u64, control: &'a Control) -> Self {
        let values = FxHashMap::default();
        let stack = Vec::new();
        Self { sweeps, values, stack, horizon: 4, most_sweeps, most_updates, updates: 0, control }
    }

    /// The value of a site at time 0, or `None` if it lies past the limits.
    pub fn value(&mut self, site: S::Site) -> Result<Option<bool>> {
        loop {
            let value = self.evaluate(site)?;
            if value.is_some() || self.updates > self.most_updates || self.horizon >= self.most_sweeps {
                return Ok(value);
            }
            self.horizon = self.horizon.saturating_mul(2).min(self.most_sweeps);
            self.values.retain(|_, value| value.is_some());
        }
    }

    /// The sweeps, with whatever numbers they have drawn.
    pub fn into_sweeps(self) -> S {
        self.sweeps
    }

    fn evaluate(&mut self, site: S::Site) -> Result<Option<bool>> {
        if !self.values.contains_key(&(site, 1)) {
            self.open(site, 1)?;
        }
        while let Some(Frame { site, sweep, visit, slot, complete }) = self.stack.last_mut() {
            if self.updates > self.most_updates {
                return Ok(None);
            }
            let mut value = self.sweeps.verdict(visit);
            let latest = |(neighbor, first): (S::Site, bool)| (neighbor, *sweep + u32::from(!first));
            if value.is_none() {
                if let Some(next) = self.sweeps.neighbor(*site, *slot).map(latest) {
                    match if next.1 > self.horizon { Some(&None) } else { self.values.get(&next) } {
                        Some(&Some(value)) => self.sweeps.read(visit, *site, *slot, value),
                        Some(None) => *complete = false,
                        None => {
                            self.open(next.0, next.1)?;
                            continue;
                        }
                    }
                    *slot += 1;
                    continue;
                }
                if *complete {
                    let neighbors = (0..).map_while(|slot| self.sweeps.neighbor(*site, slot)).map(latest);
                    let known: FxHashMap<_, _> = neighbors.map(|next| (next.0, self.values[&next])).collect();
                    value = Some(self.sweeps.settle(visit, *site, *sweep, |u| known[&u] == Some(true))?);
                }
            }
            self.values.insert((*site, *sweep), value);
            self.stack.pop();
        }
        Ok(self.values[&(site, 1)])
    }

    fn open(&mut self, site: S::Site, sweep: u32) -> Result<()> {
        self.updates += 1;
        if self.updates.is_multiple_of(4096) {
            self.control.check()?;
        }
        let visit = self.sweeps.visit(site, sweep)?;
        self.stack.push(Frame { site, sweep, visit, slot: 0, complete: true });
        Ok(())
    }
}
