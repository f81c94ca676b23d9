"""Turns positions, fumen pages and replays into each other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from tetris_core.errors import IllegalMoveError, InputError, TetrisError
from tetris_core.game.well import EMPTY, board_rows, stack_of, width_of, without_full_rows
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.pieces import Piece, queue_text
from tetris_core.system.decoding import at_page
from tetris_core.translation import tr, translatable
from tetris_lab.formats.fumen import MAX_PAGES, Page, Quiz, encode_fumen, lowered, read_quiz
from tetris_lab.replay.reading import last_step, with_best_spin
from tetris_lab.replay.record import MoveLimit, Recorder, Replay
from tetris_model import BoardData

_PAGES_A_STEP = 32
FUMEN_LIMIT = MoveLimit(
    MAX_PAGES, translatable("{origin} has too many moves: a fumen can have at most {limit:,} pages")
)


class BoardSetup(NamedTuple):
    cells: bytes = EMPTY
    queue: tuple[Piece, ...] = ()  # the current piece first
    hold: Piece | None = None

    def game(self, rules: Rules, seed: int | None = None) -> BoardData:
        """Return a game that starts here. The seed's pieces follow the queue."""
        model = BoardData.from_text("\n".join(board_rows(self.cells)), queue_text(self.queue), rules, seed)
        model.hold = self.hold if rules.rule_set.has_hold else None
        return model

    def to_fumen(self) -> str:
        return encode_fumen([Page(self.cells, comment=Quiz(self.queue, self.hold).comment)])


def position_of(model: BoardData) -> BoardSetup:
    return BoardSetup(model.cells, (model.active.piece, *model.previews) if model.active else (), model.hold)


def as_pages(content: Replay | list[Page]) -> list[Page]:
    if isinstance(content, list):
        return content
    pages = [Page(model.cells, move.placement) for model, move in content.walk()]
    return pages or [Page(content.start.cells)]


def as_position(pages: Sequence[Page], number: int = 0) -> BoardSetup:
    """Return a page's position. Its queue is its quiz, or else the moves from that page on."""
    page = pages[number]
    cells = without_full_rows(page.cells)
    if quiz := read_quiz(page.comment):
        return BoardSetup(cells, quiz.queue, quiz.hold)
    queue = tuple(each.move.piece for each in pages[number:] if each.move)
    return BoardSetup(cells, queue or ((page.placement.piece,) if page.placement else ()))


def as_replay(content: Replay | list[Page], origin: str, **settings: Any) -> Replay:
    """Return the game that the pages are: under modern rules, unless `settings` say otherwise."""
    return content if isinstance(content, Replay) else last_step(replay_in_steps(content, origin, **settings))


def as_game(content: Replay | list[Page], origin: str, **settings: Any) -> Replay:
    """As `as_replay`, but a position is refused."""
    if isinstance(content, list):
        require_moves(content, origin)
    return as_replay(content, origin, **settings)


def require_moves(pages: list[Page], origin: str) -> None:
    if not any(page.move for page in pages):
        raise InputError(
            tr(
                "{origin} has no moves, so it is a position and no game. "
                "Open it in Position, or with `tetris-lab analyze`.",
                origin=origin,
            )
        )


def game_in(pages: list[Page], origin: str) -> Replay | None:
    """Return the game that the pages are, or None if they do not follow from each other by moves."""
    try:
        return as_game(pages, origin) if len(pages) > 1 else None  # one page is a position with its piece
    except TetrisError:
        return None


def replay_in_steps(pages: list[Page], origin: str, **settings: Any) -> Iterator[float | Replay]:
    """Yield the share of the moves checked so far, and at last the replay. Each move must be legal."""
    rules = make_rules(
        settings.pop("rules", None) or "modern", **settings | {"width": width_of(pages[0].cells)}
    )
    try:
        yield from _replayed(pages, origin, rules)
    except IllegalMoveError:
        if settings.get("half_turns") is not None:
            raise
        yield from _replayed(pages, origin, make_rules(rules, half_turns=True))


def _replayed(pages: list[Page], origin: str, rules: Rules) -> Iterator[float | Replay]:
    moves = [(number, page, page.move) for number, page in enumerate(pages, 1) if page.move]
    start = without_full_rows((moves[0][1] if moves else pages[0]).cells)
    position = BoardSetup(start, tuple(at.piece for _, _, at in moves))
    model = position.game(rules, seed=0)
    recorder = Recorder(model)
    for number, page, at in moves:
        if number % _PAGES_A_STEP == 0:
            yield number / len(pages)
        with at_page(origin, number):
            if stack_of(without_full_rows(page.cells)) != model.stack:
                raise IllegalMoveError(
                    tr("its board is not what the pages before it leave, so this is no one game")
                )
            model.place(with_best_spin(model, lowered(at, page.cells)))
    comments = [page.comment for page in pages if page.comment]
    quizzes_played_on = {page.next_comment for page in pages if page.next_comment != page.comment}
    comments = [comment for comment in dict.fromkeys(comments) if comment not in quizzes_played_on]
    yield replace(recorder.replay(), fixed_queue=position.queue, comments=comments, ending="")
