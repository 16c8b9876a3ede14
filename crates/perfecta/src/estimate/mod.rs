//! Partition functions, marginals and audits.
