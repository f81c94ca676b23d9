"""Which AI advises in Play, and when a perfect clear or a finish is shown."""

from dataclasses import replace

from tetris_core.decision import Decision
from tetris_core.rules import Rules
from tetris_core.translation import tr_count
from tetris_lab.coach.goals import GOALS, goal_for, hint_player
from tetris_play.agents.config import MAX_BUDGET_MS, AgentConfig
from tetris_play.controllers.ai import AIController
from tetris_play.controllers.clear_finder import Following
from tetris_ui.panels.clear_advice import ClearAdvice
from tetris_ui.profile.game_record import GameRecord
from tetris_ui.profile.settings import Settings


def modes_ai(settings: Settings, rules: Rules, ai_playing: bool) -> AgentConfig | None:
    """The AI that the mode brings, or None where the user's own is to be used.

    It is Review's judge, so Review agrees with its hints. It also plays where there is garbage to dig.
    """
    judge = hint_player(rules)
    own = settings.player
    if judge is None or not settings.hints_follow_mode or (ai_playing and not rules.game_mode.garbage_to_dig):
        return None
    # No time limit cuts it short, or a slow computer would advise otherwise than it reviews.
    return replace(judge, straight_only=own.straight_only, compiled=own.compiled, budget_ms=MAX_BUDGET_MS)


def marks_clears(settings: Settings, record: GameRecord, ai_playing: bool) -> bool:
    """Whether a perfect clear is marked. That is a hint, so by default it stays out of a ranked game."""
    if record.model.rules.rule_set.frames:  # the finder knows nothing of what hands can reach in time
        return False
    if settings.clear_mark != "unranked":
        return settings.clear_mark == "always"
    if not record.ranked:
        return True
    if ai_playing:  # marks that it passes by would only flicker
        return settings.follow_clears
    return settings.hint or record.category != "played"


def plans_followed(settings: Settings, rules: Rules, config: AgentConfig, is_the_modes: bool) -> Following:
    """Which plans overrule the AI. None for a bot or a player's code, nor for straight drops."""
    if config.straight_only or not config.has_depth:  # a plan may need a tuck
        return Following()
    if rules.rule_set.frames:  # hands would commit to it before they may use the next piece
        return Following()
    is_a_sprint = goal_for(rules) == GOALS["sprint"]
    return Following(clears=settings.follow_clears, finishes=is_the_modes and is_a_sprint)


def as_advised(ai: AIController, decision: Decision) -> Decision:
    """The decision as it is shown, which a perfect clear or a finish may overrule."""
    clears = ai.clears
    if clears and (move := clears.move_among(decision.candidates)):
        advice = FinishAdvice if clears.finish else ClearAdvice
        return advice.of(decision, move, clears.plan)
    return decision


class FinishAdvice(ClearAdvice):
    """A decision as it is shown when the quickest finish of a race overrules the search."""

    @property
    def text(self) -> str:
        return tr_count(
            "This move finishes the race.",
            "The quickest finish in view takes {count} pieces: {order}.",
            len(self.solution),
            order=" ".join(step.placement.piece.name for step in self.solution),
        )
