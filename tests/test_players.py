"""Players that users write: what they are shown, what they may return, and what is recorded of them."""

import math
import pickle
import threading

import numpy as np
import pytest
from helpers import ROOT

from tetris_ai import TetrisAI
from tetris_core import walk
from tetris_core.errors import InputError, PluginError, SearchCancelledError
from tetris_core.game.placements import legal_steps
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_core.strategy import load_strategy
from tetris_model import BoardData
from tetris_play.agents.config import make_player

EXAMPLES = ROOT / "examples" / "players"
RULES = {
    "research": make_rules("research", height=8),
    "classic": make_rules("classic"),
    "modern": make_rules("modern", half_turns=True),
    "cheese": make_rules("modern", mode="cheese"),
    "narrow": make_rules("modern", width=6, height=10),
}


def played(player, rules, pieces, seed=1, **options):
    model = BoardData(rules, seed)
    ai = TetrisAI(model, player, **options)
    steps = []
    while len(steps) < pieces and not model.ending and (step := ai.choose().best):
        model.place(*step)
        steps.append(step)
    return steps


def ask(choose, rules="modern"):
    return TetrisAI(BoardData(rules, 1), choose).decide()


@pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
def test_the_kernels_show_a_player_what_plain_python_does(rules):
    def all_that_is_seen(compiled):
        seen = []

        def choose(position):
            move = position.random.choice(position.moves())
            for each in (position, move.after):
                seen.append(([move.step for move in each.moves()], each.features().round(9).tolist()))
            return move

        played(choose, rules, 25, compiled=compiled)
        return seen

    compiled = all_that_is_seen(True)
    assert len(compiled) > 10
    assert compiled == all_that_is_seen(False)


@pytest.mark.parametrize("rules", ["research", "narrow"])
def test_a_move_foretells_what_the_model_then_shows(rules):
    model = BoardData(RULES[rules], 3)
    foretold = []

    def choose(position):
        moves = position.moves()
        assert np.array_equal(position.boards(), [move.board for move in moves])
        if foretold:
            board, piece, hold, lines = foretold.pop()
            assert np.array_equal(position.board, board)
            assert (position.piece, position.hold, model.lines) == (piece, hold, lines)
        best = min(
            moves, key=lambda move: 4 * move.features["holes"] + move.features["row_transitions"] + move.y
        )
        foretold.append((best.board, best.after.piece, best.after.hold, model.lines + best.lines))
        return best

    ai = TetrisAI(model, choose)
    while model.pieces < 40 and not model.ending and (step := ai.choose().best):
        model.place(*step)
    assert model.lines > 3


def test_the_board_has_its_top_row_first():
    boards = []
    model = BoardData.from_text("#.........\n##.......#")
    TetrisAI(model, lambda position: boards.append(position.board) or position.moves()[0]).choose()
    assert boards[0].shape == (20, 10)
    assert np.argwhere(boards[0]).tolist() == [[18, 0], [19, 0], [19, 1], [19, 9]]


def test_the_greedy_example_makes_the_moves_of_the_search_with_its_ties():
    rules = make_rules("research")
    assert played(EXAMPLES / "greedy.py", rules, 500) == played("dellacherie", rules, 500, depth=1)


@pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
@pytest.mark.parametrize("name", ["three_pieces", "rollouts"])
def test_the_examples_play_under_any_rules_and_repeat(name, rules):
    steps = played(EXAMPLES / f"{name}.py", rules, 8)
    assert len(steps) == 8
    assert steps == played(EXAMPLES / f"{name}.py", rules, 8)


def test_random_plays_every_move_about_as_often():
    ai = TetrisAI(BoardData(), "random")
    seen = BoardData("research", 1).snapshot()
    count = len(legal_steps(seen))
    chosen = [ai.choose(seen._replace(lines=lines)).best for lines in range(60 * count)]
    assert all(30 < chosen.count(step) < 100 for step in legal_steps(seen))


@pytest.mark.parametrize(
    "choose",
    [
        lambda position: {move: move.x for move in reversed(position.moves())},
        lambda position: [move.x for move in position.moves()],
        lambda position: (np.float32(move.x) for move in position.moves()),
        lambda position: np.array([[move.x] for move in position.moves()]),
        lambda position: max(position.moves(), key=lambda move: move.x),
        lambda position: max(position.dealt(next(iter(position.chances))).moves(), key=lambda move: move.x),
        lambda position: {move: math.inf if move.x == 9 else -math.inf for move in position.moves()},
    ],
)
def test_each_way_to_answer_plays_the_same_move(choose):
    model = BoardData.from_text("", queue="IT", rules="research")
    assert TetrisAI(model, choose).decide().best.x == 9


