"""The convert command."""

import json
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated, NamedTuple

from tetris_core.errors import InputError, unknown, warn
from tetris_core.game.well import board_rows
from tetris_core.translation import tr, translatable
from tetris_lab.cli import output, progress
from tetris_lab.cli.inputs import Input, RoundNumber, Seat, read_content
from tetris_lab.cli.options import SEARCH, WELL, Flags, takes
from tetris_lab.cli.parser import Option
from tetris_lab.cli.saving import STDOUT, refuse_stdout, save
from tetris_lab.cli.settings import player_from, usual_strategy
from tetris_lab.formats import gif
from tetris_lab.formats.convert import FUMEN_LIMIT, as_game, as_pages, as_replay
from tetris_lab.formats.fumen import encode_fumen
from tetris_lab.formats.json_pages import page_as_json
from tetris_lab.replay.record import MoveLimit
from tetris_lab.replay.writing import replay_text
from tetris_play.agents.factory import make_local_agent

_FORMATS = ("json", "fumen", "replay", "board", "gif")
_GIF = Path("game.gif")
_THEMES = ("dark", "light")
_TOO_LONG_FOR_A_GIF = translatable(
    "{origin} is too long for one GIF: choose a stretch with --first and --last"
)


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
