//! Variables that look alike from within, so that their tables can be shared.

use std::hash::{Hash, Hasher};

use super::{Bond, Interned, System};
use crate::control::share;

#[derive(Clone)]
struct Neighborhood<'a> {
    system: &'a System,
    v: usize,
}

impl Neighborhood<'_> {
    #[inline]
    fn signature(&self) -> impl Iterator<Item = usize> {
        let views = self.system.links(self.v).map(|link| link.view);
        std::iter::once(self.system.sites().id(self.v)).chain(views)
    }
}

impl Hash for Neighborhood<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.signature().for_each(|part| hasher.write_usize(part + 1));
    }
}

impl PartialEq for Neighborhood<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.signature().eq(other.signature())
    }
}

impl Eq for Neighborhood<'_> {}

impl System {
    /// `describe(v)` for every variable, called once for all that have the same site and like links in order.
    pub(crate) fn by_neighborhood<T: Send>(&self, describe: impl Fn(usize) -> T + Sync) -> Interned<T> {
        let has_own_bonds =
            self.bonds().items().len() == self.bonds().len() && self.bonds().len() >= self.len();
        if has_own_bonds || self.sites().items().len() == self.len() {
            return Interned::distinct(share::each(0..self.len(), &describe));
        }
        if self.bonds().items().len() <= 1 {
            // One kind of bond has two views, and the neighbours that see it from one side come first.
            let is_sided = !self.bonds().items().iter().all(Bond::is_symmetric);
            if !is_sided && self.graph().is_regular() && self.sites().common().is_some() {
                return Interned::uniform(describe(0), self.len());
            }
            let key = |v| {
                let neighbors = self.graph().neighbors(v);
                let earlier = if is_sided { neighbors.partition_point(|&u| (u as usize) < v) } else { 0 };
                (self.sites().id(v), neighbors.len(), earlier)
            };
            return Interned::keyed_by((0..self.len()).map(|v| (key(v), v)), describe);
        }
        Interned::keyed_by((0..self.len()).map(|v| (Neighborhood { system: self, v }, v)), describe)
    }
}
