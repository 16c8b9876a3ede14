//! Explicit chains: classes, stationary laws, distances, mixing times and couplings.
