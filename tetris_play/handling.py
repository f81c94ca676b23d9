"""How a player likes held keys to repeat."""

from dataclasses import dataclass

from tetris_core.errors import whole_number

HANDLING_LIMITS = {"das_ms": 1000, "arr_ms": 500, "soft_drop": 100}


@dataclass(frozen=True)
class Handling:
    das_ms: int = 167
    arr_ms: int = 33  # 0: straight to the wall
    soft_drop: int = 20  # times gravity; 0: straight to the floor

    def __post_init__(self) -> None:
        for name, highest in HANDLING_LIMITS.items():
            whole_number(name, getattr(self, name), 0, highest)
