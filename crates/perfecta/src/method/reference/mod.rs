//! The five methods that exist for comparison with the others.

mod bayes_filter;
mod bhandari_chakraborty;
mod depth_first;
mod fill;
mod read_once;
mod recycler;

pub(super) use bayes_filter::BayesFilter;
pub(super) use bhandari_chakraborty::BhandariChakraborty;
pub(super) use depth_first::DepthFirst;
pub(super) use fill::Fill;
pub(super) use recycler::Recycler;
