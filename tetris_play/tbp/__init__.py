"""The Tetris Bot Protocol: its messages, and a host for other people's bots."""
