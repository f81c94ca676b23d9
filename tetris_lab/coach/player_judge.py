"""A user's player or a bot as the judge. Its scores have no known scale, so it grades nothing."""

from tetris_core.candidate import Candidate, Navigator
from tetris_core.decision import Decision
from tetris_core.errors import SearchCancelledError, TetrisError
from tetris_core.explain.names import move_in_brief, number_text
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.translation import join_sentences, tr
from tetris_lab.coach.exemptions import Excuse, Hindsight
from tetris_lab.coach.review import AGREES, DIFFERS, UNJUDGED, Opinion, Verdict
from tetris_play.agents.search import SearchAgent

_BOT_FAILURES = 3  # each may be a long wait, so after these a bot is not asked again


class PlayerJudge:
    def __init__(self, searcher: SearchAgent) -> None:
        self._searcher = searcher
        self._failures: list[str] = []

    def verdict(self, seen: Snapshot, step: Step, hindsight: Hindsight, excuse: Excuse | None) -> Verdict:
        """Whether it would have made the move, or why it cannot say. It faults none, so it excuses none."""
        config = self._searcher.config
        lines = seen.play(step).clear.lines
        played = Candidate(*step, lines, 0.0, {}, (), (), Navigator(seen))
        decision = self._decide(seen)
        if isinstance(decision, str):
            return Verdict(seen.stack, played, played, 0.0, 1, config, opinion=Opinion(UNJUDGED, decision))
        best = decision.candidates[0]
        played = next((each for each in decision.candidates if _fills_like(each.step, step)), played)
        opinion = _opinion(config.shown_name, played, best)
        return Verdict(seen.stack, played, best, 0.0, 1, config, opinion=opinion)

    def _decide(self, seen: Snapshot) -> Decision | str:
        """Its decision, or why there is none."""
        config = self._searcher.config
        if config.bot and len(self._failures) >= _BOT_FAILURES:
            return self._failures[-1]
        try:
            *_, decision = self._searcher.decisions(seen, timed=False)
        except SearchCancelledError:
            raise
        except TetrisError as error:
            self._failures.append(str(error))
            return str(error)
        # A bot gives no scores, so a move with one is from the search that stands in for it.
        if not decision.best or (config.bot and decision.best.terms):
            return tr("{player} gave no move that can be played here.", player=config.shown_name)
        return decision


def _fills_like(first: Step, second: Step) -> bool:
    """A player is offered each set of cells once, in whichever rotation and spin."""
    return (first.hold, first.placement.bits) == (second.hold, second.placement.bits)


def _opinion(player: str, played: Candidate, best: Candidate) -> Opinion:
    if played is best:
        return Opinion(AGREES, tr("{player} would play this too.", player=player))
    choice = tr("{player} would play {move}.", player=player, move=move_in_brief(best))
    if not best.terms:
        return Opinion(DIFFERS, choice)
    if not played.terms:
        return Opinion(DIFFERS, join_sentences((choice, tr("It gave the played move no finite score."))))
    if played.score == best.score:
        return Opinion(AGREES, join_sentences((choice, tr("It scores the played move the same."))))
    texts = [number_text(each.score) for each in (best, played)]
    if texts[0] == texts[1]:
        texts = [repr(each.score) for each in (best, played)]
    scores = tr("It scores that move {best}, and the played one {played}.", best=texts[0], played=texts[1])
    return Opinion(DIFFERS, join_sentences((choice, scores)))
