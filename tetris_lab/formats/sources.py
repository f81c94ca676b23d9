"""Board text, fumen or a replay, told apart and turned into each other."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from tetris_core.errors import IllegalMoveError, InputError
from tetris_core.game.pieces import ROWS, Piece, parse_queue, queue_text
from tetris_core.game.well import EMPTY, Well, board_rows, stack_of
from tetris_core.rules import MAX_HEIGHT, Rules, make_rules
from tetris_core.text.board import parse_board
from tetris_core.text.decoding import decode
from tetris_core.text.files import MEGABYTE, is_file, read_text
from tetris_lab.formats.fumen import Page, decode_fumen, encode_fumen, is_fumen
from tetris_lab.replay import Recorder, Replay, parse_replay
from tetris_lab.replay.reading import MAX_BYTES, with_best_spin
from tetris_model import BoardData

# A quiz is fumen's way to give a queue: the hold, the current piece, and the rest.
_QUIZ = re.compile(r"#Q=\[([IOTSZJL]?)\]\(([IOTSZJL]?)\)([IOTSZJL]*)")
_REPLAY_SIGNS = re.compile(
    r"""(?im)replay_format|\bpiece\b.{1,60}\brot|\brot.{1,60}\bpiece\b|^\d\.\d+e\+\d\d\W|^\W{0,9}\d+(?:[.,]0+)?\W{1,20}(?:[IOTSZJL]\W{1,20}\d|[1-7](?:\W{1,20}\d+){3}\W{0,9}$)"""
)


class Position(NamedTuple):
    cells: bytes = EMPTY
    queue: tuple[Piece, ...] = ()  # the current piece first
    hold: Piece | None = None

    def game(self, rules: Rules, seed: int | None = None) -> BoardData:
        """The seed's pieces follow the queue."""
        model = BoardData.from_text("\n".join(board_rows(self.cells)), queue_text(self.queue), rules, seed)
        model.hold = self.hold if rules.traits.has_hold else None
        return model

    def to_fumen(self) -> str:
        letters, hold = queue_text(self.queue), self.hold.name if self.hold else ""
        return encode_fumen(
            [Page(self.cells, comment=f"#Q=[{hold}]({letters[:1]}){letters[1:]}" * bool(letters or hold))]
        )


def position_of(model: BoardData) -> Position:
    return Position(model.cells, (model.active.piece, *model.previews) if model.active else (), model.hold)


def read_source(argument: str) -> tuple[str, str]:
    """The text and the name of a command's source: a file, - for stdin, or a fumen or board itself."""
    if argument == "-":
        return decode(sys.stdin.buffer.read(MAX_BYTES)), "the input"
    if is_fumen(argument) and not is_file(argument):
        return argument, "the fumen"
    if re.fullmatch(r"(?:[.#IOTSZJL]{10}\s*)+", argument) and not is_file(argument):
        return "\n".join(argument.split()), "the board"
    return read_text(argument, MAX_BYTES), argument


def is_replay(text: str) -> bool:
    return bool(_REPLAY_SIGNS.search(text[:20_000]))


def parse_source(text: str, source: str, **defaults: Any) -> Replay | list[Page]:
    """`defaults` are `rules` and its settings, for a source that does not give them."""
    if is_replay(text) or source.lower().endswith(".replay"):
        return parse_replay(text, source, **defaults)
    if len(text) > MEGABYTE:
        raise InputError(f"{source} is larger than the limit of 1 MB for a board or a fumen")
    if is_fumen(text):
        return decode_fumen(text, source)
    return [Page(parse_board(text, defaults.get("height") or ROWS, source))]


def as_pages(content: Replay | list[Page]) -> list[Page]:
    if isinstance(content, list):
        return content
    return [Page(model.cells, move.placement) for model, move in content.walk()] or [
        Page(content.start.cells)
    ]


def as_position(pages: Sequence[Page], number: int = 0) -> Position:
    """The queue is the page's quiz if it starts one, or else the pieces from that page on."""
    page, well = pages[number], Well(pages[number].cells)
    well.lock(Piece.I, ())  # a fumen may show full rows that are about to clear
    quiz = _QUIZ.match(page.comment)
    if quiz and (number == 0 or pages[number - 1].comment != page.comment):
        return Position(
            bytes(well.cells), parse_queue(quiz[2] + quiz[3]), Piece[quiz[1]] if quiz[1] else None
        )
    return Position(
        bytes(well.cells), tuple(each.placement.piece for each in pages[number:] if each.placement)
    )


def parse_position(text: str, source: str) -> Position:
    """The first position of any source, in a well as high as there is."""
    return as_position(as_pages(parse_source(text, source, height=MAX_HEIGHT)))


def as_replay(content: Replay | list[Page], source: str, **settings: Any) -> Replay:
    """Pages must follow from each other by legal moves: under modern rules, unless told otherwise."""
    if isinstance(content, Replay):
        return content
    moves = [(number, page, page.placement) for number, page in enumerate(content, 1) if page.placement]
    position = as_position([page._replace(comment="") for page in content], moves[0][0] - 1 if moves else 0)
    model = position.game(make_rules(settings.pop("rules", None) or "modern", **settings), seed=0)
    recorder = Recorder(model)
    for number, page, at in moves:
        try:
            if stack_of(page.cells) != model.stack:
                raise IllegalMoveError(
                    "its board is not what the pages before it leave, so this is no one game"
                )
            model.place(with_best_spin(model, at))
        except IllegalMoveError as error:
            raise IllegalMoveError(f"{source}, page {number}: {error}") from None
    replay = recorder.replay()
    comments = list(dict.fromkeys(page.comment for page in content if page.comment))
    return replace(replay, typed=position.queue, comments=comments, ending="")
