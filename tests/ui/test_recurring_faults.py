"""Faults across games: which games count, what Progress says of them, and the drill of each."""

import json
import random
import shutil
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

import ngf_captures
import pytest
import tetrio_files
from helpers import SAMPLES

from tetris_ai import TetrisAI
from tetris_core.game.finesse import check_finesse
from tetris_core.game.movement import Key, Step
from tetris_drills import mistake_drill
from tetris_drills.drill import Status
from tetris_drills.mistake_drill import MistakeDrill
from tetris_drills.mistakes import mistakes_in
from tetris_lab.coach.fault_kinds import FaultKind
from tetris_lab.coach.goals import goal_of
from tetris_lab.coach.judging import ReviewRequest
from tetris_lab.replay import Recorder, load_replay, replay_text
from tetris_model import BoardData
from tetris_play.agents.factory import make_local_agent
from tetris_ui.context import fault_counter
from tetris_ui.context.inputs import Source
from tetris_ui.profile import mistakes
from tetris_ui.profile.faults import FaultTotal, GameFaults
from tetris_ui.profile.user_data import UserData
from tetris_ui.screens.train.recurring_faults import recurring_faults

NEW_YEAR = datetime(2026, 1, 1)
STALLED = 3  # the index of a move
FUMBLED = 1


@cache
def sprint(seed, pieces=24):
    """A tidy player's start of a race, with one stall, two needless keys, and one piece dropped blindly."""
    model = BoardData("modern", seed, mode="sprint")
    recorder = Recorder(model)
    player = TetrisAI(model, "sprinter")
    presses = []
    for index in range(pieces):
        model.time_ms += 4000 if index == STALLED else 500
        step = Step(model.ghost) if index == 10 else player.choose().best
        fumble = (Key.LEFT, Key.RIGHT) * 2 if index == FUMBLED else ()
        *keys, drop = check_finesse(model.snapshot(), step, ()).best
        presses.append((*keys, *fumble, drop))
        model.place(*step)
    replay = recorder.replay("human")
    replay.moves = [move._replace(presses=keys) for move, keys in zip(replay.moves, presses, strict=True)]
    return replay


def reviewed(replay):
    choice = goal_of(replay)
    *_, review = make_local_agent(choice.goal.judge(replay.start.rules)).think(ReviewRequest(replay, choice))
    return review


@pytest.fixture(scope="module")
def review():
    return reviewed(sprint(1))


@pytest.fixture
def quick_counter(monkeypatch):
    monkeypatch.setattr(fault_counter, "TICK_MS", 3)


def stored():
    return UserData(pytest.fail)


def games_with(**costs):
    """Games of 100 pieces, a day apart, with these costs of each kind."""
    return [
        GameFaults(
            str(day),
            NEW_YEAR + timedelta(day),
            "win",
            100,
            False,
            {FaultKind(kind): FaultTotal(1, cost, 0) for kind, cost in zip(costs, row, strict=True) if cost},
        )
        for day, row in enumerate(zip(*costs.values(), strict=True))
    ]


def test_a_fault_must_recur_and_is_ranked_by_what_it_costs_now():
    games = games_with(
        hole=[1] * 25,
        misdrop=[0] * 24 + [90],
        burn=[50] * 5 + [0] * 20,
        missed_spin=[0] * 23 + [20, 20],
    )
    assert [(each.kind, each.games, each.cost) for each in recurring_faults(games)] == [
        ("missed_spin", 2, 2.0),
        ("hole", 20, 1.0),
    ]


@pytest.mark.parametrize(
    ("costs", "text"),
    [
        ([9, 8, 9, 8, 2, 1, 2, 1, 1], "A trend needs 10 games."),
        ([9, 8, 9, 8, 6, 2, 1, 2, 1, 4], "Shrinking: 8.0, then 2.0 in the last 5 games"),
        ([2, 1, 2, 1, 4, 9, 8, 9, 8, 6], "Growing: 2.0, then 8.0 in the last 5 games"),
        ([1, 1, 30, 1, 2, 1, 2, 1, 2, 4], "No clear change: 7.0, then 2.0 in the last 5 games"),
        ([3] * 10, "No clear change: 3.0, then 3.0 in the last 5 games"),
    ],
)
def test_a_trend_needs_enough_games_and_more_than_one_bad_one(costs, text):
    (fault,) = recurring_faults(games_with(hole=costs))
    assert fault.series.trend_text == text


def test_a_steady_fault_is_seldom_given_a_trend():
    rng = random.Random(0)
    runs = [[rng.expovariate(0.2) for _ in range(rng.choice((10, 20, 40)))] for _ in range(300)]
    trends = [recurring_faults(games_with(hole=costs))[0].series.gain for costs in runs]
    assert sum(map(bool, trends)) <= 0.07 * len(runs)


