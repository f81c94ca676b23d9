"""Widgets, colours and child processes that every screen uses."""
