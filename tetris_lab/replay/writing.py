"""A replay as text. The same replay always gives the same bytes."""

from tetris_core.text.decoding import printable
from tetris_core.text.files import StrPath, write_atomically
from tetris_lab.replay.header import state_entries
from tetris_lab.replay.record import Replay

FORMAT = 1
# The last column is one character wide, so a row that was cut off is always short of a column.
COLUMNS = ("frame", "piece", "x", "rot", "lines_cleared", "y", "drop_points", "ms", "garbage", "spin", "hold")
NO_GARBAGE = "none"
SPINS = ("none", "mini", "full")


def tidy(text: str) -> str:
    """Free text as a header keeps it: on one line, without what a spreadsheet pads a row with."""
    return printable(text).strip().rstrip(",; ")


def replay_text(replay: Replay) -> str:
    header = [("replay_format", str(FORMAT)), ("player", tidy(replay.player))]
    header += [("comment", tidy(comment)) for comment in replay.comments]
    header += state_entries(replay.start, seeded=replay.fixed_queue is None)
    header += [("ending", tidy(replay.ending)), ("moves", str(len(replay.moves)))]
    lines = [f"# {key}: {value}" for key, value in header if value]
    lines.append(",".join(COLUMNS))
    for frame, at, hold, cleared, drop_points, garbage, time_ms in replay.moves:
        holes = "".join(map(str, garbage)) or NO_GARBAGE
        lines.append(
            f"{frame},{at.piece.name},{at.x},{at.rotation},{cleared},"
            f"{at.y},{drop_points},{time_ms},{holes},{SPINS[at.spin]},{hold:d}"
        )
    return "\n".join(lines) + "\n"


def save_replay(replay: Replay, path: StrPath) -> None:
    write_atomically(path, replay_text(replay))
