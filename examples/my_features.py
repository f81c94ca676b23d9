def buried(board):
    """Filled cells that have a gap somewhere below them."""
    count = 0
    for column in board.T:
        gap_below = False
        for cell in column[::-1]:  # row 0 is the top, so this goes up from the floor
            gap_below = gap_below or cell == 0
            count += gap_below and cell == 1
    return count
