"""Keeps the sandbox between runs: its position, the moves since its last edit, and the boards around it."""

from tetris_core.game.movement import Key
from tetris_core.game.well import empty_cells
from tetris_core.rules.pieces import parse_queue
from tetris_core.translation import tr
from tetris_lab.formats.convert import BoardSetup
from tetris_lab.replay.reading import parse_replay
from tetris_lab.replay.record import Replay
from tetris_lab.replay.writing import replay_text
from tetris_ui.context.app_context import AppContext
from tetris_ui.profile.edited_position import EditedPosition, StoredMoves
from tetris_ui.screens.position.editing import SandboxPosition
from tetris_ui.screens.position.sandbox import Sandbox

_FIRST_QUEUE = parse_queue("TIOLJSZ")  # a whole bag, so that those that follow are in step


def stored_sandbox(context: AppContext) -> Sandbox:
    """The sandbox as it was left, or else an empty board under Play's rules."""
    settings = context.settings
    file = context.user_data.position

    def restored(stored: EditedPosition) -> SandboxPosition:
        return SandboxPosition.from_stored(stored, settings.rules_named(stored.rules).half_turns)

    stored = file.load()
    positions = list(map(restored, stored))
    with context.reporting():  # name a typo in the stored queue, which is left out
        parse_queue(stored[-1].queue if stored else "")
    if moves := file.moves():
        with context.reporting():  # if they cannot be read, the drawing is still one Undo away
            positions[-2:] = _replayed(positions[-2], moves)
    if not positions:
        rules = settings.rules_named(settings.rules.name, width=settings.rules.width)
        positions = [SandboxPosition.new(rules, BoardSetup(empty_cells(rules.width), _FIRST_QUEUE))]
    return Sandbox(positions, list(map(restored, file.undone())))


def stored_moves(since_last_edit: list[SandboxPosition]) -> StoredMoves | None:
    drawn, *played = since_last_edit
    if not played:
        return None
    replay = Replay(drawn.to_play(), [each.move for each in played if each.move])
    return StoredMoves(drawn.to_stored(), replay_text(replay), ends_with_hold=played[-1].move is None)


def _replayed(drawn: SandboxPosition, moves: StoredMoves) -> list[SandboxPosition]:
    """The drawing, and the position after each of the moves."""
    replay = parse_replay(moves.replay, tr("the stored position"))
    end = replay.game_at(len(replay.moves))
    states = [*(model.state.copy() for model, _ in replay.walk()), end.state]
    positions = [drawn._replace(state=replay.start)]  # which knows the pieces that follow a typed queue
    for state, move in zip(states[1:], replay.moves, strict=True):
        positions.append(positions[-1].played_to(state)._replace(move=move))
    positions[-1] = positions[-1]._replace(finesse=replay.finesse())
    if moves.ends_with_hold:
        end.press(Key.HOLD)
        positions.append(positions[-1].played_to(end.state)._replace(move=None))
    return positions
