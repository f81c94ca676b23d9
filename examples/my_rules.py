"""A rule set of your own. Once this has run, `make_rules("arcade")` gives it."""

from tetris_core.rules.pieces import Piece
from tetris_core.rules.randomizers import ALL_PIECES, RANDOMIZERS, Randomizer
from tetris_core.rules.rotation import RotationSystem, Spawn, quarter_turns
from tetris_core.rules.rule_sets import RULE_SETS, RuleSet
from tetris_core.rules.scoring import AttackTable, PointsTable
from tetris_core.rules.spins import SpinRule

STATES = {  # T, J and L spawn pointing down. I, S and Z have two states, and O has one.
    Piece.T: quarter_turns(((-1, 0), (0, 0), (1, 0), (0, -1))),
    Piece.J: quarter_turns(((-1, 0), (0, 0), (1, 0), (1, -1))),
    Piece.L: quarter_turns(((-1, 0), (0, 0), (1, 0), (-1, -1))),
    Piece.S: (((0, 0), (1, 0), (-1, -1), (0, -1)), ((0, 1), (0, 0), (1, 0), (1, -1))),
    Piece.Z: (((-1, 0), (0, 0), (0, -1), (1, -1)), ((1, 1), (1, 0), (0, 0), (0, -1))),
    Piece.I: (((-2, 0), (-1, 0), (0, 0), (1, 0)), ((0, 2), (0, 1), (0, 0), (0, -1))),
    Piece.O: (((-1, 0), (0, 0), (-1, -1), (0, -1)),),
}
OFFSETS = ((1, 0), (-1, 0), (0, -1), (1, -1), (-1, -1), (0, 1))  # every turn tries these; the I has no kicks
KICKS = {"TJLSZ": {(old, new): OFFSETS for old in range(4) for new in range(4)}}

# Its bag is the last piece, which is a fifth as likely as each of the others to come next.
RANDOMIZERS["reroll"] = Randomizer(
    ALL_PIECES, lambda last, drawn: drawn, lambda last: {piece: 1 if piece == last else 5 for piece in Piece}
)
RULE_SETS["arcade"] = RuleSet(
    "arcade",
    previews=1,
    source="reroll",
    rotation=RotationSystem(STATES, KICKS, Spawn(row=-1, rounds_right=True, falls_at_once=False)),
    spins=SpinRule(t_corners=True, full_kick=5, immobile=tuple(Piece)),
    points=PointsTable(((0, 40, 100, 300, 1200), (10, 80, 200, 600, 2400), (20, 160, 400, 1200, 0)), combo=7),
    attack=AttackTable(((0, 0, 1, 2, 4), (0, 1, 2, 3, 5), (0, 2, 4, 6, 0)), (0, 1), (0, 1, 2, 3), 8),
    has_hold=True,
    has_bonuses=True,
)
