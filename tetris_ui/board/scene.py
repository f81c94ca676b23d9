"""What a board widget shows, as plain values: the game, and the marks that explain a decision."""

import math
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from tetris_core.game.events import Attack, Lock
from tetris_core.game.movement import Placement
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Cells, Piece
from tetris_core.translation import tr
from tetris_model import BoardData
from tetris_ui.board.strip import Strip


class Look(Enum):
    """In the order of drawing."""

    TARGET = auto()  # where a drill wants a piece, in that piece's colour
    PICKED = auto()
    FAULT = auto()  # a wrong piece
    BEST = auto()
    RUNNER_UP = auto()  # only an outline, so that both shapes show where it overlaps the best
    PLANNED = auto()  # only dashes and dots, so that it shows over any other


class Mark(NamedTuple):
    cells: Cells
    look: Look
    label: str
    strength: float = 1.0  # the further a plan reaches, the fainter it is drawn
    piece: Piece | None = None  # gives a target or a planned piece its colour


class Pending(NamedTuple):
    """Rows of garbage that have yet to rise."""

    due: int = 0  # these rise with the next piece that clears nothing
    waiting: int = 0

    @property
    def rows(self) -> int:
        return self.due + self.waiting


class Chain(NamedTuple):
    """A back-to-back chain, as TETR.IO counts it: its first difficult clear is not yet back to back."""

    length: int = 0
    surge: int = 0  # the rows that breaking it would release

    @classmethod
    def of(cls, seen: Snapshot) -> "Chain":
        return cls(max(0, seen.back_to_back - 1), seen.surge)


class SplitRow(NamedTuple):
    """How a race stood at one of its marks."""

    mark: str
    result: str
    gap: str = ""  # to the player's best
    ahead: bool = False


class Scene(NamedTuple):
    rules: Rules
    cells: bytes
    active: Placement | None = None
    ghost: Placement | None = None
    previews: tuple[Piece, ...] = ()
    hold: Piece | None = None
    hold_spent: bool = False
    marks: tuple[Mark, ...] = ()
    advise_hold: bool = False
    figures: tuple[tuple[str, str], ...] = ()  # (label, value)
    banner: str = ""
    strip: Strip | None = None
    pending: Pending = Pending()
    shout: str = ""  # large, across the well
    title: str = ""  # in the place of the mode's
    perfect_clear: int = 0  # the pieces in which the board can be emptied; 0 shows no mark
    splits: tuple[SplitRow, ...] = ()
    lost: bool = False  # the stack is then grey
    chain: Chain = Chain()
    das: int | None = None  # the frames of charge, while a person plays a game of frames
    is_editable: bool = False  # the box of previews is then there to click on, even if it is empty

    @property
    def width(self) -> int:
        return self.rules.width

    @property
    def stack_height(self) -> int:
        return math.ceil(len(self.cells.rstrip(b"\0")) / self.rules.width)

    def column_height(self, x: int) -> int:
        return len(self.cells[x :: self.rules.width].rstrip(b"\0"))

    def row(self, y: int) -> bytes:
        width = self.rules.width
        return self.cells[y * width : (y + 1) * width]


def counts_chains(rules: Rules) -> bool:
    """Whether a longer back-to-back chain is worth more, so that the player needs to see its count."""
    table = rules.rule_set.attack
    return bool(table and (table.surge_from or len(table.back_to_back) > 2))


