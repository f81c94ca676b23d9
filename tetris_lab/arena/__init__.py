"""Strategies, levels and outside bots against each other, without a window."""
