"""Versus: a match between two seats."""
