"""The coach: it grades each move of a replay, and says what went wrong."""
