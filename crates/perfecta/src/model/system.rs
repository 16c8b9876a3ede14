//! The one normal form that every model lowers to, and that every method is written against.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::{Bond, Factor, Interned, Site};
use crate::error::Result;
use crate::graph::{Components, Graph};
use crate::limits::{check_graph_fits, check_memory};
use crate::real::{Exact, Weight};

/// A spin system. The weight of a state is the product of a [`Site`] per variable, a [`Bond`] per edge, the
/// [`Factor`]s on three or more variables, and the constants.
#[derive(Clone, Debug)]
pub struct System {
    graph: Arc<Graph>,
    sites: Interned<Site>,
    /// The fewest and the most values of a variable.
    sizes: [usize; 2],
    bonds: Interned<Bond>,
    factors: Vec<Factor>,
    pub(super) constants: Vec<Weight>,
    pub(super) matching: Option<Arc<[[u32; 2]]>>,
    pub(super) dimers: Option<Arc<[[u32; 2]]>>,
    pub(super) columns: Option<Arc<[u32]>>,
    factors_at: OnceLock<Vec<Vec<u32>>>,
    interactions: OnceLock<Result<Arc<Graph>>>,
    fingerprint: OnceLock<u64>,
}

/// A bond as one of its ends sees it.
#[derive(Clone, Copy, Debug)]
pub struct Link<'a> {
    /// The other end.
    pub neighbor: usize,
    /// The bond.
    pub bond: &'a Bond,
    /// Twice the bond's id, plus one if the other end is the bond's first. Links of one *view* are alike.
    pub view: usize,
}

impl Link<'_> {
    /// The weight when this end holds `own` and the neighbour `other`.
    pub fn weight(&self, own: u16, other: u16) -> Weight {
        if self.view % 2 == 1 { self.bond.weight(other, own) } else { self.bond.weight(own, other) }
    }

    /// The logarithm of [`Link::weight`].
    pub fn ln(&self, own: u16, other: u16) -> f64 {
        if self.view % 2 == 1 { self.bond.ln(other, own) } else { self.bond.ln(own, other) }
    }
}

impl System {
    /// A system with a site per vertex and a bond per edge.
    pub fn pairwise(graph: Arc<Graph>, sites: Interned<Site>, bonds: Interned<Bond>) -> Self {
        assert!(sites.len() == graph.vertex_count() && bonds.len() == graph.edge_count());
        let sizes = sites.items().iter().map(Site::size);
        let sizes = sizes.fold([usize::MAX, 1], |[least, most], size| [least.min(size), most.max(size)]);
        let (factors_at, interactions, fingerprint) = Default::default();
        Self {
            graph,
            sizes,
            sites,
            bonds,
            factors: Vec::new(),
            constants: Vec::new(),
            matching: None,
            dimers: None,
            columns: None,
            factors_at,
            interactions,
            fingerprint,
        }
    }

    /// The system times further factors. Those on fewer than three variables merge into its other terms.
    pub fn with_factors(self, factors: impl IntoIterator<Item = Factor>) -> Self {
        let (mut large, small): (Vec<_>, Vec<_>) =
            factors.into_iter().partition(|factor| factor.scope.len() > 2 || factor.has_hidden());
        let Self { mut graph, mut sites, mut bonds, mut constants, mut factors, matching, .. } = self;
        factors.append(&mut large);
        if !small.is_empty() {
            let mut own: Vec<Site> = sites.iter().cloned().collect();
            let size = |v: usize| sites[v].size();
            let mut pairs: BTreeMap<(usize, usize), Bond> =
                graph.edges().zip(bonds.iter().cloned()).collect();
            for factor in small {
                match *factor.scope {
                    [v] => own[v as usize] = own[v as usize].times(|value| factor.weight(size, |_| value)),
                    [u, v] => {
                        let (u, v) = (u.min(v) as usize, u.max(v) as usize);
                        let earlier = pairs.remove(&(u, v)).unwrap_or(Bond::Equal(Weight::ONE));
                        let entry = |a, b| {
                            &earlier.weight(a, b) * &factor.weight(size, |end| if end == u { a } else { b })
                        };
                        let entries =
                            (0..size(u) * size(v)).map(|i| entry((i / size(v)) as u16, (i % size(v)) as u16));
                        pairs.insert((u, v), Bond::Table { columns: size(v), entries: entries.collect() });
                    }
                    _ => constants.push(factor.weight(size, |_| 0)),
                }
            }
            graph = Arc::new(Graph::from_pairs(own.len(), pairs.keys().map(|&(u, v)| (u as u32, v as u32))));
            (sites, bonds) = (Interned::distinct(own), Interned::distinct(pairs.into_values().collect()));
        }
        Self { factors, constants, matching, ..Self::pairwise(graph, sites, bonds) }
    }

