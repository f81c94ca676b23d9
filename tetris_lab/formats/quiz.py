"""Fumen's way to give a queue: a comment `#Q=[hold](current)rest`, which each page's move uses up."""

import re
from functools import lru_cache
from typing import NamedTuple

from tetris_core.game.step import swap_hold
from tetris_core.rules.pieces import Piece, parse_queue, queue_text

_QUIZ = re.compile(r"#Q=\s*\[([IOTSZJL]?)\]\s*\(([IOTSZJL]?)\)([IOTSZJL\s]*)(.*)", re.DOTALL)
_IN_REACH = 3  # a move uses two pieces of the queue at most, and the third is then the current one


class Quiz(NamedTuple):
    queue: tuple[Piece, ...]  # the current piece first
    hold: Piece | None = None
    remark: str = ""  # whatever follows the pieces

    @property
    def comment(self) -> str:
        """The quiz as a comment. Once its pieces are used up, that is the words after its semicolon."""
        if not (self.queue or self.hold):
            return self.remark.removeprefix(";")
        letters = queue_text(self.queue)
        return f"#Q=[{self.hold.name if self.hold else ''}]({letters[:1]}){letters[1:]}{self.remark}"

    def after(self, piece: Piece) -> "Quiz":
        """Return the quiz once the piece is played. One that no hold can bring leaves it as it is."""
        for queue, hold in ((self.queue, self.hold), swap_hold(self.queue, self.hold)):
            if queue == (piece,) and hold:  # the held piece is the last to play
                return Quiz((hold,), None, self.remark)
            if queue[:1] == (piece,):
                return Quiz(queue[1:], hold, self.remark)
        return self


def read_quiz(comment: str, most: int | None = None) -> Quiz | None:
    """Return the comment's quiz, if it has one. Pieces past the first `most` stay letters, in its remark."""
    found = _QUIZ.match(comment)
    if not found:
        return None
    letters = found[2] + "".join(found[3].split())
    queue = parse_queue(letters[:most])
    return Quiz(queue, Piece[found[1]] if found[1] else None, letters[len(queue) :] + found[4])


@lru_cache(maxsize=16)  # thousands of pages can inherit one long comment
def next_comment(comment: str, played: Piece | None) -> str:
    """Return what the next page says, unless it has a comment of its own."""
    quiz = read_quiz(comment, _IN_REACH)
    return quiz.after(played).comment if quiz and played else comment
