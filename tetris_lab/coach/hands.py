"""The hands that a game of NES Tetris is judged by: a tap speed and a reaction time."""

from dataclasses import replace
from typing import NamedTuple

from tetris_core.errors import InputError
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.taps import Hands
from tetris_core.rules import make_rules
from tetris_core.rules.frames import TIMELINES
from tetris_core.translation import join_sentences, tr, translatable
from tetris_lab.replay.record import Replay

USUAL_REACTION = 21  # frames, or 350 ms
_LUCKY_SHARE = 0.003  # of the locks, which may be too quick for the hands: DAS has its quick taps
_TAP_SOURCES = {"locks": translatable("That is the slowest tapping that reaches nearly all of the locks.")}
_REACTION_SOURCES = {"usual": translatable("The reaction time is a usual one, and was not measured.")}


class GivenHands(NamedTuple):
    """What the user has set. The rest is worked out from the game."""

    tap_hz: int | None = None
    reaction_frames: int | None = None


NOT_GIVEN = GivenHands()


class AssumedHands(NamedTuple):
    tap_hz: int
    reaction_frames: int
    tap_source: str  # given, recorded or locks
    reaction_source: str  # given, recorded or usual

    @property
    def text(self) -> str:
        hands = tr(
            "Judged for hands that tap at {hz} Hz and react in {frames} frames.",
            hz=self.tap_hz,
            frames=self.reaction_frames,
        )
        sources = (_TAP_SOURCES.get(self.tap_source), _REACTION_SOURCES.get(self.reaction_source))
        return join_sentences((hands, *map(tr, filter(None, sources))))


def hands_of(replay: Replay, given: GivenHands = NOT_GIVEN) -> AssumedHands | None:
    """Return the hands to judge a game by. None if its rules have no frames."""
    rules = replay.start.rules
    if not rules.rule_set.frames:
        if given != NOT_GIVEN:
            raise InputError(tr("a tap speed and a reaction time are only for games under the nes rules"))
        return None
    # The rules hold the AI's hands, which say nothing of a person's.
    by_an_ai = replay.player.startswith("AI: ") and ";" not in replay.player
    reaction, reaction_source = (rules.reaction_frames, "recorded") if by_an_ai else (USUAL_REACTION, "usual")
    if given.reaction_frames is not None:
        reaction, reaction_source = given.reaction_frames, "given"
    if given.tap_hz is not None:
        tap_hz, tap_source = given.tap_hz, "given"
    elif by_an_ai:
        tap_hz, tap_source = rules.tap_hz, "recorded"
    else:
        tap_hz, tap_source = _slowest_tapping(replay, reaction), "locks"
    return AssumedHands(tap_hz, reaction, tap_source, reaction_source)


def with_hands(replay: Replay, hands: AssumedHands) -> Replay:
    """Return the same game, under rules that give the AI these hands."""
    rules = make_rules(replay.start.rules, tap_hz=hands.tap_hz, reaction_frames=hands.reaction_frames)
    return replace(replay, start=replay.start.copy(rules=rules), _keyframes=[])


def at_spawn(seen: Snapshot) -> Snapshot:
    """Return the position as a piece spawns. A replay that deals its own pieces has forgotten the bag."""
    rules = seen.rules
    bag = rules.randomizer.next_bag(seen.bag, seen.queue[-1]) if rules.randomizer.has_register else seen.bag
    return seen._replace(hands=Hands(reaction=rules.reaction_frames), bag=bag)


def _slowest_tapping(replay: Replay, reaction: int) -> int:
    """A lock that no hands reach is evidence for none of them."""
    speeds = [make_rules(replay.start.rules, tap_hz=hz, reaction_frames=reaction) for hz in sorted(TIMELINES)]
    needed = []
    for model, move in replay.walk():
        seen = model.snapshot()
        for rules in speeds if seen.active else ():
            if at_spawn(seen._replace(rules=rules)).tap_reach().taps_to(move.placement):
                needed.append(rules.tap_hz)
                break
    lucky = int(_LUCKY_SHARE * len(needed))
    return sorted(needed, reverse=True)[lucky] if needed else speeds[0].tap_hz
