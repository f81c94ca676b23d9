"""The decorators, vectors and structs that kernels are written in, and their way to machine code.

Only `compiling/` loads numba, and it is imported only when the cache lacks something.
"""

from tetris_kernels.availability import require_kernels

require_kernels()  # every kernel imports this package first, so a missing numba gets a clear message
