"""The kinds of network. All have the same layers; they differ in what they see and what they predict."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from tetris_core.rules.options import MAX_HEIGHT
from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_core.strategy.stakes import RATES_SHAPE

USUAL_HEIGHT = 10  # of the well in which one-piece players are compared
USUAL_UNITS = 64
SECOND_UNITS = 32
BIAS_WEIGHTS = 16  # an output has a weight for every unit, and then these, which sum to its bias
GRID = 1024  # a rounded first layer holds whole multiples of one over this
SECOND_GRID = 4096


class Input(NamedTuple):
    """A categorical input. A board turns on one of its values, which is a row of the first layer."""

    values: int
    copies: int = 1  # such as one for each column
    shared: bool = False  # the copies use the same rows, so what is learned in one place holds in all


class Role(NamedTuple):
    """What a network predicts. A search has room for one network in each role."""

    name: str
    features: tuple[str, ...]  # those that need it
    bundled: str  # the file that serves a strategy without a network of its own


@dataclass(frozen=True)
class NetworkKind:
    name: str  # in its file
    role: Role
    inputs: tuple[Input, ...]
    outputs: int
    units: int = USUAL_UNITS  # of the first layer
    rounded_layers: int = 1  # it plays by so many layers of 16-bit whole numbers, which are twice as fast
    bounded: bool = False  # it has a number for each row too, whose sum is a lower bound on its output
    widest_sum: float = 24.0  # that training allows a first-layer unit. Rounded, 32 would overflow
    by_piece: bool = False  # it has outputs for each piece, with a row of weights for each unit, and rates

    @property
    def input_sizes(self) -> list[int]:
        """How many values each copy of each input has."""
        return [each.values for each in self.inputs for _ in range(each.copies)]

    @property
    def first_inputs(self) -> list[int]:
        """Where the first copy of each input stands among all the copies."""
        return list(accumulate((each.copies for each in self.inputs[:-1]), initial=0))

    @property
    def first_rows(self) -> list[int]:
        """Where the rows of each copy of each input begin."""
        rows = []
        taken = 0
        for each in self.inputs:
            stride = 0 if each.shared else each.values
            rows += [taken + copy * stride for copy in range(each.copies)]
            taken = rows[-1] + each.values
        return rows

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        rows = self.first_rows[-1] + self.inputs[-1].values
        layers: dict[str, tuple[int, ...]] = {
            "first": (rows, self.units),
            "second": (self.units + 1, SECOND_UNITS),  # its last row is the bias
            "output": (self.outputs * (self.units + SECOND_UNITS + BIAS_WEIGHTS),),
        }
        if self.by_piece:  # the last row is the bias
            return layers | {
                "output": ((self.units + SECOND_UNITS + 1) * self.outputs,),
                "rates": RATES_SHAPE,
            }
        return layers | {"bound": (rows,)} if self.bounded else layers


HEADROOMS = MAX_HEIGHT + 1
COLUMN_KINDS = 9  # no hole; or the top hole 1, 2, 3 or more cells down, alone or with others
SPACES = STANDARD_WIDTH * MAX_HEIGHT + 1  # empty cells above the stack
STEPS = 9  # -4 to 4
WINDOWS = STANDARD_WIDTH - 3  # of four columns
TOP_ROWS = 8
ROW_KINDS = 81  # open cells, holes and whether it covers one; or under the floor

SIDES = 7  # a neighbour's top, from 2 below a column's to 3 above it; or the wall
FULLNESSES = 5  # a row lacks 5 cells or more, 3 or 4, 2, or 1; or it has a hole
ROOFS = 4  # a column has no hole, or its top hole lies under 3 cells or more, 2, or 1
DRAWN_ROWS = 2
COUNTED_ROWS = 3


class RiskInputs(NamedTuple):
    """What a risk network sees. A sound row has no hole, and a lid is a row with a cell over a hole."""

    space: Any = Input(2 * SPACES)  # the empty cells above the stack, and whether garbage rises
    cells: Any = Input(224)
    headroom: Any = Input(16 * HEADROOMS)  # over the peak, with the number of holed rows
    lids: Any = Input(2 * 16 * 16)  # how many, with the holed rows and whether garbage rises
    window: Any = Input(STEPS**3, WINDOWS)  # the steps between four columns
    # A column's top: its neighbours, how full its next two rows are, whether the first is a lid, its roof.
    top: Any = Input(SIDES**2 * FULLNESSES**2 * 2 * ROOFS, STANDARD_WIDTH, shared=True)
    beds: Any = Input(5**3 * 4)  # the places where an O, an S and a Z lie flush, and the steps of two
    # The cells of the lowest ones, and whether each is a lid.
    sound_row: Any = Input(2 << STANDARD_WIDTH, DRAWN_ROWS)
    sound_gaps: Any = Input(12**COUNTED_ROWS)  # how many cells the lowest ones lack, and which are lids
    # The gaps in the lids of the highest holes, and their column.
    first_dig: Any = Input(32 * (STANDARD_WIDTH + 1))
    whole_dig: Any = Input(64 * 8)  # the gaps in all lids, and the holed rows
    row_transitions: Any = Input(64)
    column_transitions: Any = Input(64)
    wells: Any = Input(96)


RISK = NetworkKind(
    "survive",
    # The attack network's features fall back on it where nothing can spin.
    Role("risk", ("risk", "exposure", "expected_attack", "death_chance"), "neural.npz"),
    inputs=tuple(RiskInputs()),
    outputs=1,
    units=128,
    rounded_layers=2,
    bounded=True,
)

FORMAT_1_RISK = NetworkKind(
    "risk",
    RISK.role,
    inputs=(
        Input(HEADROOMS * COLUMN_KINDS, STANDARD_WIDTH),
        Input(STEPS**3, WINDOWS),
        Input(ROW_KINDS, TOP_ROWS),
        *map(Input, (32, 1 << TOP_ROWS, 64, 64, 48, 64, 64, 224, 16 * HEADROOMS, 2 * 16 * 16, 2 * SPACES)),
    ),
    outputs=1,
    rounded_layers=0,
)

LEVELS = 24  # the heights that an attack network tells apart
OVERHANG_BITS = 13
OVERHANGS = 5
LOW_ROWS = 5


class AttackInputs(NamedTuple):
    """What an attack network sees. The floor is the top of the lowest column."""

    column: Any = Input(12 * COLUMN_KINDS, STANDARD_WIDTH)  # its height over the floor, and its holes
    window: Any = Input(STEPS**3, WINDOWS)  # the steps between four columns
    # The cells beside a column's top, and two rows' gaps.
    surface: Any = Input(1 << 12, STANDARD_WIDTH, shared=True)
    overhang: Any = Input((1 << OVERHANG_BITS) + OVERHANGS, OVERHANGS, shared=True)  # round a shallow hole
    low_row: Any = Input(1 << STANDARD_WIDTH, LOW_ROWS)  # the cells of each row from the floor up
    low_gaps: Any = Input(1 << 10)  # how many cells those rows lack
    spin_shapes: Any = Input(36 * 24)  # for a T-spin double, and for a triple
    well: Any = Input(9 * STANDARD_WIDTH)  # the rows that are ready for an I, and where
    levels: Any = Input(LEVELS * LEVELS)  # of the peak and of the floor
    centre: Any = Input(LEVELS * 4)  # the level under the place where pieces spawn, and the garbage to come
    roughness: Any = Input(24 * 12)  # row transitions, and holes that share a row
    holed_rows: Any = Input(21 * LEVELS)  # with the peak's level
    upper_holes: Any = Input(8 * 16)  # rows with holes above the floor, and the peak over the floor
    hole_depth: Any = Input(64)
    cells: Any = Input(101 + 8 * 32)  # in pairs; with the peak, if the board is nearly clear
    messiness: Any = Input(16 * LEVELS)  # how often the hole moves under the floor, and the floor's level
    next_shaft: Any = Input(12 * 9)  # the cells over the first hole under the floor, and its depth
    next_shaft_place: Any = Input(STANDARD_WIDTH * 8)  # its column, and those cells
    later_shaft: Any = Input(16 * 6)  # the same for the hole under that
    pieces: Any = Input(8 * 128)  # the held one, and what is left of the bag
    chain: Any = Input(2 * 13)  # back to back, and the combo
    prospects: Any = Input(16 * 3 * 2 * 8 * 2)  # the best shape, with how soon a T can fill it
    garbage: Any = Input(16)  # rows that are on their way, or whose holes are not yet seen


ATTACK = NetworkKind(
    "attack",
    Role("attack", ("tempo", "exposure", "expected_attack", "death_chance"), "versus.npz"),
    inputs=tuple(AttackInputs()),
    outputs=2,
)
DEATH_COST = 20.0  # in rows of attack

SLOT_PIECES = (Piece.T, Piece.S, Piece.Z, Piece.J, Piece.L)  # the slots of an I are too rare to look for
WAITS = 5  # a piece is held, next, after that, later in this bag, or in the next bag
CHAINS = 32  # the lengths of back to back that a league network tells apart
KNOWN_PREVIEWS = 2


class LeagueInputs(NamedTuple):
    """What a league network sees, after all that an attack network does."""

    # A piece's best slot for a spin, how soon that piece comes, and whether back to back is alive.
    slot: Any = Input(20 * WAITS * 2, len(SLOT_PIECES))
    fit: Any = Input(8 * STEPS**3, WINDOWS, shared=True)  # the steps between four columns, and the next piece
    t_shape: Any = Input(9 * WAITS * 3)  # the best shape for a T, how soon one comes, and the combo
    quad: Any = Input(5 * WAITS * 4)  # the same for an I
    coming: Any = Input(
        8 ** (1 + KNOWN_PREVIEWS)
    )  # the held piece and the previews, as far as they are known
    ready: Any = Input(4 * 4 * 3 * 4)  # the lines that a spin can clear at once; combo, chain, pending rows
    surge: Any = Input(CHAINS)  # the length of the back-to-back chain
    surge_level: Any = Input(CHAINS // 4 * (LEVELS + 8))  # with the peak once all garbage has risen
    pending: Any = Input(LEVELS * 12)  # the peak, and the rows that an attack could still cancel
    digging: Any = Input(12 * 9)  # the rows of garbage, and how far the floor is from their top


LEAGUE = NetworkKind(
    "league", ATTACK.role, inputs=(*ATTACK.inputs, *LeagueInputs()), outputs=2, widest_sum=3.0
)

DIG_PAR = 2.0  # pieces for a row of garbage: a dig network predicts the difference from this
MANY_TO_COME = 12  # rows yet to rise. With this many or more, the end of a race is out of sight
NEAR_HOLES = 6  # of the top rows of garbage
FITTED_HOLES = 2
STACK_ROWS = 6
WHOLE_ROWS = 3


class DigInputs(NamedTuple):
    """What a dig network sees. The base is the top of the garbage, and the stack is what lies on it."""

    # Its cells over the base, and its first hole under it.
    column: Any = Input(32 * (NEAR_HOLES + 1), STANDARD_WIDTH)
    # The cells beside a column's top, and two rows' gaps.
    surface: Any = Input(1 << 12, STANDARD_WIDTH, shared=True)
    window: Any = Input(STEPS**3, WINDOWS, shared=True)  # the steps between four columns
    whole_row: Any = Input(1 << STANDARD_WIDTH, WHOLE_ROWS)  # the cells of each row from the base up
    stack_row: Any = Input(11 * (NEAR_HOLES + 1) * 2, STACK_ROWS)  # its gaps, and the holes that wait for it
    cover: Any = Input(11 * 64, NEAR_HOLES)  # a hole's column, and that column's cells over the base
    work: Any = Input(7 * 32 + 2, NEAR_HOLES)  # the rows to clear before a hole is open, and their gaps
    fit: Any = Input(64 * 9 * 5, FITTED_HOLES)  # five heights round a hole, and where the next hole lies
    held_fit: Any = Input(64 * 8, FITTED_HOLES)  # three of those heights, and the held piece
    path: Any = Input(11**3)  # the columns of the top three holes
    cells: Any = Input(7 * 48)  # of the stack, and the rows that are left if they are few
    holed_rows: Any = Input(8 * 16)  # of the stack, and its height
    garbage: Any = Input(11 * (MANY_TO_COME + 1))  # the rows in sight, and those to come
    level: Any = Input(LEVELS)  # of the peak once the garbage is refilled, if that is high
    pieces: Any = Input(8 * 128)  # the held one, and what is left of the bag


DIG = NetworkKind("dig", Role("dig", ("extra_pieces",), "digger.npz"), inputs=tuple(DigInputs()), outputs=1)

MOBILITIES = (0.67, 0.83, 1, 1.3, 1.6, 2, 2.5, 3, 4, 5, 6, 9)  # the rows that a piece falls between two taps
TETRIS_ROWS = 4
TUCKS = 3
POINTS_OVER_PAR, TOP_OUT_CHANCE = "points_over_par", "top_out_chance"


class NesInputs(NamedTuple):
    """What an NES network sees, after all that a risk network does. The well is the lowest column."""

    column: Any = Input(len(MOBILITIES) * 21, STANDARD_WIDTH)  # its height, with the mobility
    tuck: Any = Input(1 + 3 * 5 * 3 * 25, TUCKS, shared=True)  # a column's top hole, and its ways in
    tetris_row: Any = Input(
        1 << STANDARD_WIDTH, TETRIS_ROWS
    )  # the cells of each row from the well's floor up
    roof_row: Any = Input(1 << STANDARD_WIDTH, 2)  # those of the highest hole's row, and of the next
    well: Any = Input(
        STANDARD_WIDTH * 9 * 6
    )  # its column, the rows that are ready for an I, and the mobility
    floor: Any = Input(3 * 13 * 5 * 2)  # its side and its height, those rows, and whether a hole is higher
    access: Any = Input(3 * 2 * 18, 2)  # the well's side, and the room that a piece has on its way to a wall
    load: Any = Input(len(MOBILITIES) * 46)  # the cells, with the mobility
    holes: Any = Input(6 * 13 * 7)  # how many, and in how many rows, with the mobility
    sight: Any = Input(21 * 8 * 6)  # the rows that a piece falls before the hands react, with the cells
    stage: Any = Input(12 * 44)  # in tens of lines, with the hands
    until: Any = Input(4 * 25 * 3 * 3)  # the lines to the next speed, with the rows that are ready
    landing: Any = Input(4 * 8 * 14 * 3)  # the same in fours, with the cells


NES = NetworkKind(
    "nes",
    Role("nes", (POINTS_OVER_PAR, TOP_OUT_CHANCE), "nes.npz"),
    inputs=(*RISK.inputs, *NesInputs()),
    outputs=16,  # a vector: the points for each piece in its lower half, and the chances in its upper
    units=128,
    rounded_layers=2,
    widest_sum=8.0,
    by_piece=True,
)

KINDS = {kind.name: kind for kind in (RISK, FORMAT_1_RISK, ATTACK, LEAGUE, DIG, NES)}
ROLES = (RISK.role, ATTACK.role, DIG.role, NES.role)
MOST_INPUTS = max(len(kind.input_sizes) for kind in KINDS.values())
MOST_UNITS = max(kind.units for kind in KINDS.values())
MOST_ROWS = max(kind.shapes["first"][0] for kind in KINDS.values())
MOST_OUTPUTS = max(kind.outputs for kind in KINDS.values())
