"""Boards, fumens and replays, told apart and turned into each other."""
