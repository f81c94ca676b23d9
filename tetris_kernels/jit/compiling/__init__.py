"""All that knows numba's insides."""
