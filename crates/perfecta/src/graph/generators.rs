//! Graphs named by a short text, such as `torus:64x64`.

use std::str::FromStr;

use super::{Graph, LabelledGraph};
use crate::control::Control;
use crate::error::{Error, Result, require};
use crate::limits::check_graph_fits;
use crate::random::{Bits, Key, Purpose};
use crate::real::ln;
use crate::simd::SimdLevel;

/// The steps of a loop between two looks for cancellation.
const STEPS_PER_CHECK: usize = 1 << 12;

/// Every generator with its arguments, as one literal that help texts can hold. `$or` goes before the last.
macro_rules! generator_forms {
    ($or:literal) => {
        concat!(
            "torus:AxB, grid:AxB, triangular:AxB, king:AxB, aztec:N, path:N, cycle:N, complete:N, petersen, \
             regular:N,D[,SEED]",
            $or,
            "gnp:N,P[,SEED]"
        )
    };
}
pub(crate) use generator_forms;

const FORMS: &str = generator_forms!(", ");

fn split(text: &str) -> (String, &str) {
    let (name, arguments) = text.split_once(':').unwrap_or((text, ""));
    (name.trim().to_ascii_lowercase(), arguments.trim())
}

impl LabelledGraph {
    /// Whether the text begins with the name of a generator, rather than being the name of a file.
    pub fn is_generator(text: &str) -> bool {
        let name = split(text).0;
        FORMS.split(", ").any(|form| split(form).0 == name)
    }

    /// Generates `torus:AxB` or `grid:AxB` (any dimension), `triangular:AxB`, `king:AxB`, `aztec:N`, `path:N`,
    /// `cycle:N`, `complete:N`, `petersen`, `regular:N,D[,SEED]` or `gnp:N,P[,SEED]`. The labels are `0..n`.
    pub fn generate(text: &str) -> Result<Self> {
        Self::generate_under(text, &Control::default())
    }

    /// Like [`LabelledGraph::generate`], and stops when the control is cancelled.
    pub fn generate_under(text: &str, control: &Control) -> Result<Self> {
        let (graph, shape) = generate(text, control).map_err(|error| match error {
            Error::Invalid(cause) => Error::Invalid(format!("graph {text}: {cause}")),
            other => other,
        })?;
        let graph = Self::bare(graph);
        if let Some(shape) = shape { graph.with_shape(shape) } else { Ok(graph) }
    }
}

fn generate(text: &str, control: &Control) -> Result<(Graph, Option<Vec<usize>>)> {
    let (name, arguments) = split(text);
    let list: Vec<&str> = arguments.split(',').collect();
    let sides = || arguments.split(['x', 'X', '×']).map(whole).collect::<Result<Vec<usize>>>();
    let random = |seed: &[&str]| {
        let seed = seed.first().map_or(Ok(0), |seed| whole(seed))?;
        Ok(Bits::new(Key::new(seed, 0).address(Purpose::Graph, 0, 0), SimdLevel::best()))
    };
    let graph = match (name.as_str(), &list[..]) {
        ("torus" | "grid" | "triangular", [_]) => {
            let sides = sides()?;
            let triangular = name == "triangular";
            require!(!triangular || sides.len() == 2, "the triangular lattice has two sides");
            return Ok((lattice(&sides, name != "grid", triangular, control)?, Some(sides)));
        }
        ("king", [_]) => return Ok((king(&sides()?, control)?, Some(sides()?))),
        ("path" | "cycle", [n]) => lattice(&[whole(n)?], name == "cycle", false, control)?,
        ("aztec", [n]) => super::aztec::graph(whole(n)?)?,
        ("complete", [n]) => complete(whole(n)?, control)?,
        ("petersen", [""]) => {
            let edges = (0..5).flat_map(|i| [(i, (i + 1) % 5), (i, i + 5), (i + 5, (i + 2) % 5 + 5)]);
            Graph::from_pairs(10, edges)
        }
        ("regular", [n, degree, seed @ ..]) if seed.len() < 2 => {
            regular(whole(n)?, whole(degree)?, &mut random(seed)?, control)?
        }
        ("gnp", [n, p, seed @ ..]) if seed.len() < 2 => {
            let chance = p.trim().parse().ok().filter(|p| (0.0..=1.0).contains(p));
            let chance = chance.ok_or_else(|| Error::Invalid(format!("{p:?} is not a probability")))?;
            gnp(whole(n)?, chance, &mut random(seed)?, control)?
        }
        _ => return Err(Error::Invalid(format!("expected one of {FORMS}"))),
    };
    require!(graph.vertex_count() > 0, "a graph needs at least one vertex");
    Ok((graph, None))
}

