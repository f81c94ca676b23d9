"""The defaults and limits of a search, and the constants of its two options."""

DEFAULT_STRATEGY, DEFAULT_DEPTH, MAX_DEPTH = "dellacherie", 2, 7
EXHAUSTIVE_DEPTH = 3  # a deeper search keeps only a beam of plans
COMMITMENT_DEPTH = 2  # of the search for what hands commit to, before they may use the next piece
DEFAULT_BEAM, MAX_BEAM = 200, 10_000
MAX_WEIGHT = 1e9
WEIGHT_DIGITS = 9  # of the largest weight; a search rounds all of them there
DEATH_IN_WEIGHTS = 1e6  # the penalty for falling one placement short, in units of `Strategy.magnitude`

ESCAPE_HEIGHT, ESCAPE_HOLES, ESCAPE_STREAK = 15, 8, 3
DRIFT_STEP, DRIFT_LINES, DRIFT_LIMIT = 0.1, 10, 15.0
