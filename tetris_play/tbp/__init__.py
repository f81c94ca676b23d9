"""The Tetris Bot Protocol: our AI as a bot, and a host for other bots."""