fn whole<T: FromStr>(text: &str) -> Result<T> {
    text.trim().parse().map_err(|_| Error::Invalid(format!("{text:?} is not a whole number in range")))
}

fn check_at(step: usize, control: &Control) -> Result<()> {
    if step.is_multiple_of(STEPS_PER_CHECK) { control.check() } else { Ok(()) }
}

fn lattice(sides: &[usize], periodic: bool, diagonals: bool, control: &Control) -> Result<Graph> {
    let least = if periodic { 3 } else { 1 };
    require!(sides.iter().all(|&side| side >= least), "every side must be at least {least}");
    let vertices = sides.iter().fold(1u128, |count, &side| count.saturating_mul(side as u128));
    let axes = sides.iter().filter(|&&side| side > 1).count() + usize::from(diagonals);
    check_graph_fits(vertices, vertices.saturating_mul(axes as u128), 0)?;
    let vertices = vertices as usize;
    let mut offsets = Vec::with_capacity(vertices + 1);
    let mut targets: Vec<u32> = Vec::with_capacity(2 * axes * vertices);
    let mut point = vec![0; sides.len()];
    for v in 0..vertices {
        check_at(v, control)?;
        let (start, last) = (targets.len(), sides.len() - 1);
        // Away from the ends of a line, the neighbours are those of the vertex before, moved on by one.
        if (2..sides[last] - 1).contains(&point[last]) {
            for arc in offsets[v - 1] as usize..start {
                targets.push(targets[arc] + 1);
            }
            offsets.push(start as u32);
            point[last] += 1;
            continue;
        }
        offsets.push(start as u32);
        let (mut stride, mut diagonal) = (1, [v, v]);
        for (&side, &at) in sides.iter().zip(&point).rev() {
            let back = if at > 0 { v - stride } else { v + (side - 1) * stride };
            let ahead = if at + 1 < side { v + stride } else { v - at * stride };
            targets.extend((periodic || at > 0).then_some(back as u32));
            targets.extend((periodic || at + 1 < side).then_some(ahead as u32));
            diagonal = [diagonal[0] + back - v, diagonal[1] + ahead - v];
            stride *= side;
        }
        if diagonals {
            targets.extend(diagonal.map(|u| u as u32));
        }
        targets[start..].sort_unstable();
        for (&side, at) in sides.iter().zip(&mut point).rev() {
            *at = if *at + 1 < side { *at + 1 } else { 0 };
            if *at > 0 {
                break;
            }
        }
    }
    offsets.push(targets.len() as u32);
    Ok(Graph::from_lists(offsets, targets))
}

/// The moves of a king on a board without wrapping.
fn king(sides: &[usize], control: &Control) -> Result<Graph> {
    let &[height, width] = sides else { return Err(Error::Invalid("the king's graph has two sides".into())) };
    require!(height.min(width) >= 1, "every side must be at least 1");
    let vertices = height as u128 * width as u128;
    check_graph_fits(vertices, vertices.saturating_mul(4), 0)?;
    let near = |at: usize, side: usize| at.saturating_sub(1)..side.min(at + 2);
    let mut offsets = vec![0];
    let mut targets = Vec::with_capacity(8 * height * width);
    for v in 0..height * width {
        check_at(v, control)?;
        for row in near(v / width, height) {
            let squares = near(v % width, width).map(|column| row * width + column);
            targets.extend(squares.filter(|&u| u != v).map(|u| u as u32));
        }
        offsets.push(targets.len() as u32);
    }
    Ok(Graph::from_lists(offsets, targets))
}

