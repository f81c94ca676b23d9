"""The review command, and what it prints."""

import sys
from contextlib import closing
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import Annotated

from tetris_core.errors import InputError
from tetris_core.explain.names import move_in_brief, step_in_brief
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_core.translation import join_clauses, join_phrases, join_sentences, tr, tr_count, translatable
from tetris_kernels.host.warm_up import ONE_QUEUE_MODULES
from tetris_lab.cli import output, progress
from tetris_lab.cli.analysis import line_in_words
from tetris_lab.cli.inputs import Input, RoundNumber, Seat, read_content
from tetris_lab.cli.options import SEARCH, WELL, Flags, takes
from tetris_lab.cli.parser import Option
from tetris_lab.cli.saving import check_outputs, output_folder, save_somewhere
from tetris_lab.cli.settings import player_from
from tetris_lab.cli.table import print_table
from tetris_lab.coach.cost import Cost
from tetris_lab.coach.export import MOVE_COLUMNS, export_divergences, leanings_in_words, make_way, move_rows
from tetris_lab.coach.fault_kinds import FaultKind, kind_count_text
from tetris_lab.coach.goals import GOALS, MAX_REVIEWED, GoalChoice, Unit, goal_named
from tetris_lab.coach.hands import USUAL_REACTION, GivenHands
from tetris_lab.coach.judging import default_goal, review_in_steps
from tetris_lab.coach.overview import (
    figures_text,
    match_figures,
    race_text,
    rules_title,
    tetris_figures,
    winner_of,
)
from tetris_lab.coach.review import MAX_LOSS, Review, grade_count_text, grade_text, late_rows_text
from tetris_lab.formats.convert import as_game
from tetris_lab.replay.record import MoveLimit, Replay
from tetris_play.agents.config import AgentConfig, uses_kernels
from tetris_play.agents.factory import make_local_agent

_MOST_LISTED = 10
_UNITS_OF_A_FIGHT = (Unit.ATTACK, Unit.CHANCE_TO_LOSE)


@takes(
    "strategy", *SEARCH, *(name for name in WELL if name not in GivenHands._fields), "previews", "json", "csv"
)
def review(
    flags: Flags,
    file: Input,
    round_number: RoundNumber = None,
    seat: Seat = 1,
    goal: Annotated[
        str | None,
        Option(help=f"One of: {', '.join(GOALS)}. [default: the game's own, unless a search is named]"),
    ] = None,
    export: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write each divergence as an .npz file.")
    ] = None,
    tap_hz: Annotated[
        int | None,
        Option(help="An NES player's taps a second. [default: the slowest that explain the game]"),
    ] = None,
    reaction_frames: Annotated[
        int | None,
        Option(help=f"The frames before an NES player can use the next piece. [default: {USUAL_REACTION}]"),
    ] = None,
) -> None:
    hands = GivenHands(tap_hz, reaction_frames)
    make_rules("nes", **hands._asdict())  # refuses hands that do not exist
    if goal is not None:
        goal_named(goal)  # refuses an unknown one before a long replay is read
    if goal and flags.strategy:
        raise InputError(tr("--goal and --strategy both name the judge; give one"))
    limit = MoveLimit(
        MAX_REVIEWED, translatable("{origin} has too many moves: a review takes at most {limit:,}")
    )
    replay = as_game(*read_content(flags, file, limit, None, round_number, seat), **flags.rule_settings)
    judge, choice = _judge_from(flags, goal, replay)
    check_outputs(flags, export and output_folder("export", export) / "summary.json")
    rules = replay.start.rules
    judge.strategy.check_rules(rules)
    progress.ensure_search(judge, rules)
    with progress.watching() as listener, closing(make_local_agent(judge)) as searcher:
        if rules.rule_set.has_bonuses and rules.width == STANDARD_WIDTH and uses_kernels(judge):
            progress.ensure_kernels(listener, rules, ONE_QUEUE_MODULES)
        for result in review_in_steps(searcher, replay, choice, hands):
            if isinstance(result, float):
                listener.stage(tr("Judging the moves"), result)
    assert not isinstance(result, float)
    for failure in result.failures:
        print(failure, file=sys.stderr)
    if export:
        _export(flags, result, export)
    report = result.overview_json() | {"moves": result.moves_json()} if flags.json else None
    if output.deliver(flags, report, MOVE_COLUMNS, move_rows(result)):
        _print_review(result)


