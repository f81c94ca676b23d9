"""A replay as text. The same replay always gives the same bytes."""

from tetris_core.system.decoding import printable
from tetris_core.system.files import StrPath, write_atomically
from tetris_lab.replay.header import state_entries
from tetris_lab.replay.notation import SPINS, attacks_text, gap_text, holes_text, presses_text
from tetris_lab.replay.record import Replay

# The last column is one character wide, so a row that was cut off is always short of a column.
COLUMNS = ("frame", "piece", "x", "rot", "lines_cleared", "y", "drop_points", "ms", "garbage", "spin", "hold")
_ADDED_AT = COLUMNS.index("garbage")  # where `received`, `presses` and `gap` stand, in a game that has them


def tidy(text: str) -> str:
    """Return free text as a header keeps it: on one line, without what a spreadsheet pads a row with."""
    return printable(text).strip().rstrip(",; ")


def replay_text(replay: Replay) -> str:
    """Return the text of the replay's file. A versus round is its two games, one after the other."""
    if replay.opponent:
        return _game_text(replay, versus=True) + _game_text(replay.opponent, versus=True)
    start = replay.start
    attacked = bool(start.attacks_received) or any(move.received for move in replay.moves)
    return _game_text(replay, versus=attacked or start.rules.game_mode.has_opponent)


def _game_text(replay: Replay, versus: bool) -> str:
    pressed = any(move.presses is not None for move in replay.moves)
    has_gaps = any(move.gap for move in replay.moves)
    wanted = {"received": versus, "presses": pressed, "gap": has_gaps}
    added = [name for name in wanted if wanted[name]]
    format_entry, *start = state_entries(replay.start, seeded=replay.fixed_queue is None)
    header = [format_entry, ("player", tidy(replay.player))]
    header += [("comment", tidy(comment)) for comment in replay.comments]
    header += [*start, ("ending", tidy(replay.ending)), ("moves", str(len(replay.moves)))]
    lines = [f"# {key}: {value}" for key, value in header if value]
    lines.append(",".join((*COLUMNS[:_ADDED_AT], *added, *COLUMNS[_ADDED_AT:])))
    for frame, at, hold, cleared, drop_points, garbage, time_ms, received, presses, gap in replay.moves:
        attacks = f"{attacks_text(received)}," if versus else ""
        keys = f"{presses_text(presses)}," if pressed else ""
        passed = f"{gap_text(gap, replay.start.rules.width)}," if has_gaps else ""
        lines.append(
            f"{frame},{at.piece.name},{at.x},{at.rotation},{cleared},"
            f"{at.y},{drop_points},{time_ms},{attacks}{keys}{passed}"
            f"{holes_text(garbage)},{SPINS[at.spin]},{hold:d}"
        )
    return "\n".join(lines) + "\n"


def save_replay(replay: Replay, path: StrPath) -> None:
    write_atomically(path, replay_text(replay))
