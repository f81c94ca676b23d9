"""Moves as words, and every place that a piece can reach."""
