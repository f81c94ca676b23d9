"""How a recorded game went: a match's winner and figures, a race's time, and the figures of NES Tetris."""

from typing import NamedTuple

from tetris_core.game.events import Ending
from tetris_core.rules.pieces import Piece
from tetris_core.translation import tr, translatable
from tetris_lab.replay.record import Replay
from tetris_play.match import Figures

# Where a rule set's own title leaves out what a replay's reader needs to know.
_FULL_TITLES = {"tetrio": translatable("TETR.IO season 2")}
_CELLS_OF_A_PIECE = 4
_DROUGHT = 13  # pieces without an I, as players count it


class TetrisFigures(NamedTuple):
    """What players of NES Tetris count."""

    tetris_rate: float  # the share of the lines that tetrises cleared
    burn: int  # the other lines
    droughts: int
    longest_drought: int

    @property
    def text(self) -> str:
        return tr(
            "Tetris rate {tetris_rate:.0%} · burn {burn:,} · droughts {droughts:,} · "
            "longest wait for an I: {longest_drought:,}",
            **self._asdict(),
        )


def tetris_figures(replay: Replay) -> TetrisFigures | None:
    """Return the figures of a game of frames; None for any other. A gap ends a drought."""
    if not replay.start.rules.rule_set.frames:
        return None
    lines = sum(move.lines for move in replay.moves)
    burn = sum(move.lines for move in replay.moves if move.lines < 4)
    waits = [0]
    for move in replay.moves:
        waits[-1] += move.placement.piece != Piece.I
        if move.placement.piece == Piece.I or move.gap:
            waits.append(0)
    droughts = sum(wait >= _DROUGHT for wait in waits)
    return TetrisFigures(1 - burn / lines if lines else 0.0, burn, droughts, max(waits))


def rules_title(replay: Replay) -> str:
    rules = replay.start.rules
    title = _FULL_TITLES.get(rules.name, rules.rule_set.title)
    return tr(title)


def winner_of(replay: Replay) -> str:
    """Return the player who won a round; empty if it was drawn or left unfinished."""
    if replay.rounds:
        return replay.rounds[replay.round_number - 1].winner
    alive = [game.player for game in _games(replay) if not game.ending]
    return alive[0] if replay.opponent and len(alive) == 1 else ""


def match_figures(replay: Replay) -> list[tuple[str, Figures]]:
    """Return each player of a round with their figures. Empty for any other game, or without a clock."""
    length_ms = max(map(_length_ms, _games(replay)))
    if not (replay.start.rules.game_mode.has_opponent and length_ms):
        return []
    return [(game.player, _figures(game, length_ms)) for game in _games(replay)]


def figures_text(figures: Figures) -> str:
    return tr(
        "{apm:.1f} APM · {pps:.2f} PPS · {vs:.1f} VS",
        apm=figures.attack_a_minute,
        pps=figures.pieces_a_second,
        vs=figures.vs,
    )


def race_text(replay: Replay) -> str:
    """Give the time of a race that was finished against the clock; empty for any other game."""
    length_ms = _length_ms(replay)
    if not (replay.start.rules.game_mode.is_race and replay.ending == Ending.FINISHED and length_ms):
        return ""
    minutes, tenths = divmod(length_ms // 100, 600)
    return tr(
        "Finished in {time}, at {pace:.2f} pieces a second.",
        time=f"{minutes}:{tenths / 10:04.1f}",
        pace=_figures(replay, length_ms).pieces_a_second,
    )


def wasted_pieces(replay: Replay) -> float:
    """Count the pieces of a race beyond those whose cells the lines that it asks for took."""
    start = replay.start
    pieces = len(replay.moves)
    if not start.rules.game_mode.lines:  # a row of garbage takes only one cell
        return pieces
    lines = min(sum(move.lines for move in replay.moves), start.rules.game_mode.lines - start.lines)
    cells = lines * start.rules.width - start.snapshot().stack.bit_count()
    return max(0.0, pieces - max(0, cells) / _CELLS_OF_A_PIECE)


def _games(replay: Replay) -> list[Replay]:
    return [replay, replay.opponent] if replay.opponent else [replay]


def _length_ms(game: Replay) -> int:
    return max(0, game.moves[-1].time_ms - round(game.start.time_ms)) if game.moves else 0


def _figures(game: Replay, length_ms: int) -> Figures:
    end = game.game_at(len(game.moves)).state
    risen = sum(len(move.garbage) for move in game.moves)
    dug = game.start.garbage_rows + risen - end.garbage_rows
    return Figures(len(game.moves), end.attack - game.start.attack, dug, length_ms)
