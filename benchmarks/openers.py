"""How many openers from legal play are accepted, and how fast: python benchmarks/openers.py [SEED [COUNT]]"""

import statistics
import sys
import time
from collections import Counter
from random import Random

from timing import report

from tetris_core.errors import InputError
from tetris_core.game import bitboard
from tetris_core.rules.pieces import ROWS, STANDARD_WIDTH
from tetris_drills.drill import DRILL_RULES
from tetris_lab.formats.fumen import HEIGHT, Page, encode_fumen
from tetris_lab.openers.building import placements_by_bits
from tetris_lab.openers.dealing import shuffled_bags
from tetris_lab.openers.ordering import SearchGaveUpError
from tetris_lab.openers.reading import opener_from_fumen


def played_picture(random, pieces, noise):
    """A fumen of one page, with the rows that cleared left in. None if the stack grew too tall for it."""
    cells = bytearray(STANDARD_WIDTH * ROWS)
    rows = list(range(2 * ROWS))
    stack = 0

    def untidiness(at):
        return 2 * bitboard.count_holes(stack | at.bits) + at.y + random.uniform(0, noise)

    for piece in shuffled_bags(random, 6)[:pieces]:
        at = min(placements_by_bits(piece, stack, DRILL_RULES).values(), key=untidiness, default=None)
        if at is None or rows[max(y for _, y in at.cells)] >= HEIGHT:
            return None
        for x, y in at.cells:
            cells[STANDARD_WIDTH * rows[y] + x] = piece
        full = bitboard.full_rows(stack | at.bits, STANDARD_WIDTH)
        stack = bitboard.without_rows(stack | at.bits, full)
        rows = [row for y, row in enumerate(rows) if y not in full]
    return encode_fumen([Page(bytes(cells))])


def outcome(fumen):
    try:
        opener_from_fumen(fumen, "the fumen")
    except SearchGaveUpError:
        return "gave up"
    except InputError:
        return "refused"
    return "accepted"


def main(seed=0, count=100):
    random = Random(seed)
    for pieces in (14, 28, 42):
        for player, noise in (("tidy", 1), ("erratic", 5)):
            outcomes = Counter()
            times = []
            while len(times) < count:
                if fumen := played_picture(random, pieces, noise):
                    started = time.process_time()
                    outcomes[outcome(fumen)] += 1
                    times.append(time.process_time() - started)
            speed = f"median {statistics.median(times):.2f} s, worst {max(times):.2f} s"
            report(f"{pieces} pieces, {player}: {speed}", dict(outcomes))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