fn complete(vertices: usize, control: &Control) -> Result<Graph> {
    check_graph_fits(vertices as u128, pair_count(vertices), 0)?;
    complement(&Graph::from_pairs(vertices, std::iter::empty()), control)
}

fn pair_count(vertices: usize) -> u128 {
    vertices as u128 * vertices.saturating_sub(1) as u128 / 2
}

/// The graph of the pairs that are not edges of this one.
fn complement(graph: &Graph, control: &Control) -> Result<Graph> {
    let vertices = graph.vertex_count();
    let edges = pair_count(vertices) - graph.edge_count() as u128;
    check_graph_fits(vertices as u128, edges, 0)?;
    let mut offsets = vec![0];
    let mut targets = Vec::with_capacity(2 * edges as usize);
    for v in 0..vertices {
        control.check()?;
        let mut absent = graph.neighbors(v).iter().peekable();
        targets.extend((0..vertices as u32).filter(|u| absent.next_if_eq(&u).is_none() && *u as usize != v));
        offsets.push(targets.len() as u32);
    }
    Ok(Graph::from_lists(offsets, targets))
}

/// A random pairing of edge ends, whose loops and repeats are switched away. The law is close to uniform.
fn regular(vertices: usize, degree: usize, bits: &mut Bits, control: &Control) -> Result<Graph> {
    check_graph_fits(vertices as u128, vertices as u128 * degree as u128 / 2, size_of::<[u32; 2]>())?;
    require!(degree < vertices, "the degree must be less than the number of vertices");
    require!((vertices * degree).is_multiple_of(2), "the number of vertices times the degree must be even");
    if 2 * degree >= vertices {
        return complement(&regular(vertices, vertices - 1 - degree, bits, control)?, control);
    }
    let ends = vertices * degree;
    // End `e` belongs to vertex `e / degree`, and `mate[e]` is the other end of its edge.
    let mut mate = vec![0u32; ends];
    let owner = |end: u32| end / degree as u32;
    let joins = |mate: &[u32], u: u32, v: u32| {
        mate[u as usize * degree..][..degree].iter().filter(|&&end| owner(end) == v).count()
    };
    let link = |mate: &mut [u32], a: u32, b: u32| (mate[a as usize], mate[b as usize]) = (b, a);
    'pairing: loop {
        let mut shuffled: Vec<u32> = (0..ends as u32).collect();
        for last in (1..ends).rev() {
            check_at(last, control)?;
            bits.shuffle_into_place(&mut shuffled, last);
        }
        for (edge, pair) in shuffled.chunks_exact(2).enumerate() {
            check_at(edge, control)?;
            link(&mut mate, pair[0], pair[1]);
        }
        for a in 0..ends as u32 {
            check_at(a as usize, control)?;
            let mut tries = 0;
            // A loop counts twice, and a switch that succeeds creates no new fault.
            while joins(&mate, owner(a), owner(mate[a as usize])) > 1 {
                let c = bits.below(ends as u32);
                let (b, d) = (mate[a as usize], mate[c as usize]);
                let is_new = |x, y| owner(x) != owner(y) && joins(&mate, owner(x), owner(y)) == 0;
                if is_new(a, c) && is_new(b, d) && (owner(a) != owner(b) || owner(c) != owner(d)) {
                    link(&mut mate, a, c);
                    link(&mut mate, b, d);
                }
                tries += 1;
                if tries > 1000 {
                    continue 'pairing;
                }
            }
        }
        break;
    }
    for (v, ends) in mate.chunks_mut(degree.max(1)).enumerate() {
        check_at(v, control)?;
        ends.iter_mut().for_each(|end| *end = owner(*end));
        ends.sort_unstable();
    }
    Ok(Graph::from_lists((0..=vertices).map(|v| (v * degree) as u32).collect(), mate))
}

