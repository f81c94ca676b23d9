"""The searches: two pieces, expectimax and the beam."""
