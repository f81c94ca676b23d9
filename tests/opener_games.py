"""Games that build an opener to its end."""

from random import Random

from tetris_core.game import bitboard
from tetris_lab.openers.building import Build, placements_by_bits
from tetris_lab.openers.dealing import deal, game_for, pieces_in_order
from tetris_lab.openers.ordering import may_finish
from tetris_lab.openers.planning import plan_for
from tetris_lab.replay import Recorder


def played_out(variant, rules, seed=0):
    """A game that builds the variant to its end, from bags that the seed shuffles."""
    random = Random(seed)
    queue = deal([variant], rules, random) or pieces_in_order(variant, rules, random)
    model = game_for(variant, queue, rules)
    recorder = Recorder(model)
    build = Build.begun(variant, rules)
    for move in plan_for(build, queue) or ():
        at = move.placement or place_for_spare(build, move.piece)
        model.place(at, move.hold)
        build = build.after(at, move.target)
    return recorder.replay()


def place_for_spare(build, piece):
    """The tidiest that leaves the rest buildable."""

    def untidiness(at):
        return bitboard.count_holes(build.stack | at.bits), at.top

    places = sorted(placements_by_bits(piece, build.stack, build.rules).values(), key=untidiness)
    return next(at for at in places if may_finish(build.after(at, None)))
