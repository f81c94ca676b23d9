"""Who meets whom, on which seeds and from which seat; and the playing of it all."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any

from tetris_core.errors import InputError, whole_number
from tetris_core.game.prng import check_seed
from tetris_core.rules import Rules
from tetris_core.system.files import move_earlier_run, write_atomically
from tetris_core.translation import tr
from tetris_lab.arena.game import ArenaGame, ArenaResult, Fixture, Player
from tetris_lab.arena.standings import standings
from tetris_lab.measure.bench import note_edits
from tetris_lab.measure.listener import GamesPlayed, ProgressListener
from tetris_lab.measure.spec import UNLIMITED
from tetris_lab.measure.workers import Workers
from tetris_lab.replay.record import MAX_MOVES
from tetris_play.tbp.host import BotError
from tetris_play.tbp.rules import require_bot_rules
from tetris_play.versus_round import VERSUS_RULES, check_versus_rules

DEFAULT_CAP = 1000
MAX_GAMES = 100_000
_STANDINGS_SHOWN = 200  # how many times in a run at most, since each reads every game


@dataclass(frozen=True)
class Tournament:
    players: tuple[Player, ...]
    games: int  # for each pair
    seed: int = 0
    max_pieces: int = DEFAULT_CAP  # 0: no cap
    ladder: bool = False  # each meets only its neighbours in the list
    replays: Path | None = None  # a folder for them
    rules: Rules = VERSUS_RULES

    def __post_init__(self) -> None:
        if len(self.players) < 2:
            raise InputError(tr("the arena needs two players or more, such as: arena attacker@2 lee"))
        whole_number("games", self.games, 1, MAX_GAMES)
        whole_number("max-pieces", self.max_pieces, 0, MAX_MOVES if self.replays else UNLIMITED)
        check_seed(self.seed)
        if not self.rules.is_for_score:
            check_versus_rules(self.rules)
        for player in self.players:
            if player.level and self.rules.is_for_score:
                raise InputError(
                    tr("{name} is an opponent for versus, and these rules play for score", name=player.name)
                )
            check = require_bot_rules if player.config.bot else player.config.strategy.check_rules
            check(self.rules)

    def fixtures(self) -> list[Fixture]:
        """List the games. Every pair has one before any has the next, so a stopped run is still even."""
        everyone = range(len(self.players))
        pairs = list(pairwise(everyone) if self.ladder else combinations(everyone, 2))
        fixtures: list[Fixture] = []
        for game in range(self.games):
            for first, second in pairs:
                seats = (second, first) if game % 2 else (first, second)
                # The rules favour no seat, so two repeatable players would only play the same game again.
                mirrored = self.players[first].repeatable and self.players[second].repeatable
                fixtures.append(Fixture(len(fixtures), seats, game if mirrored else game // 2))
        return fixtures

    def play(self, workers: Workers, listener: ProgressListener) -> dict[str, Any]:
        """Play every game and return the report. After Ctrl-C, it covers the games that had ended."""
        games = [self._game(fixture) for fixture in self.fixtures()]
        results: list[ArenaResult] = []
        pieces = 0
        note_edits([player.config for player in self.players], listener)
        listener.stage(tr("Arena"))
        if self.replays and (note := move_earlier_run(self.replays, ["game-[0-9]*.replay"])):
            listener.note(note)

        def ended(result: ArenaResult | None) -> None:
            nonlocal pieces
            if result is None:
                return
            _check_that_both_can_play(result, results)
            self._keep(result, listener)
            results.append(result._replace(replay=""))
            pieces += sum(seat.pieces for seat in result.seats)
            if len(results) % (1 + len(games) // _STANDINGS_SHOWN) == 0:
                listener.result(self._standings(results))

        def report() -> None:
            listener.games(GamesPlayed(len(results), len(games), max(pieces, workers.live_pieces), ()))

        workers.gather(games, ended, report)
        if not results:
            raise KeyboardInterrupt
        return {
            "rules": self.rules.name,
            **self.rules.own_options(),
            "games": self.games,
            "seed": self.seed,
            "max_pieces": self._cap,
            "ladder": self.ladder,
            "interrupted": workers.interrupted,
        } | self._standings(results)

    def _standings(self, results: Sequence[ArenaResult]) -> dict[str, Any]:
        return {"for_score": self.rules.is_for_score} | standings(self.players, results)

    @property
    def _cap(self) -> int | None:
        return self.max_pieces or (MAX_MOVES if self.replays else None)

    def _game(self, fixture: Fixture) -> ArenaGame:
        first, second = (self.players[player] for player in fixture.seats)
        limit = self._cap or UNLIMITED
        return ArenaGame(fixture, (first, second), self.seed, limit, bool(self.replays), self.rules)

    def _keep(self, result: ArenaResult, listener: ProgressListener) -> None:
        number = result.fixture.number
        if self.replays:
            try:
                write_atomically(self.replays / f"game-{number:04}.replay", result.replay)
            except InputError as error:  # no reason to lose the standings too
                listener.note(tr("The game's replay was not kept: {error}", error=error))
        for seat in result.seats:
            if seat.failure:
                listener.note(tr("Game {number} was forfeited: {reason}", number=number, reason=seat.failure))


def _check_that_both_can_play(result: ArenaResult, earlier: Sequence[ArenaResult]) -> None:
    """A bot that fails before its first move of the run ends it: its losses would say nothing."""
    for player, seat in zip(result.fixture.seats, result.seats, strict=True):
        if seat.failure and not seat.pieces and not any(player in each.fixture.seats for each in earlier):
            raise BotError(seat.failure)
