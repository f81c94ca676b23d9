"""Whole games in a kernel."""
