"""Makes a moment of an NES game from a board, a level and a count of lines."""

from tetris_core.errors import warn
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.taps import Hands
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.frames import first_level_up
from tetris_core.rules.options import MAX_START_LEVEL
from tetris_core.text.stackrabbit import NesSetup
from tetris_core.translation import tr

NES_RULES = "nes"  # those of a position in StackRabbit's format, unless others are given
_USUAL_STARTS = (18, 19, 29)


def at_level(rules: Rules, level: int, lines: int) -> tuple[Rules, int]:
    """Return the rules and lines of a game that is at this level, with lines as near to these as can be.

    A level follows from the start level and the lines, so this chooses a start.
    """
    step = rules.rule_set.timing.lines_per_level

    def nearest_lines(start: int) -> int:
        end = first_level_up(start) + step * (level - start)
        return min(max(lines, 0 if start == level else end - step), end - 1)

    starts = (rules.start_level, *_USUAL_STARTS, *range(MAX_START_LEVEL, -1, -1))
    start = min((each for each in starts if each <= level), key=lambda each: abs(nearest_lines(each) - lines))
    return make_rules(rules, start_level=start), nearest_lines(start)


def set_up(rules: Rules, setup: NesSetup) -> tuple[Rules, int]:
    """Return the rules and the lines that a request asks for. Where the two disagree, its level counts."""
    rules = make_rules(rules, tap_hz=setup.tap_hz, reaction_frames=setup.reaction_frames)
    if setup.level is None:
        return rules, setup.lines or 0
    rules, lines = at_level(rules, setup.level, setup.lines or 0)
    if setup.lines not in (None, lines):
        warn(
            tr(
                "no game is at level {level} after {given} lines, so the lines are taken as {lines}",
                level=setup.level,
                given=setup.lines,
                lines=lines,
            )
        )
    return rules, lines


def without_passed_cap(rules: Rules, lines: int) -> Rules:
    """A game that has got past the line cap has none."""
    is_past = rules.rule_set.frames is not None and 0 < rules.line_cap <= lines
    return make_rules(rules, line_cap=0) if is_past else rules


def in_mid_game(seen: Snapshot, lines: int) -> Snapshot:
    """The position as a piece spawns after this many lines. Later pieces have a preview in any case."""
    rules = make_rules(without_passed_cap(seen.rules, lines), previews=1)
    spawned = seen._replace(rules=rules, lines=lines, hands=Hands(reaction=rules.reaction_frames)).blind()
    return spawned.dealt(seen.previews[0]) if seen.previews else spawned
