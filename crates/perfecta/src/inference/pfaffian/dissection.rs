//! The tree of regions into which small cuts divide a network, and what working through it costs.

use super::Network;
use crate::control::Control;
use crate::error::Result;
use crate::graph::bisect;

/// Regions of up to this many nodes are not divided.
const LEAF_NODES: usize = 4;
/// The share of a region's boundary that a row leaves on, roughly.
const SHARE_ON: f64 = 0.3;
/// The nominal nanoseconds of a product of two digits, and what else a link takes for each limb.
const PRODUCT_COST: f64 = 0.035;
const LINK_COST: f64 = 250.0;

/// Some nodes, and the links among them.
#[derive(Debug, Default)]
pub(super) struct Region {
    /// The regions that it joins, or else its nodes.
    pub children: Vec<usize>,
    pub nodes: Vec<u32>,
    /// The links within it that are not within a child.
    pub cut: Vec<u32>,
    /// The number of its ports whose links leave it.
    boundary: usize,
    /// The length of the longest way down to a leaf.
    pub height: usize,
}

/// Some nodes that are still to be divided.
#[derive(Default)]
struct Subnetwork {
    nodes: Vec<u32>,
    /// The links among them, and the places of each one's ends in `nodes`.
    links: Vec<u32>,
    ends: Vec<[u32; 2]>,
}

/// A network with its regions.
#[derive(Debug)]
pub(crate) struct Dissection {
    pub network: Network,
    /// Children come before their parents. On a torus the cut of the last is the seams.
    pub(super) regions: Vec<Region>,
    /// The region in whose cut each link lies.
    homes: Vec<u32>,
}

impl Dissection {
    /// Divides the network by recursive bisection.
    pub fn new(network: Network, control: &Control) -> Result<Self> {
        let tails = network.embedding.tails();
        let (seams, links): (Vec<u32>, Vec<u32>) =
            (0..network.links() as u32).partition(|&link| network.seams[link as usize] != 0);
        let ends = links.iter().map(|&link| [0, 1].map(|side| tails[2 * link as usize + side])).collect();
        let nodes = (0..network.embedding.rotations.len() as u32).collect();
        let mut dissection = Self { homes: vec![0; network.links()], network, regions: Vec::new() };
        let open = dissection.divide(Subnetwork { nodes, links, ends }, control)?;
        if !seams.is_empty() {
            dissection.push(Region { children: vec![open], cut: seams, ..Region::default() });
        }
        Ok(dissection)
    }

    /// Adds the regions of some nodes, and returns the one that holds them all.
    fn divide(&mut self, Subnetwork { nodes, links, ends }: Subnetwork, control: &Control) -> Result<usize> {
        if nodes.len() <= LEAF_NODES {
            return Ok(self.push(Region { nodes, cut: links, ..Region::default() }));
        }
        control.check()?;
        let sides = bisect(nodes.len(), &ends);
        let mut halves: [Subnetwork; 2] = Default::default();
        let mut places = Vec::new();
        for (node, &side) in nodes.into_iter().zip(&sides) {
            let members = &mut halves[usize::from(side)].nodes;
            places.push(members.len() as u32);
            members.push(node);
        }
        let mut region = Region::default();
        for (link, ends) in links.into_iter().zip(ends) {
            let [first, second] = ends.map(|end| sides[end as usize]);
            if first == second {
                let half = &mut halves[usize::from(first)];
                half.links.push(link);
                half.ends.push(ends.map(|end| places[end as usize]));
            } else {
                region.cut.push(link);
            }
        }
        for half in halves {
            region.children.push(self.divide(half, control)?);
        }
        Ok(self.push(region))
    }

    fn push(&mut self, mut region: Region) -> usize {
        let children = region.children.iter().map(|&child| &self.regions[child]);
        let degrees = region.nodes.iter().map(|&node| self.network.embedding.rotations[node as usize].len());
        let ports: usize = children.clone().map(|child| child.boundary).chain(degrees).sum();
        region.boundary = ports - 2 * region.cut.len();
        region.height = children.map(|child| child.height + 1).max().unwrap_or(0);
        region.cut.iter().for_each(|&link| self.homes[link as usize] = self.regions.len() as u32);
        self.regions.push(region);
        self.regions.len() - 1
    }

    /// The region of all nodes.
    pub(super) fn root(&self) -> usize {
        self.regions.len() - 1
    }

    /// Whether a variable of a region is a port whose link leaves it.
    pub(super) fn is_boundary(&self, region: usize, label: u32) -> bool {
        self.homes.get(label as usize / 2).is_some_and(|&home| home as usize > region)
    }

    /// The number of links in the largest cut.
    pub fn widest_cut(&self) -> usize {
        self.regions.iter().map(|region| region.cut.len()).max().unwrap_or(0)
    }

    /// The nominal cost of a pass on so many limbs.
    pub fn pass_cost(&self, limbs: usize) -> f64 {
        self.cost(limbs, |boundary, ports| (boundary + ports).powi(3) - boundary.powi(3))
            + 4.0 * LINK_COST * (limbs * self.network.links()) as f64
    }

    /// The nominal cost of a descent on so many limbs.
    pub fn descent_cost(&self, limbs: usize) -> f64 {
        self.cost(limbs, |boundary, ports| match boundary {
            0.0 => ports.powi(3),
            _ => (SHARE_ON * boundary + ports).powi(3) + 3.0 * ports.powi(3),
        })
    }

    /// Eliminating all of a matrix takes a sixth of the cube of its size in products. `cubes` gives the sum of those cubes
    /// for a region, from the sizes of its boundary and of its cut in ports.
    fn cost(&self, limbs: usize, cubes: impl Fn(f64, f64) -> f64) -> f64 {
        let own = |region: &Region| cubes(region.boundary as f64, 2.0 * region.cut.len() as f64);
        let repeats = (self.network.sectors - 1) as f64 * own(&self.regions[self.root()]);
        let products = (self.regions.iter().map(own).sum::<f64>() + repeats) / 6.0;
        PRODUCT_COST * products * (limbs * (limbs - 1)) as f64 / 2.0
            + LINK_COST * (limbs * self.network.links()) as f64
    }

    /// The bytes that a pass on so many limbs keeps, and those of its largest matrices.
    pub fn bytes(&self, limbs: usize) -> f64 {
        // Variables whose elimination is put off add to the boundary.
        let entries = |size: usize| (1.3 * size as f64 + 2.0).powi(2) / 2.0;
        let kept: f64 = self.regions.iter().map(|region| entries(region.boundary + region.nodes.len())).sum();
        let widest =
            self.regions.iter().map(|region| region.boundary + 2 * region.cut.len()).max().unwrap_or(0);
        limbs as f64 * (4.0 * kept + 16.0 * self.network.sectors as f64 * entries(widest))
    }
}
