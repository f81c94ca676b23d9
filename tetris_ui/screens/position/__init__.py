"""Editing and analysing a position."""
