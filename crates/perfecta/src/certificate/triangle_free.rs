//! Colourings of triangle-free graphs with more than about 1.763 D colours (Corollary 13 of Göbel and Pappik).
//!
//! Without triangles the neighbours of a vertex are independent given all that lies further out, which bounds its
//! marginals (Goldberg, Martin and Paterson) and with them the total influence of any vertex. The local-to-global
//! theorem (Alev and Lau; Feng, Guo, Yin and Zhang) makes a gap of that.

use super::coloring::spare_colors;
use super::{CertificateRequest, Gap};
use crate::choice::Answer;
use crate::error::Result;
use crate::graph::Graph;
use crate::real::{exp, ln};

impl Graph {
    /// Whether three vertices are all adjacent. It takes a step per path of two edges.
    pub(super) fn has_triangle(&self) -> bool {
        let mut seen_from = vec![usize::MAX; self.vertex_count()];
        (0..self.vertex_count()).any(|v| {
            self.neighbors(v).iter().for_each(|&u| seen_from[u as usize] = v);
            let is_seen = |&w: &u32| seen_from[w as usize] == v;
            self.neighbors(v).iter().any(|&u| self.neighbors(u as usize).iter().any(is_seen))
        })
    }
}

/// At least the total influence of a vertex, and at most 1 less any single influence, for `q >= degree + 2`.
pub(super) fn influences(degree: usize, q: usize) -> Option<(f64, f64)> {
    let spare = (q - degree) as f64;
    let total = |free: usize| {
        let free = free as f64;
        let least = spare + 1.0;
        let others = spare + free - 1.0;
        let marginal = (1.0 + 1e-9) / (1.0 + others * exp(least * free / others * ln(1.0 - 1.0 / least)));
        (free * marginal < 1.0).then(|| degree as f64 * marginal / (1.0 - free * marginal))
    };
    let total = (0..degree).try_fold(0f64, |most, free| Some(most.max(total(free)?)))?;
    Some((total, (1.0 - 2.0 / (spare + 1.0)) * exp(degree as f64 * ln(1.0 - 1.0 / spare)) * (1.0 - 1e-9)))
}

pub(super) fn glauber(
    &CertificateRequest { system, budget, .. }: &CertificateRequest,
) -> Result<Answer<Gap>> {
    if !system.is_coloring() {
        return Ok(Answer::other_kind());
    }
    // A missing colour counts as one more neighbour, which holds it.
    let q = system.max_size();
    let graph = system.graph();
    let spare = spare_colors(system, 6);
    let bounds = (spare >= 2.0).then(|| influences(q - spare as usize, q)).flatten();
    let Some((total, overlap)) = bounds else {
        return Ok(Answer::No(
            "a graph without triangles needs about 1.763 times its degree in colours".into(),
        ));
    };
    let needs = (0..system.len()).map(|v| 20.0 + graph.degree(v).pow(2) as f64).sum();
    if needs > budget {
        return Ok(Answer::needs(needs));
    } else if graph.has_triangle() {
        return Ok(Answer::No("the graph has a triangle".into()));
    }
    let ln_product: f64 = (1..system.len()).map(|free| ln(overlap.max(1.0 - total / free as f64))).sum();
    Ok(Answer::Yes(Gap::from_ln(ln_product * (1.0 + 1e-7) - ln(system.len() as f64))))
}
