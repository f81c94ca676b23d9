"""Commands about one game: play, convert and tbp."""

import json
import sys
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

from tetris_core.errors import InputError, unknown, warn, whole_number
from tetris_core.game.well import board_rows
from tetris_core.rules import make_rules
from tetris_core.system.processes import reserve_stdout
from tetris_core.translation import tr, translatable
from tetris_kernels.availability import require_kernels
from tetris_lab.cli import output, progress
from tetris_lab.cli.options import GAME, SEARCH, STRATEGY_OPTIONS, WELL, Flags, takes
from tetris_lab.cli.parser import INTERRUPTED, Argument, Option
from tetris_lab.cli.saving import STDOUT, check_outputs, refuse_stdout, save
from tetris_lab.cli.settings import player_from, spec_from, usual_strategy
from tetris_lab.cli.stdout import StdoutError
from tetris_lab.formats import detect, gif
from tetris_lab.formats.convert import FUMEN_LIMIT, as_game, as_pages, as_replay
from tetris_lab.formats.fumen import Page, encode_fumen
from tetris_lab.formats.json_pages import page_as_json
from tetris_lab.measure.task_player import naming_the_move
from tetris_lab.replay.record import MAX_MOVES, MoveLimit, Recorder, Replay
from tetris_lab.replay.writing import replay_text
from tetris_model import BoardData
from tetris_play.agents.factory import make_local_agent
from tetris_play.tbp_bot import Bot

_PLAY_CAP = 10_000
_PLAYED = Path("game.replay")
_FORMATS = ("json", "fumen", "replay", "board", "gif")
_GIF = Path("game.gif")
_THEMES = ("dark", "light")
_TOO_LONG_FOR_A_GIF = translatable(
    "{origin} is too long for one GIF: choose a stretch with --first and --last"
)
Input = Annotated[
    str,
    Argument(
        metavar="SOURCE",
        help="A replay (ours, TETR.IO's, Jstris's or NestrisChamps's), board or fumen file; a screenshot; "
        "a fumen itself; or - for stdin.",
    ),
]
RoundNumber = Annotated[
    int | None,
    Option(
        "--round",
        min=1,
        help="The round of a match, or the game of an .ngf file. [default: the first that opens]",
    ),
]
Seat = Annotated[int, Option(min=1, max=2, help="The board of a round to follow.")]


def read_content(
    flags: Flags,
    argument: str,
    limit: MoveLimit | None = None,
    out: Path | None = None,
    round_number: int | None = None,
    seat: int = 1,
) -> tuple[Replay | list[Page], str]:
    text, name = detect.read_input(argument, flags.rule_settings.get("width"))
    check_outputs(flags, out)  # before a long replay's moves are checked
    return detect.parse_input(text, name, round_number, seat, limit=limit, **flags.rule_settings), name


def page_index(content: Replay | list[Page], page: int) -> int:
    """Return the index of --page, which counts a fumen's pages or a replay's positions from 1."""
    pages = len(content) if isinstance(content, list) else len(content.moves) + 1
    return whole_number("page", page, 1, pages) - 1


@takes("strategy", *SEARCH, *STRATEGY_OPTIONS, "node_budget", "bot", "think_ms", *GAME, "json")
def play(
    flags: Flags,
    out: Annotated[
        Path | None,
        Option(help=f"The replay to write; - for stdout. [default: {_PLAYED}; an earlier one is kept]"),
    ] = None,
) -> None:
    spec = spec_from(flags)
    if out == STDOUT and flags.json:
        raise InputError(tr("--json and --out - both want stdout; give --out a file"))
    check_outputs(flags, out or _PLAYED)
    whole_number("max-pieces", spec.max_pieces or 0, 0, MAX_MOVES)
    limit = min(spec.piece_limit, _PLAY_CAP if spec.max_pieces is None else MAX_MOVES)
    model = BoardData(spec.rules, spec.seed)
    recorder = Recorder(model, MAX_MOVES)
    interrupted = True
    progress.ensure_search(spec.player, spec.rules)
    with (
        progress.watching() as listener,
        closing(make_local_agent(spec.player)) as agent,
        suppress(KeyboardInterrupt),
        naming_the_move(model, spec.seed),
    ):
        # Python plays one move at a time, so that an error or Ctrl-C finds the model at that very move.
        one_by_one = iter(lambda: agent.play_one(model) if model.pieces < limit else [], [])
        for _ in agent.play_on(model, limit) if agent.plays_in_kernels else one_by_one:
            listener.stage(tr("{pieces:,} pieces", pieces=model.pieces), model.pieces, limit)
        interrupted = False
        if spec.max_pieces is None and model.pieces == _PLAY_CAP:
            listener.note(
                tr("The game was capped at {limit:,} pieces: set --max-pieces (0 for no cap).", limit=limit)
            )
        if spec.max_pieces == 0 and model.pieces == MAX_MOVES:
            listener.note(
                tr("The game was stopped at {limit:,} pieces, all that a replay holds.", limit=limit)
            )
    text = replay_text(recorder.replay(f"AI: {spec.player.name}"))
    if out == STDOUT:
        sys.stdout.write(text)
    else:
        saved = save(flags, out or _PLAYED, text, keep_earlier=out is None)
        totals = {name: getattr(model, name) for name in ("pieces", "lines", "score", "attack", "ending")}
        totals["out"] = saved and str(saved)
        if flags.json:
            output.print_json(spec.settings() | totals)
        elif saved:
            print(tr("{totals}. Saved as {out}.", totals=output.totals_text(totals), out=totals["out"]))
    if interrupted:
        sys.exit(INTERRUPTED)


