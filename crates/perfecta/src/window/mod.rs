//! Exact pieces of infinite lattices and huge graphs.
