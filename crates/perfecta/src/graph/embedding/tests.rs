use super::Embedding;
use crate::graph::LabelledGraph;
use crate::random::{Bits, Key, Purpose};
use crate::simd::SimdLevel;

fn generated(text: &str) -> (usize, Vec<[u32; 2]>) {
    let graph = LabelledGraph::generate(text).unwrap().graph().clone();
    (graph.vertex_count(), graph.edges().map(|(u, v)| [u as u32, v as u32]).collect())
}

/// A random triangulation of the sphere, grown by splitting triangles and mixed by flipping edges.
fn triangulation(vertices: u32, bits: &mut Bits) -> Vec<[u32; 2]> {
    let mut faces = vec![[0, 1, 2], [2, 1, 0]];
    for new in 3..vertices {
        let [a, b, c] = faces.swap_remove(bits.below(faces.len() as u32) as usize);
        faces.extend([[a, b, new], [b, c, new], [c, a, new]]);
    }
    for _ in 0..3 * vertices {
        let holding =
            |u, v| faces.iter().position(|face| (0..3).any(|i| [face[i], face[(i + 1) % 3]] == [u, v]));
        let own = bits.below(faces.len() as u32) as usize;
        let [a, b, c] = faces[own];
        let other = holding(b, a).unwrap();
        let d = faces[other].iter().sum::<u32>() - a - b;
        if c != d && holding(c, d).is_none() {
            faces[own] = [a, d, c];
            faces[other] = [c, d, b];
        }
    }
    faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).filter(|[u, v]| u < v).collect()
}

#[test]
fn random_planar_graphs_are_drawn_and_overfull_ones_are_not() {
    let mut bits = Bits::new(Key::new(1, 0).address(Purpose::Graph, 0, 0), SimdLevel::best());
    for _ in 0..400 {
        let vertices = 5 + bits.below(30) as usize;
        let mut names: Vec<u32> = (0..vertices as u32).collect();
        bits.shuffle(&mut names);
        let mut edges = triangulation(vertices as u32, &mut bits);
        edges.as_flattened_mut().iter_mut().for_each(|end| *end = names[*end as usize]);
        bits.shuffle(&mut edges);
        let mut pairs = (0..vertices as u32).flat_map(|u| (0..u).map(move |v| [u, v]));
        let extra = pairs.rfind(|&[u, v]| !edges.contains(&[u, v]) && !edges.contains(&[v, u])).unwrap();
        let mut overfull = [&edges[..], &[extra]].concat();
        assert!(Embedding::planar(vertices, &overfull).is_none());
        let tree = Embedding::planar(vertices, &edges).unwrap().spanning_tree(0);
        let sparsity = 2 + bits.below(6);
        let mut is_kept: Vec<bool> = overfull.iter().map(|_| bits.below(sparsity) > 0).collect();
        tree.iter().for_each(|&dart| is_kept[dart as usize / 2] = true);
        for list in [&mut edges, &mut overfull] {
            let mut flags = is_kept.iter();
            list.retain(|_| *flags.next().unwrap());
        }
        let embedding = Embedding::planar(vertices, &edges).unwrap();
        assert_eq!((embedding.genus(), embedding.tails()), (0, edges.concat()));
        assert!(Embedding::planar(vertices, &overfull).is_none_or(|embedding| embedding.genus() == 0));
    }
}

#[test]
fn known_graphs_are_told_apart() {
    for (text, is_planar, is_toroidal) in [
        ("grid:300x200", true, true),
        ("complete:4", true, true),
        ("path:2", true, false),
        ("petersen", false, false),
        ("torus:3x3", false, true),
        ("torus:40x3", false, true),
        ("triangular:5x8", false, true),
        ("triangular:3x3", false, true),
        ("torus:4x4x4", false, false),
    ] {
        let (vertices, edges) = generated(text);
        assert_eq!(Embedding::planar(vertices, &edges).is_some(), is_planar, "{text}");
        let sites: Vec<u32> = (0..vertices as u32).collect();
        assert!(is_planar || Embedding::toroidal(&sites, &edges).is_some() == is_toroidal, "{text}");
    }
}

#[test]
fn a_torus_is_cut_open_along_its_sides_and_takes_an_apex_in_one_face() {
    let (vertices, edges) = generated("torus:7x10");
    let torus = Embedding::toroidal(&(0..vertices as u32).collect::<Vec<_>>(), &edges).unwrap();
    assert_eq!(torus.generating_cycles().iter().map(Vec::len).collect::<Vec<_>>(), [10, 7]);
    assert_eq!(torus.clone().with_apex(&[0, 69, 9, 60]).unwrap().genus(), 1);
    assert!(torus.with_apex(&[0, 2]).is_none());
}
