"""The widgets, the keyboard and the AI worker. Internal: the public window is tetris_game.TetrisGame."""
