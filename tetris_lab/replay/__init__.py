"""Replays: what happened in a game, and the file that holds it. Nothing here loads numba."""

from tetris_lab.replay.reading import load_replay, parse_replay
from tetris_lab.replay.record import RecordedMove, Recorder, Replay
from tetris_lab.replay.writing import replay_text, save_replay

__all__ = ["RecordedMove", "Recorder", "Replay", "load_replay", "parse_replay", "replay_text", "save_replay"]
