"""A search too deep to be exhaustive: at each level only the best plans so far go on.

Plans have a total order, so the same ones go on however the work is shared among threads.
"""

from tetris_core.strategy.limits import MAX_DEPTH
from tetris_kernels.evaluate.budget import is_spent
from tetris_kernels.evaluate.garbage import advance
from tetris_kernels.evaluate.score import score_moves
from tetris_kernels.jit.bits import clear_lowest
from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.jit.simd import LANES, lane_mask, lane_numbers, load, lowest_bit, store, where
from tetris_kernels.movegen.encoding import y_of
from tetris_kernels.movegen.moves import list_moves, locks_out
from tetris_kernels.movegen.position import batches, copy_position
from tetris_kernels.search.buffers import (
    ESTIMATING,
    EXACT,
    KEYS_AT_ONCE,
    WORST,
    BeamPlan,
    Search,
    begin_plan,
    is_new,
)
from tetris_kernels.search.expectimax import look_ahead
from tetris_kernels.search.top_moves import (
    Child,
    add_child,
    clear_children,
    merge_children,
    move_index_of,
    move_of,
    origin_of,
    plan_index_of,
    rank_children,
)
from tetris_kernels.search.transpositions import position_key


@routine
def finish_plan(search: Search, plan: BeamPlan, level: int, move: int, score: float) -> None:
    """Credit a root move with a whole plan, whose move at `level` is `move`, or is unknown if that is 0."""
    root = plan.root
    better = score > search.root.plan_scores[plan.root]
    if score == search.root.plan_scores[root]:
        for step in range(level + 1):
            own = plan.moves[step] if step < level else move
            if own != search.root.plan_moves[root, step]:
                better = own < search.root.plan_moves[root, step]
                break
    if better:
        search.root.plan_scores[root] = score
        for step in range(MAX_DEPTH):
            search.root.plan_moves[root, step] = plan.moves[step] if step < level else move * (step == level)


@inline
def _add_children(search: Search, plan: BeamPlan, index: int, level: int) -> None:
    """Add a plan's children. Few are good enough to be kept, so they are picked out 16 at a time."""
    ply = search.plies[level]
    beam = search.beam
    # The rewards so far have their tempo up to the plan's end, so a board on the way must have it too.
    interest = search.evaluator.networks.attack.interest[search.depth - level - 1]
    for batch in range(batches(ply.legal)):
        scores = plan.reward + load(ply.scores, batch) + load(ply.board_scores, batch) * interest
        last = y_of(load(ply.legal.moves, batch)) >= search.movegen.height
        listed = lane_numbers() < ply.legal.count - batch * LANES
        lanes = lane_mask(listed & (last | (scores >= beam.children.floor)))
        while lanes:
            at = batch * LANES + lowest_bit(lanes)
            lanes = clear_lowest(lanes)
            move = ply.legal.moves[at]
            score = plan.reward + ply.scores[at]
            if locks_out(move, search.movegen.height):
                if not level:
                    plan.root = at
                finish_plan(search, plan, level, move, score)
                continue
            score += ply.board_scores[at] * interest
            origin = origin_of(index, move, at)
            add_child(
                beam.children, beam.width, score, origin, plan.reward + ply.rewards[at], ply.board_scores[at]
            )