/// Each pair is an edge with the given chance. Geometric jumps make the time linear in the output.
fn gnp(vertices: usize, chance: f64, bits: &mut Bits, control: &Control) -> Result<Graph> {
    if chance == 1.0 {
        return complete(vertices, control);
    }
    let expected = (vertices as f64 * vertices as f64 / 2.0 * chance) as u128;
    // The list of pairs doubles as it grows.
    check_graph_fits(vertices as u128, expected, 2 * size_of::<(u32, u32)>())?;
    let rate = if chance < 1e-6 { chance * (1.0 + chance / 2.0) } else { -ln(1.0 - chance) };
    let mut pairs = Vec::new();
    let (mut u, mut v) = (1, 0u64);
    while u < vertices as u64 && chance > 0.0 {
        check_at(pairs.len(), control)?;
        v = v.saturating_add((-ln(bits.unit()) / rate) as u64);
        while v >= u && u < vertices as u64 {
            (u, v) = (u + 1, v - u);
        }
        if u < vertices as u64 {
            pairs.push((u as u32, v as u32));
            v += 1;
        }
    }
    Graph::try_from_pairs(vertices, pairs.iter().copied(), |step| check_at(step, control))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph(text: &str) -> std::sync::Arc<Graph> {
        LabelledGraph::generate(text).unwrap().graph().clone()
    }

    #[test]
    fn generators_give_simple_graphs_of_the_right_size() {
        let cases = [
            ("torus:3x4", 12, 24, 4),
            ("Torus:3x4x5", 60, 180, 6),
            ("grid:2x3", 6, 7, 3),
            ("grid:1x1", 1, 0, 0),
            ("triangular:3x5", 15, 45, 6),
            ("king:3x4", 12, 29, 8),
            ("king:1x3", 3, 2, 2),
            ("aztec:3", 24, 36, 4),
            ("path:5", 5, 4, 2),
            ("cycle:3", 3, 3, 2),
            ("complete:7", 7, 21, 6),
            ("petersen", 10, 15, 3),
            ("regular:1000,4", 1000, 2000, 4),
            ("regular:5,2,9", 5, 5, 2),
            ("regular:20,9,3", 20, 90, 9),
            ("regular:10,7", 10, 35, 7),
            ("regular:4,0", 4, 0, 0),
            ("gnp:6,1", 6, 15, 5),
            ("gnp:6,0", 6, 0, 0),
        ];
        for (text, vertices, edges, degree) in cases {
            let graph = graph(text);
            assert_eq!(
                (graph.vertex_count(), graph.edges().count(), graph.max_degree()),
                (vertices, edges, degree)
            );
            for v in 0..vertices {
                assert!(graph.neighbors(v).is_sorted_by(|a, b| a < b), "{text}");
                assert!(graph.neighbors(v).iter().all(|&u| u as usize != v && graph.has_edge(u as usize, v)));
            }
        }
    }

    #[test]
    fn lattices_are_row_major() {
        assert_eq!(graph("grid:2x3").neighbors(1), [0, 2, 4]);
        assert_eq!(graph("king:3x4").neighbors(4), [0, 1, 5, 8, 9]);
        assert_eq!(graph("triangular:3x3").neighbors(0), [1, 2, 3, 4, 6, 8]);
    }

    #[test]
    fn gnp_has_the_expected_edges() {
        // 199,990 edges are expected, with a standard deviation of 447.
        assert!(graph("gnp:20000,0.001,5").edge_count().abs_diff(199_990) < 5 * 447);
    }

    #[test]
    fn every_generator_looks_for_cancellation_throughout() {
        use std::sync::atomic::{AtomicUsize, Ordering};
        for text in ["torus:300x300", "complete:300", "regular:400,199", "regular:20000,4", "gnp:1000,0.2"] {
            let looks = AtomicUsize::new(0);
            let control = Control::default().with_poll(move || looks.fetch_add(1, Ordering::Relaxed) == 15);
            assert_eq!(LabelledGraph::generate_under(text, &control).err(), Some(Error::Cancelled), "{text}");
        }
    }

    #[test]
    fn bad_texts_are_refused() {
        let huge = ["torus:1000000x1000000", "complete:1000000", "gnp:10000000,0.5", "regular:99999999999,4"];
        let malformed =
            ["torus:2x5", "grid:0x3", "path:0", "torus", "regular:5,3", "gnp:5,nan", "petersen:3"];
        for text in huge.into_iter().chain(malformed) {
            assert!(matches!(LabelledGraph::generate(text), Err(Error::Invalid(_))), "{text}");
        }
    }
}
