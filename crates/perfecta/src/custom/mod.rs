//! Exact samples from any chain whose mixing time is known.
