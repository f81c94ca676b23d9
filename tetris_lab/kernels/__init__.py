"""Compiled loops that play whole games with the AI's search. Internal."""
