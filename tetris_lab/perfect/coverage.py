"""Which queues of a pattern build what: solution-finder's path, setup and cover.

Each `find_` function refuses bad input at once. It returns a search, which yields the share that is done now
and then, and last a `Coverage`. Its keyword arguments are those of `SolverOptions`, and hold starts empty.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import reduce
from operator import and_, or_
from typing import Any, NamedTuple, cast

from tetris_core.errors import InputError
from tetris_core.game import bitboard
from tetris_core.game.patterns import Pattern, parse_patterns
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.well import stack_of
from tetris_core.plain.builds import Build, Builder, Shape, tilings
from tetris_core.plain.perfect_clears import MAX_LINES, Tile, check_cancelled, has_open_sky, walls_allow
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_core.translation import tr
from tetris_lab.perfect.drawings import MAX_PIECES, Drawing, check_drawable, check_piece_count
from tetris_play.agents.perfect_clears import SolverOptions, checked_heights, compiled_solver, start_on
from tetris_play.agents.queues import Queues

MAX_PATHS = 200_000
MAX_BITS = 1 << 31  # solutions times queues, which is 256 MB


class Path(NamedTuple):
    """One way to place the pieces."""

    cells: bytes  # the board before them
    tiles: tuple[Tile, ...]
    cover: int  # the queues that can build it, as a set of `Queues`


class Coverage(NamedTuple):
    queues: Queues
    paths: list[Path]
    may_hold: bool
    lines: tuple[int, ...] = ()  # the heights tried, for perfect clears

    @property
    def covers(self) -> list[int]:
        return [path.cover for path in self.paths]

    @property
    def solved(self) -> int:
        """The set of the queues that build some path."""
        return reduce(or_, self.covers, 0)

    @property
    def common(self) -> int:
        """The set of the queues that build every path."""
        return reduce(and_, self.covers, self.solved)

    def saves(self) -> dict[Piece, int]:
        """For each piece, count the queues in which it can be the one that a path leaves over."""
        by_pieces: dict[tuple[Piece, ...], int] = {}
        for _, tiles, cover in self.paths if self.may_hold else ():
            pieces = tuple([piece for piece, _ in tiles])
            by_pieces[pieces] = by_pieces.get(pieces, 0) | cover
        saved = dict.fromkeys(Piece, 0)
        for pieces, cover in by_pieces.items():
            with_more = self.queues.with_more(len(pieces) + 1)
            for piece in saved:
                saved[piece] |= cover & with_more[pieces.count(piece)][piece]
        return {piece: self.queues.count(queues) for piece, queues in saved.items()}


Search = Iterator[float | Coverage]
CoverOf = Callable[[Snapshot, Sequence[Tile]], int]  # the queues that can build the tiles on that board


def find_paths(cells: bytes, pattern: str, rules: Rules, lines: int | None = None, **given: Any) -> Search:
    """Every perfect clear that a queue can build, those that cover the most first."""
    patterns = parse_patterns(pattern)
    stack = stack_of(cells)
    heights = tuple(checked_heights(stack, patterns[0].length, lines, rules))
    shapes = [Shape.of_clear(stack, height) for height in heights if walls_allow(stack, height)]
    return _fill(cells, shapes, patterns, rules, SolverOptions(**given), heights)


def find_setups(cells: bytes, shape: Shape, pattern: str, rules: Rules, **given: Any) -> Search:
    """Every way to fill the shape that a queue can build, those that cover the most first."""
    patterns = parse_patterns(pattern)
    check_drawable(stack_of(cells) | shape.fill | shape.margin, rules)
    empty = shape.fill.bit_count()
    if not shape.margin and empty % 4:
        raise InputError(tr("the shape has {count} cells, which pieces of four cannot fill", count=empty))
    _check_pieces(-(-empty // 4), patterns[0].length)
    return _fill(cells, [shape], patterns, rules, SolverOptions(**given))


def find_cover(drawings: Sequence[Drawing], pattern: str, rules: Rules, **given: Any) -> Search:
    """The queues that can build each drawing, in the order given."""
    patterns = parse_patterns(pattern)
    options = SolverOptions(**given)
    stacks = [drawing.stack for drawing in drawings]
    for stack in stacks:
        check_drawable(stack, rules)
    most = max(len(drawing.cuts[0]) for drawing in drawings)
    _check_pieces(most, patterns[0].length)
    may_hold = options.hold and rules.rule_set.has_hold

    def search() -> Search:
        queues = Queues(patterns, most + may_hold, options.cancelled)
        _check_room(len(drawings), queues)
        starts = {cells: start_on(stack_of(cells), rules) for cells in {each.cells for each in drawings}}
        paths: list[Path] = []
        with _covering(starts[drawings[0].cells], reduce(or_, stacks), queues, options) as cover_of:
            for cells, cuts in drawings:
                check_cancelled(options.cancelled)
                by_cut = {cut: cover_of(starts[cells], cut) for cut in cuts}
                cover = reduce(or_, by_cut.values()) & queues.all
                first = cover & -cover  # the cut that is shown is one that this queue builds
                paths.append(Path(cells, max(cuts, key=lambda cut: by_cut[cut] & first), cover))
                yield len(paths) / len(drawings)
        yield Coverage(queues, paths, may_hold)

    return search()


def _check_pieces(needed: int, length: int) -> None:
    check_piece_count(needed)
    if needed > length:
        raise InputError(
            tr("it takes {needed} pieces, and the queue has {pieces}", needed=needed, pieces=length)
        )


def _check_room(paths: int, queues: Queues) -> None:
    limit = min(MAX_PATHS, MAX_BITS // queues.bits)
    if paths > limit:
        raise InputError(
            tr(
                "there are more than {limit:,} solutions, the limit for this pattern; "
                "fix some of its pieces, or ask for fewer lines or cells",
                limit=limit,
            )
        )


def _covering(
    start: Snapshot, area: int, queues: Queues, options: SolverOptions
) -> AbstractContextManager[CoverOf]:
    """Lend the function that works out the covers of tiles in this area."""
    rules = start.rules
    rows = bitboard.stack_height(start.stack | area)
    is_timed = rules.rule_set.frames and rows > MAX_LINES  # only the plain solver counts frames
    if has_open_sky(start, rows) and not is_timed and (kernels := compiled_solver(rules, options)):
        may_hold = options.hold and rules.rule_set.has_hold
        return cast("AbstractContextManager[CoverOf]", kernels.covering(rules, queues.heads, may_hold))

    def plain_cover(start: Snapshot, tiles: Sequence[Tile]) -> int:
        return queues.joined(map(Builder(start, tiles, options.hold, options.cancelled).cover, queues.heads))

    return nullcontext(plain_cover)


def _builds(
    start: Snapshot, shape: Shape, most: int, queues: Queues, options: SolverOptions
) -> Iterator[Build | float]:
    """Yield the ways to fill the shape with up to `most` pieces, and now and then the share that is done."""
    may_hold = options.hold and start.rules.rule_set.has_hold
    supply = queues.supply(most + may_hold)
    area = shape.fill | shape.margin
    rows = bitboard.stack_height(start.stack | area)
    if rows <= MAX_LINES and has_open_sky(start, rows) and (kernels := compiled_solver(start.rules, options)):
        yield from kernels.builds(start, shape, queues.heads, supply, most, may_hold, options.cancelled)
        return
    with _covering(start, area, queues, options) as cover_of:
        for news in tilings(start.stack, shape, supply, most, options.cancelled):
            yield news if isinstance(news, float) else Build(news, cover_of(start, news))


def _fill(
    cells: bytes,
    shapes: Sequence[Shape],
    patterns: Sequence[Pattern],
    rules: Rules,
    options: SolverOptions,
    lines: tuple[int, ...] = (),
) -> Search:
    start = start_on(stack_of(cells), rules)
    may_hold = options.hold and rules.rule_set.has_hold
    length = patterns[0].length
    queues = Queues(
        patterns, max((each.most_pieces for each in shapes), default=1) + may_hold, options.cancelled
    )
    paths: list[Path] = []
    for done, shape in enumerate(shapes):
        most = min(shape.most_pieces, length, MAX_PIECES)
        for news in _builds(start, shape, most, queues, options):
            if isinstance(news, float):
                _check_room(len(paths), queues)
                yield (done + news) / len(shapes)
            elif cover := news.cover & queues.all:
                paths.append(Path(cells, news.tiles, cover))
    _check_room(len(paths), queues)
    paths.sort(key=lambda path: (-path.cover.bit_count(), path.tiles))
    yield Coverage(queues, paths, may_hold, lines)
