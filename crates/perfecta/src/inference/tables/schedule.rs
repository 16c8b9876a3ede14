//! A system together with the tree along which it is eliminated.

use super::slices::Slicing;
use super::tree::Tree;
use crate::model::System;

/// What a pass needs to know of each step. Tables run over a variable's *allowed* values, those of positive weight.
#[derive(Clone, Copy)]
pub(crate) struct Schedule<'a> {
    pub system: &'a System,
    pub tree: &'a Tree,
    /// The number of allowed values of each variable of the system.
    pub sizes: &'a [u16],
    /// Steps whose variables are held fixed, ascending, each with the rank of its value among the allowed ones.
    pub given: &'a [(u32, u16)],
    /// The subtrees that are summed slice by slice, ascending.
    pub slicings: &'a [Slicing],
}

impl Schedule<'_> {
    #[inline(always)]
    fn given(&self, step: usize) -> Option<u16> {
        self.given.first().filter(|first| first.0 as usize <= step)?;
        self.given.iter().find(|given| given.0 as usize == step).map(|given| given.1)
    }

    /// The number of values that tables have for a step's variable.
    #[inline(always)]
    pub fn size(&self, step: usize) -> usize {
        self.given(step).map_or_else(|| self.sizes[self.tree.variable(step)].into(), |_| 1)
    }

    /// Lists those values.
    #[inline(always)]
    pub fn allowed(&self, step: usize, values: &mut Vec<u16>) {
        let v = self.tree.variable(step);
        let site = &self.system.sites()[v];
        values.clear();
        match self.given(step) {
            Some(rank) => values.extend(site.support().nth(rank.into())),
            None if site.size() == usize::from(self.sizes[v]) => values.extend(0..self.sizes[v]),
            None => values.extend(site.support()),
        }
    }

    /// The number of entries of a step's message.
    #[inline]
    pub fn entries(&self, step: usize) -> usize {
        self.tree
            .scope(step)
            .iter()
            .fold(1, |entries, &later| entries.saturating_mul(self.size(later as usize)))
    }
}

/// The number of allowed values of each variable.
pub(crate) fn sizes(system: &System) -> Vec<u16> {
    system.sites().map(|site| site.support_size() as u16).iter().copied().collect()
}