def test_a_game_counts_once_however_far_it_went_when_it_was_first_seen(review):
    faults = stored().faults
    shorter = reviewed(sprint(1, pieces=21))
    faults.add(shorter, NEW_YEAR)
    assert faults.is_new(review.replay)
    faults.add(review, NEW_YEAR + timedelta(9))
    assert not faults.is_new(review.replay)
    assert not faults.is_new(shorter.replay)
    (game,) = stored().faults.all()
    assert (game.pieces, game.time, game.timed) == (24, NEW_YEAR, True)
    assert game.faults[FaultKind.STALL].seconds == 3.5


def test_games_are_counted_by_themselves_but_not_while_one_is_played(user, quick_counter):
    window = user.open("modern", 1)
    data, counter = window.context.user_data, window.context.fault_counter
    user.press("Left")
    for seed, player in ((1, "human"), (2, "human"), (3, "human, with hints from neural"), (4, "AI: neural")):
        data.replays.add(replay_text(replace(sprint(seed), player=player)), "versus", str(seed))
    data.replays.add(replay_text(sprint(5)), "sprint, 8 lines, played, unfinished", "5")
    user.qtbot.wait(150)
    assert (counter.in_hand, len(counter.waiting)) == ("", 4)
    user.press("P")
    user.wait(lambda: counter.in_hand)
    user.press("P")
    user.wait(lambda: not counter.in_hand)
    assert len(counter.waiting) == 4

    train = window.views.train()
    size = window.size()
    page = train.show_page("progress")
    user.choose(page.subject, "faults")
    assert page.nothing.text() == "4 still to be reviewed"
    user.wait(lambda: not counter.waiting)
    assert page.summary.text() == "2 games"
    assert window.size() == size
    column = page.faults.columns[0]
    assert column.chart.accessibleName() == "Stall"
    assert column.cost.text() == "Costs 14.6 s in 100 pieces"
    assert column.drill_button.text() == "Drill 2 positions of yours"
    user.click(column.drill_button)
    for _ in range(2):
        assert train.drill.mistake.state.pieces == STALLED
        assert train.page.task.text().startswith("You stalled here.")
        train.drill.model.place(*train.drill.mistake.played)
        assert "put right" in train.verdict.text()
        user.press("N")
    assert train.drill is None
    assert data.drills.tally("mistakes").streak == 2


def test_a_replay_that_cannot_be_read_is_reported_once(user, quick_counter):
    window = user.open()
    window.context.user_data.replays.add("no replay", "sprint, 8 lines, played", "a")
    assert window.game.session.awaits_key
    user.wait(lambda: "could not be counted" in user.notice)
    assert not window.context.fault_counter.waiting
    assert stored().faults.seen() == set(stored().replays.files())


def claim(user, source):
    view = user.window.views.review()
    view.coach.review = None
    view.opening.read(source)
    user.wait(lambda: view.review)
    assert view.claim.isVisible()
    user.click(view.claim)
    return view


def test_only_the_claimed_seat_of_a_tetrio_round_counts(user):
    games = [tetrio_files.played(pieces)[1] for pieces in (22, 21)]
    games[1]["events"] = [each | {"frame": each["frame"] + 1} for each in games[1]["events"]]
    user.open("modern", 1)
    view = claim(user, Source("match.ttrm", tetrio_files.match(games)))
    user.wait(stored().replays.files)
    view.opening.showEvent(None)
    assert view.opening.recent.itemText(1).startswith("TETR.IO, Versus, ")
    assert len(load_replay(view.opening.recent.itemData(1)).moves) == 22
    assert not user.window.context.fault_counter.waiting
    assert [game.pieces for game in stored().faults.all()] == [22]
    assert stored().mistakes.all()
    user.click(view.viewer.other_seat)
    user.wait(lambda: view.review)
    assert [game.pieces for game in stored().faults.all()] == [22]
    view.summary.setChecked(True)
    user.click(view.claim)
    assert [game.pieces for game in stored().faults.all()] == [21]
    kept = {entry.mistake.time_ms for entry in stored().mistakes.all()}
    assert kept
    assert kept <= {move.time_ms for move in view.replay.moves}
    view.coach.load(view.replay, own=False)
    user.wait(lambda: view.review)
    assert not view.coach.claimable


def test_a_captured_nes_game_counts_under_its_own_goal(user, tmp_path):
    path = tmp_path / "game.ngf"
    path.write_bytes(ngf_captures.encode(ngf_captures.film(ngf_captures.own_game(22, start_level=18))))
    user.open("modern", 1)
    claim(user, Source(str(path)))
    assert [game.goal for game in stored().faults.all()] == ["score"]


def drill_of(review, kind):
    (mistake,) = [each for each in mistakes_in(review, lambda move: True) if each.kind == kind]
    drill = MistakeDrill(mistake)
    drill.model.on_lock.append(drill.note_lock)
    return drill


