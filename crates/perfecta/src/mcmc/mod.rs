//! Approximate samples from running a chain.