@pytest.mark.parametrize(
    ("choose", "message"),
    [
        (lambda position: None, "returned None; it must return one of"),
        (lambda position: (0, 3), r"returned \(0, 3\)"),
        (lambda position: {}, "returned {}"),
        (lambda position: {3: 1.0}, "chose 3, which is not one of"),
        (lambda position: position.moves()[0].after.moves()[0], "which is not one of"),
        (lambda position: dict.fromkeys(position.moves(), math.nan), "the score nan"),
        (lambda position: dict.fromkeys(position.moves(), "1"), "the score '1'"),
        (lambda position: position.moves()[0].features["hole"], "Did you mean 'holes'"),
        (lambda position: position.dealt("X"), "'X' cannot come next"),
    ],
)
def test_a_wrong_answer_is_named(choose, message):
    with pytest.raises(PluginError, match=message):
        ask(choose)


def test_a_move_that_was_kept_from_an_earlier_turn_is_refused():
    kept = []
    with pytest.raises(PluginError, match="not one of"):
        played(lambda position: kept.extend(position.moves()) or kept[0], "modern", 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def choose(position):\n    return 1 / 0", r"mine raised ZeroDivisionError.*line 2 of .*mine\.py"),
        ("\ndef choose(position)\n", r"SyntaxError.*line 2"),
        ("import sys\ndef choose(position): sys.exit()", "SystemExit"),
        ("def pick(position): pass", r"lacks def choose\(position\)"),
    ],
)
def test_a_fault_in_a_file_is_shown_with_its_line(text, message, tmp_path):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(PluginError, match=message):
        ask(tmp_path / "mine.py")


def test_a_file_runs_only_when_it_plays_and_travels_as_its_text(tmp_path):
    path = tmp_path / "小明.py"
    ran = tmp_path / "ran"
    path.write_text(f"open({str(ran)!a}, 'w').close()\nchoose = lambda position: position.moves()[0]")
    player = pickle.loads(pickle.dumps(make_player(str(path))))
    path.unlink()
    assert player.name == "小明"
    assert not ran.exists()
    assert ask(player.strategy).best
    assert ran.exists()


def test_a_player_has_no_weights_to_change_or_save(tmp_path):
    player = load_strategy("random")
    with pytest.raises(InputError, match="has no weights"):
        player.with_weights(holes=-1)
    with pytest.raises(InputError, match="has no weights"):
        player.save(tmp_path / "random.toml")


def test_a_bot_is_named_like_any_other_player():
    assert make_player('bot:"my bot" -x').bot == ("my bot", "-x")


def test_the_walk_has_just_the_positions_that_were_listed_in_their_order():
    expected = [()]

    def choose(position):
        first, second, *_ = position.moves()
        for move in (second, first):
            reply = move.after.moves()[0]
            reply.note(5)
            reply.after.dealt("T").moves()
            expected.extend([(move.step,), (move.step, reply.step, Piece.T)])
        return {first: 1, second: 2}

    decision = ask(choose, "research")
    assert list(decision.walk.listed) == expected
    assert sorted(decision.walk.scores.values()) == [1, 2, 5, 5]
    assert decision.depth == 3
    assert decision.nodes == sum(map(len, decision.walk.listed.values()))
    assert decision.skipped == len(decision.walk.listed[()]) - 2


def test_a_long_walk_says_that_it_is_cut_short(monkeypatch):
    monkeypatch.setattr(walk, "MAX_POSITIONS", 5)
    recorded = ask(lambda position: [len(move.after.moves()) for move in position.moves()]).walk
    assert len(recorded.listed) == 5
    assert not recorded.complete


def test_the_reason_cites_the_score_and_only_features_that_were_read():
    decision = ask(lambda position: {move: -move.features["holes"] for move in position.moves()})
    worst = decision.candidates[-1]
    holes = int(worst.features["holes"])
    text = decision.reason(worst).text
    assert f"a lower score from the player (−{holes} against 0)" in text
    assert text.endswith(f"that the player read: holes ({holes} against 0).")


def test_a_lock_out_ends_the_imagined_game():
    model = BoardData.from_text("######....\n" * 4, rules=make_rules("modern", height=4), queue="OOO")
    over = {}

    def choose(position):
        over.update({move.x: move.after.game_over for move in position.moves() if not move.hold})
        return position.moves()[0]

    TetrisAI(model, choose).choose()
    assert over[0]
    assert not over[8]


def test_cancelling_stops_a_player_that_searches_for_ever():
    def choose(position):
        while True:
            position.moves()[0].after.moves()

    ai = TetrisAI(BoardData(), choose)
    threading.Timer(0.05, ai.cancel).start()
    with pytest.raises(SearchCancelledError):
        ai.decide()
