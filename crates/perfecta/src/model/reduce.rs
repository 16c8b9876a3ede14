//! Clamping: fixed variables fold into the terms of the free ones, so that no method can overlook them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::{Bond, Interned, Site, System};
use crate::graph::Graph;
use crate::real::Weight;

/// What is left of a system once every variable with one possible value has been fixed.
#[derive(Clone, Debug)]
pub struct Reduced {
    /// The fixed variables and their values.
    pub fixed: Vec<(u32, u16)>,
    /// The free variables. Each of its sites allows two values or more, none of its bonds is trivial, and its
    /// constants make up the weight of what was fixed.
    pub system: Arc<System>,
    /// The original number of each free variable, or `None` if nothing is fixed.
    pub variables: Option<Vec<u32>>,
}

impl Reduced {
    /// The original number of a free variable.
    pub(crate) fn column(&self, v: usize) -> usize {
        self.variables.as_ref().map_or(v, |variables| variables[v] as usize)
    }
}

/// Fixes the clamped variables and whatever follows from them. Fails with a variable that is left no value.
pub(super) fn reduce(system: &Arc<System>, clamps: &[(u32, u16)]) -> Result<Reduced, usize> {
    let is_open = |site: &Site| site.support_size() > 1;
    if clamps.is_empty()
        && system.sites().items().iter().all(is_open)
        && !system.bonds().items().iter().any(Bond::is_trivial)
    {
        return Ok(Reduced { fixed: Vec::new(), system: system.clone(), variables: None });
    }
    let mut state = Folding {
        system,
        items: (0..system.len()).map(|v| system.sites().id(v) as u32).collect(),
        made: Vec::new(),
        known: FxHashMap::default(),
        values: vec![None; system.len()],
        forced: (0..system.len()).filter(|&v| !is_open(&system.sites()[v])).collect(),
    };
    for &(v, clamp) in clamps {
        state.multiply(v as usize, Some(Cause::Clamp(clamp)), |value| {
            if value == clamp { Weight::ONE } else { Weight::ZERO }
        });
    }
    let mut constants = system.constants().to_vec();
    let mut free_in: Vec<usize> = system.factors().iter().map(|factor| factor.scope.len()).collect();
    let size = |v| system.size(v);
    while let Some(v) = state.forced.pop() {
        if state.values[v].is_some() {
            continue;
        }
        let value = state.site(v).support().next().ok_or(v)?;
        constants.extend(Some(state.site(v).weight(value)).filter(|weight| !weight.is_one()));
        state.values[v] = Some(value);
        // Each term folds into the last of its variables to be fixed.
        for link in system.links(v) {
            state.multiply(link.neighbor, Some(Cause::Link(link.view, value)), |other| {
                link.weight(value, other)
            });
        }
        for &index in system.factors_at(v) {
            free_in[index as usize] -= 1;
            if free_in[index as usize] == 1
                && !system.factors()[index as usize].has_hidden()
                && let Some(last) = system.factors()[index as usize].given(size, |u| state.values[u])
            {
                state.multiply(last.scope[0] as usize, None, |other| last.weight(size, |_| other));
            }
        }
    }
    let free: Vec<u32> = (0..system.len() as u32).filter(|&v| state.values[v as usize].is_none()).collect();
    let items = free.iter().map(|&v| state.items[v as usize]);
    let sites = Interned::keyed(items, |&id| state.of_id(id).clone());
    let mut rest = induced(system, &free, sites, |v| state.values[v]);
    rest.constants = constants;
    let fixed = state.values.iter().zip(0..).filter_map(|(value, v)| Some((v, (*value)?))).collect();
    Ok(Reduced { fixed, system: Arc::new(rest), variables: Some(free) })
}

/// The first sites that are made may be shared by many variables, up to this many values in all. Later ones belong to one.
const SHARED_VALUES: usize = 1 << 17;

/// What a site is multiplied by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause {
    Clamp(u16),
    /// A view of a bond, from a variable with this value.
    Link(usize, u16),
}

struct Folding<'a> {
    system: &'a System,
    /// Each variable's site, among the system's followed by those that have been `made`.
    items: Vec<u32>,
    made: Vec<Site>,
    known: FxHashMap<(u32, Cause), u32>,
    values: Vec<Option<u16>>,
    /// Variables with at most one possible value.
    forced: Vec<usize>,
}

