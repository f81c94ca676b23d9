"""The rules that are compiled into the kernels. specialization.py imports this again for other values."""

from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_kernels.specialization import STANDARD, Specialization

CHOSEN: Specialization = globals().get("CHOSEN", STANDARD)

WIDTH = CHOSEN.width
ROTATION = CHOSEN.rotation
SPINS = CHOSEN.spins
LONGEST_COMBO = CHOSEN.longest_combo
LONGEST_BACK_TO_BACK = CHOSEN.longest_back_to_back
PERFECT_CLEAR_CHAINS = CHOSEN.perfect_clear_chains
HAS_LOCK_OUT = CHOSEN.has_lock_out
HAS_FRAMES = CHOSEN.has_frames  # without them, the routines for hands return at once
MAY_HAVE_REGISTER = CHOSEN.may_have_register
WITHOUT_NETWORKS = WIDTH != STANDARD_WIDTH  # their routines then return at once, and cost no compiling
