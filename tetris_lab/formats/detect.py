"""Tells board text, a fumen, a picture and the kinds of replay apart, and reads whichever it is.

The readers of pictures and of other games' replays are imported when they are needed, for a quick start.
"""

import re
import sys
from collections.abc import Iterator
from typing import Any, TypeGuard

from tetris_core.errors import InputError, whole_number
from tetris_core.rules import make_rules, require_standard_width
from tetris_core.rules.options import MAX_HEIGHT
from tetris_core.rules.pieces import ROWS, STANDARD_WIDTH
from tetris_core.system.decoding import decode, normalized
from tetris_core.system.files import MEGABYTE, StrPath, check_size, is_file, read_bytes
from tetris_core.text import board
from tetris_core.text.stackrabbit import read_request
from tetris_core.translation import tr, translatable
from tetris_lab.formats.convert import as_game, as_pages, replay_in_steps, require_moves
from tetris_lab.formats.fumen import Page, Quiz, decode_fumen
from tetris_lab.formats.fumen_text import is_fumen
from tetris_lab.formats.json_pages import pages_from_json, unwrapped
from tetris_lab.formats.jstris.decoding import is_jstris
from tetris_lab.formats.ngf.decoding import is_ngf
from tetris_lab.formats.tetrio.decoding import is_tetrio
from tetris_lab.replay.reading import MAX_BYTES, last_step, read_in_steps
from tetris_lab.replay.record import Replay

_SNIFFED = 20_000  # characters at the start of a text, which tell its kind
_FRAME = r"^\W{0,9}\d+(?:[.,]0+)?\W{1,20}"  # a row's first cell, which a spreadsheet may write as 1.0
_NUMPY_FLOAT = r"\d\.\d+e\+\d\d"
_REPLAY_SIGNS = (
    r"replay_format",
    r"\bpiece\b.{1,60}\brot",  # the names of the columns
    r"\brot.{1,60}\bpiece\b",
    _FRAME + r"[IOTSZJL]\W{1,20}\d",  # a move with its piece as a letter
    _FRAME + r"[1-7](?:\W{1,20}\d+){3}\W{0,9}$",  # or as a number, and then x, rot and lines_cleared
    rf"^{_NUMPY_FLOAT}(?:\W{{1,3}}{_NUMPY_FLOAT}){{4}}\W{{0,9}}$",  # five columns from numpy.savetxt
)
_ANY_REPLAY_SIGN = re.compile("|".join(_REPLAY_SIGNS), re.IGNORECASE | re.MULTILINE)
_FILE_NAME = re.compile(r"[\w.-]*[a-z][\w.-]*")  # such as "list.jolts", whose letters could be a row's
_FUMEN_SCRAP = re.compile(r"[A-Za-z0-9+/?]*[a-z]\S*")  # a line of a fumen that was broken over several
_JSTRIS_LINK = re.compile(r"\s*(?:https?://)?jstris\.jezevec10\.com/\S*\s*")
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0{4}", re.DOTALL)

Content = str | bytes  # text, or a format that is none: a picture, or a NestrisChamps recording


def read_file(path: StrPath) -> Content:
    return _content_of(read_bytes(path, MAX_BYTES), str(path))


def _content_of(data: bytes, origin: str) -> Content:
    return data if is_picture(data) or is_ngf(data, origin) else decode(data, origin)


def read_input(argument: str, width: int | None = None) -> tuple[Content, str]:
    """Return the content and name of a command's input: a file, - for stdin, or a fumen or board itself."""
    if argument == "-":
        data = sys.stdin.buffer.read(MAX_BYTES + 1)
        check_size(data, MAX_BYTES, tr("the input"))
        return _content_of(data, tr("the input")), tr("the input")
    if not is_file(argument):
        if is_fumen(argument):
            return argument, tr("the fumen")
        if _JSTRIS_LINK.fullmatch(argument):
            return argument, tr("the input")
        if is_jstris(argument):
            return argument, tr("the code")
        if board.has_board(argument, width or STANDARD_WIDTH) and not _FILE_NAME.fullmatch(argument):
            return argument, tr("the board")
    return read_file(argument), argument


