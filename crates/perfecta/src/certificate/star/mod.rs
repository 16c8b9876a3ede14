//! Path coupling for heat-bath on stars, where single vertices and edges fall short.
//!
//! A disagreement at a vertex of degree `d` is erased by `1 + d` stars, and borders others along at most `d (D - 1)`
//! edges. If one such edge causes at most `c` disagreements in a star on average, the distance shrinks at the rate
//! `1 + D - D (D - 1) c` per `n` steps. The tests find `c` by optimal transport over every boundary.

use super::coloring::spare_colors;
use super::{CertificateRequest, Gap};
use crate::choice::Answer;
use crate::error::Result;

/// `(D, q, c)`, with `c` as a fraction, without lists and with them. The second case holds without triangles only.
const CASES: [(usize, usize, [[i64; 2]; 2]); 2] =
    [(3, 5, [[503, 966], [11, 21]]), (4, 7, [[29_626, 77_815]; 2])];

pub(super) fn star(&CertificateRequest { system, .. }: &CertificateRequest) -> Result<Answer<Gap>> {
    if !system.is_coloring() {
        return Ok(Answer::other_kind());
    }
    // A missing colour counts as one more neighbour, which holds it.
    let spare = spare_colors(system, 6);
    let case = CASES.into_iter().find(|&(degree, q, _)| {
        system.max_size() == q
            && spare >= (q - degree) as f64
            && (degree == 3 || !system.graph().has_triangle())
    });
    let rate = case.map_or(0.0, |(degree, q, constants)| {
        let has_lists = system.sites().items().iter().any(|site| site.support_size() < q);
        let degree = degree as i64;
        let [above, below] = constants[usize::from(has_lists)];
        ((1 + degree) * below - degree * (degree - 1) * above) as f64 / below as f64
    });
    let reason =
        "the star chain needs 5 colours and degrees up to 3, or 7 colours, degrees up to 4 and no triangle";
    Ok(Answer::by_coupling(rate, system, reason))
}

#[cfg(test)]
mod tests;