@kernel
def extend_beam(search: Search, main: Search, level: int, begin: int, stride: int) -> None:
    """Add the children of every `stride`th plan of the main search's beam, or finish the plan."""
    ply = search.plies[level]
    beam = search.beam
    left = search.depth - level
    for index in range(begin, main.beam.count if level else 1, stride):
        plan = main.beam.plans[level & 1, index]
        if level:
            copy_position(plan.position, ply.position)
        if is_spent(search.evaluator.budget):
            return
        if level and (
            left == 1 or not ply.position.queue or not list_moves(search.movegen, ply.position, ply.legal)
        ):
            # Each further unseen piece is seven times the work, so fewer plans are followed through it.
            if index < max(2, beam.width // 7 ** (left - 1)) or ply.position.queue:
                finish_plan(search, plan, level, 0, plan.reward + look_ahead(search, level, plan.board_score))
            continue
        if level:
            score_moves(search.evaluator, ply, left)
        _add_children(search, plan, index, level)


@kernel
def rank_share(search: Search) -> None:
    """Sort one thread's children, so that the main thread has only to merge them."""
    rank_children(search.beam.children, search.beam.width)


@kernel
def merge_beams(search: Search, helper: Search) -> None:
    """Take over what another thread found."""
    merge_children(search.beam.children, helper.beam.children, search.beam.width)
    plan = search.beam.spare
    for root in range(search.root.count):
        plan.root = root
        for step in range(MAX_DEPTH):
            plan.moves[step] = helper.root.plan_moves[root, step]
        finish_plan(search, plan, MAX_DEPTH - 1, plan.moves[MAX_DEPTH - 1], helper.root.plan_scores[root])


@inline
def _play_child(search: Search, level: int, child: Child, plan: BeamPlan) -> None:
    parent = search.beam.plans[level & 1, plan_index_of(child.origin)]
    advance(search.evaluator.bonuses, parent.position, move_of(child.origin), plan.position)


@inline
def _pick_new(search: Search, level: int, begin: int, end: int) -> int:
    """A bit for each of these children that is the first to reach its position.

    Nothing here branches on a key, so the CPU can work on several children at once.
    """
    beam = search.beam
    for index in range(begin, end):
        _play_child(search, level, beam.children.pile[index], beam.spare)
        beam.keys[index - begin] = position_key(beam.spare.position, 0)
    new = 0
    for place in range(end - begin):
        new |= is_new(beam, beam.keys[place]) << place
    return new


@kernel
def narrow_beam(search: Search, level: int) -> None:
    """Make the best children, each position once, the plans of the next level."""
    beam = search.beam
    rank_children(beam.children, beam.width)
    beam.count = 0
    beam.round += 1
    for begin in range(0, beam.children.count, KEYS_AT_ONCE):
        new = _pick_new(search, level, begin, min(begin + KEYS_AT_ONCE, beam.children.count))
        while new and beam.count < beam.width:
            child = beam.children.pile[begin + lowest_bit(new)]
            new = clear_lowest(new)
            parent = beam.plans[level & 1, plan_index_of(child.origin)]
            plan = beam.plans[~level & 1, beam.count]
            _play_child(search, level, child, plan)
            store(plan.moves, 0, where(lane_numbers() == level, move_of(child.origin), load(parent.moves, 0)))
            plan.root = parent.root if level else move_index_of(child.origin)
            plan.reward = child.reward
            plan.board_score = child.board_score
            beam.count += 1
        if beam.count == beam.width:
            break
    clear_children(beam.children)


@kernel
def open_beam(search: Search) -> None:
    start = search.beam.plans[0, 0]
    copy_position(search.plies[0].position, start.position)
    start.reward = 0.0
    clear_children(search.beam.children)
    for root in range(search.root.count):
        begin_plan(search, root)
        search.root.pruned[root] = 0


@kernel
def finish_pruned(search: Search, begin: int, stride: int) -> None:
    """Give each root move that fell out of the beam a plan to show: the best move at every turn.

    Its score is an estimate, and is capped at the beam's best, so a search that explains nothing skips this.
    Threads take every `stride`th root move.
    """
    root = search.plies[0]
    search.rollout = ESTIMATING
    chosen = WORST
    for index in range(search.root.count):
        chosen = max(chosen, search.root.plan_scores[index])
    for index in range(begin, search.root.count, stride):
        search.root.pruned[index] = search.root.plan_scores[index] == WORST
        if search.root.pruned[index]:
            advance(
                search.evaluator.bonuses, root.position, root.legal.moves[index], search.plies[1].position
            )
            score = root.rewards[index] + look_ahead(search, 1, root.board_scores[index])
            search.root.plan_scores[index] = min(chosen, score)
            search.root.excess[index] = max(0.0, score - chosen)
    search.rollout = EXACT


@routine
def search_beam(search: Search) -> None:
    open_beam(search)
    for level in range(search.depth):
        extend_beam(search, search, level, 0, 1)
        narrow_beam(search, level)
