"""Stepping through a replay with the coach."""
