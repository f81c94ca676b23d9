"""What the kernels are compiled for: this CPU, unless NUMBA_CPU_NAME names another.

A CPU that is given by name comes with no list of its features. So we read what LLVM writes for it.
"""

import functools
import re

from llvmlite import binding

AVX_512 = "AVX-512"
AVX2 = "AVX2"
SSE = "SSE"
NEON = "NEON"
OTHER = "scalar"

_COUNT_BITS = """
define <16 x i32> @count(<16 x i32> %words) {
  %counts = call <16 x i32> @llvm.ctpop.v16i32(<16 x i32> %words)
  ret <16 x i32> %counts
}
declare <16 x i32> @llvm.ctpop.v16i32(<16 x i32>)
"""
_SIGNS = {AVX_512: r"zmm", AVX2: r"vpshufb.*ymm", SSE: r"xmm", NEON: r"cnt.*\.16b"}


@functools.cache
def _sample() -> str:
    from numba.core import compiler_lock, registry

    with compiler_lock.global_compiler_lock:
        machine = registry.cpu_target.target_context.codegen()._tm
        return str(machine.emit_assembly(binding.parse_assembly(_COUNT_BITS)))


@functools.cache
def instruction_set() -> str:
    return next((name for name, sign in _SIGNS.items() if re.search(sign, _sample())), OTHER)


def counts_whole_lanes() -> bool:
    """Whether one instruction counts the bits of each lane, as in AVX-512 since Ice Lake and Zen 4."""
    return "vpopcnt" in _sample()
