"""The positions that one screen hands to another: to the editor, and to the Search view."""

from typing import NamedTuple

from tetris_core.game import bitboard
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.state import GameState
from tetris_core.rules import make_rules
from tetris_core.translation import join_phrases, tr, tr_count
from tetris_lab.coach.review import Verdict, late_rows_text
from tetris_play.agents.config import AgentConfig


class SearchSubject(NamedTuple):
    snapshot: Snapshot
    title: str
    judge: AgentConfig | None = None  # None: the player of the settings
    played: Step | None = None  # in a reviewed game
    verdict: Verdict | None = None  # on that move; the judge's tree then holds the verdict's own scores

    @classmethod
    def of_verdict(cls, verdict: Verdict, title: str) -> "SearchSubject":
        return cls(verdict.best.position, title, verdict.judge, verdict.played.step, verdict)


class GamePosition(NamedTuple):
    state: GameState  # with all its pending garbage, and the pieces to come
    seen: Snapshot  # what the judge is told
    judge: AgentConfig

    @property
    def circumstances(self) -> str:
        """What counts for the judge, and cannot be seen on the board."""
        seen = self.seen
        mode = seen.rules.game_mode
        parts = [tr(mode.title)]
        if mode.garbage_to_dig:
            rows = seen.garbage_left
            parts.append(tr_count("{count:,} garbage row left", "{count:,} garbage rows left", rows))
        elif mode.lines:
            parts.append(tr_count("{count:,} line left", "{count:,} lines left", mode.lines - seen.lines))
        if seen.incoming:
            parts.append(tr_count("{count:,} row incoming", "{count:,} rows incoming", seen.incoming))
        if seen.multiplier > 1:
            parts.append(tr("margin time ×{multiplier:.2f}", multiplier=seen.multiplier))
        counted = tr("As in its game: {circumstances}", circumstances=join_phrases(parts))
        return "\n".join(filter(None, (counted, late_rows_text(self.state.incoming - seen.incoming))))

    def played_to(self, state: GameState) -> "GamePosition | None":
        """The game after moves in the sandbox, which has no goal. None once they have reached this one's."""
        rules = self.seen.rules
        seen = state.snapshot()._replace(
            rules=rules, garbage_to_come=self.seen.garbage_to_come, multiplier=self.seen.multiplier
        )
        if 0 < rules.line_goal <= seen.lines or (rules.game_mode.garbage_to_dig and not seen.garbage_rows):
            return None
        return self._replace(state=self.with_goal(state), seen=seen)

    def with_goal(self, state: GameState) -> GameState:
        """A state of the sandbox, back in this game's mode."""
        own = self.state
        return state.copy(
            rules=make_rules(state.rules, mode=own.rules.mode),
            garbage_to_come=own.garbage_to_come,
            given_holes=own.given_holes,
            given_refill=own.given_refill,
        )

    def in_its_game(self, edited: Snapshot) -> Snapshot:
        """The editor's board, queue and hold, at this moment of the game."""
        seen = self.seen
        rules = make_rules(seen.rules, height=edited.rules.height, previews=edited.rules.previews)
        return seen._replace(
            rules=rules,
            stack=edited.stack,
            active=edited.active,
            queue=edited.queue,
            hold=edited.hold,
            hold_spent=edited.hold_spent,
            back_to_back=edited.back_to_back,
            bag=seen.bag if edited.queue == seen.queue else edited.bag,
            garbage_rows=min(seen.garbage_rows, bitboard.stack_height(edited.stack)),
        )
