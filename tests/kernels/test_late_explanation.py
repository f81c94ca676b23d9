"""A decision is explained when it is first read, and then as if that had been done at once."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tetris_ai import TetrisAI
from tetris_kernels.host.compiled_search import CompiledSearch
from tetris_model import BoardData


@pytest.fixture
def explained(monkeypatch):
    """The positions that the kernels have explained."""
    positions = []
    explain = CompiledSearch._explain

    def record(search, seen, settings):
        positions.append(seen)
        return explain(search, seen, settings)

    monkeypatch.setattr(CompiledSearch, "_explain", record)
    return positions


def unread_decisions(ai, count):
    decisions = []
    for _ in range(count):
        decisions.append(ai.decide())
        ai.model.place(decisions[-1].best)
    return decisions


def explained_at_once(ai, decision):
    *_, last = ai.deepen(decision.snapshot)
    return last.candidates


def test_playing_the_best_move_explains_nothing(explained):
    first, _ = unread_decisions(TetrisAI(BoardData("modern", seed=1), "dt20"), 2)
    assert not explained
    best = first.best
    assert best.score == pytest.approx(sum(best.contributions.values()))
    assert first.candidates[0] is best is first.best
    assert explained == [first.snapshot]


@pytest.mark.parametrize(
    ("rules", "strategy", "options"),
    [
        ("classic", "dellacherie", {"depth": 1}),
        ("research", "neural", {"depth": 2}),
        ("modern", "attacker", {"depth": 4, "beam": 5}),
        ("research", "dt10", {"depth": 4, "beam": 5, "threads": 2}),
        ("nes", "nes", {"depth": 2}),
        ("nes", "dt20", {"depth": 2}),
    ],
)
def test_a_decision_that_is_read_late_explains_its_own_position(rules, strategy, options):
    ai = TetrisAI(BoardData(rules, seed=1), strategy, **options)
    decisions = unread_decisions(ai, 6)
    found = [decision.candidates for decision in decisions]  # only the last is still in the AI's buffers
    for decision, candidates in zip(decisions, found, strict=True):
        expected = explained_at_once(ai, decision)
        assert candidates == expected
        assert [each.depth for each in candidates] == [each.depth for each in expected]


@pytest.mark.parametrize("change", [TetrisAI.cancel, lambda ai: setattr(ai, "depth", 1), TetrisAI.next_move])
def test_what_befalls_the_ai_does_not_change_its_decision(change):
    ai = TetrisAI(BoardData("modern", seed=1), "dt20")
    expected = ai.decide().candidates
    decision = ai.decide()
    change(ai)
    assert decision.candidates == expected


def test_other_threads_may_read_decisions_while_the_ai_searches_on():
    ai = TetrisAI(BoardData("modern", seed=2), "dt10", 3)
    readings = []
    with ThreadPoolExecutor(2) as readers:
        for _ in range(30):
            decision = ai.decide()
            readings += [(decision, readers.submit(getattr, decision, "candidates")) for _ in range(2)]
            ai.model.place(decision.best)
    for decision, reading in readings:
        assert reading.result() is decision.candidates
        assert decision.candidates == explained_at_once(ai, decision)


@pytest.mark.parametrize("copy_of", [replace, copy.copy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_is_equal_and_needs_no_kernels(copy_of, explained):
    first, second = unread_decisions(TetrisAI(BoardData("modern", seed=1), "dt20"), 2)
    decision = copy_of(first)
    move = copy_of(second.best)
    assert explained == [first.snapshot, second.snapshot]
    assert decision == first
    assert decision.best is decision.candidates[0]
    assert move == second.best
    assert b"tetris_kernels" not in pickle.dumps((decision, move))


def test_a_detached_decision_is_explained_already(explained):
    decision = TetrisAI(BoardData("modern", seed=1), "dt20").decide().detached()
    explained.clear()
    assert decision.best.summary
    assert decision.reason(decision.candidates[-1]).text
    assert not explained
