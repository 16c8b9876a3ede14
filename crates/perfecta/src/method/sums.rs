//! What `estimate` asks of a method that can count.

use std::sync::Arc;

use super::Options;
use crate::choice::Costed;
use crate::control::Control;
use crate::error::Result;
use crate::inference::Sums;
use crate::model::System;

/// A system whose sums are wanted, put to a method.
#[derive(Clone, Copy)]
pub(crate) struct SumProblem<'a> {
    /// Every site allows two values or more. It may have several components, and constants.
    pub system: &'a Arc<System>,
    /// If marginals are wanted beside the partition function, the pairs of distinct variables whose laws are wanted too.
    pub marginals: Option<&'a [[usize; 2]]>,
    pub options: &'a Options,
    /// What the method may spend on answering. The first call has 0.
    pub budget: f64,
    /// The cost to beat.
    pub ceiling: f64,
    pub control: &'a Control,
}

/// Does the heavy work of a sum, and tells the function the share that is done.
type Compute = Box<dyn FnOnce(&Control, &mut dyn FnMut(f64)) -> Result<Sums>>;

/// A method's terms for sums that only rounding separates from the truth.
pub(crate) struct SumOffer {
    pub cost: f64,
    pub compute: Compute,
}

impl SumOffer {
    pub fn new(
        cost: f64,
        compute: impl FnOnce(&Control, &mut dyn FnMut(f64)) -> Result<Sums> + 'static,
    ) -> Self {
        Self { cost, compute: Box::new(compute) }
    }
}

impl Costed for SumOffer {
    fn cost(&self) -> f64 {
        self.cost
    }
}
