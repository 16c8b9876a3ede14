//! The Metropolis chain.

use super::ChainKind;

pub(super) const KIND: ChainKind =
    ChainKind { name: "metropolis", build: |_| Err(crate::Error::Invalid("not built yet".into())) };
