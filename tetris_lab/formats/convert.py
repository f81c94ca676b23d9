"""Turns positions, fumen pages and replays into each other."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from tetris_core.errors import IllegalMoveError
from tetris_core.game.pieces import Piece, parse_queue, queue_text
from tetris_core.game.well import EMPTY, Well, board_rows, stack_of
from tetris_core.rules import MAX_HEIGHT, Rules, make_rules
from tetris_core.translation import tr
from tetris_lab.formats.detect import parse_input
from tetris_lab.formats.fumen import Page, encode_fumen
from tetris_lab.places import at_page
from tetris_lab.replay import Recorder, Replay
from tetris_lab.replay.reading import with_best_spin
from tetris_model import BoardData

# A quiz is fumen's way to give a queue: the hold, the current piece, and the rest.
_QUIZ = re.compile(r"#Q=\[([IOTSZJL]?)\]\(([IOTSZJL]?)\)([IOTSZJL]*)")


class BoardSetup(NamedTuple):
    cells: bytes = EMPTY
    queue: tuple[Piece, ...] = ()  # the current piece first
    hold: Piece | None = None

    def game(self, rules: Rules, seed: int | None = None) -> BoardData:
        """The seed's pieces follow the queue."""
        model = BoardData.from_text("\n".join(board_rows(self.cells)), queue_text(self.queue), rules, seed)
        model.hold = self.hold if rules.traits.has_hold else None
        return model

    def to_fumen(self) -> str:
        letters = queue_text(self.queue)
        hold = self.hold.name if self.hold else ""
        quiz = f"#Q=[{hold}]({letters[:1]}){letters[1:]}" if letters or hold else ""
        return encode_fumen([Page(self.cells, comment=quiz)])


def position_of(model: BoardData) -> BoardSetup:
    return BoardSetup(model.cells, (model.active.piece, *model.previews) if model.active else (), model.hold)


def as_pages(content: Replay | list[Page]) -> list[Page]:
    if isinstance(content, list):
        return content
    return [Page(model.cells, move.placement) for model, move in content.walk()] or [
        Page(content.start.cells)
    ]


def as_position(pages: Sequence[Page], number: int = 0) -> BoardSetup:
    """The queue is the page's quiz if it starts one, or else the pieces from that page on."""
    page = pages[number]
    well = Well(page.cells)
    well.lock(Piece.I, ())  # a fumen may show full rows that are about to clear
    quiz = _QUIZ.match(page.comment)
    if quiz and (number == 0 or pages[number - 1].comment != page.comment):
        return BoardSetup(
            bytes(well.cells), parse_queue(quiz[2] + quiz[3]), Piece[quiz[1]] if quiz[1] else None
        )
    return BoardSetup(
        bytes(well.cells), tuple(each.placement.piece for each in pages[number:] if each.placement)
    )


def parse_position(text: str, origin: str) -> BoardSetup:
    """The first position of any input, in a well as high as there is."""
    return as_position(as_pages(parse_input(text, origin, height=MAX_HEIGHT)))


def as_replay(content: Replay | list[Page], origin: str, **settings: Any) -> Replay:
    """Pages must follow from each other by legal moves: under modern rules, unless told otherwise."""
    if isinstance(content, Replay):
        return content
    moves = [(number, page, page.placement) for number, page in enumerate(content, 1) if page.placement]
    position = as_position([page._replace(comment="") for page in content], moves[0][0] - 1 if moves else 0)
    model = position.game(make_rules(settings.pop("rules", None) or "modern", **settings), seed=0)
    recorder = Recorder(model)
    for number, page, at in moves:
        with at_page(origin, number):
            if stack_of(page.cells) != model.stack:
                raise IllegalMoveError(
                    tr("its board is not what the pages before it leave, so this is no one game")
                )
            model.place(with_best_spin(model, at))
    replay = recorder.replay()
    comments = list(dict.fromkeys(page.comment for page in content if page.comment))
    return replace(replay, fixed_queue=position.queue, comments=comments, ending="")
