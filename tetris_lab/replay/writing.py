"""A replay as text. The same replay always gives the same bytes."""

from collections.abc import Sequence

from tetris_core.system.decoding import printable
from tetris_core.system.files import StrPath, write_atomically
from tetris_lab.replay.attacks import NO_GARBAGE, attacks_text
from tetris_lab.replay.header import length_entries, state_entries
from tetris_lab.replay.presses import presses_text
from tetris_lab.replay.record import Replay

FORMAT = 2  # a game that needs nothing of it is still written as format 1
# The last column is one character wide, so a row that was cut off is always short of a column.
COLUMNS = ("frame", "piece", "x", "rot", "lines_cleared", "y", "drop_points", "ms", "garbage", "spin", "hold")
_ADDED_AT = COLUMNS.index("garbage")  # where the columns of format 2 stand
SPINS = ("none", "mini", "full")


def tidy(text: str) -> str:
    """Free text as a header keeps it: on one line, without what a spreadsheet pads a row with."""
    return printable(text).strip().rstrip(",; ")


def column_names(added: Sequence[str]) -> tuple[str, ...]:
    return (*COLUMNS[:_ADDED_AT], *added, *COLUMNS[_ADDED_AT:])


def replay_text(replay: Replay) -> str:
    """A versus round is its two games, one after the other."""
    if replay.opponent:
        return _game_text(replay, versus=True) + _game_text(replay.opponent, versus=True)
    start = replay.start
    attacked = bool(start.attacks_received) or any(move.received for move in replay.moves)
    return _game_text(replay, versus=attacked or start.rules.game_mode.has_opponent)


def _game_text(replay: Replay, versus: bool) -> str:
    pressed = any(move.presses is not None for move in replay.moves)
    added = [name for name, wanted in (("received", versus), ("presses", pressed)) if wanted]
    version = FORMAT if added or length_entries(replay.start.rules) else 1
    header = [("replay_format", str(version)), ("player", tidy(replay.player))]
    header += [("comment", tidy(comment)) for comment in replay.comments]
    header += state_entries(replay.start, seeded=replay.fixed_queue is None)
    header += [("ending", tidy(replay.ending)), ("moves", str(len(replay.moves)))]
    lines = [f"# {key}: {value}" for key, value in header if value]
    lines.append(",".join(column_names(added)))
    for frame, at, hold, cleared, drop_points, garbage, time_ms, received, presses in replay.moves:
        holes = "".join(map(str, garbage)) or NO_GARBAGE
        attacks = f"{attacks_text(received)}," if versus else ""
        keys = f"{presses_text(presses)}," if pressed else ""
        lines.append(
            f"{frame},{at.piece.name},{at.x},{at.rotation},{cleared},"
            f"{at.y},{drop_points},{time_ms},{attacks}{keys}{holes},{SPINS[at.spin]},{hold:d}"
        )
    return "\n".join(lines) + "\n"


def save_replay(replay: Replay, path: StrPath) -> None:
    write_atomically(path, replay_text(replay))
