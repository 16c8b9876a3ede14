"""Perfecta's speed goals, measured beside its peers in one run."""
