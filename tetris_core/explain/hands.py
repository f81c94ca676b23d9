"""What NES hands do, in words: their first plan, their adjustment, and their taps."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from tetris_core.candidate import Candidate
from tetris_core.explain.names import a_piece, columns_of, move_in_brief, step_in_brief
from tetris_core.game.movement import Key, Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.surface import is_tucked
from tetris_core.game.taps import Keys
from tetris_core.rules.frames import tap_frame
from tetris_core.rules.pieces import Piece
from tetris_core.translation import tr, tr_count


def adjustment_text(best: Candidate, first_plan: Step | None) -> str:
    """How the next piece bore on the move. Empty where it could be used from the start."""
    seen = best.position
    if not (seen.rules.rule_set.frames and seen.rules.previews):
        return ""
    if not seen.previews:
        return _blind_text(best)
    if not seen.hands.opening:
        return ""
    waits, adjusts = seen.tap_reach().options[seen.hands.opening]
    blanks = {"columns": columns_of(waits), "piece": a_piece(seen.previews[0]), "move": move_in_brief(best)}
    if first_plan is None:
        return tr("The hands have taken it to {columns}; with {piece} next, they play {move}.", **blanks)
    aim = first_plan.placement
    first = step_in_brief(seen, first_plan)
    is_over_its_aim = waits._replace(y=aim.y).bits == aim.bits
    keeps_to_it = aim.bits == best.placement.bits
    taps_on = keeps_to_it and adjusts == tap_frame(
        seen.rules.tap_hz, len(seen.hands.opening.keys)
    )  # with no pause
    if not (is_over_its_aim or taps_on or is_tucked(seen.stack, aim, seen.rules)):
        start = tr("Plans {first}, but waits at {columns}", first=first, **blanks)
    else:
        start = tr("Heads for {first}", first=first)
    if keeps_to_it:
        return tr("{start}; with {piece} next, keeps to that plan.", start=start, **blanks)
    return tr("{start}; with {piece} next, adjusts to {move}.", start=start, **blanks)


def _blind_text(best: Candidate) -> str:
    seen = best.position
    route = best.taps
    if route and route.leeway and route.taps[-1].frame < seen.hands.reaction:
        return tr("Its last tap comes before the hands can react, so the next piece is not used.")
    if (
        route
        and not route.leeway
        and any(at.bits == best.placement.bits for at in seen.tap_reach().blind_locks())
    ):
        return tr("The piece locks before the hands can react, so the next piece is not used.")
    return tr("It is chosen without the next piece, as the best on average.")


def adjustment_lines(seen: Snapshot, steps: Mapping[Piece, Step]) -> list[str]:
    """A line for each move that some next piece calls for, with those pieces. The commonest comes first."""
    pieces: dict[Step, list[str]] = defaultdict(list)
    for piece, step in steps.items():
        pieces[step].append(piece.name)
    return [
        tr("{pieces} next: {move}", pieces=" ".join(names), move=step_in_brief(seen, step))
        for step, names in sorted(pieces.items(), key=lambda item: -len(item[1]))
    ]


class _Run(NamedTuple):
    """Taps of the same keys, as fast as the hands go."""

    keys: Keys
    taps: int
    waits_for: int | None  # the frame, if it does not simply follow the tap before it


def tap_texts(move: Candidate, name_of: Callable[[Key], str] = str) -> list[str]:
    """A move's taps, such as "left+cw", "left ×3" and "frame 18: right". None of them drops the piece."""
    if move.taps is None:
        return [tr("out of the hands' reach")]
    runs: list[_Run] = []
    begin = count = 0  # the frame on which the timeline last started, and the taps since
    for frame, keys in move.taps.taps:
        waits = frame != begin + tap_frame(move.position.rules.tap_hz, count)
        begin, count = (frame, 1) if waits else (begin, count + 1)
        if runs and runs[-1].keys == keys and not waits:
            runs[-1] = runs[-1]._replace(taps=runs[-1].taps + 1)
        else:
            runs.append(_Run(keys, 1, frame if waits else None))
    texts = []
    for keys, taps, waits_for in runs:
        text = "+".join(map(name_of, keys)) + (f" ×{taps}" if taps > 1 else "")
        texts.append(text if waits_for is None else tr("frame {frame}: {keys}", frame=waits_for, keys=text))
    if leeway := move.taps.leeway:
        texts[-1] += " " + tr_count("({count} frame)", "({count} frames)", leeway)
    return texts or [tr("no taps")]