def test_the_drill_of_a_stall_has_a_clock(review):
    drill = drill_of(review, FaultKind.STALL)
    drill.shown_at -= mistake_drill.STALL_SECONDS + 1
    drill.model.place(*drill.mistake.played)
    assert drill.verdict[:2] == (Status.WRONG, "slow")
    drill.retry()
    drill.model.place(*drill.mistake.played)
    assert (drill.verdict.status, drill.first_try) == (Status.DONE, False)


def test_the_drill_of_extra_keys_judges_the_keys_and_shows_the_fewest(review):
    drill = drill_of(review, FaultKind.FINESSE)
    assert drill.outlines()[0].cells == review.replay.moves[FUMBLED].placement.cells
    assert not drill.advised_presses
    drill.presses = review.replay.moves[FUMBLED].presses
    drill.model.place(*drill.mistake.played)
    assert drill.verdict[:2] == (Status.WRONG, "extra_keys")
    drill.presses = drill.advised_presses
    drill.retry()
    drill.model.place(*drill.mistake.played)
    assert drill.verdict[:2] == (Status.DONE, "clean")


def test_a_missed_spin_is_one_puzzle_whose_answer_is_called_a_spin_and_shows_its_keys(user):
    model = BoardData.from_text("##........\n#...######\n##.#######", "OTOOOOOO", "modern", 1, mode="ultra")
    recorder = Recorder(model)
    model.move_current(8)
    model.drop_down()
    model.move_current(5)
    model.drop_down()
    assert stored().mistakes.add(reviewed(recorder.replay("human"))) == 1
    train = user.open("modern", 1).views.train()
    page = train.show_page("puzzles")
    page.drill_fault(FaultKind.MISSED_SPIN)
    user.press("I")
    assert "pin the T into the outline. It clears: T-spin double." in train.verdict.text()
    assert "↓ to floor" in page.keys.caps
    assert ("First try", "0 / 1") in train.board.scene.figures
    user.press("N")
    user.click(page.own.early_button)
    train.drill.model.place(*train.drill.mistake.best)
    assert train.board.scene.figures[1:3] == (("Not counted", "seen before"), ("Streak", "0"))


def test_a_missed_perfect_clear_is_right_only_by_a_move_that_keeps_it():
    model = BoardData.from_text("######....\n######....", "OOSZSZSZ", "modern", 1, mode="marathon")
    recorder = Recorder(model)
    model.move_current(0)
    model.drop_down()
    drill = drill_of(reviewed(recorder.replay("human")), FaultKind.MISSED_PERFECT_CLEAR)
    judge = make_local_agent(drill.mistake.goal.judge(model.rules))
    statuses = {}
    for column in (2, 6, 8):
        drill.retry()
        drill.model.move_current(column)
        drill.model.drop_down()
        if step := drill.ungraded:
            drill.learn(step, *judge.think(drill.mistake.regrade_request(step)))
        statuses[column] = drill.verdict.status
    assert statuses == {2: Status.WRONG, 6: Status.DONE, 8: Status.DONE}


def test_a_common_fault_does_not_crowd_out_the_positions_of_a_rare_one(review, monkeypatch):
    stored().mistakes.add(review)
    kinds = {entry.mistake.kind for entry in stored().mistakes.all()}
    monkeypatch.setattr(mistakes, "KEPT", len(kinds) + 1)
    for seed in (2, 3):
        stall = reviewed(sprint(seed))
        stored().mistakes.add(
            replace(
                stall,
                verdicts=[each.excused(None) for each in stall.verdicts],
                faults=[each for each in stall.faults if each.kind == FaultKind.STALL],
            )
        )
    assert {entry.mistake.kind for entry in stored().mistakes.all()} == kinds
    assert len(stored().mistakes.all()) == len(kinds) + 1


def test_a_released_file_of_mistakes_stays_whole_when_a_game_is_added(review, user_folder, monkeypatch):
    monkeypatch.setattr(mistakes, "KEPT", 1)
    user_folder.mkdir()
    shutil.copy(SAMPLES / "format-1" / "mistakes.json", user_folder)
    old = json.loads((SAMPLES / "format-1" / "mistakes.json").read_text())
    assert stored().mistakes.add(review)
    new = json.loads((user_folder / "mistakes.json").read_text())
    assert new["mistakes"][:2] == old["mistakes"]


def test_the_samples_open(user, user_folder):
    shutil.copytree(SAMPLES / "progress", user_folder)
    assert [entry.mistake.kinds for entry in stored().mistakes.all()] == [("stall",), ("finesse",)]
    page = user.open().views.train().show_page("progress")
    assert page.faults.columns[0].words.text().startswith("21 times, in 2 of the last 2 games.")
    user.choose(page.subject, "drills")
    page.mode.setCurrentText("Combo · Easy")
    page.mode.activated.emit(page.mode.currentIndex())
    assert page.summary.text() == "50 of 87 at the first try · streak 6 · best streak 6"
    assert page.drills.first_tries.series.values == (0.4, 0.5, 0.3, 0.7, 0.6, 0.7, 0.7, 0.5)
    page.grab()