def _export(flags: Flags, review: Review, folder: Path) -> None:
    def write(target: Path) -> None:
        if moved := make_way(target):
            print(moved, file=sys.stderr)
        written = tr_count(
            "Wrote {count:,} divergence to {folder}.",
            "Wrote {count:,} divergences to {folder}.",
            len(export_divergences(review, target)),
            folder=target,
        )
        print(written, file=sys.stderr)

    save_somewhere(flags, folder.resolve() if folder.name in ("", "..") else folder, write)


def _judge_from(flags: Flags, goal: str | None, replay: Replay) -> tuple[AgentConfig, GoalChoice | None]:
    """Return the judge and its goal. Flags that set a search make that the only judge, with no goal."""
    sets_a_search = flags.depth is not None or flags.beam is not None or flags.straight_only
    if flags.strategy is not None or (sets_a_search and goal is None):
        return player_from(flags), None
    choice = default_goal(replay, goal)
    judge = choice.goal.judge(replay.start.rules)
    if not sets_a_search:
        return judge, choice
    return player_from(flags, replace(judge.strategy, depth=judge.depth, beam=judge.beam)), None


def _print_review(review: Review) -> None:
    for rank, lesson in enumerate(review.lessons, 1):
        print(tr("Lesson {rank}: {title}", rank=rank, title=lesson.title))
        print(f"{lesson.text}\n")
    _print_summary(review)
    _print_stalls(review)
    if review.hole_cost is None:
        _print_opinions(review)
    else:
        _print_worst_faults(review)
    _print_missed_clears(review)
    _print_finesse_faults(review)
    lost = review.post_mortem
    if lost and not any(lesson.faults[0].account is lost for lesson in review.lessons):
        print(f"\n{lost.text}")
    if leanings := leanings_in_words(review):
        print(f"\n{leanings}")


def _print_summary(review: Review) -> None:
    own, judges = map(output.totals_text, review.results().values())
    grades = join_phrases(starmap(grade_count_text, review.counts.items()))
    rows = [
        (tr("Player"), review.replay.player or tr("unknown")),
        *((tr("Comment"), comment) for comment in review.replay.comments),
        *_overview_rows(review.replay),
        (tr("Result"), own),
    ]
    if review.replay.start.rules.game_mode.has_opponent:
        judges = tr("{totals}, with no garbage sent to it", totals=judges)
    if review.goal:
        rows += [(tr("Judged for"), tr(review.goal.description)), (tr("Why"), review.why)]
    if review.hands:
        rows.append((tr("Hands"), review.hands.text))
    rows += [(tr("Judge"), review.judge), (tr("On the same pieces"), judges), (tr("Grades"), grades)]
    if review.kinds:
        rows.append((tr("Faults"), join_phrases(starmap(kind_count_text, review.kinds.items()))))
    if review.pace:
        rows.append((tr("Pace"), review.time_text))
    if review.finesse:
        rows.append((tr("Finesse"), review.finesse.text))
    print_table(None, rows)


def _overview_rows(replay: Replay) -> list[tuple[str, str]]:
    rows = [(tr("Time"), race_text(replay)), (tr("Gaps"), replay.gaps_text())]
    if counted := tetris_figures(replay):
        rows.append((tr("Figures"), counted.text))
    if replay.start.rules.game_mode.has_opponent:
        rows += [(tr("Rules"), rules_title(replay)), (tr("Winner"), winner_of(replay))]
        rows += [(player, figures_text(figures)) for player, figures in match_figures(replay)]
    return [(label, text) for label, text in rows if text]


