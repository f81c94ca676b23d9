"""How the learned attacker plays: under garbage, for perfect clears, and under rules that it never met."""

import random

import oracle
import pytest

from tetris_ai import TetrisAI
from tetris_core.game.placements import legal_steps
from tetris_core.resources import resource
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_model import BoardData

OPENER = (
    "###.....##\n###....###\n###...####\n###....###"  # the usual perfect clear opener, with the I left over
)
TETRIS_READY = "#########.\n" * 4


def position(board, queue, hold=None, incoming=0):
    seen = BoardData.from_text(board, queue, "modern", previews=len(queue) - 1).snapshot()
    return seen._replace(hold=hold, incoming=incoming)


def can_clear(seen, lines):
    """By trying every move that stays under the line."""
    if not seen.stack or not seen.active:
        return not seen.stack
    steps = [step for step in legal_steps(seen) if all(y < lines for _, y in step.placement.cells)]
    return any(can_clear(move.after, lines - move.clear.lines) for move in map(seen.play, steps))


def test_a_narrow_beam_takes_the_perfect_clears_of_the_usual_opener():
    rng = random.Random(1)
    ai = TetrisAI(BoardData(), "versus", 4, beam=20)
    outcomes = set()
    for _ in range(12):
        seen = position(OPENER, "".join(rng.sample("IOTSZJL", 4)), hold=Piece.I)
        planned = any(move.clear.perfect for move in ai.decide(seen).best.moves)
        assert planned == can_clear(seen, 4)
        outcomes.add(planned)
    assert outcomes == {True, False}


def test_a_perfect_clear_of_six_pieces_is_played_out():
    model = BoardData.from_text("####......\n" * 4, "SZTLJOI", "modern", seed=1)
    ai = TetrisAI(model, "versus", beam=200)
    for _ in range(6):
        model.place(*ai.choose().best)
    assert model.snapshot().stack == 0
    assert model.attack >= 10


def test_it_cancels_garbage_that_would_kill_it():
    board = "####.#####\n#####.####\n" * 2 + "###.######\n######.###\n" * 3
    seen = position("########..\n" + TETRIS_READY + board, "SZOLJT", hold=Piece.I, incoming=7)
    decision = TetrisAI(BoardData(), "versus", beam=10).decide(seen)
    assert decision.best.lines
    assert decision.best.contributions["attack"] >= 2
    assert "death" not in decision.best.contributions
    assert all("death" in each.contributions for each in decision.candidates if not each.lines)


def test_pending_garbage_raises_the_chance_of_dying():
    ai = TetrisAI(BoardData(), "versus", 1)
    board = "###.######\n######.###\n" * 5
    chances = [
        ai.decide(position(board, "OSZ", incoming=rows)).best.features["death_chance"] for rows in (0, 4, 8)
    ]
    assert 0 <= chances[0] < chances[1] < chances[2] <= 1


def test_no_clear_is_perfect_once_garbage_has_risen():
    ai = TetrisAI(BoardData(), {"attack": 1, "expected_attack": 0}, 2)
    attacks = [ai.decide(position("######....\n" * 2, "OO", Piece.O, rows)).best.score for rows in (0, 1)]
    assert attacks == [10, 1]


def test_a_strategy_without_the_network_ignores_pending_garbage():
    ai = TetrisAI(BoardData(), "attacker", 4, beam=5)
    calm, pressed = (ai.decide(position(TETRIS_READY * 4, "SZOLJT", incoming=rows)).best for rows in (0, 8))
    assert calm.step == pressed.step
    assert calm.score == pressed.score


def test_every_score_is_explained_under_garbage():
    rng = random.Random(2)
    for number in range(30):
        queue = "".join(rng.sample("IOTSZJL", rng.choice([3, 6])))
        board = rng.choice([OPENER, oracle.random_board(rng, 16)])
        seen = position(board, queue, rng.choice([None, Piece.I]), rng.choice([0, 1, 5, 12, 300]))
        ai = TetrisAI(BoardData(), "versus", (1, 2, 4, 5)[number % 4], beam=6, threads=1 + number % 3 // 2)
        for candidate in ai.decide(seen).candidates:
            assert sum(term.share for term in candidate.terms) == pytest.approx(candidate.score, abs=1e-4)


@pytest.mark.parametrize(
    ("rules", "settings"),
    [
        ("research", {}),
        ("classic", {}),
        ("modern", {"previews": 0}),
        ("modern", {"height": 10}),
        ("modern", {"height": 24, "source": "uniform"}),
        ("modern", {"mode": "survival", "garbage_every": 3}),
    ],
)
def test_it_lasts_under_other_rules(rules, settings):
    model = BoardData(make_rules(rules, **settings), seed=1)
    ai = TetrisAI(model, "versus", beam=5)
    for _ in range(100):
        model.place(*ai.choose(nodes=5000).best)
    assert not model.ending


def test_where_nothing_can_spin_it_expects_no_attack_and_plays_safe():
    model = BoardData("modern", seed=1)
    ai = TetrisAI(model, "versus", 1, straight_only=True)
    for _ in range(300):
        best = ai.decide().best
        assert best.features["expected_attack"] == 0 < best.features["death_chance"]
        model.place(best)
    assert not model.ending


def test_it_attacks_with_a_narrow_beam(lab):
    flags = ("--rules", "modern", "--beam", 10, "--games", 2, "--max-pieces", 500)
    result = lab.json("bench", "--strategy", "versus", *flags)
    assert result["attack_per_piece"] >= 0.8
    assert result["deaths"] == 0


def test_the_shipped_attack_network_is_small():
    assert resource("strategies", "versus.npz").stat().st_size < 4_000_000
