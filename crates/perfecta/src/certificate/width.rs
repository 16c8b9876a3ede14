//! Ising models of spectral width below 1 (Eldan, Koehler and Zeitouni; Anari, Jain, Koehler, Pham and Vuong).
//!
//! Write the weight as `exp(x'Jx/2 + h.x)` on spins of -1 and 1, and let the width `a` be the greatest eigenvalue of
//! `J` less the least. For any division of the variables into blocks, `1 - a` times the entropy of a function is at
//! most the sum of its entropies within the blocks, and likewise for the variance.

use std::f64::consts::{LN_2, PI};

use super::gap::PADDING;
use super::spectrum::Symmetric;
use super::{CertificateRequest, Gap};
use crate::choice::Answer;
use crate::error::Result;
use crate::kernel::Couplings;
use crate::real::{exp, ln};

/// What the certificates need to know of a model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Width {
    /// At least the width, and below 1.
    pub width: f64,
    /// At least the magnitude of any variable's field, that of its neighbours included.
    pub strongest: f64,
    /// At least `-ln` of the least probability.
    pub ln_rarest: f64,
}

impl CertificateRequest<'_> {
    /// The system's width, which is worked out at most once.
    pub fn width(&self) -> Result<Answer<Width>> {
        if let Some(known) = self.width.get() {
            return Ok(known.clone());
        }
        let proof = self.measure_width()?;
        let is_final = !matches!(proof, Answer::Needs { .. });
        Ok(if is_final { self.width.get_or_init(|| proof).clone() } else { proof })
    }

    fn measure_width(&self) -> Result<Answer<Width>> {
        let graph = self.system.graph();
        if Couplings::are_finite(self.system) != Some(true) {
            return Ok(Answer::other_kind());
        } else if self.budget < Symmetric::first_budget(graph) {
            return Ok(Answer::needs(Symmetric::first_budget(graph)));
        }
        let couplings = Couplings::new(self.system);
        let mut strongest = 1e-3f64;
        let mut by_fields = 0.0;
        for v in 0..self.system.len() {
            // The log-odds are twice the field, and a gain is four times a coupling.
            let gains = couplings.row(v).1;
            let own = (couplings.bases[v] + gains.iter().sum::<f64>() / 2.0).abs() + couplings.errors[v];
            strongest = strongest.max(own / 2.0 + gains.iter().map(|gain| gain.abs()).sum::<f64>() / 4.0);
            by_fields += own + ln(1.0 + exp(-own));
        }
        let Couplings { gains: mut entries, errors, .. } = couplings;
        entries.iter_mut().for_each(|entry| *entry /= 4.0);
        let matrix = Symmetric { graph, entries, error: errors.into_iter().fold(0.0, f64::max) };
        // On a bipartite graph the eigenvalues come in pairs of opposite signs.
        let weights = if graph.scan().classes.len() <= 2 { [0.0, 2.0] } else { [1.0, 1.0] };
        let failure =
            |width: f64| format!("the couplings' spectral width is at least {width:.2}, and must be below 1");
        Ok(matrix.certify(weights, self, failure)?.map(|width| {
            let ln_rarest = (width * self.system.len() as f64 / 2.0 + by_fields) * (1.0 + PADDING);
            Width { width, strongest, ln_rarest }
        }))
    }
}

pub(super) fn glauber(request: &CertificateRequest) -> Result<Answer<Gap>> {
    Ok(request.width()?.map(|width| width.glauber(request.system.len())))
}

impl Width {
    /// The width to four digits, rounded up, for people to read.
    pub fn shown(&self) -> f64 {
        (self.width * 1e4).ceil() / 1e4
    }

    /// Single variables as blocks give the gap, and the same rate for entropy. The log-Sobolev inequality of two
    /// points, at each variable, then gives that of the chain.
    pub(super) fn glauber(&self, variables: usize) -> Gap {
        let gap = (1.0 - self.width) / variables as f64;
        let tanh = 1.0 - 2.0 / (exp(2.0 * self.strongest) + 1.0);
        Gap {
            log_sobolev: Some(gap * tanh / (2.0 * self.strongest)),
            decay: Some([(self.ln_rarest / 2.0).sqrt(), gap / 2.0]),
            ln_rarest: Some(self.ln_rarest),
            remark: format!(", at a spectral width of {}", self.shown()),
            ..Gap::new(gap).detail("spectral_width", self.shown())
        }
    }

    /// The updates of one side of a bipartite graph, taken in turn, that bring every state within `1 +- eps`.
    pub(super) fn half_sweeps(&self, ln_epsilon: f64) -> f64 {
        let enough = |e_folds: f64| (e_folds.max(0.0) / -ln(self.width) * (1.0 + PADDING)).ceil();
        1.0 + (2.0 * enough(ln(self.ln_rarest / LN_2)) + enough(-ln_epsilon))
            .min(enough(self.ln_rarest - ln_epsilon))
    }

    /// The sweeps through so many independent sets, a greedy first one included, that do the same; and the name of
    /// the certificate.
    pub fn sweeps(&self, classes: usize, ln_epsilon: f64) -> (f64, &'static str) {
        if classes <= 2 {
            return (((self.half_sweeps(ln_epsilon) + 1.0) / 2.0).ceil(), "two-block");
        }
        let angle = PI / (4 * classes - 2) as f64;
        let sine = angle * (1.0 - angle * angle / 6.0);
        // A sweep divides the squared norm by 1 + loss, and ln(1 + x) >= 2x / (2 + x).
        let loss = 4.0 * (1.0 - self.width) * sine * sine;
        (1.0 + ((self.ln_rarest - ln_epsilon) * (2.0 + loss) / loss * (1.0 + PADDING)).ceil(), "class-scan")
    }
}
