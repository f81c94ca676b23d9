"""The Search view shows what a user's player or an edited search did, and nothing else."""

import pickle
from pathlib import Path

import pytest
from PyQt5.QtCore import Qt

import tetris_ai
from tetris_core import walk
from tetris_core.plain.backend import PlainSearch
from tetris_core.plain.problem import average
from tetris_core.rules import make_rules
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_ui.screens.search import words
from tetris_ui.screens.search.walked import Retracing, WalkedNode

EXAMPLES = Path(__file__).parents[2] / "examples" / "players"


def best_of(plans):
    return max(plans, key=lambda plan: plan.score)


def greedy(firsts, problem, evaluate):
    return [evaluate([first], problem) for first in firsts]


def pairs(firsts, problem, evaluate):
    return [
        best_of(evaluate([first, second], problem) for second in problem.moves_after(first))
        for first in firsts
    ]


def best_three(firsts, problem, evaluate):
    ranked = sorted(firsts, key=lambda first: -evaluate([first], problem).score)
    return pairs(ranked[:3], problem, evaluate)


def backwards(firsts, problem, evaluate):
    return pairs(firsts[::-1], problem, evaluate)


def deeper(firsts, problem, evaluate):
    return [
        best_of(
            evaluate([first, second, third], problem)
            for second in problem.moves_after(first)[:2]
            for third in problem.moves_after(second)
        )
        for first in firsts[:4]
    ]


def guessing(firsts, problem, evaluate):
    return [average(pairs(problem.guesses_after(first), problem, evaluate)) for first in firsts[:2]]


def decided_by(edit):
    """The decision as the window gets it, and the steps and score of each plan that was evaluated."""
    evaluated = []

    def evaluate(moves, problem):
        plan = tetris_ai.evaluate(moves, problem)
        evaluated.append((tuple(move.step for move in moves), plan.score))
        return plan

    search = PlainSearch(lambda firsts, problem: edit(firsts, problem, evaluate), tetris_ai.evaluate)
    seen = BoardData(make_rules("classic", previews=0 if edit is guessing else 2), 1).snapshot()
    decision = search.decide(seen, make_player("dellacherie").search_settings)
    return pickle.loads(pickle.dumps(decision)), evaluated


def steps_to(node):
    return tuple(move.step for move in (*node.move.earlier, node.move))


def all_under(node):
    node.grow()
    for child in node.children:
        yield child
        yield from all_under(child)


@pytest.mark.parametrize(
    ("edit", "depth"), [(greedy, 1), (best_three, 2), (backwards, 2), (deeper, 3), (guessing, 2)]
)
def test_an_edited_search_is_shown_and_replayed_as_it_ran(edit, depth):
    decision, evaluated = decided_by(edit)
    root = WalkedNode.root_of(decision)
    moves = [node for node in all_under(root) if node.move]
    returned = {(move.step,) for move in decision.candidates}
    assert len(moves) == decision.nodes
    assert {steps_to(node) for node in moves if node.move.terms} == {*dict(evaluated), *returned}
    assert decision.depth == depth
    assert root.plan.averaged == (edit is guessing)
    assert decision.walk.complete

    replay = Retracing(root)
    replayed = []
    while replay.step():
        if replay.verdict() == "It gives this a score.":
            shown = replay.scorer_of(replay.current)
            replayed.append((steps_to(shown), shown.move.score))
    assert replayed[: len(evaluated)] == evaluated
    assert replay.current.move is decision.best


def test_a_record_that_is_cut_short_says_so_and_keeps_the_ranking(monkeypatch):
    monkeypatch.setattr(walk, "MAX_POSITIONS", 3)
    decision, _ = decided_by(backwards)
    root = WalkedNode.root_of(decision)
    assert [node.move for node in root.children] == decision.candidates
    assert sum(node.opens for node in root.children) == 2
    assert "cut short" in words.caveat_on(root)


@pytest.mark.parametrize("name", ["greedy.py", "three_pieces.py", "rollouts.py", "random"])
def test_a_player_is_opened_to_the_bottom_and_watched(user, name, tmp_path):
    window = user.open("classic", 3)
    window.context.change_settings(player=make_player(name if name == "random" else str(EXAMPLES / name)))
    user.press("2", Qt.ControlModifier)
    view = window.views.search()
    user.wait(lambda: view.explorer.root)
    decision = view.explorer.root.decision
    table = view.evaluation.table
    assert table.topLevelItemCount() == len(decision.best.features)
    assert table.isColumnHidden(2)
    user.press("Right " * 20)
    deepest = view.explorer.selected
    assert len(steps_to(deepest)) == decision.depth
    assert any(row.node.guess for row in view.tree.rows) == (decision.depth > 2)
    scores = decision.walk.scores
    for row in view.tree.rows[1:]:
        assert (row.scored.score if row.scored and row.scored.terms else None) == scores.get(row.node.path)
    view.slide().save(tmp_path / "slide.png")

    user.click(view.watch)
    user.click(view.replay.step)
    for _ in range(40):
        view.replay.step.click()
    while view.replay.thinking.step():
        pass
    view.replay.changed.emit()
    assert view.replay.thinking.current.move is decision.best
    assert view.evaluation.headline.text().startswith(f"Done: {len(decision.walk.events):,} step")
