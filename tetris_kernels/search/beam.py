"""A search too deep to be exhaustive: at each level only the best plans so far go on.

Plans have a total order, so the same ones go on however the work is shared among threads.
"""

from tetris_core.strategy.limits import MAX_DEPTH
from tetris_kernels.evaluate.score import score_moves
from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.movegen.moves import copy_position, list_moves, play
from tetris_kernels.search.buffers import SEEN_ENTRIES, Beam, BeamPlan, Offer, Search
from tetris_kernels.search.expectimax import WORST, locks_out, look_ahead, position_key


@inline
def _worse(score: float, origin: int, other: Offer) -> bool:
    return score < other.score or (score == other.score and origin > other.origin)


@inline
def _copy_offer(source: Offer, target: Offer) -> None:
    target.score = source.score
    target.origin = source.origin
    target.reward = source.reward
    target.board_score = source.board_score


@inline
def _sift_down(beam: Beam, score: float, origin: int) -> int:
    """Drop the heap's worst offer, which is its first, and return where one with this score belongs."""
    at = 0
    while 2 * at + 1 < beam.offered:
        child = 2 * at + 1
        if child + 1 < beam.offered:
            child += _worse(beam.offers[child + 1].score, beam.offers[child + 1].origin, beam.offers[child])
        if _worse(score, origin, beam.offers[child]):
            break
        _copy_offer(beam.offers[child], beam.offers[at])
        at = child
    return at


@routine
def _offer(beam: Beam, score: float, origin: int, reward: float, board_score: float) -> None:
    """Keep twice the width, since many plans reach the same position."""
    at = beam.offered
    if at < 2 * beam.width:
        beam.offered += 1
        while at and _worse(score, origin, beam.offers[(at - 1) // 2]):
            _copy_offer(beam.offers[(at - 1) // 2], beam.offers[at])
            at = (at - 1) // 2
    elif _worse(score, origin, beam.offers[0]):
        return
    else:
        at = _sift_down(beam, score, origin)
    offer = beam.offers[at]
    offer.score = score
    offer.origin = origin
    offer.reward = reward
    offer.board_score = board_score


@routine
def _finish(search: Search, plan: BeamPlan, level: int, move: int, score: float) -> None:
    """Credit a root move with a whole plan, whose move at `level` is `move`, or is unknown if that is 0."""
    root = plan.root
    better = score > search.plan_scores[plan.root]
    if score == search.plan_scores[root]:
        for step in range(level + 1):
            own = plan.moves[step] if step < level else move
            if own != search.plan_moves[root, step]:
                better = own < search.plan_moves[root, step]
                break
    if better:
        search.plan_scores[root] = score
        for step in range(MAX_DEPTH):
            search.plan_moves[root, step] = plan.moves[step] if step < level else move * (step == level)


@kernel
def extend_beam(search: Search, main: Search, level: int, begin: int, stride: int) -> None:
    """Offer every move from each `stride`th plan of the main search's beam, or finish the plan."""
    ply = search.plies[level]
    beam = search.beam
    left = search.depth - level
    for index in range(begin, main.beam.count if level else 1, stride):
        plan = main.beam.plans[level & 1, index]
        if level:
            copy_position(plan.position, ply.position)
        if search.nodes > search.node_limit:
            return
        if level and (left == 1 or not ply.position.queue or not list_moves(search, ply)):
            # Each further unseen piece is seven times the work, so fewer plans are followed through it.
            if index < max(2, beam.width // 7 ** (left - 1)) or ply.position.queue:
                _finish(search, plan, level, 0, plan.reward + look_ahead(search, level, plan.board_score))
            continue
        if level:
            score_moves(search, ply, left)
        for at in range(ply.count):
            move = ply.moves[at]
            score = plan.reward + ply.scores[at]
            if locks_out(search, move):
                if not level:
                    plan.root = at
                _finish(search, plan, level, move, score)
            elif beam.offered < 2 * beam.width or score >= beam.offers[0].score:
                origin = (((index << 32) | move) << 10) | at
                _offer(beam, score, origin, plan.reward + ply.rewards[at], ply.board_scores[at])


@kernel
def merge_beams(search: Search, helper: Search) -> None:
    """Take over what another thread found."""
    for index in range(helper.beam.offered):
        offer = helper.beam.offers[index]
        _offer(search.beam, offer.score, offer.origin, offer.reward, offer.board_score)
    helper.beam.offered = 0
    plan = search.beam.spare
    for root in range(search.root_moves):
        plan.root = root
        for step in range(MAX_DEPTH):
            plan.moves[step] = helper.plan_moves[root, step]
        _finish(search, plan, MAX_DEPTH - 1, plan.moves[MAX_DEPTH - 1], helper.plan_scores[root])


@kernel
def narrow_beam(search: Search, level: int) -> None:
    """Make the best offers, each position once, the plans of the next level."""
    beam = search.beam
    offered = search.beam.offered
    spare = search.beam.spare_offer
    while beam.offered > 1:  # a heap sort, which leaves the best first
        beam.offered -= 1
        _copy_offer(beam.offers[beam.offered], spare)
        _copy_offer(beam.offers[0], beam.offers[beam.offered])
        _copy_offer(spare, beam.offers[_sift_down(beam, spare.score, spare.origin)])
    beam.offered = beam.count = 0
    beam.round += 1
    for index in range(offered):
        offer = beam.offers[index]
        parent = beam.plans[level & 1, offer.origin >> 42]
        plan = beam.plans[~level & 1, beam.count]
        move = (offer.origin >> 10) & 0xFFFFFFFF
        play(parent.position, move, plan.position)
        key = position_key(plan.position, 0)
        if beam.seen[key & (SEEN_ENTRIES - 1)] != key + beam.round:
            beam.seen[key & (SEEN_ENTRIES - 1)] = key + beam.round
            for step in range(level):
                plan.moves[step] = parent.moves[step]
            plan.moves[level] = move
            plan.root = parent.root if level else offer.origin & 1023
            plan.reward = offer.reward
            plan.board_score = offer.board_score
            beam.count += 1
            if beam.count == beam.width:
                break


@kernel
def open_beam(search: Search) -> None:
    start = search.beam.plans[0, 0]
    copy_position(search.plies[0].position, start.position)
    start.reward = 0.0
    search.beam.offered = 0
    for root in range(search.root_moves):
        search.plan_scores[root] = WORST
        for step in range(MAX_DEPTH):
            search.plan_moves[root, step] = 0 if step else search.plies[0].moves[root]


@kernel
def finish_pruned(search: Search) -> None:
    """Give each root move that fell out of the beam a plan to show: the best move at every turn.

    Its score is capped at the beam's best, so a search that explains nothing can skip this.
    """
    root = search.plies[0]
    chosen = WORST
    for index in range(search.root_moves):
        chosen = max(chosen, search.plan_scores[index])
    for index in range(search.root_moves):
        search.pruned[index] = search.plan_scores[index] == WORST
        if search.pruned[index]:
            play(root.position, root.moves[index], search.plies[1].position)
            search.plan_scores[index] = min(
                chosen, root.rewards[index] + look_ahead(search, 1, root.board_scores[index])
            )


@routine
def search_beam(search: Search) -> None:
    open_beam(search)
    for level in range(search.depth):
        extend_beam(search, search, level, 0, 1)
        narrow_beam(search, level)