impl Folding<'_> {
    fn of_id(&self, id: u32) -> &Site {
        let given = self.system.sites().items();
        given.get(id as usize).unwrap_or_else(|| &self.made[id as usize - given.len()])
    }

    fn site(&self, v: usize) -> &Site {
        self.of_id(self.items[v])
    }

    fn multiply(&mut self, v: usize, cause: Option<Cause>, weight: impl Fn(u16) -> Weight) {
        if self.values[v].is_some() {
            return;
        }
        let id = self.items[v];
        let key = cause.map(|cause| (id, cause));
        let given = self.system.sites().items().len();
        // Variables that begin with different sites never come to share one.
        let shared = if given == self.system.len() { 0 } else { SHARED_VALUES / self.system.max_size() };
        if let Some(&known) = key.and_then(|key| self.known.get(&key)) {
            self.items[v] = known;
        } else if id as usize >= given + shared {
            self.made[id as usize - given] = self.site(v).times(weight);
        } else {
            self.made.push(self.site(v).times(weight));
            self.items[v] = (given + self.made.len() - 1) as u32;
            self.known.extend(key.filter(|_| self.made.len() <= shared).zip(Some(self.items[v])));
        }
        self.forced.extend((self.site(v).support_size() <= 1).then_some(v));
    }
}

impl System {
    /// The system on some of the components, whose variables are given in ascending order. It has no constants.
    pub fn restrict(&self, variables: &[u32]) -> Self {
        induced(self, variables, self.sites().select(variables.iter().map(|&v| v as usize)), |_| None)
    }
}

/// The terms on two or more of the `kept` variables, each of whose neighbours is kept or `fixed`.
fn induced(
    system: &System,
    kept: &[u32],
    sites: Interned<Site>,
    fixed: impl Fn(usize) -> Option<u16>,
) -> System {
    // A table of all variables would make splitting into many small parts quadratic.
    let table = (kept.len() * 16 > system.len()).then(|| {
        let mut table = vec![0; system.len()];
        kept.iter().zip(0..).for_each(|(&v, place)| table[v as usize] = place);
        table
    });
    let place = |v: u32| {
        table.as_ref().map_or_else(|| kept.partition_point(|&u| u < v) as u32, |table| table[v as usize])
    };
    let (mut pairs, mut items, mut factors) = (Vec::new(), Vec::new(), Vec::new());
    for (&v, own) in kept.iter().zip(0..) {
        for link in system.links(v as usize) {
            if link.neighbor > v as usize && fixed(link.neighbor).is_none() && !link.bond.is_trivial() {
                pairs.push((own, place(link.neighbor as u32)));
                items.push(link.view as u32 / 2);
            }
        }
        factors.extend_from_slice(system.factors_at(v as usize));
    }
    factors.sort_unstable();
    factors.dedup();
    let factors = factors.into_iter().filter_map(|index| {
        let mut factor = system.factors()[index as usize].given(|v| system.size(v), &fixed)?;
        factor.scope.iter_mut().for_each(|v| *v = place(*v));
        (factor.scope.len() > 1 || factor.has_hidden()).then_some(factor)
    });
    let graph = subgraph(system.graph(), kept.len(), &pairs);
    let bonds = Interned::keyed(items, |&id| system.bonds().items()[id as usize].clone());
    let mut part = System::pairwise(graph, sites, bonds).with_factors(factors);
    let kept_ends = |ends: &[[u32; 2]]| kept.iter().map(|&v| ends[v as usize]).collect();
    part.matching = system.matching().map(kept_ends);
    part.dimers = system.dimers().map(kept_ends);
    part.columns = Some(kept.iter().map(|&v| system.column(v as usize)).collect());
    part
}

/// A graph remembers so many of its latest subgraphs, if it has at most so many vertices and edges.
const REMEMBERED: usize = 8;
const SMALL_GRAPH: usize = 1 << 14;

/// The graph of these ascending pairs. Models that clamp the same variables of one graph get the same one, and so
/// share its analysis.
fn subgraph(parent: &Graph, vertices: usize, pairs: &[(u32, u32)]) -> Arc<Graph> {
    #[derive(Default)]
    struct Latest(Mutex<VecDeque<Arc<Graph>>>);
    let build = || Arc::new(Graph::from_pairs(vertices, pairs.iter().copied()));
    if parent.vertex_count() + parent.edge_count() > SMALL_GRAPH {
        return build();
    }
    let is_same = |graph: &&Arc<Graph>| {
        graph.vertex_count() == vertices
            && graph.edge_count() == pairs.len()
            && graph.edges().eq(pairs.iter().map(|&(u, v)| (u as usize, v as usize)))
    };
    let latest = parent.analysis(Latest::default);
    let latest = || latest.0.lock().expect("no code panics under this lock");
    let known = latest().iter().find(is_same).cloned();
    known.unwrap_or_else(|| {
        let graph = build();
        let mut latest = latest();
        latest.truncate(REMEMBERED - 1);
        latest.push_front(graph.clone());
        graph
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;

    #[test]
    fn models_that_clamp_the_same_variables_share_a_graph() {
        let model = Dice::new(1).potts(9, 3, 1.0);
        let graph = |variable, value| {
            model.given([(variable, value)]).unwrap().reduced().unwrap().system.graph().clone()
        };
        let first = graph(0, 1);
        assert!(!graph(8, 1).edges().eq(first.edges()));
        assert!(Arc::ptr_eq(&first, &graph(0, 2)));
    }
}
