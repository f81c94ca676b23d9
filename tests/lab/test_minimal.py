import random
from functools import reduce
from itertools import combinations
from operator import or_

import pytest

from tetris_core.errors import SearchCancelledError
from tetris_lab.perfect import minimal
from tetris_lab.perfect.minimal import smallest_cover


def union(covers, places):
    return reduce(or_, (covers[place] for place in places), 0)


def random_sets(rng, count, queues, each):
    """Every queue is in a few sets, so that none is forced."""
    covers = [0] * count
    for queue in range(queues):
        for place in rng.sample(range(count), each):
            covers[place] |= 1 << queue
    return covers


@pytest.mark.parametrize("cells", [minimal._FIRST_CELLS, 400], ids=["whole table", "in rounds"])
def test_no_smaller_set_covers_as_much(monkeypatch, cells):
    monkeypatch.setattr(minimal, "_FIRST_CELLS", cells)
    rng = random.Random(1)
    for _ in range(40):
        covers = random_sets(rng, 14, rng.randint(1, 45), rng.randint(2, 4))
        everything = reduce(or_, covers)
        found = smallest_cover(covers)
        assert found.proven
        assert union(covers, found.places) == everything
        assert all(
            union(covers, fewer) != everything for fewer in combinations(range(14), found.at_least - 1)
        )


@pytest.mark.parametrize("work", [0, 100_000_000])
def test_a_search_that_runs_out_of_work_still_covers_and_says_that_it_is_not_proven(work):
    covers = random_sets(random.Random(2), 80, 500, 6)
    found = smallest_cover(covers, work=work)
    assert union(covers, found.places) == (1 << 500) - 1
    assert not found.proven
    assert 0 < found.at_least < len(found.places)


def test_nothing_to_cover_takes_no_set():
    assert smallest_cover([]) == smallest_cover([0, 0]) == ((), 0)


def test_it_can_be_cancelled():
    with pytest.raises(SearchCancelledError):
        smallest_cover([3, 5, 6], lambda: True)