def clock_text(ms: float, decimals: int = 0) -> str:
    seconds, part = divmod(int(ms) // 10 ** (3 - decimals), 10**decimals)
    minutes, seconds = divmod(seconds, 60)
    return f"{minutes}:{seconds:02}" + (f".{part:0{decimals}}" if decimals else "")


def pending_at(attacks: Iterable[Attack], time_ms: float) -> Pending:
    due = waiting = 0
    for attack in attacks:
        if attack.due_ms <= round(time_ms):
            due += len(attack.holes)
        else:
            waiting += len(attack.holes)
    return Pending(due, waiting)


def figures(model: BoardData) -> tuple[tuple[str, str], ...]:
    """The labels and values that stand beside the well: those by which the mode is won or ranked."""
    mode = model.rules.game_mode
    attack = (tr("Attack"), f"{model.attack:,}")
    attack_a_piece = (tr("Attack / piece"), f"{model.attack / max(1, model.pieces):.2f}")
    time = (tr("Time"), clock_text(model.time_ms, int(mode.is_race)))
    if mode.has_opponent and model.pieces and not model.time_ms:  # a round in the lab, which has no clock
        return attack, attack_a_piece
    if mode.has_opponent:
        seconds = max(1.0, model.time_ms / 1000)
        attack_a_minute = (tr("Attack / min"), f"{60 * model.attack / seconds:.1f}")
        usual = (attack, attack_a_minute, (tr("Pieces / s"), f"{model.pieces / seconds:.2f}"), time)
        multiplier = model.state.multiplier
        return ((tr("Margin time"), f"×{multiplier:.2f}"), *usual) if multiplier > 1 else usual
    lines = (tr("Lines"), f"{model.lines:,}")
    pieces = (tr("Pieces"), f"{model.pieces:,}")
    score = (tr("Score"), f"{model.score:,}")
    if mode.is_race:
        lines_left = (tr("Lines left"), str(max(0, mode.lines - model.lines)))
        left = lines_left if mode.lines else (tr("Garbage left"), f"{model.state.garbage_left:,}")
        return (left, pieces, time) if mode.counts_pieces else (left, pieces, time, pace_figure(model))
    if mode.time_limit_ms:
        return score, lines, (tr("Time left"), clock_text(mode.time_limit_ms - model.time_ms, 1))
    totals = (score, lines, (tr("Level"), f"{model.level:,}")) if mode.ranked else (lines, pieces)
    if model.rules.rule_set.frames:
        return (*totals, *_nes_figures(model))
    return (attack, *totals) if counts_chains(model.rules) or model.state.attacks_received else totals


def tetris_rate_text(tetris_lines: int | None, lines: int) -> str:
    return f"{tetris_lines / lines:.0%}" if lines and tetris_lines is not None else "–"


def _nes_figures(model: BoardData) -> tuple[tuple[str, str], ...]:
    state = model.state
    return (
        (tr("Tetris rate"), tetris_rate_text(state.tetris_lines, state.lines)),
        (tr("Drought"), f"{state.pieces_since_i:,}"),
        (tr("Burn"), f"{state.lines_since_tetris:,}"),
    )


def pace_figure(model: BoardData) -> tuple[str, str]:
    a_second = 1000 * model.pieces / model.time_ms if model.time_ms >= 1 else 0.0
    return tr("Pieces / s"), f"{a_second:,.0f}" if a_second >= 100 else f"{a_second:.1f}"


def appearance(model: BoardData) -> tuple[object, ...]:
    """A key that is cheap to compare, and differs whenever `scene_of` is worth calling again."""
    state = model.state
    mode = state.rules.game_mode
    clock_step_ms = 100 if mode.is_race or mode.time_limit_ms else 1000
    pending = pending_at(state.pending, model.time_ms)
    in_play = (state.cells, state.active, state.queue, state.hold, state.hold_spent, pending)
    timers = state.timers and (state.timers.das, state.timers.idle > 0)
    return (model, *in_play, timers, state.score, state.pieces, state.ending, state.time_ms // clock_step_ms)


def scene_of(model: BoardData) -> Scene:
    in_play = (model.active, model.ghost, model.previews, model.hold, model.hold_spent)
    return Scene(
        model.rules,
        model.cells,
        *in_play,
        figures=figures(model),
        pending=pending_at(model.state.pending, model.time_ms),
        chain=Chain.of(model.state.snapshot()),
    )


def callouts(lock: Lock, has_bonuses: bool) -> tuple[str, ...]:
    clear = lock.clear
    said = []
    if clear.perfect:
        said.append(tr("Perfect clear"))
    if clear.name and (has_bonuses or clear.lines == 4):
        said.append(clear.name)
    if clear.back_to_back:
        said.append(tr("Back to back") + (f" ×{clear.back_to_back}" if clear.back_to_back > 1 else ""))
    if clear.surge:
        said.append(tr("Surge {rows}", rows=int(clear.surge * clear.multiplier)))
    if clear.combo > 0:
        said.append(tr("Combo {combo}", combo=clear.combo))
    return tuple(said)
