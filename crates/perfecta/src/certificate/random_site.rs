//! Dobrushin's certificate for Glauber dynamics (Hayes; Dyer, Goldberg and Jerrum).
//!
//! If the influences take some positive vector to at most `r` times itself, the best coupling of each update shrinks
//! the chances of disagreement, measured against that vector, by `1 - (1 - r) / n` a step.

use super::{CertificateRequest, Gap, Influences};
use crate::choice::Answer;
use crate::error::Result;
use crate::model::System;

const ITERATIONS: usize = 48;

impl Influences {
    /// About what it takes to work out the influences and iterate them. Unless the bonds are alike, the first is dearer.
    pub fn cost(system: &System) -> f64 {
        let per_edge = if system.bonds().items().len() > 1 { 600.0 } else { 100.0 };
        200.0 * system.len() as f64 + per_edge * system.graph().edge_count() as f64
    }
}

pub(super) fn glauber(
    &CertificateRequest { system, budget, control, .. }: &CertificateRequest,
) -> Result<Answer<Gap>> {
    let variables = system.len();
    let needs = Influences::cost(system);
    if needs > budget {
        return Ok(Answer::needs(needs));
    }
    let influences = match Influences::new(system) {
        Ok(influences) => influences,
        Err(reason) => return Ok(Answer::No(reason.into())),
    };
    let rounding = 1.0 + (system.graph().max_degree() + 8) as f64 * f64::EPSILON;
    let mut vector = vec![1.0; variables];
    let mut best = None::<(f64, f64)>;
    for _ in 0..ITERATIONS {
        control.check()?;
        let image: Vec<f64> = (0..variables).map(|v| influences.weighted_sum(v, |u| vector[u])).collect();
        let ratios = image.iter().zip(&vector).map(|(image, own)| image / own);
        let (least, most) =
            ratios.fold((f64::MAX, 0f64), |(least, most), ratio| (ratio.min(least), ratio.max(most)));
        if most * rounding < best.map_or(1.0, |best| best.0) {
            let diameter = vector.iter().sum::<f64>() / vector.iter().copied().fold(f64::MAX, f64::min);
            best = Some((most * rounding, diameter));
        }
        if least >= 1.0 || most - least < 0.01 * (1.0 - most) {
            break;
        }
        // Keeping part of the old vector stops a bipartite graph from oscillating, and keeps every entry positive.
        vector.iter_mut().zip(image).for_each(|(own, image)| *own = 0.25 * *own + 0.75 * image / most);
    }
    let Some((ratio, diameter)) = best else {
        return Ok(Answer::No("the influences do not contract".into()));
    };
    Ok(Answer::Yes(Gap::by_coupling((1.0 - ratio) / variables as f64, diameter)))
}