def is_picture(content: Content) -> TypeGuard[bytes]:
    return isinstance(content, bytes) and _PICTURE.match(content) is not None


def is_replay(text: Content, origin: str = "") -> bool:
    """Return whether the text, from a file of this name, is meant as a replay: ours or another game's."""
    if isinstance(text, bytes):
        return not is_picture(text)
    if origin.lower().endswith(".replay") or text.startswith("# replay_format:"):
        return True
    if is_jstris(text) or is_tetrio(text, origin) or _JSTRIS_LINK.fullmatch(text):
        return True
    head = text[:_SNIFFED]
    return bool(_ANY_REPLAY_SIGN.search(normalized(head))) and not board.is_mostly_board(head)


def _read_replay_in_steps(
    text: Content, origin: str, round_number: int | None = None, **defaults: Any
) -> Iterator[float | Replay]:
    """Yield the share read so far, again and again, and at last the replay."""
    if is_picture(text):
        raise InputError(
            tr("{origin} is a picture, which holds no game. Open it in Position.", origin=origin)
        )
    if isinstance(text, bytes):
        require_standard_width(make_rules(width=defaults.get("width")), tr("a NestrisChamps recording"))
        from tetris_lab.formats.ngf.reading import read_ngf_in_steps

        return read_ngf_in_steps(text, origin, round_number, defaults.get("limit"))
    if _JSTRIS_LINK.fullmatch(text):
        raise InputError(
            tr(
                "{origin} is a link to Jstris, and a link holds no game; open it and copy the replay code",
                origin=origin,
            )
        )
    if is_tetrio(text, origin):
        require_standard_width(make_rules(width=defaults.get("width")), tr("a TETR.IO replay"))
        from tetris_lab.formats.tetrio.reading import read_tetrio_in_steps

        return read_tetrio_in_steps(text, origin, round_number)
    if is_jstris(text):
        check_size(text, MEGABYTE, origin)
        require_standard_width(make_rules(width=defaults.get("width")), tr("a Jstris replay"))
        from tetris_lab.formats.jstris.playing import read_jstris_in_steps

        return read_jstris_in_steps(text, origin)
    return read_in_steps(unwrapped(text), origin, **defaults)


def load_game(path: StrPath, round_number: int | None = None, seat: int = 1) -> Replay:
    """Read the game in a file of any kind that holds one. Rounds and seats count from 1."""
    return as_game(parse_input(read_file(path), str(path), round_number, seat), str(path))


def parse_input(
    text: Content, origin: str, round_number: int | None = None, seat: int = 1, **defaults: Any
) -> Replay | list[Page]:
    """Read a replay or pages. `defaults` are a `limit`, and `rules` and settings that the text lacks."""
    has_rounds = is_tetrio(text, origin) if isinstance(text, str) else not is_picture(text)
    if not has_rounds and round_number not in (None, 1):
        raise InputError(
            tr("{origin} has no round {number}: it is no match", origin=origin, number=round_number)
        )
    if not is_replay(text, origin):
        _check_seat(seat, has_opponent=False)
        return _parse_pages(text, origin, *map(defaults.get, ("rules", "height", "width")))
    replay = last_step(_read_replay_in_steps(text, origin, round_number, **defaults))
    _check_seat(seat, replay.opponent is not None)
    if seat > 1:
        replay = replay.from_the_other_seat()
    if round_number is None and len(replay.rounds) > 1:
        replay.warn(_round_taken(replay, origin))
    return replay


def _check_seat(seat: int, has_opponent: bool) -> None:
    if whole_number("seat", seat, 1, 2) > 1 and not has_opponent:
        raise InputError(tr("--seat 2 needs a round of a match, and this game has one board"))


