"""A position as the protocol tells it. Our bot keeps one; so does the host, to know what a bot believes."""

from tetris_core.errors import InputError, whole_number
from tetris_core.game import bitboard
from tetris_core.game.movement import Placement, Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import make_rules
from tetris_core.rules.options import MAX_HEIGHT, MAX_PREVIEWS
from tetris_core.rules.pieces import ORIENTATIONS, ROWS, STANDARD_WIDTH
from tetris_core.rules.randomizers import ALL_PIECES, bag_of
from tetris_core.translation import tr
from tetris_play.tbp.messages import Message, read_board, read_piece

_FROM_BAGS = make_rules("modern", source="bag")
_FROM_ANYWHERE = make_rules("modern", source="uniform")
NO_GAME = Snapshot(_FROM_ANYWHERE, 0, None, ())


def from_start(start: Message) -> Snapshot:
    """Read a `start` message. Its queue may be longer than any preview."""
    stack = read_board(start["board"])
    told = NO_GAME._replace(
        stack=bitboard.without_rows(stack, bitboard.full_rows(stack, STANDARD_WIDTH)),
        queue=tuple(read_piece(name) for name in start["queue"]),
        hold=read_piece(start["hold"]) if start.get("hold") else None,
        combo=whole_number("combo", start.get("combo", 0), 0, 1 << 32),
        back_to_back=bool(start.get("back_to_back")),
    )
    source = start.get("randomizer")
    if not (isinstance(source, dict) and source.get("type") == "seven_bag"):
        return told
    bag = bag_of(*map(read_piece, source.get("bag_state") or ()))
    return told._replace(rules=_FROM_BAGS, bag=bag or ALL_PIECES)


def as_told(seen: Snapshot) -> Snapshot:
    """The position, less all that the protocol does not carry."""
    told = NO_GAME._replace(stack=seen.stack, queue=seen.queue, hold=seen.hold)
    told = told._replace(combo=seen.combo, back_to_back=min(seen.back_to_back, 1))
    return told._replace(rules=_FROM_BAGS, bag=seen.bag) if seen.rules.source == _FROM_BAGS.source else told


def played(told: Snapshot, at: Placement) -> Snapshot:
    """The position after a move. The protocol does not say whether hold was used, so the piece tells."""
    hold = told.queue[:1] != (at.piece,)
    after_hold = (told.hold,) if told.hold else told.queue[1:2]
    if not told.queue or (hold and after_hold != (at.piece,)):
        raise InputError(tr("no {piece} can be played now", piece=at.piece.name))
    highest = ROWS - ORIENTATIONS[at.piece][at.rotation].height  # the protocol's board is taller
    return as_told(told.play(Step(at._replace(y=min(at.y, highest)), hold)).after)


def for_search(told: Snapshot) -> Snapshot:
    """The position as our search is shown it, with the piece spawned if there is one."""
    queue = told.queue[: 1 + MAX_PREVIEWS]
    if not queue:
        return told
    if queue != told.queue:  # the bag follows pieces that are not shown
        told = told._replace(rules=_FROM_ANYWHERE, queue=queue, bag=ALL_PIECES)
    seen = told._replace(rules=make_rules(told.rules, previews=len(queue) - 1))
    if not seen.spawned(queue[0]):  # the front end's game goes on, so it spawns higher
        seen = seen._replace(rules=make_rules(seen.rules, height=MAX_HEIGHT))
    return seen._replace(active=seen.spawned(queue[0]))
