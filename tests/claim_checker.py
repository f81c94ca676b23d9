"""Checks what a review says against its replay. It reads the English, and has its own well of plain rows."""

import re
from collections import Counter
from copy import deepcopy
from itertools import count, pairwise

LINES = {"single": 1, "double": 2, "triple": 3, "tetris": 4}
FOLLOWED = 30  # pieces
SOON = 7


class Well:
    """Rows from the floor up. Each has a name, so that a cell can be followed through clears and garbage."""

    def __init__(self, model):
        self.width = model.width
        self.names = count()
        self.rows = [(next(self.names), set()) for _ in range(40)]
        for at, cell in enumerate(model.cells):
            if cell:
                self.rows[at // self.width][1].add(at % self.width)
        self.cleared = set()
        self.garbage = {name for name, _ in self.rows[: model.state.garbage_rows]}

    def locked(self, cells):
        well = self.copy()
        for x, y in cells:
            well.rows[y][1].add(x)
        well.cleared = {name for name, row in well.rows if len(row) == self.width}
        well.rows = [row for row in well.rows if row[0] not in well.cleared]
        well.rows += [(next(self.names), set()) for _ in well.cleared]
        return well

    def risen(self, gaps):
        well = self.copy()
        for gap in gaps:
            well.rows.insert(0, (next(self.names), set(range(self.width)) - {gap}))
            well.garbage.add(well.rows[0][0])
        return well

    def copy(self):
        return deepcopy(self, {id(self.names): self.names})

    def named(self, cells):
        return {(x, self.rows[y][0]) for x, y in cells}

    @property
    def heights(self):
        return [
            max((y + 1 for y, (_, row) in enumerate(self.rows) if x in row), default=0)
            for x in range(self.width)
        ]

    @property
    def holes(self):
        return {
            (x, name) for x, top in enumerate(self.heights) for name, row in self.rows[:top] if x not in row
        }

    @property
    def bumpiness(self):
        return sum(abs(left - right) for left, right in pairwise(self.heights))

    @property
    def is_ready(self):
        return any(
            len(self.locked([(x, top + dy) for dy in range(4)]).cleared) == 4
            for x, top in enumerate(self.heights)
        )


class Game:
    def __init__(self, replay):
        self.replay = replay
        self.moves = replay.moves
        self.before = [Well(replay.game_at(0))]
        self.after = []  # each lock, without the garbage that followed
        for move in self.moves:
            self.after.append(self.before[-1].locked(move.placement.cells))
            self.before.append(self.after[-1].risen(move.garbage))
        counters = [(model.attack, model.state.back_to_back) for model, _ in replay.walk()]
        end = replay.game_at(len(self.moves))
        self.attack, self.chain = zip(*counters, (end.attack, end.state.back_to_back), strict=True)

    def is_a(self, at, name):
        """Whether this move's clear has that name."""
        move = self.moves[at]
        if name == "perfect clear":
            return not any(self.after[at].heights)
        spin = ("", "mini {}-spin ", "{}-spin ")[move.placement.spin].format(move.placement.piece.name)
        return move.lines > 0 and name == spin + list(LINES)[move.lines - 1]

    def scores(self, at, name, rows):
        """The pieces from this one until such a clear: soon, or on one of these rows. None if none came."""
        for later in range(at, min(at + FOLLOWED, len(self.moves))):
            if self.is_a(later, name) and (later - at < SOON or rows & self.after[later].cleared):
                return later - at
        return None


class Move:
    """One verdict of a review's JSON. Each method checks one kind of claim; its pattern is in `CLAIMS`."""

    def __init__(self, game, at, verdict):
        self.game = game
        self.at = at
        self.start = game.before[at]
        self.real = game.after[at:]
        self.better = []
        for step in verdict["best_line"]:
            self.better.append((self.better[-1] if self.better else self.start).locked(step["cells"]))
        self.pieces = min(len(self.real), len(self.better))
        rises = [index + 1 for index, move in enumerate(game.moves[at:]) if move.garbage]
        self.end = min([self.pieces, *rises]) - 1  # the last move whose board can be compared with a plan's
        self.made = self.real[0].holes - self.start.holes

    def offers(self, name):
        """For each clear of the better line that has so many lines: its place, and when the game had one."""
        lines = LINES.get(name.split()[-1])
        return [
            (index, self.game.scores(self.at, name, well.cleared))
            for index, well in enumerate(self.better)
            if (len(well.cleared) == lines if lines else not any(well.heights))
        ]

    def gives_up(self, name):
        came = len(self.real) if self.game.replay.ending else len(self.better)
        return any(scored is None and index < came for index, scored in self.offers(name))

    def puts_off(self, name, pieces):
        return any(scored == index + int(pieces) for index, scored in self.offers(name))

    def covers(self, columns):
        return {int(x) - 1 for x in re.findall(r"\d+", columns)} <= {x for x, _ in self.made}

    def keeps_covered(self, columns, pieces):
        made = {cell for cell in self.made if str(cell[0] + 1) in re.findall(r"\d+", columns)}
        for well in self.real[1 : int(pieces)]:
            made &= well.holes
        return self.covers(columns) and made and not made & self.real[int(pieces)].holes

    def old_holes(self, line):
        holes = self.start.holes
        return [len(holes := holes & well.holes) for well in line[: self.end + 1]]

    def leaves_old_holes(self, holes):
        return self.old_holes(self.real)[-1] - self.old_holes(self.better)[-1] == int(holes)

    def is_slower(self):
        return sum(self.old_holes(self.real)) > sum(self.old_holes(self.better))

    def new_holes(self, pieces, own, other):
        counts = [len(line[self.end].holes) - self.old_holes(line)[-1] for line in (self.real, self.better)]
        return [self.end + 1, *counts] == [int(pieces), int(own), int(other)]

    def shape(self, word, own, other):
        wells = (self.real[self.end], self.better[self.end])
        found = [max(well.heights) if word == "higher" else well.bumpiness for well in wells]
        return found == [int(own), int(other)] and found[0] > found[1]

    def gap(self, column):
        left, own, right = [99, *self.real[self.end].heights, 99][int(column) - 1 :][:3]
        return min(left, right) - own >= 3

    def attacks(self, pieces, own, other):
        made = self.game.attack[self.at + int(pieces or 1)] - self.game.attack[self.at]
        return made == int(own) < int(other)

    def fewer(self, what, pieces, own, other):
        pieces = int(pieces or 1)
        found = [
            sum(
                len(well.cleared & well.garbage if "rows" in what else well.cleared) for well in line[:pieces]
            )
            for line in (self.real, self.better)
        ]
        return found == [int(own), int(other)] and found[0] < found[1]

    def burned(self, line):
        return sum(len(well.cleared) for well in line[: self.pieces] if len(well.cleared) < 4)

    def burns(self, lines):
        return self.burned(self.real) - self.burned(self.better) == int(lines)

    def burns_less(self):
        own, other = (
            sum(len(well.cleared) for well in line[: self.pieces]) for line in (self.real, self.better)
        )
        return own < other

    def is_not_ready(self, was_ready):
        had_a_tetris = any(len(well.cleared) == 4 for well in self.real[: self.pieces])
        is_ready = had_a_tetris or self.real[self.pieces - 1].is_ready
        return not is_ready and self.start.is_ready == bool(was_ready)

    def no_clean_place(self, piece):
        return (
            self.game.moves[self.at + 1].placement.piece.name == piece
            and self.real[1].holes - self.real[0].holes
        )

    def breaks_the_chain(self, later):
        chain = self.game.chain[self.at : self.at + self.pieces + 1]
        return chain[0] and bool(chain[1]) == bool(later) and not all(chain)

    def finishes_later(self):
        return self.game.replay.ending != "finished" or len(self.real) > len(self.better)

    def tops_out(self, later):
        is_lost = self.game.replay.ending not in ("", "finished")
        return is_lost and (1 < len(self.real) <= SOON if later else len(self.real) == 1)


COLUMNS = r"columns? (\d+(?:(?:, | and )\d+)*)"
CLEAR = r"((?:mini )?(?:\w-spin )?(?:single|double|triple|tetris)|perfect clear)"
AGAINST = r"\((\d+) against (\d+)\)"
OVER = r"(?: over (\d+) pieces)? \((\d+), against the better plan's (\d+)\)"
CLAIMS = {
    rf"gives up a {CLEAR}": Move.gives_up,
    rf"puts off a {CLEAR} by (\d+) pieces?": Move.puts_off,
    rf"(?:covers (?:a hole|holes|the well)|leaves (?:an overhang|overhangs)) in {COLUMNS}": Move.covers,
    rf"keeps {COLUMNS} covered for (\d+) pieces": Move.keeps_covered,
    r"passes up a way to get rid of (\d+) holes? that (?:was|were) already there": Move.leaves_old_holes,
    r"is slower to get rid of the holes that were already there": Move.is_slower,
    rf"leads to new holes within (\d+) pieces {AGAINST}": Move.new_holes,
    rf"leads to a (higher|bumpier) stack {AGAINST}": Move.shape,
    r"leads to a gap in column (\d+) that only an I fills": Move.gap,
    rf"attacks less{OVER}": Move.attacks,
    rf"(digs fewer rows|clears fewer lines){OVER}": Move.fewer,
    r"burns (\d+) more lines?": Move.burns,
    r"passes up a burn that would lower the stack": Move.burns_less,
    r"(?:(spoils a stack that was)|does not get the stack) ready for a tetris": Move.is_not_ready,
    r"leaves no clean place for the (\w)": Move.no_clean_place,
    r"(leads to a clear that )?breaks back to back": Move.breaks_the_chain,
    r"puts off the finish": Move.finishes_later,
    r"(?:(leads to topping)|tops) out(?: as the pending garbage rises)?": Move.tops_out,
}
# These are the judge's opinion, and say nothing of what happened.
OPINIONS = (
    r"leaves a (stack that is harder to go on from|board that promises less attack)"
    r"|risks topping out|scores less on .*"
)


def check_review(replay, report):
    """Assert that each claim is true, and that no words go unread. Returns how often each check ran."""
    game = Game(replay)
    checked = Counter()
    for at, verdict in enumerate(report["moves"]):
        rest = verdict["reason"]
        for pattern, check in CLAIMS.items():
            for found in re.finditer(pattern, rest):
                assert check(Move(game, at, verdict), *found.groups()), f"piece {at + 1} {found[0]}"
                checked[check.__name__] += 1
            rest = re.sub(pattern, "", rest)
        assert re.sub(OPINIONS, "", rest).strip() in ("", "and"), verdict["reason"]
    for fault in report["faults"]:
        checked += _check_fault(game, report, fault)
    return checked


def _check_fault(game, report, fault):
    text = fault["text"]
    at = fault["move"]
    if fault["kind"] == "danger":
        assert re.search(r"top(s|ping) out|lower the stack", text), text
        assert not re.search(r"attack|gives up", text) or report["goal"] == "score", text
        return Counter(["danger"])
    first, last = (at + fault[end] - fault["frame"] for end in ("first_frame", "last_frame"))
    if found := re.fullmatch(r"Piece \d+ took ([\d.]+) s, .*", text):
        since = game.moves[at - 1].time_ms if at else game.replay.start.time_ms
        assert abs(1000 * float(found[1]) - (game.moves[at].time_ms - since)) <= 51, text
        return Counter(["stall"])
    if found := re.fullmatch(r"The (.*) that was .* came only at piece (\d+)\.", text):
        taken = at + int(found[2]) - fault["frame"]
        assert taken > last, text
        assert game.is_a(taken, found[1]) or _fills_the_answer(game, report, last, taken), text
        return Counter(["late"])
    if found := re.search(r"(?:^The|allowed a) (.*?)(?: that was open .*|, which) was not played\.", text):
        later = range(last + 1, min(last + SOON, len(game.moves)))
        if fault["kind"] != "missed_clear":  # a plain clear of the same name is another one
            assert not any(game.is_a(index, found[1]) for index in (*range(first, last + 1), *later)), text
        if "was open" in text:
            assert not any(_fills_the_answer(game, report, at, index) for index in later), text
        return Counter(["missed"])
    return Counter()


def _fills_the_answer(game, report, at, later):
    answer = game.before[at].named(report["moves"][at]["best_cells"])
    return answer == game.before[later].named(game.moves[later].placement.cells)