def _round_taken(replay: Replay, origin: str) -> str:
    """Say which round of a file was read, and list them all."""
    of_a_match = translatable(
        "{origin} has {count} rounds. This is round {number}, as {player} played it; "
        "`convert` and `review` choose with --round and --seat."
    )
    of_games = translatable(
        "{origin} holds {count} games. This is the first; `convert` and `review` choose with --round."
    )
    lines = [
        tr(
            of_a_match if replay.opponent else of_games,
            origin=origin,
            count=len(replay.rounds),
            number=replay.round_number,
            player=replay.player or tr("unknown"),
        )
    ]
    for number, summary in enumerate(replay.rounds, 1):
        seats = [
            tr("seat {number}: {player}", number=seat, player=player)
            for seat, player in enumerate(summary.players, 1)
        ]
        lines.append(" · ".join([summary.text(number), *seats]))
    return "\n  ".join(lines)


def _parse_pages(
    text: Content,
    origin: str,
    rule_set: str | None = None,
    height: int | None = None,
    width: int | None = None,
) -> list[Page]:
    rules = make_rules(rule_set or "research", height=height, width=width)
    if isinstance(text, bytes):
        from tetris_lab.screenshot.reading import board_in_picture

        return [Page(board_in_picture(text, origin, rules.width))]
    check_size(text, MEGABYTE, origin)
    rows = board.tallest_stack(rules) if height else ROWS
    if pages := pages_from_json(text, rows, origin, rules.width):
        return pages
    if is_fumen(text) and not _has_board_beside_fumens(text, rules.width):
        require_standard_width(rules, tr("a fumen"))
        return decode_fumen(text, origin)
    if request := read_request(text, origin):
        quiz = Quiz(request.queue, None).comment if request.queue else ""
        return [Page(board.request_cells(request, rows, origin), comment=quiz, nes=request.setup)]
    lines = board.clear_height(text, rules.width)
    # In the comment, it reads as solution-finder's option, here and in any fumen that is made of the page.
    return [Page(board.read_board(text, rows, origin, rules.width), comment=f"-c {lines}" if lines else "")]


def _has_board_beside_fumens(text: str, width: int) -> bool:
    """Return whether the fumens are only remarks on a board."""
    lines = (line for line in text.split("\n") if not (is_fumen(line) or _FUMEN_SCRAP.fullmatch(line)))
    return board.has_board("\n".join(lines), width)


def read_game_in_steps(
    text: Content, origin: str, round_number: int | None = None
) -> Iterator[float | Replay]:
    """Yield the share read so far, again and again, and at last the replay."""
    if isinstance(text, bytes):
        yield from _read_replay_in_steps(text, origin, round_number)
        return
    if not is_replay(text, origin) and (is_fumen(text) or board.has_board(text) or text.startswith("[{")):
        pages = _parse_pages(text, origin)
        require_moves(pages, origin)
        yield from replay_in_steps(pages, origin)
        return
    try:
        yield from _read_replay_in_steps(text, origin, round_number)
    except InputError:
        if is_replay(text, origin):
            raise
        raise InputError(
            tr(
                "{origin} holds no game. Review reads this program's replays, those of TETR.IO, Jstris "
                "and NestrisChamps, and fumens of a game (v115@…).",
                origin=origin,
            )
        ) from None


def read_pages(text: Content, origin: str, width: int = STANDARD_WIDTH) -> list[Page]:
    """Return the pages of any text, with their full rows as drawn. Only board text is told its width."""
    if isinstance(text, bytes):
        return as_pages(parse_input(text, origin))
    is_board = not (is_replay(text) or is_fumen(text) or text.startswith("[{"))
    try:
        return as_pages(parse_input(text, origin, height=MAX_HEIGHT, width=width if is_board else None))
    except InputError:
        if len(text) > MEGABYTE or not is_board or board.is_meant_as_a_board(text, width):
            raise  # the place of its slip helps more than a list of formats
        raise InputError(
            tr(
                "{origin} holds no position or game. What can be read is a fumen (v115@…), "
                "board text in rows such as ###....###, a screenshot, a replay of TETR.IO or Jstris, "
                "or this program's own.",
                origin=origin,
            )
        ) from None