    /// The number of variables.
    pub fn len(&self) -> usize {
        self.sites.len()
    }

    /// Whether there are no variables.
    pub fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    /// The graph of the bonds.
    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    /// The site of each variable.
    pub fn sites(&self) -> &Interned<Site> {
        &self.sites
    }

    /// The bond of each edge.
    pub fn bonds(&self) -> &Interned<Bond> {
        &self.bonds
    }

    /// The factors on three or more variables, and those with hidden variables.
    pub fn factors(&self) -> &[Factor] {
        &self.factors
    }

    /// Whether a factor has hidden variables, as a sampling set makes it. Only a search can handle such a factor.
    pub fn has_hidden(&self) -> bool {
        self.factors.iter().any(Factor::has_hidden)
    }

    /// Weights that multiply every state's. They matter to the partition function alone.
    pub fn constants(&self) -> &[Weight] {
        &self.constants
    }

    /// If the states are the matchings of a graph, the two ends of each variable's edge in that graph.
    pub fn matching(&self) -> Option<&[[u32; 2]]> {
        self.matching.as_deref()
    }

    /// If the states are the perfect matchings of a graph, and only the sites weigh them, the two ends of each variable's
    /// edge in that graph. Its vertices are the ends that occur.
    pub fn dimers(&self) -> Option<&[[u32; 2]]> {
        self.dimers.as_deref()
    }

    /// The number that a variable had before the system was clamped and split, by which a lattice can be recognised.
    pub fn column(&self, v: usize) -> u32 {
        self.columns.as_ref().map_or(v as u32, |columns| columns[v])
    }

    /// The number of values of a variable.
    #[inline]
    pub fn size(&self, v: usize) -> usize {
        self.sites[v].size()
    }

    /// The largest number of values of a variable.
    pub fn max_size(&self) -> usize {
        self.sizes[1]
    }

