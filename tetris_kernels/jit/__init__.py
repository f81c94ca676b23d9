"""All that knows numba's insides: vectors, structs, the decorators and the cache."""