class _GifOptions(NamedTuple):
    first: int = 1
    last: int | None = None
    speed: float = gif.USUAL_SPEED
    theme: str = _THEMES[0]
    overlay: bool = True


def _save_gif(
    flags: Flags, file: str, out: Path | None, round_number: int | None, seat: int, options: _GifOptions
) -> None:
    first, last, speed, theme, overlay = options
    refuse_stdout(out=out)
    gif.require_painter()
    if theme not in _THEMES:
        raise InputError(unknown(tr("theme"), theme, _THEMES))
    gif.check_stretch(first, last or first)
    player = player_from(flags)
    # The moves of a match's second seat are counted once they have been read.
    limit = None if last or seat > 1 else MoveLimit(first - 1 + gif.MAX_PIECES, _TOO_LONG_FOR_A_GIF)
    replay = as_game(
        *read_content(flags, file, limit, out or _GIF, round_number, seat), **flags.rule_settings
    )
    last = last or len(replay.moves)
    request = gif.GifRequest(gif.clip_of(replay, first, last, speed, theme), overlay)
    if overlay:
        if flags.strategy is None:
            player = player_from(flags, usual_strategy(request.game_rules))
        player.strategy.check_rules(request.game_rules)
        progress.ensure_search(player, request.game_rules)
    with progress.watching() as listener, closing(make_local_agent(player)) as agent:
        for answer in agent.think(request):
            if isinstance(answer, float):
                listener.stage(tr("Drawing the GIF…"), answer)
    assert not isinstance(answer, float)
    for warning in answer.warnings:
        warn(warning)
    saved = save(flags, out or _GIF, answer.value, keep_earlier=out is None)
    if flags.json:
        output.print_json({"first": first, "last": last, "out": saved and str(saved)})
    elif saved:
        print(tr("Saved as {path}", path=saved), file=sys.stderr)


@takes(*WELL, "json", "strategy", *SEARCH)
def convert(
    flags: Flags,
    file: Input,
    to: Annotated[str, Option(help=f"One of: {', '.join(_FORMATS)}.")] = "json",
    out: Annotated[
        Path | None,
        Option(help=f"The file to write. [default: -, which is stdout; or {_GIF}, keeping an earlier one]"),
    ] = None,
    round_number: RoundNumber = None,
    seat: Seat = 1,
    first: Annotated[int, Option(min=1, help="A GIF's first piece.")] = 1,
    last: Annotated[int | None, Option(min=1, help="A GIF's last piece. [default: the game's last]")] = None,
    speed: Annotated[float, Option(help="A GIF's pieces a second.")] = gif.USUAL_SPEED,
    theme: Annotated[str, Option(help=f"A GIF's colours: {' or '.join(_THEMES)}.")] = _THEMES[0],
    overlay: Annotated[bool, Option(help="Whether a GIF shows the moves and reasons of --strategy.")] = True,
) -> None:
    if to not in _FORMATS:
        raise InputError(unknown(tr("format"), to, _FORMATS))
    options = _GifOptions(first, last, speed, theme, overlay)
    if to == "gif":
        _save_gif(flags, file, out, round_number, seat, options)
        return
    if options != _GifOptions() or any((flags.strategy, flags.depth, flags.beam, flags.straight_only)):
        raise InputError(tr("the flags for a stretch, its look and its overlay need --to gif"))
    content, name = read_content(flags, file, FUMEN_LIMIT if to == "fumen" else None, out, round_number, seat)
    if to == "replay":
        text = replay_text(as_replay(content, name, **flags.rule_settings))
    elif to == "board":
        if isinstance(content, list) and (len(content) > 1 or content[0].placement):
            warn(tr("only the first page's board is written, without its piece; --to json has it all"))
        cells = content[0].cells if isinstance(content, list) else content.game_at(len(content.moves)).cells
        text = "".join(f"{row}\n" for row in board_rows(cells))
    else:
        pages = as_pages(content)
        text = (encode_fumen(pages) if to == "fumen" else json.dumps(list(map(page_as_json, pages)))) + "\n"
    if flags.json and to != "json":
        text = json.dumps({to: text.strip() if to == "fumen" else text}) + "\n"
    if out is None or out == STDOUT:
        sys.stdout.write(text)
    else:
        save(flags, out, text)


@takes(*SEARCH)
def tbp(
    flags: Flags,
    strategy: Annotated[str, Option(help="A strategy, FILE.py, random or bot:COMMAND.")] = "attacker",
    budget_ms: Annotated[int, Option(help="The longest to think about one move, past depth 2.")] = 200,
    cpu_time: Annotated[
        bool, Option("--cpu-time", help="Make the budget a mean CPU time, for matches on a busy machine.")
    ] = False,
) -> None:
    player = replace(player_from(flags, strategy), budget_ms=budget_ms, budget_is_cpu=cpu_time)
    require_kernels()
    prepare = partial(progress.ensure_search, player, make_rules("modern"))
    try:
        with reserve_stdout() as replies:
            Bot(player, replies, prepare).serve(sys.stdin.buffer)
    except BrokenPipeError:
        pass  # the front end has gone, which ends any bot
    except OSError as error:
        raise StdoutError(error) from None
