"""The Tetris Bot Protocol: its messages, its view of a game, and a host for other people's bots."""
