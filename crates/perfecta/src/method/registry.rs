//! The list of methods, through which the planner, `estimate` and the front ends know them.

use super::reference::{BayesFilter, BhandariChakraborty, DepthFirst, Fill, Recycler};
use super::row_by_row::Piloted;
use super::{
    Candidate, Offer, Problem, SumOffer, SumProblem, cftp, cluster, compile, elimination, envelope, lazy,
    planar, prs,
};
use crate::choice::Answer;
use crate::error::{Error, Result};
use crate::model::System;

/// An exact method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Method(&'static str);

/// A method, and how to set it to work on a new problem.
type Entry = (Method, fn() -> Box<dyn Candidate>);

/// The methods among which the planner chooses, in the order in which it asks them.
const AUTOMATIC: &[Entry] = &[
    (Method::ELIMINATION, start::<elimination::Elimination>),
    (Method::CLUSTER, start::<cluster::Cluster>),
    (Method::CFTP, start::<cftp::Cftp>),
    (Method::LAZY, start::<lazy::LazyMethod>),
    (Method::PRS, start::<Piloted<prs::PartialRejection>>),
    (Method::ENVELOPE, start::<envelope::Envelope>),
    (Method::COMPILE, start::<compile::Compile>),
    (Method::PLANAR, start::<planar::Planar>),
];

/// The methods that run only when they are named.
const FOR_COMPARISON: &[Entry] = &[
    (Method::RECYCLER, start::<Piloted<Recycler>>),
    (Method::DEPTH_FIRST, start::<Piloted<DepthFirst>>),
    (Method::BAYES_FILTER, start::<Piloted<BayesFilter>>),
    (Method::FILL, start::<Piloted<Fill>>),
    (Method::BHANDARI_CHAKRABORTY, start::<Piloted<BhandariChakraborty>>),
];

fn start<C: Candidate + Default + 'static>() -> Box<dyn Candidate> {
    Box::<C>::default()
}

/// Stands in for a method that needs every variable of every term.
struct CannotProject;

impl CannotProject {
    const REASON: &str = "it cannot leave variables out, as a sampling set or a long XOR clause needs";
}

impl Candidate for CannotProject {
    fn consider(&mut self, _: &Problem) -> Result<Answer<Offer>> {
        Ok(Answer::NotApplicable(Self::REASON.into()))
    }

    fn consider_sums(&mut self, _: &SumProblem) -> Result<Answer<SumOffer>> {
        Ok(Answer::NotApplicable(Self::REASON.into()))
    }
}

fn entries() -> impl Iterator<Item = &'static Entry> {
    AUTOMATIC.iter().chain(FOR_COMPARISON)
}

impl Method {
    /// Bucket elimination, for narrow models.
    pub const ELIMINATION: Self = Self("elimination");
    /// Rejection from a tuned mini-bucket bound, for models that are too wide for elimination.
    pub const ENVELOPE: Self = Self("envelope");
    /// Coupling from the past on the random-cluster model, for ferromagnets.
    pub const CLUSTER: Self = Self("cluster");
    /// Coupling from the past with bounding chains.
    pub const CFTP: Self = Self("cftp");
    /// The lazy brute-force sampler of Göbel and Pappik.
    pub const LAZY: Self = Self("lazy");
    /// Partial rejection sampling.
    pub const PRS: Self = Self("prs");
    /// A search that records a circuit, for formulas and other models with many zeros.
    pub const COMPILE: Self = Self("compile");
    /// Pfaffians, for spins without a field and for dimers, on planar graphs and tori.
    pub const PLANAR: Self = Self("planar");
    /// The randomness recycler, for comparison.
    pub const RECYCLER: Self = Self("recycler");
    /// The recursive sampler of Anand and Jerrum, for comparison.
    pub const DEPTH_FIRST: Self = Self("depth-first");
    /// The Bayes filter of Feng, Guo and Yin, for comparison.
    pub const BAYES_FILTER: Self = Self("bayes-filter");
    /// Fill's interruptible algorithm, for comparison.
    pub const FILL: Self = Self("fill");
    /// The colouring sampler of Bhandari and Chakraborty, for comparison.
    pub const BHANDARI_CHAKRABORTY: Self = Self("bhandari-chakraborty");

    /// Every method.
    pub fn all() -> impl Iterator<Item = Self> {
        entries().map(|entry| entry.0)
    }

    /// The methods among which the planner chooses when none is named.
    pub fn automatic() -> impl Iterator<Item = Self> {
        AUTOMATIC.iter().map(|entry| entry.0)
    }

    /// The name in options and in receipts.
    pub fn name(self) -> &'static str {
        self.0
    }

    /// The names of all methods, separated by commas.
    pub fn names() -> String {
        Self::all().map(Self::name).collect::<Vec<_>>().join(", ")
    }

    /// The method before any work on a system. A term with hidden variables never reaches one that cannot search them.
    pub(crate) fn start(self, system: &System) -> Box<dyn Candidate> {
        if self != Self::COMPILE && system.has_hidden() {
            return Box::new(CannotProject);
        }
        let (_, start) = entries().find(|entry| entry.0 == self).expect("every method has an entry");
        start()
    }
}

impl std::str::FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let method = Self::all().find(|method| method.0.eq_ignore_ascii_case(name));
        method.ok_or_else(|| {
            Error::Invalid(format!("there is no method {name:?}; choose auto, {}", Self::names()))
        })
    }
}
