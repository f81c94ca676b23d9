"""Moves, and the reasons for them, in words and in cells."""
