"""The parts that let threads share a search. test_deep_search.py holds the whole to one thread's result."""

import random
import threading

import pytest

from tetris_kernels.host.parallel import ThreadPool
from tetris_kernels.search.beam import merge_beams, rank_share
from tetris_kernels.search.buffers import Search
from tetris_kernels.search.top_moves import CHILDREN_PER_PLAN


def test_merged_offers_are_the_best_of_both_threads_with_ties_by_origin():
    rng = random.Random(1)
    searches = [Search(), Search()]
    for width in [1, 2, 5, 40, 300] * 8:
        kept = CHILDREN_PER_PLAN * width
        origins = iter(rng.sample(range(10**6), 4 * kept))
        offered = []
        for search in searches:
            own = [(rng.randrange(9), next(origins), rng.random(), 0) for _ in range(rng.randrange(2 * kept))]
            search.beam.width = width
            search.beam.children.pile[: len(own)] = own
            search.beam.children.count = len(own)
            search.beam.children.ranked = False
            offered += own
        merge_beams(*searches)
        rank_share(searches[0])
        offers = searches[0].beam.children
        best = sorted(offered, key=lambda offer: (-offer[0], offer[1]))[:kept]
        assert offers.pile[: offers.count].tolist() == best


@pytest.mark.parametrize("failing", [0, 2])
def test_a_crew_finishes_every_share_before_it_raises_and_can_work_on(failing):
    crew = ThreadPool(3)
    done = []

    def work(number):
        if number == failing:
            raise KeyError(number)
        done.append(number)

    with pytest.raises(KeyError):
        crew.run(work)
    assert sorted(done) == sorted({0, 1, 2} - {failing})
    crew.run(done.append)
    assert sorted(done[2:]) == [0, 1, 2]


def test_the_threads_end_with_their_crew():
    threads = {}
    ThreadPool(2).run(lambda number: threads.update({number: threading.current_thread()}))
    threads[1].join(60)
    assert not threads[1].is_alive()
