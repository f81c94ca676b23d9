"""Whatever chooses moves: a search, an outside bot, or either in a process of its own."""
