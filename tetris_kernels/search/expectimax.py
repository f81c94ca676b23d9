"""The value of a position some placements deep, averaged over the pieces not yet seen (expectimax)."""

from tetris_core.game.pieces import WIDTH
from tetris_kernels.evaluate.score import move_with_score, score_batch, score_moves
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.exponents import exp, log
from tetris_kernels.jit.simd import count_bits, mix
from tetris_kernels.movegen.moves import list_moves, play
from tetris_kernels.movegen.tables import NEXT_BAG, NTH_PIECE, QUEUE_BITS, Y_SHIFT
from tetris_kernels.search.buffers import CACHE_ENTRIES, DEATH_PENALTY, Position, Search

HOLD_BLIND = 1  # in the place of a move: hold, and see which piece comes
WORST = -1e300


@inline
def locks_out(search: Search, move: int) -> bool:
    return ((move >> Y_SHIFT) & 31) >= search.height


@inline
def position_key(position: Position, salt: int) -> int:
    key = (
        (position.queue << 21) | (position.hold << 18) | (position.bag << 11) | (min(position.combo, 15) << 1)
    )
    key = mix(mix(salt) ^ key ^ position.back_to_back)
    for x in range(0, WIDTH, 2):
        key = mix(key ^ ((position.columns[x] << 32) | position.columns[x + 1]))
    return key


@inline
def _reveal(search: Search, position: Position, bag: int, nth: int) -> None:
    position.queue = NTH_PIECE[bag, nth]
    position.bag = NEXT_BAG[search.source, bag, position.queue]


@inline
def _can_hold_blind(search: Search, position: Position) -> bool:
    return search.may_hold and not (position.hold or position.hold_spent or position.queue >> QUEUE_BITS)


@inline
def next_is_plain(search: Search, position: Position) -> bool:
    """Whether every piece that could be played here is visible."""
    return position.queue != 0 and not _can_hold_blind(search, position)


@inline
def _hold_blind(position: Position) -> None:
    position.hold = position.queue
    position.queue = 0
    position.hold_spent = 1


@inline
def _undo_hold_blind(position: Position) -> None:
    position.queue = position.hold
    position.hold = 0
    position.hold_spent = 0


@routine
def look_ahead(search: Search, level: int, board_score: float) -> float:
    """The best score that the rest of the plan can add to its rewards so far.

    `board_score` is the score of the board as it is, which counts if no move is left.
    """
    ply = search.plies[level]
    left = search.depth - level
    position = ply.position
    if not position.queue:
        bag = position.bag
        total = 0.0
        risk = 0.0
        hope = False
        for nth in range(count_bits(bag)):
            _reveal(search, position, bag, nth)
            value = look_ahead(search, level, board_score)
            total += value
            if search.risk_scale:  # a score is the log of a chance here, and it is chances that average
                hope |= value > -DEATH_PENALTY / 8
                risk += exp(min(0.0, -value / search.risk_scale))
        position.queue = 0
        position.bag = bag
        return -search.risk_scale * log(risk / count_bits(bag)) if hope else total / count_bits(bag)

    if search.nodes > search.node_limit or not list_moves(search, ply):
        ply.choice = 0
        return board_score - (left + 1) * DEATH_PENALTY
    best = score_moves(search, ply, left)
    choice = move_with_score(ply, best)
    if left > 1:
        favourite = choice
        best = WORST
        for index in range(ply.count):
            move = ply.moves[index]
            value = ply.scores[index]
            if search.greedy and move != favourite:
                continue
            if not locks_out(search, move):
                after = search.plies[level + 1].position
                play(position, move, after)
                key = position_key(after, search.cache_salt + left)
                entry = search.cache[key & (CACHE_ENTRIES - 1)]
                before = search.nodes
                if search.caching and entry.key == key:
                    value = entry.value
                    search.nodes += entry.nodes
                else:
                    value = look_ahead(search, level + 1, ply.board_scores[index])
                    if search.caching:
                        entry.key = key
                        entry.value = value
                        entry.nodes = search.nodes - before
                value += ply.rewards[index]
            if value > best or (value == best and move < choice):
                best = value
                choice = move

    if _can_hold_blind(search, position):
        _hold_blind(position)
        value = look_ahead(search, level, board_score)
        _undo_hold_blind(position)
        if value > best:
            best = value
            choice = HOLD_BLIND
    ply.choice = choice
    return best


@inline
def _add_features(search: Search, candidate: int, level: int, first: int, last: int, chance: float) -> None:
    for order in range(first, last):
        search.totals[candidate, order] += chance * search.plies[level].values[order]


@routine
def trace(search: Search, candidate: int, level: int, chance: float, visible: bool) -> int:
    """Walk a root move's best plan, and add its features, times their chance, to the totals.

    Returns the number of lines that this level's move clears.
    """
    ply = search.plies[level]
    position = ply.position
    move = 0
    if level < search.depth:
        if not position.queue:
            bag = position.bag
            for nth in range(count_bits(bag)):
                _reveal(search, position, bag, nth)
                trace(search, candidate, level, chance / count_bits(bag), False)
            position.queue = 0
            position.bag = bag
            return 0
        move = search.plan_moves[candidate, level] if visible else 0
        if not move:
            look_ahead(search, level, 0.0)
            move = ply.choice
    if move == HOLD_BLIND:
        _hold_blind(position)
        trace(search, candidate, level, chance, visible)
        _undo_hold_blind(position)
        return 0
    if not move:
        _add_features(search, candidate, level - 1, search.move_features, search.features, chance)
        return 0

    if visible:
        search.plan_moves[candidate, level] = move
    ply.moves[0] = move
    ply.count = 1
    score_batch(search, ply, 0, 1)
    for order in range(search.features):
        ply.values[order] = search.batch.values[search.slots[order], 0]
    _add_features(search, candidate, level, 0, search.move_features, chance)
    cleared = play(position, move, search.plies[level + 1].position)
    if locks_out(search, move):
        _add_features(search, candidate, level, search.move_features, search.features, chance)
    else:
        trace(search, candidate, level + 1, chance, visible)
    return count_bits(cleared)
