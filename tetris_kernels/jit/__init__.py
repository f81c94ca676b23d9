"""All that knows numba's insides: vectors, structs and the decorators."""

from tetris_kernels.availability import require_kernels

require_kernels()  # every kernel imports this package first, so a missing numba gets a clear message
