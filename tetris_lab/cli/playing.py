"""The commands in which the AI plays one game: play and tbp."""

import sys
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from tetris_core.errors import InputError, whole_number
from tetris_core.rules import make_rules
from tetris_core.system.processes import reserve_stdout
from tetris_core.translation import tr
from tetris_kernels.availability import require_kernels
from tetris_lab.cli import output, progress
from tetris_lab.cli.options import GAME, SEARCH, STRATEGY_OPTIONS, Flags, takes
from tetris_lab.cli.parser import INTERRUPTED, Option
from tetris_lab.cli.saving import STDOUT, check_outputs, save
from tetris_lab.cli.settings import player_from, spec_from
from tetris_lab.cli.stdout import StdoutError
from tetris_lab.measure.task_player import naming_the_move
from tetris_lab.replay.record import MAX_MOVES, Recorder
from tetris_lab.replay.writing import replay_text
from tetris_model import BoardData
from tetris_play.agents.factory import make_local_agent

_PLAY_CAP = 10_000
_PLAYED = Path("game.replay")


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


@takes(*SEARCH)
def tbp(
    flags: Flags,
    strategy: Annotated[str, Option(help="A strategy, FILE.py, random or bot:COMMAND.")] = "attacker",
    budget_ms: Annotated[int, Option(help="The longest to think about one move, past depth 2.")] = 200,
    cpu_time: Annotated[
        bool, Option("--cpu-time", help="Make the budget a mean CPU time, for matches on a busy machine.")
    ] = False,
) -> None:
    from tetris_play.tbp_bot import Bot  # slow to import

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
