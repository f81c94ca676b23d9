"""My Tetris player. Save this file, and the game plays by the change at once.

position: board, piece, previews, hold, incoming, moves(), dealt(piece)
move:     piece, rotation, x, cells, hold, lines, board, features, after (the next position)

docs/your-own-player.md is the guide. To see every feature, try print(move.features).
"""


def score(move):
    features = move.features
    return move.lines - 4 * features["holes"] - features["landing_height"]


def choose(position):
    """Return one of position.moves(), or a score for each. The highest score is played."""
    return {move: score(move) for move in position.moves()}
