//! From a system of spins or dimers to networks on the plane or the torus, and from their states back to rows.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::graph::{Components, Embedding};
use crate::inference::pfaffian::Network;
use crate::model::{Bond, System};
use crate::real::{Exact, Weight};

pub(super) const NO_EMBEDDING: &str =
    "the graph is neither planar nor a square or triangular torus that is numbered row by row";
const SCATTERED_FIELDS: &str = "the fields and given values do not all lie on one face of the graph";
const OTHER_BONDS: &str = "some coupling is not of the Ising kind";

/// A system as independent networks.
#[derive(Default)]
pub(super) struct Lowered {
    pub pieces: Vec<(Network, Reading)>,
    /// The partition function is the product of these weights and of the sums of the networks.
    pub scale: Vec<Weight>,
    /// For spins, the piece and the link of each pair that was asked for.
    pub pairs: Vec<[usize; 2]>,
    pub has_fields: bool,
}

/// How the state of a network gives the values of its variables.
#[derive(Clone)]
pub(super) enum Reading {
    Spins {
        /// A tree that reaches all spins from one more, which is held at 1: a link, the spin that it leaves unless that is
        /// the held one, and the spin that it reaches.
        tree: Vec<(usize, Option<usize>, usize)>,
        /// Whether each link is off when its spins differ.
        marked: Vec<bool>,
    },
    /// The variable of each link.
    Dimers(Vec<usize>),
}

impl Reading {
    /// Writes the piece's variables into a row.
    pub fn write(&self, is_on: &[bool], row: &mut [u16]) {
        match self {
            Self::Spins { tree, marked } => {
                for &(link, from, to) in tree {
                    row[to] = from.map_or(1, |from| row[from]) ^ u16::from(is_on[link] != marked[link]);
                }
            }
            Self::Dimers(variables) => variables.iter().zip(is_on).for_each(|(&v, &on)| row[v] = on.into()),
        }
    }
}

/// A connected part of a graph.
#[derive(Default)]
struct Component {
    /// Its vertices and edges, by their numbers in the whole.
    vertices: Vec<usize>,
    edges: Vec<usize>,
    /// The places of each edge's ends among its vertices.
    ends: Vec<[u32; 2]>,
}

fn components(vertices: usize, edges: &[[usize; 2]]) -> Vec<Component> {
    let found = Components::from_links(vertices, edges.iter().map(|&[u, v]| (u, v)));
    let mut components: Vec<Component> = (0..found.count()).map(|_| Component::default()).collect();
    let mut places = vec![(0, 0); vertices];
    for (index, component) in components.iter_mut().enumerate() {
        component.vertices = found.members(index).map(|vertex| vertex as usize).collect();
        component.vertices.iter().zip(0..).for_each(|(&vertex, place)| places[vertex] = (index, place));
    }
    for (edge, ends) in edges.iter().enumerate() {
        let component = &mut components[places[ends[0]].0];
        component.edges.push(edge);
        component.ends.push(ends.map(|end| places[end].1));
    }
    components
}

impl Component {
    /// The embedding with, if it has `neighbors`, one more vertex. `site` gives the number that the user gave a vertex.
    fn embed(&self, neighbors: &[u32], site: impl Fn(usize) -> u32) -> Result<Embedding, &'static str> {
        let size = self.vertices.len();
        let spokes = neighbors.iter().map(|&vertex| [vertex, size as u32]);
        let with_spokes: Vec<[u32; 2]> = self.ends.iter().copied().chain(spokes).collect();
        if let Some(embedding) = Embedding::planar(size + usize::from(!neighbors.is_empty()), &with_spokes) {
            return Ok(embedding);
        }
        let sites: Vec<u32> = self.vertices.iter().map(|&vertex| site(vertex)).collect();
        match Embedding::toroidal(&sites, &self.ends) {
            Some(torus) if neighbors.is_empty() => Ok(torus),
            Some(torus) => torus.with_apex(neighbors).ok_or(SCATTERED_FIELDS),
            None if neighbors.len() > 1 && Embedding::planar(size, &self.ends).is_some() => {
                Err(SCATTERED_FIELDS)
            }
            None => Err(NO_EMBEDDING),
        }
    }
}

/// A bond between two spins as a coupling and two fields.
struct Coupling {
    /// The weights of equal and of different spins.
    weights: [Weight; 2],
    /// What the log-weight gains if an end is 1, and loses if it is 0.
    fields: [Exact; 2],
}

impl Coupling {
    /// The split is exact unless it would take the square root of a plain factor.
    fn of(bond: &Bond) -> Option<Self> {
        let pairs = [[0, 0], [0, 1]].map(|[a, b]| [bond.weight(a, b), bond.weight(1 - a, 1 - b)]);
        if pairs.iter().any(|[first, second]| first.is_zero() || first.factor() != second.factor()) {
            return None;
        }
        let half = &Exact::from(0.5);
        let [equal, different] =
            pairs.each_ref().map(|[first, second]| &(second.exponent() - first.exponent()) * half);
        Some(Self {
            weights: [pairs[0][0].shifted(&equal), pairs[1][0].shifted(&different)],
            fields: [&(&equal + &different) * half, &(&equal - &different) * half],
        })
    }
}

