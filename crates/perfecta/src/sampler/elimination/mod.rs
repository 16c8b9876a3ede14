//! Bucket elimination with backward sampling.

use super::{Method, Verdict};

pub(crate) const METHOD: Method =
    Method { name: "elimination", consider: |_| Verdict::refusal("not built yet"), advise: |_| None };