def _print_stalls(review: Review) -> None:
    stalls = sorted(
        (each for each in review.faults if each.kind == FaultKind.STALL), key=lambda each: -each.cost
    )
    if stalls:
        print()
    for stall in stalls[:_MOST_LISTED]:
        print(join_sentences((tr("{heading}.", heading=stall.heading), stall.text)))
    _print_how_many_more(len(stalls))


def _print_opinions(review: Review) -> None:
    differing = review.worst(len(review.verdicts))
    for index in differing[:_MOST_LISTED]:
        verdict = review.verdicts[index]
        frame = review.replay.moves[index].frame
        remark = join_sentences((verdict.remark, late_rows_text(verdict.late_rows)))
        print()
        print(
            tr(
                "Piece {frame}, {move}: {remark}",
                frame=frame,
                move=move_in_brief(verdict.played),
                remark=remark,
            )
        )
    _print_how_many_more(len(differing))


def _print_worst_faults(review: Review) -> None:
    faults = {fault.at: fault for fault in review.faults if fault.has_better_move}
    for index in review.worst(_MOST_LISTED):
        fault = faults[index]
        verdict = review.verdicts[index].within(fault)
        frame = review.replay.moves[index].frame
        print()
        print(join_sentences((tr("{heading}.", heading=fault.heading), fault.text if fault.chance else "")))
        sentences = (
            tr("Piece {frame}: {grade}.", frame=frame, grade=grade_text(verdict.grade)),
            tr("The move played {reason}.", reason=verdict.reason),
            verdict.remark,
            "" if verdict.goal or verdict.loss == MAX_LOSS else Cost(Unit.HOLES, verdict.loss).text,
            fault.race_text,
            tr("Better: {summary}", summary=verdict.advice),
            late_rows_text(verdict.late_rows),
        )
        print(join_sentences(sentences))
        played = verdict.game.turns[: len(verdict.best_line)]
        # A network's terms would only split the same cost, with figures of a game that was not played.
        is_all_said = verdict.cost and (verdict.best.is_forecast or verdict.cost.unit in _UNITS_OF_A_FIGHT)
        at_its_best = tr(
            "With the judge's moves after it instead of those played, it {reason}.",
            reason=verdict.exact_reason,
        )
        toll = tr(
            "The better move's soft drops take as long as {pieces:.1f} pieces, which is allowed for.",
            pieces=verdict.toll / review.loss_per_piece,
        )
        numbers = (
            "" if is_all_said else at_its_best,
            toll if verdict.toll else "",
        )
        rows = [
            (tr("Played"), join_clauses(step_in_brief(turn.before, turn.move.step) for turn in played)),
            (tr("Better"), line_in_words(verdict.best.position, verdict.best_line)),
            (tr("Its keys"), " ".join(verdict.best_keys)),
            (tr("Numbers"), join_sentences(numbers)),
        ]
        print_table(None, [row for row in rows if row[1]])
    _print_how_many_more(len(faults))


def _print_missed_clears(review: Review) -> None:
    for missed in review.missed_clears[:_MOST_LISTED]:
        print(f"\n{missed.text}")
        print(line_in_words(review.verdicts[missed.at].played.position, missed.line))
    _print_how_many_more(len(review.missed_clears))


def _print_finesse_faults(review: Review) -> None:
    if not (review.finesse and review.finesse.faults):
        return
    rows = [
        (frame, move_in_brief(review.verdicts[at].played), " ".join(presses), " ".join(fewest))
        for at, frame, fewest, presses, _ in review.finesse.faults[:_MOST_LISTED]
    ]
    print()
    print_table((tr("Piece"), tr("Finesse fault"), tr("Pressed"), tr("Enough")), rows)
    _print_how_many_more(len(review.finesse.faults))


def _print_how_many_more(count: int) -> None:
    if count > _MOST_LISTED:
        print(tr("--json lists {count:,} more.", count=count - _MOST_LISTED))
