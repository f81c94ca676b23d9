"""Exercises that judge each piece as it locks: openers, puzzles and finesse."""