    /// The bonds at `v`, in the order of its neighbours.
    #[inline]
    pub fn links(&self, v: usize) -> impl ExactSizeIterator<Item = Link<'_>> + Clone {
        let edges = (self.bonds.items().len() > 1).then(|| &self.graph.arc_edges()[self.graph.arcs(v)]);
        self.graph.neighbors(v).iter().enumerate().map(move |(slot, &neighbor)| {
            let id = edges.map_or(0, |edges| self.bonds.id(edges[slot] as usize));
            let neighbor = neighbor as usize;
            Link { neighbor, bond: &self.bonds.items()[id], view: 2 * id + usize::from(neighbor < v) }
        })
    }

    /// A link of every view, in the order of [`Link::view`], for tables of what depends on the view alone.
    pub fn views(&self) -> impl ExactSizeIterator<Item = Link<'_>> {
        let items = self.bonds.items();
        (0..2 * items.len()).map(|view| Link { neighbor: 0, bond: &items[view / 2], view })
    }

    /// The places in [`System::factors`] of the factors that hold `v`.
    pub fn factors_at(&self, v: usize) -> &[u32] {
        if self.factors.is_empty() {
            return &[];
        }
        &self.factors_at.get_or_init(|| {
            let mut lists = vec![Vec::new(); self.len()];
            for (index, factor) in self.factors.iter().enumerate() {
                factor.scope.iter().for_each(|&v| lists[v as usize].push(index as u32));
            }
            lists
        })[v]
    }

    /// The factors that hold `v`.
    pub(crate) fn factors_holding(&self, v: usize) -> impl Iterator<Item = &Factor> {
        self.factors_at(v).iter().map(|&index| &self.factors[index as usize])
    }

    /// The graph that joins two variables when any term holds both. Very wide clauses can put it past the limits.
    pub fn interactions(&self) -> Result<&Arc<Graph>> {
        if self.factors.is_empty() {
            return Ok(&self.graph);
        }
        let build = || {
            let most_pairs = self.factors.iter().map(|factor| (factor.scope.len() as u128).pow(2) / 2).sum();
            check_graph_fits(0, most_pairs, 2 * size_of::<(u32, u32)>())?;
            let mut pairs: Vec<_> = self.graph.edges().map(|(u, v)| (u as u32, v as u32)).collect();
            for Factor { scope, .. } in &self.factors {
                for &u in scope {
                    pairs.extend(scope.iter().filter(|&&v| u < v).map(|&v| (u, v)));
                }
            }
            pairs.sort_unstable();
            pairs.dedup();
            Ok(Arc::new(Graph::from_pairs(self.len(), pairs.iter().copied())))
        };
        self.interactions.get_or_init(build).as_ref().map_err(Clone::clone)
    }

    /// The sets of variables that are independent of each other.
    pub fn components(&self) -> Arc<Components> {
        if self.factors.is_empty() {
            return self.graph.components();
        }
        let chained = self.factors.iter().flat_map(|factor| factor.scope.windows(2));
        let links = self.graph.edges().chain(chained.map(|pair| (pair[0] as usize, pair[1] as usize)));
        Arc::new(Components::from_links(self.len(), links))
    }

    /// Refuses the system unless there is memory for what any method keeps of it: orders, components, a kernel's
    /// tables and its state. The bytes are the most that were measured on lattices and on random and complete graphs.
    pub(crate) fn check_working_memory(&self) -> Result<()> {
        const PER_VARIABLE: usize = 64;
        const PER_EDGE: usize = 16;
        const PER_DISTINCT_TERM: usize = 96;
        let terms = self.sites.items().len() + self.bonds.items().len() + self.factors.len();
        let bytes =
            PER_VARIABLE * self.len() + PER_EDGE * self.graph.edge_count() + PER_DISTINCT_TERM * terms;
        check_memory(bytes, || format!("the work on a model of {} variables", self.len()))
    }

    /// Whether all variables have two values and no term holds more than two of them.
    pub fn is_binary_pairwise(&self) -> bool {
        self.factors.is_empty() && self.sizes[0] >= 2 && self.sizes[1] <= 2
    }

    /// Whether the law is uniform on the proper colourings, with or without lists.
    pub fn is_coloring(&self) -> bool {
        let is_list = |site: &Site| !matches!(site, Site::Weighted(_)) && site.size() == self.size(0);
        self.factors.is_empty()
            && self.sites.items().iter().all(is_list)
            && self.bonds.items().iter().all(|bond| *bond == Bond::Equal(Weight::ZERO))
    }

    /// Whether every weight is a whole number.
    pub fn has_whole_weights(&self) -> bool {
        let all = |weights: &[Weight]| weights.iter().all(|weight| weight.as_whole().is_some());
        let bond = |bond: &Bond| match bond {
            Bond::Equal(weight) => weight.as_whole().is_some(),
            Bond::Product { .. } => bond.is_trivial(),
            Bond::Table { entries, .. } => all(entries),
        };
        self.sites.items().iter().all(|site| all(site.entries()))
            && self.bonds.items().iter().all(bond)
            && self.factors.iter().all(|factor| all(factor.entries()))
            && all(&self.constants)
    }

    /// The system with every exponent multiplied by `beta`. Plain factors and constraints stay as they are.
    pub fn tempered(&self, beta: f64) -> Self {
        let beta = &Exact::from(beta);
        let sites = self.sites.map(|site| site.tempered(beta));
        let bonds = self.bonds.map(|bond| bond.tempered(beta));
        Self {
            factors: self.factors.iter().map(|factor| factor.tempered(beta)).collect(),
            constants: self.constants.iter().map(|constant| constant.tempered(beta)).collect(),
            matching: self.matching.clone(),
            ..Self::pairwise(self.graph.clone(), sites, bonds)
        }
    }

    /// The weight of a state, without the constants.
    pub fn weight(&self, state: &[u16]) -> Weight {
        self.terms(state).fold(Weight::ONE, |product, term| &product * &term)
    }

    /// Whether a state has positive weight.
    pub fn is_feasible(&self, state: &[u16]) -> bool {
        !self.terms(state).any(|term| term.is_zero())
    }

    /// The factors of [`System::weight`].
    pub(crate) fn terms(&self, state: &[u16]) -> impl Iterator<Item = Weight> {
        let sites = self.sites.iter().zip(state).map(|(site, &value)| site.weight(value));
        let bonds =
            self.graph.edges().zip(self.bonds.iter()).map(|((u, v), bond)| bond.weight(state[u], state[v]));
        let factors = self.factors.iter().map(|factor| factor.weight(|v| self.size(v), |v| state[v]));
        sites.chain(bonds).chain(factors)
    }

    /// A hash of the law's definition that is the same on every machine.
    pub fn fingerprint(&self) -> u64 {
        if let Some(&known) = self.fingerprint.get() {
            return known;
        }
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        hasher.update(&self.graph.fingerprint().to_le_bytes());
        self.sites.hash_into(&mut hasher, Site::hash_into);
        self.bonds.hash_into(&mut hasher, Bond::hash_into);
        self.factors.iter().for_each(|factor| factor.hash_into(&mut hasher));
        *self.fingerprint.get_or_init(|| hasher.digest())
    }
}
