"""Reads a replay, or five bare columns, a stretch of moves at a time, and checks each by the rules."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from tetris_core.errors import IllegalMoveError, InputError, TetrisError, unknown
from tetris_core.game import movement
from tetris_core.game.events import Ending
from tetris_core.game.movement import Placement
from tetris_core.game.reach import Reach
from tetris_core.rules.pieces import HIGHEST_Y, ORIENTATIONS
from tetris_core.rules.spins import Spin
from tetris_core.system.decoding import at_line, parse_flag
from tetris_core.system.files import MEGABYTE, StrPath, read_text
from tetris_core.translation import tr
from tetris_lab.replay.header import STATE_KEYS, state_from
from tetris_lab.replay.notation import (
    HUGE,
    NOTHING,
    SPINS,
    holes_text,
    parse_attacks,
    parse_count,
    parse_gap,
    parse_piece,
    parse_presses,
)
from tetris_lab.replay.record import KEYFRAME_EVERY, MoveLimit, RecordedMove, Replay, apply_move
from tetris_lab.replay.table import BARE_COLUMNS, cell_reader, split_table
from tetris_model import BoardData

MAX_BYTES = 64 * MEGABYTE
_GAME_START = re.compile(r"(?im)^[^\w\n]{0,9}replay_format[ \t]*[:=：＝]")  # the first line of a header


def load_replay(path: StrPath, **defaults: Any) -> Replay:
    """Read a replay file. `defaults` are `rules` and settings such as `height`, if it gives none."""
    return parse_replay(read_text(path, MAX_BYTES), str(path), **defaults)


def parse_replay(text: str, origin: str = "", **defaults: Any) -> Replay:
    return last_step(read_in_steps(text, origin or tr("the replay"), **defaults))


def last_step(steps: Iterable[float | Replay]) -> Replay:
    """Run a reader to its end, and return the replay."""
    *_, replay = steps
    assert isinstance(replay, Replay)
    return replay


def read_in_steps(
    text: str, origin: str, verify: bool = True, limit: MoveLimit | None = None, **defaults: Any
) -> Iterator[float | Replay]:
    """Yield the share of the moves checked so far, again and again, and at last the replay."""
    limit = limit or MoveLimit()
    starts = [found.start() for found in _GAME_START.finditer(text)]
    if len(starts) < 2:
        yield from _read_game(text, origin, verify, limit, defaults)
        return
    if len(starts) > 2:
        with at_line(origin, text.count("\n", 0, starts[2]) + 1):
            raise InputError(
                tr("a third game starts here, but a versus round has two; give it a file of its own")
            )
    first = text[: starts[1]]
    if "received" not in first.lower():
        with at_line(origin, first.count("\n") + 1):
            raise InputError(tr("a second game starts here, but this is no versus round; split the file"))
    second = "\n" * first.count("\n") + text[starts[1] :]  # so that its lines keep their numbers
    games = []
    for seat, part in enumerate((first, second)):
        for step in _read_game(part, origin, verify, limit, defaults):
            if isinstance(step, Replay):
                games.append(step)
            else:
                yield (seat + step) / 2
    yield replace(games[0], opponent=games[1], warnings=games[0].warnings + games[1].warnings)


def _read_game(
    text: str, origin: str, verify: bool, limit: MoveLimit, defaults: dict[str, Any]
) -> Iterator[float | Replay]:
    entries, columns, rows, warnings = split_table(text, origin, limit)
    own = {entry.key: entry for entry in entries}
    replay = Replay(state_from([entry for entry in entries if entry.key in STATE_KEYS], origin, defaults))
    replay.player = own["player"].value if "player" in own else ""
    replay.comments = [entry.value for entry in entries if entry.key == "comment"]
    for warning in warnings:
        replay.warn(warning)
    promised = 0
    if "moves" in own:
        with at_line(origin, own["moves"].line):
            promised = parse_count("moves", own["moves"].value)
    if rows and len(rows[-1].cells) < len(columns) and (len(rows) > 1 or promised):
        replay.warn(
            tr(
                "{origin} is cut off in line {line}; it opens up to the row before",
                origin=origin,
                line=rows.pop().line,
            )
        )
    elif len(rows) < promised:
        replay.warn(
            tr(
                "{origin} is cut off: it holds {count:,} of its {promised:,} moves",
                origin=origin,
                count=len(rows),
                promised=promised,
            )
        )
    is_cut_off = len(replay.warnings) > len(warnings)
    if not rows and "moves" not in own:
        raise InputError(
            tr(
                "{origin} holds no moves; write a row for each piece: {names}",
                origin=origin,
                names=", ".join(BARE_COLUMNS),
            )
        )
    cells_of = cell_reader(columns)
    if "seed" not in own and "queue" not in own:  # then the rows themselves deal the pieces
        pieces = []
        for row in rows:
            with at_line(origin, row.line):
                _, piece, *_, hold, _, _, _ = cells_of(row)
                pieces.append(parse_piece(piece))
                if hold is not None and parse_flag("hold", hold):
                    raise InputError(
                        tr("a game with hold needs its pieces in the header: add '# seed:' or '# queue:'")
                    )
        start = replace(replay.start, queue=tuple(pieces[:KEYFRAME_EVERY]))
        replay = replace(replay, start=start, fixed_queue=tuple(pieces), _keyframes=[])

    model = BoardData.from_state(replay.start)
    for played in range(0, len(rows), KEYFRAME_EVERY):
        replay.deal_ahead(model, played)
        try:
            for row in rows[played : played + KEYFRAME_EVERY]:
                replay.moves.append(_play_row(model, cells_of(row), verify))
        except TetrisError:
            with at_line(origin, row.line):  # only now, since it would slow every row
                raise
        replay.keep_keyframe(model, len(replay.moves))
        yield played / len(rows)
    # Without a seed the piece after the last row is made up, and so is any block out that it meets.
    made_up = replay.fixed_queue is not None and model.ending in (Ending.BLOCK_OUT, Ending.NO_ROOM)
    witnessed = "" if made_up else model.ending
    replay.ending = witnessed or (own["ending"].value.lower() if "ending" in own and not is_cut_off else "")
    yield replay


def with_best_spin(model: BoardData, at: Placement, hold: bool = False) -> Placement:
    """Return the placement with the best spin that it can have, for a notation that records none."""
    start = model.snapshot().start(hold)
    if start is None or start.piece != at.piece or not model.rules.rule_set.spins.can_spin(at.piece):
        return at
    router = Reach(model.stack, start, model.rules)
    return next((spun for spin in reversed(Spin) if router.route(spun := at._replace(spin=spin))), at)


@lru_cache(maxsize=8192)  # a long game repeats its placements
def _parse_move(
    piece: str, rot: str, x: str, y: str | None, spin: str | None, hold: str | None, width: int
) -> tuple[Placement, bool]:
    shape = parse_piece(piece)
    rotation = parse_count("rot", rot, 0, 3)
    spin = NOTHING if spin is None else spin.lower()
    if spin not in SPINS:
        raise InputError(unknown(tr("spin"), spin, SPINS))
    column = parse_count("x", x, -HUGE)
    last_x = width - ORIENTATIONS[shape][rotation].width
    if not 0 <= column <= last_x:
        raise IllegalMoveError(
            tr(
                "x is {x}, but the leftmost column of this {piece} must be 0 to {last_x}",
                x=column,
                piece=shape.name,
                last_x=last_x,
            )
        )
    row = 0 if y is None else parse_count("y", y, 0, HIGHEST_Y)
    at = Placement(shape, rotation, column, row, Spin(SPINS.index(spin)))
    return at, hold is not None and parse_flag("hold", hold)


def _play_row(model: BoardData, cells: tuple[Any, ...], verify: bool) -> RecordedMove:
    """Play the move in the cells that a `cell_reader` gives, and check what they say came of it."""
    frame, piece, x, rot, claimed, y, points, ms, garbage, spin, held, received, presses, gap = cells
    state = model.state
    rules = state.rules
    at, hold = _parse_move(piece, rot, x, y, spin, held, rules.width)
    if y is None:
        at = movement.landing(model.stack, at._replace(y=rules.height))
    elif spin is None:
        at = with_best_spin(model, at, hold)
    if not rules.rule_set.steered and movement.tops_out(at, rules):
        raise IllegalMoveError(
            tr(
                "the {piece} would stick out above the well, which is {height} high",
                piece=at.piece.name,
                height=rules.height,
            )
        )
    if points is None:
        points = str(rules.rule_set.points.hard_drop * max(0, (state.active.y if state.active else 0) - at.y))
    move = RecordedMove(
        state.pieces + 1 if frame is None else parse_count("frame", frame),
        at,
        hold,
        0 if claimed is None else parse_count("lines_cleared", claimed),
        parse_count("drop_points", points),
        (),
        0 if ms is None else parse_count("ms", ms),
        () if received is None else parse_attacks(received, rules.width),
        None if presses is None else parse_presses(presses),
        None if gap is None else parse_gap(gap, rules),
    )
    lock = apply_move(model, move, verify)
    lines = len(lock.rows)
    if move.lines != lines and claimed is not None:
        raise InputError(
            tr("lines_cleared is {claimed}, but this move clears {count}", claimed=move.lines, count=lines)
        )
    holes = holes_text(lock.garbage) if lock.garbage else NOTHING
    written = holes if garbage is None else garbage.lower()
    if (written.zfill(len(holes)) if lock.garbage else written) != holes:  # a spreadsheet drops leading zeros
        raise InputError(
            tr(
                "garbage is {garbage!r}, but the mode, the seed and the attacks give {holes!r}",
                garbage=garbage[:20],
                holes=holes,
            )
        )
    return move._replace(lines=lines, garbage=lock.garbage) if lock.garbage or lines != move.lines else move
