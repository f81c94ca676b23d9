import pytest

from tetris_lab.measure.perft import perft


@pytest.mark.parametrize(
    ("queue", "count"), [("O", 9), ("t", 34), ("IOL", 5266), ("TIOL", 201_082), ("IIIIII", 33_325_345)]
)
def test_known_counts_on_an_empty_board(queue, count):
    assert perft(queue) == count


def test_the_reference_counts(reference):
    cases = [case for case in reference("perft") if len(case["queue"]) < 7]
    assert [perft(case["queue"], "\n".join(case["board"])) for case in cases] == [
        case["count"] for case in cases
    ]
