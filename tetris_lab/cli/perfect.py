"""The `pc` command: perfect clears for one queue or a pattern of them, and a pattern's covers and setups."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Annotated, NamedTuple

from tetris_core.errors import InputError, warn, whole_number
from tetris_core.game.patterns import parse_patterns
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.well import stack_of, width_of, without_full_rows
from tetris_core.plain.perfect_clears import Solution
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.pieces import Piece, parse_queue, parse_typed_queue
from tetris_core.translation import tr
from tetris_kernels.availability import kernels_installed
from tetris_kernels.host.warm_up import PERFECT_CLEAR_MODULES
from tetris_lab.cli import output, progress
from tetris_lab.cli.inputs import page_index, read_content
from tetris_lab.cli.options import Flags, takes
from tetris_lab.cli.parser import Argument, Option
from tetris_lab.cli.settings import rules_from
from tetris_lab.formats import convert, detect
from tetris_lab.formats.convert import BoardSetup
from tetris_lab.formats.fumen import MAX_PAGES
from tetris_lab.formats.fumen_text import is_fumen
from tetris_lab.measure.listener import ProgressListener
from tetris_lab.perfect import coverage_report, report
from tetris_lab.perfect.coverage import Coverage, Search, find_cover, find_paths, find_setups
from tetris_lab.perfect.drawings import drawings_in, read_drawings, read_shape
from tetris_lab.perfect.finder_options import pattern_in, read_options, with_piece_locked
from tetris_lab.perfect.minimal import smallest_cover
from tetris_play.agents.perfect_clears import (
    checked_heights,
    playable_pieces,
    search_perfect_clears,
    solve_pattern,
)

MAX_SOLUTIONS = MAX_PAGES  # so that one fumen holds them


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
        list[str],
        Argument(
            metavar="BOARD",
            help="A board, fumen or replay file; a fumen; - for stdin; or .......... for an empty board. "
            "--cover takes several.",
        ),
    ],
    queue: Annotated[
        str | None, Option(help="The pieces in order, such as IJOZIL. [default: the fumen's own]")
    ] = None,
    pattern: Annotated[
        str | None,
        Option(help="Many queues, such as 'T,[^T]p2,*p4', or a file of patterns. [default: the fumen's -p]"),
    ] = None,
    paths: Annotated[
        bool, Option("--paths", help="List the pattern's solutions, a smallest set of them, and the saves.")
    ] = False,
    cover: Annotated[
        bool, Option("--cover", help="Say how often the pattern builds BOARD's moves or coloured pieces.")
    ] = False,
    setup: Annotated[
        bool, Option("--setup", help="List the ways for the pattern to fill BOARD's coloured cells.")
    ] = False,
    fill: Annotated[
        str, Option(help="For --setup: the colours to fill, such as I. [default: all but the margin's]")
    ] = "",
    margin: Annotated[str, Option(help="For --setup: the colours that may stay empty, such as O.")] = "",
    minimal: Annotated[
        bool, Option("--minimal", help="Show only a smallest set of solutions that covers as much as all.")
    ] = False,
    lines: Annotated[
        int | None, Option(help="Lines to clear, 1 to 6. [default: the board's own, or any]")
    ] = None,
    no_hold: Annotated[bool, Option("--no-hold", help="Play the pieces in their order.")] = False,
    hold: Annotated[str, Option(help="The piece in hold.")] = "",
    page: Annotated[int, Option(help="The fumen's page, or the replay's move.")] = 1,
    limit: Annotated[
        int | None, Option(help=f"Stop after this many solutions of one queue. [default: {MAX_SOLUTIONS}]")
    ] = None,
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
    if paths + cover + setup > 1:
        raise InputError(tr("choose one of --paths, --cover and --setup"))
    if (fill or margin) and not setup:
        raise InputError(tr("--fill and --margin go with --setup"))
    if len(board) > 1 and not cover:
        raise InputError(
            tr("only --cover takes several boards; put a board or a pattern with spaces in quotes")
        )
    if paths or cover or setup or minimal:
        if queue is not None or hold or limit is not None:
            raise InputError(tr("--queue, --hold and --limit are for one queue; give a --pattern"))
        if lines is not None and (cover or setup):
            raise InputError(tr("--lines is for perfect clears, so it cannot go with --cover or --setup"))
        request = _Request(rules_from(flags, "modern"), lines, not no_hold, not plain, top, flags.json)
        if cover:
            search = _cover_search(request, board, page, pattern)
        else:
            colours = (parse_queue(fill), parse_queue(margin)) if setup else None
            search = _filling_search(request, board[0], page, pattern, colours)
        _report_coverage(request, search, minimal, fumen)
        return
    limit = whole_number("limit", MAX_SOLUTIONS if limit is None else limit, 1, MAX_SOLUTIONS)
    typed = parse_typed_queue(queue or "")
    position, pattern, lines, has_hold = _problem(board[0], page, pattern, queue is not None, lines)
    rules = make_rules(rules_from(flags, "modern"), width=width_of(position.cells))
    if rules.rule_set.frames:
        warn(tr("the solver has no clock, so a solution may need moves that no hands make in time"))
    if hold and not rules.rule_set.has_hold:
        raise InputError(tr("--hold needs rules that have a hold, such as modern"))
    request = _Request(rules, lines, has_hold and not no_hold, not plain, top, flags.json)
    if pattern is not None:
        if queue is not None or hold:
            raise InputError(tr("--queue and --hold are for one queue, so they cannot go with --pattern"))
        if fumen:
            raise InputError(tr("--fumen prints solutions; add --paths to list those of a pattern"))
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
    board: str, page_number: int, pattern: str | None, has_queue: bool, lines: int | None, clears: bool = True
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
    position = convert.as_position(content, index)._replace(
        cells=without_full_rows(cells) if clears else cells
    )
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


def _required(pattern: str | None) -> str:
    if pattern is None:
        raise InputError(tr("say which queues can come, such as --pattern '*p7'"))
    return pattern


def _cover_search(request: _Request, boards: Sequence[str], page: int, pattern: str | None) -> Search:
    if page != 1:
        raise InputError(tr("--cover reads every page; write #2:5 after a fumen to take only those"))
    drawings = []
    for number, board in enumerate(boards, 1):
        text, name = detect.read_input(board)
        name = tr("board {number}", number=number) if len(boards) > 1 and text == board else name
        if isinstance(text, str) and is_fumen(text):
            drawings += drawings_in(text, name)
        else:
            drawings += read_drawings(convert.as_pages(detect.parse_input(text, name)), name)
    pattern = pattern_in(_required(pattern))
    return find_cover(drawings, pattern, request.rules, hold=request.hold, compiled=request.compiled)


def _filling_search(
    request: _Request,
    board: str,
    page: int,
    pattern: str | None,
    colours: tuple[Sequence[Piece], Sequence[Piece]] | None,
) -> Search:
    """Return the search for setups, with a shape and a margin of these colours, or else for paths."""
    position, pattern, lines, has_hold = _problem(board, page, pattern, False, request.lines, not colours)
    rules = make_rules(request.rules, width=width_of(position.cells))
    options = {"hold": has_hold and request.hold, "compiled": request.compiled}
    if colours:
        cells, shape = read_shape(position.cells, *colours)
        return find_setups(cells, shape, _required(pattern), rules, **options)
    return find_paths(position.cells, _required(pattern), rules, lines, **options)


def _report_coverage(request: _Request, search: Search, only_minimal: bool, fumen: bool) -> None:
    with _solving(request) as show_share:
        while not isinstance(coverage := next(search), Coverage):
            show_share(coverage)
    if fumen and not only_minimal:
        _print_fumen(coverage, range(len(coverage.paths))[: request.top])
        return
    if request.json:
        coverage_report.check_listable(coverage)
    with progress.watching() as listener:
        minimal = smallest_cover(coverage.covers, partial(_while_minimising, listener))
    if request.json:
        output.print_json(coverage_report.coverage_as_json(coverage, minimal))
    elif fumen:
        _print_fumen(coverage, minimal.places[: request.top])
    else:
        print(coverage_report.coverage_text(coverage, minimal, only_minimal, request.top))


def _while_minimising(listener: ProgressListener) -> bool:
    """Show that the work goes on, and return that it is not cancelled."""
    listener.stage(tr("Looking for a smallest set"))
    return False


def _print_fumen(coverage: Coverage, places: Sequence[int]) -> None:
    if not places:
        raise InputError(tr("there is no solution, so there is no fumen to print"))
    if len(places) > MAX_PAGES:
        raise InputError(
            tr(
                "there are {count:,} solutions, and a fumen has at most {limit:,} pages; "
                "add --top or --minimal",
                count=len(places),
                limit=MAX_PAGES,
            )
        )
    print(coverage_report.paths_fumen(coverage, places))
