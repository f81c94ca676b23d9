"""The game itself: pieces, the well, movement, scoring and the state of a game."""
