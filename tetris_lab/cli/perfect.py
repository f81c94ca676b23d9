"""The `pc` command: perfect clears for one queue, or for a pattern of them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, NamedTuple

from typer import Argument, Option

from tetris_core.errors import InputError, warn, whole_number
from tetris_core.game.patterns import parse_patterns
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.well import stack_of, width_of, without_full_rows
from tetris_core.plain.perfect_clears import Solution
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.pieces import parse_queue, parse_typed_queue
from tetris_core.translation import tr
from tetris_kernels.availability import kernels_installed
from tetris_kernels.host.warm_up import PERFECT_CLEAR_MODULES
from tetris_lab.cli import output, progress
from tetris_lab.cli.games import page_index, read_content
from tetris_lab.cli.options import Flags, takes
from tetris_lab.cli.settings import rules_from
from tetris_lab.formats import convert
from tetris_lab.formats.convert import BoardSetup
from tetris_lab.perfect import report
from tetris_lab.perfect.finder_options import pattern_in, read_options, with_piece_locked
from tetris_play.agents.perfect_clears import (
    checked_heights,
    playable_pieces,
    search_perfect_clears,
    solve_pattern,
)

MAX_SOLUTIONS = 20_000  # as many as a fumen has pages


class _Request(NamedTuple):
    rules: Rules
    lines: int | None
    hold: bool
    compiled: bool
    top: int | None
    json: bool


@takes("rules", "half_turns", "json")
def pc(
    flags: Flags,
    board: Annotated[
        str,
        Argument(
            metavar="BOARD",
            help="A board, fumen or replay file; a fumen; - for stdin; or .......... for an empty board.",
        ),
    ],
    queue: Annotated[
        str | None, Option(help="The pieces in order, such as IJOZIL. [default: the fumen's own]")
    ] = None,
    pattern: Annotated[
        str | None,
        Option(help="Many queues, such as 'T,[^T]p2,*p4', or a file of patterns. [default: the fumen's -p]"),
    ] = None,
    lines: Annotated[
        int | None, Option(help="Lines to clear, 1 to 6. [default: the board's own, or any]")
    ] = None,
    no_hold: Annotated[bool, Option("--no-hold", help="Play the pieces in their order.")] = False,
    hold: Annotated[str, Option(help="The piece in hold.")] = "",
    page: Annotated[int, Option(help="The fumen's page, or the replay's move.")] = 1,
    limit: Annotated[int, Option(help="Stop after this many solutions.")] = MAX_SOLUTIONS,
    top: Annotated[
        int | None,
        Option(min=0, help="Solutions or failing queues to show; JSON has them all. [default: 12 or 100]"),
    ] = None,
    fumen: Annotated[
        bool, Option("--fumen", help="Print only a fumen, with a page for each solution.")
    ] = False,
    plain: Annotated[
        bool, Option("--plain", help="Use the slow solver in plain Python, and never the kernels.")
    ] = False,
) -> None:
    if fumen and flags.json:
        raise InputError(tr("--json and --fumen both want stdout; the JSON has the fumen in it"))
    if len(parse_queue(hold)) > (0 if no_hold else 1):
        raise InputError(tr("--hold takes one piece, and cannot go with --no-hold"))
    whole_number("limit", limit, 1, MAX_SOLUTIONS)
    typed = parse_typed_queue(queue or "")
    position, pattern, lines, has_hold = _problem(board, page, pattern, queue is not None, lines)
    rules = make_rules(rules_from(flags, "modern"), width=width_of(position.cells))
    if rules.rule_set.frames:
        warn(tr("the solver has no clock, so a solution may need moves that no hands make in time"))
    if hold and not rules.rule_set.has_hold:
        raise InputError(tr("--hold needs rules that have a hold, such as modern"))
    request = _Request(rules, lines, has_hold and not no_hold, not plain, top, flags.json)
    if pattern is not None:
        if queue is not None or hold or fumen:
            raise InputError(
                tr("--queue, --hold and --fumen are for one queue, so they cannot go with --pattern")
            )
        _solve_pattern(request, position, pattern)
        return
    if queue is not None:  # the source's held piece goes with the source's own queue
        position = position._replace(queue=typed, hold=None)
    if hold:
        position = position._replace(hold=parse_queue(hold)[0])
    if not position.queue:
        raise InputError(tr("say which pieces come: --queue IJOZIL, or --pattern '*p7'"))
    _solve_queue(request, position, limit, fumen)


def _problem(
    board: str, page_number: int, pattern: str | None, has_queue: bool, lines: int | None
) -> tuple[BoardSetup, str | None, int | None, bool]:
    """Return the position, the pattern, the lines and whether there is a hold. A fumen fills in for flags."""
    content, _ = read_content(Flags(), board)
    pattern = pattern and pattern_in(pattern)
    index = page_index(content, page_number)
    if not isinstance(content, list):
        return convert.position_of(content.game_at(index)), pattern, lines, True
    page = content[index]
    options = read_options(page.comment)
    if pattern is None and not has_queue:
        pattern = options.pattern
    cells = page.cells
    if pattern is not None or has_queue:  # the fumen's own queue starts with its piece
        cells = with_piece_locked(page)
        if page.placement and not page.locks:
            warn(tr("the page's {piece} does not lock, so it is left out", piece=page.placement.piece.name))
    position = convert.as_position(content, index)._replace(cells=without_full_rows(cells))
    return position, pattern, options.lines_on(cells) if lines is None else lines, options.hold


@contextmanager
def _solving(request: _Request) -> Iterator[Callable[[float], None]]:
    """Have the solver ready, and yield a function that shows the share that is done."""
    with progress.watching() as listener:
        if request.compiled and kernels_installed():
            progress.ensure_kernels(listener, request.rules, PERFECT_CLEAR_MODULES)
        elif request.compiled:
            listener.note(tr("numba is not installed, so the plain solver runs. It is slow past six pieces."))
        yield lambda share: listener.stage(tr("Solving: about {share:.0%} done", share=share), share)


def _solve_queue(request: _Request, position: BoardSetup, limit: int, fumen: bool) -> None:
    rules, lines, hold, *_ = request
    seen = Snapshot(rules, stack_of(position.cells), None, position.queue, position.hold)
    seen = seen._replace(active=seen.spawned(position.queue[0]))
    heights = checked_heights(seen.stack, playable_pieces(seen, hold), lines, rules)
    solutions: list[Solution] = []
    complete = False
    interrupted = True
    with _solving(request) as show_share, suppress(KeyboardInterrupt):  # what was found is still printed
        for news in search_perfect_clears(seen, lines, hold=hold, compiled=request.compiled):
            if isinstance(news, float):
                show_share(news)
            elif len(solutions) == limit:
                break
            else:
                solutions.append(news)
        else:
            complete = True
        interrupted = False
    if interrupted and not solutions:
        raise KeyboardInterrupt
    if request.json:
        output.print_json(report.solutions_as_json(position.cells, heights, solutions, complete))
    elif not fumen:
        print(report.solutions_text(position.cells, heights, solutions, complete, request.top))
    elif solutions:
        print(report.solutions_fumen(position.cells, solutions))
    else:
        raise InputError(tr("this queue has no perfect clear, so there is no fumen to print"))
    if interrupted:
        raise KeyboardInterrupt


def _solve_pattern(request: _Request, position: BoardSetup, pattern: str) -> None:
    rules, lines, hold, *_ = request
    stack = stack_of(position.cells)
    checked_heights(stack, parse_patterns(pattern)[0].length, lines, rules)  # before any wait
    with _solving(request) as show_share:
        for result in solve_pattern(stack, pattern, rules, lines, hold=hold, compiled=request.compiled):
            show_share(result.progress)
    if request.json:
        output.print_json(report.pattern_as_json(result))
    else:
        print(report.pattern_text(result, request.top))
