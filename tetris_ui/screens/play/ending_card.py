"""The card that lies over a game that has ended."""

from PyQt5.QtWidgets import QFrame

from tetris_core.game.events import Ending
from tetris_core.game.finesse import FinesseTally
from tetris_core.translation import tr, tr_count
from tetris_model import BoardData
from tetris_play.splits import race_cost
from tetris_ui.board.scene import clock_text, tetris_rate_text
from tetris_ui.common import widgets
from tetris_ui.common.drawing import CENTRE
from tetris_ui.live.game import LiveGame


class EndingCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.verdict = widgets.label(style="title", align=CENTRE)
        self.result = widgets.label(align=CENTRE)
        self.finesse = widgets.label(style="muted", align=CENTRE)
        self.seed = widgets.label(style="muted", align=CENTRE)
        self.again = widgets.button(tr("Play again"), style="primary")
        self.review = widgets.button(tr("Review this game"))
        self.setObjectName("floating")
        self.setLayout(
            widgets.down(
                self.verdict, self.result, self.finesse, self.seed, self.again, self.review, margin=18
            )
        )

    def show_for(self, game: LiveGame) -> None:
        model = game.model
        if model.ending:
            self.verdict.setText(tr("New best!") if game.is_new_best() else _verdict(model))
            lines = [_result(model)]
            if model.rules.rule_set.frames:
                rate = tetris_rate_text(model.state.tetris_lines, model.lines)
                lines.append(tr("Level {level} · tetris rate {rate}", level=model.level, rate=rate))
            if game.best_splits and model.ending == Ending.FINISHED:
                lines.append(_against_best(model, game.best_splits[max(game.best_splits)]))
            if game.high_score_place:
                lines.append(tr("Number {place} in your high scores", place=game.high_score_place))
            self.result.setText("\n".join(lines))
            widgets.tell(self.finesse, _finesse(game.record.finesse))
            widgets.tell(self.seed, game.seed_text and tr("Seed {seed}", seed=game.seed_text))
        self.setVisible(bool(model.ending) and not game.revisited)


def _verdict(model: BoardData) -> str:
    if model.ending != Ending.FINISHED:
        return tr("Game over")
    return tr("Time's up") if model.rules.game_mode.time_limit_ms else tr("Finished")


def _result(model: BoardData) -> str:
    mode = model.rules.game_mode
    if model.ending == Ending.FINISHED and mode.is_race:
        clock = clock_text(model.time_ms, 2)
        pieces = tr_count("{count:,} piece", "{count:,} pieces", model.pieces)
        return " · ".join((pieces, clock) if mode.counts_pieces else (clock, pieces))
    points = tr_count("{count:,} point", "{count:,} points", model.score)
    return " · ".join((points, tr_count("{count:,} line", "{count:,} lines", model.lines)))


def _against_best(model: BoardData, best: int) -> str:
    gap = race_cost(model.rules, model.pieces, model.time_ms) - best
    if not gap:
        return tr("Level with your best")
    if not model.rules.game_mode.counts_pieces:
        if gap < 0:
            return tr("{seconds:.2f} s ahead of your best", seconds=-gap / 1000)
        return tr("{seconds:.2f} s behind your best", seconds=gap / 1000)
    if gap < 0:
        return tr_count("{count:,} piece fewer than your best", "{count:,} pieces fewer than your best", -gap)
    return tr_count("{count:,} piece more than your best", "{count:,} pieces more than your best", gap)


def _finesse(tally: FinesseTally) -> str:
    faults = tr_count("{count:,} extra key", "{count:,} extra keys", tally.faults)
    keys = tr("{keys:.2f} keys a piece", keys=tally.keys_per_piece)
    return f"{faults}\n{keys}" if tally.pieces else ""
