"""Everything without a window: bench, tune, train, replays, review and the command line."""