impl Lowered {
    /// Lowers dimers, or two-valued spins with a link for each of the `pairs`. An error gives the obstacle.
    pub fn new(system: &System, pairs: &[[usize; 2]]) -> Result<Self, &'static str> {
        let mut lowered = Self { scale: system.constants().to_vec(), ..Self::default() };
        match system.dimers() {
            Some(ends) => lowered.add_dimers(system, ends)?,
            None => lowered.add_spins(system, pairs)?,
        }
        Ok(lowered)
    }

    /// A field is a coupling to one more spin, which is held at 1. A piece without fields gets one of strength zero, so
    /// that a row and its mirror image are different states.
    fn add_spins(&mut self, system: &System, pairs: &[[usize; 2]]) -> Result<(), &'static str> {
        let couplings: Option<Vec<Coupling>> = system.bonds().items().iter().map(Coupling::of).collect();
        let couplings = couplings.ok_or(OTHER_BONDS)?;
        let coupling = |edge: usize| &couplings[system.bonds().id(edge)];
        let mut edges: Vec<[usize; 2]> = system.graph().edges().map(Into::into).collect();
        let mut sites: Vec<[Weight; 2]> =
            system.sites().iter().map(|site| [site.weight(0), site.weight(1)]).collect();
        for (edge, ends) in edges.iter().enumerate() {
            for (&end, field) in ends.iter().zip(&coupling(edge).fields).filter(|(_, field)| !field.is_zero())
            {
                sites[end] = [sites[end][0].shifted(&-field), sites[end][1].shifted(field)];
            }
        }
        let wanted = edges_of_pairs(&mut edges, pairs);
        let mut links = vec![[0; 2]; edges.len()];
        for component in components(system.len(), &edges) {
            let site = |place: u32| &sites[component.vertices[place as usize]];
            let places = 0..component.vertices.len() as u32;
            let mut fielded: Vec<u32> =
                places.clone().filter(|&place| site(place)[0] != site(place)[1]).collect();
            self.has_fields |= !fielded.is_empty();
            fielded.extend(fielded.is_empty().then_some(0));
            let embedding = component.embed(&fielded, |v| system.column(v))?;
            let plain = places.filter(|place| fielded.binary_search(place).is_err());
            self.scale.extend(plain.map(|place| site(place)[0].clone()));
            let bonds = component.edges.iter().map(|&edge| {
                if edge < system.bonds().len() { coupling(edge).weights.clone() } else { [Weight::ONE; 2] }
            });
            let spokes = fielded.iter().map(|&place| [site(place)[1].clone(), site(place)[0].clone()]);
            component
                .edges
                .iter()
                .enumerate()
                .for_each(|(link, &edge)| links[edge] = [self.pieces.len(), link]);
            self.add_walls(&embedding, bonds.chain(spokes), &component.vertices);
        }
        self.pairs = wanted.into_iter().map(|edge| links[edge]).collect();
        Ok(())
    }

    /// Each edge has a weight for equal and for different spins. Its link is on when they take the lesser.
    fn add_walls(
        &mut self,
        embedding: &Embedding,
        weights: impl Iterator<Item = [Weight; 2]>,
        spins: &[usize],
    ) {
        let mut odds = Vec::new();
        let mut marked = Vec::new();
        for [equal, different] in weights {
            let is_marked = equal.compare(&different).is_lt();
            let [lesser, greater] = if is_marked { [equal, different] } else { [different, equal] };
            self.scale.push(greater.clone());
            odds.push([lesser, greater]);
            marked.push(is_marked);
        }
        let tails = embedding.tails();
        let step = |dart: u32| {
            let [from, to] = [dart, dart ^ 1].map(|end| tails[end as usize] as usize);
            (dart as usize / 2, spins.get(from).copied(), spins[to])
        };
        let tree = embedding.spanning_tree(spins.len()).into_iter().map(step).collect();
        self.pieces.push((Network::walls(embedding, odds, marked.clone()), Reading::Spins { tree, marked }));
    }

    /// Every state covers each vertex once, so a vertex can take a factor out of all its edges. It takes the square root
    /// of the heaviest, which leaves no odds above 1.
    fn add_dimers(&mut self, system: &System, ends: &[[u32; 2]]) -> Result<(), &'static str> {
        let mut sites = ends.concat();
        sites.sort_unstable();
        sites.dedup();
        let place = |end: u32| sites.partition_point(|&site| site < end);
        let edges: Vec<[usize; 2]> = ends.iter().map(|ends| ends.map(place)).collect();
        let mut ln_factors = vec![f64::NEG_INFINITY; sites.len()];
        for (ends, site) in edges.iter().zip(system.sites().iter()) {
            ends.iter()
                .for_each(|&end| ln_factors[end] = ln_factors[end].max((site.ln(1) - site.ln(0)) / 2.0));
            self.scale.push(site.weight(0));
        }
        let factor = |vertex: usize| Weight::exp(ln_factors[vertex].into());
        self.scale.extend((0..sites.len()).map(factor));
        for component in components(sites.len(), &edges) {
            let embedding = component.embed(&[], |vertex| sites[vertex])?;
            let odds = component.edges.iter().map(|&edge| {
                let site = &system.sites()[edge];
                [site.weight(1), &site.weight(0) * &(&factor(edges[edge][0]) * &factor(edges[edge][1]))]
            });
            self.pieces.push((Network::dimers(embedding, odds.collect()), Reading::Dimers(component.edges)));
        }
        Ok(())
    }
}

/// The edge of each pair. A pair that has none yet gets a new one.
fn edges_of_pairs(edges: &mut Vec<[usize; 2]>, pairs: &[[usize; 2]]) -> Vec<usize> {
    if pairs.is_empty() {
        return Vec::new();
    }
    let mut known: FxHashMap<[usize; 2], usize> = edges.iter().copied().zip(0..).collect();
    let edge_of = |&[u, v]: &[usize; 2]| match known.entry([u.min(v), u.max(v)]) {
        Entry::Occupied(entry) => *entry.get(),
        Entry::Vacant(entry) => {
            edges.push(*entry.key());
            *entry.insert(edges.len() - 1)
        }
    };
    pairs.iter().map(edge_of).collect()
}
