"""What the AI plays by: weights, features, networks, and their files."""

from tetris_core.strategy.reading import load_strategy

__all__ = ["load_strategy"]
