import csv
import json
import math
import shlex
import subprocess
import sys

import numpy as np
import pytest
from helpers import LAB

from tetris_ai import TetrisAI
from tetris_core.system.processes import child_environment
from tetris_lab.arena.game import ArenaGame, ArenaResult, Fixture, Player, SeatResult
from tetris_lab.arena.standings import Encounter, rate, standings
from tetris_lab.arena.tournament import Tournament
from tetris_lab.measure.listener import ProgressListener
from tetris_lab.measure.workers import open_workers
from tetris_lab.replay import load_replay
from tetris_play.agents import search
from tetris_play.agents.config import make_player

ATTACKER = Player("attacker", make_player("attacker", 2))
TUTORIAL = Player("tutorial", make_player("tutorial", 1))
BOT = Player("bot", make_player("lee", bot=("never-run",)))
# It drops its first piece where it spawns, and then crashes.
CRASHING_BOT = """
import json, sys
say = lambda **message: print(json.dumps(message), flush=True)
say(type="info")
for message in map(json.loads, sys.stdin):
    if message["type"] == "rules":
        say(type="ready")
    if message["type"] == "start":
        piece = message["queue"][0]
    if message["type"] == "suggest":
        say(type="suggestion", moves=[dict(location=dict(type=piece, orientation="north", x=4, y=0))])
    if message["type"] == "play":
        sys.exit("out of ideas")
"""


def test_a_node_budget_repeats_for_any_jobs_and_the_replays_are_the_games(lab, tmp_path):
    flags = ("arena", "attacker@3", "tutorial@1", "lee@1", "--games", 3, "--node-budget", 3000)
    flags += ("--max-pieces", 100)
    report = lab.json(*flags, "--jobs", 1, "--replays", "games", "--csv", "games.csv")
    again = lab.json(*flags, "--jobs", 3)
    assert (report["per_game"], report["pairs"]) == (again["per_game"], again["pairs"])
    players = report["players"]
    assert [each["wins"] + each["losses"] + each["draws"] for each in players] == [6, 6, 6]
    assert sum(each["wins"] for each in players) == sum(each["losses"] for each in players) > 0
    assert all(each["cpu_ms_per_move"] > 0 for each in players)
    assert len(list(csv.DictReader((tmp_path / "games.csv").read_text().splitlines()))) == 9
    for game in report["per_game"]:
        replay = load_replay(tmp_path / "games" / f"game-{game['game']:04}.replay")
        for seat, side in (("first", replay), ("second", replay.opponent)):
            end = side.game_at(len(side.moves))
            assert (side.player, end.attack) == (game[seat], game[f"{seat}_attack"])
            assert game["winner"] != side.player or not side.ending


def test_the_rule_flags_reach_the_games_and_the_report(lab, tmp_path):
    flags = ("--width", 6, "--height", 12, "--games", 1, "--max-pieces", 30, "--replays", "games")
    report = lab.json("arena", "dt10@1", "attacker@2", *flags)
    assert report["width"] == 6
    replay = load_replay(tmp_path / "games" / "game-0000.replay")
    for side in (replay, replay.opponent):
        assert side.game_at(len(side.moves)).board.shape == (12, 6)


def test_swapped_seats_give_the_same_game_so_repeatable_players_never_share_a_seed():
    with open_workers(1) as workers:
        games = [
            ArenaGame(Fixture(0, (0, 1), 0), players, 3, 200, False)
            for players in ((ATTACKER, TUTORIAL), (TUTORIAL, ATTACKER))
        ]
        one, other = workers.gather(games, lambda result: None, lambda: None)
    assert [seat[:2] for seat in one.seats] == [seat[:2] for seat in reversed(other.seats)]
    assert one.winner == 1 - other.winner
    for rival, deals in ((TUTORIAL, [0, 1, 2, 3]), (BOT, [0, 0, 1, 1])):
        fixtures = Tournament((ATTACKER, rival), 4).fixtures()
        assert [each.deal for each in fixtures] == deals
        assert [each.seats for each in fixtures] == [(0, 1), (1, 0)] * 2


def test_a_seed_played_twice_narrows_no_interval():
    seats = (SeatResult(10, 5, 0, 0.1, ""),) * 2
    twice = [
        ArenaResult(fixture, fixture.seats.index(0), False, seats, "")
        for fixture in Tournament((ATTACKER, BOT), 20).fixtures()
    ]
    both, once = (standings((ATTACKER, BOT), results) for results in (twice, twice[::2]))
    assert (both["pairs"][0]["wins"], both["pairs"][0]["seeds"]) == (20, 10)
    assert both["pairs"][0]["ci95"] == once["pairs"][0]["ci95"] == pytest.approx([0.7225, 1], abs=1e-4)
    assert both["players"][0]["ci95"] == once["players"][0]["ci95"]


def test_elo_follows_its_definition_and_stays_finite():
    strong, weak = rate(2, [Encounter(0, 1, 10_000, 0.75)])
    assert (strong.elo - weak.elo, strong.elo + weak.elo) == pytest.approx((400 * math.log10(3), 0), abs=0.1)
    ladder = rate(10, [Encounter(rung, rung + 1, 1000, 0.0) for rung in range(9)])
    assert np.isfinite(ladder).all()
    assert (np.diff([rating.elo for rating in ladder]) > 0).all()


def test_the_intervals_cover_the_true_ratings():
    rng = np.random.default_rng(1)
    truth = np.array([200, 0, -200])
    covered = []
    for _ in range(300):
        encounters = [
            Encounter(a, b, 30, rng.binomial(30, 1 / (1 + 10 ** ((truth[b] - truth[a]) / 400))) / 30)
            for a, b in ((0, 1), (0, 2), (1, 2))
        ]
        covered += [
            low <= elo <= high for elo, (_, low, high) in zip(truth, rate(3, encounters), strict=True)
        ]
    assert 0.92 < np.mean(covered) < 0.99


def test_levels_play_at_their_own_pace(lab):
    report = lab.json("arena", "level:1", "level:2", "--games", 4)
    slow, fast = report["players"]
    assert fast["pieces"] / slow["pieces"] == pytest.approx(fast["pace"] / slow["pace"], rel=0.05)


def test_endless_games_are_draws_and_a_player_can_meet_itself(lab):
    text = lab.text("arena", "lee@1", "lee@1", "--games", 2, "--max-pieces", 20)
    assert "lee@1 #2" in text
    assert "2 games reached the cap of 20 pieces" in text


def test_a_bot_plays_under_garbage_with_its_own_thinking_time(lab):
    bot = "bot:" + shlex.join([*LAB, "tbp", "--depth", "2"])
    report = lab.json("arena", bot, "attacker@1", "--games", 2, "--think-ms", "7,30", "--jobs", 1)
    assert [each["think_ms"] for each in report["players"]] == [7, 30]
    assert all(each["attack_per_piece"] > 0 < each["cpu_ms_per_move"] for each in report["players"])
    assert (report["players"][0]["forfeits"], report["pairs"][0]["seeds"]) == (0, 1)


def test_a_time_budget_narrows_the_search_by_its_cpu_time(lab, monkeypatch):
    """On a machine of known speed: its CPU clock counts the nodes of each search."""
    nodes = []
    choose = TetrisAI.choose

    def counting_choose(*arguments, **budget):
        choice = choose(*arguments, **budget)
        nodes.append(choice.nodes)
        return choice

    monkeypatch.setattr(TetrisAI, "choose", counting_choose)
    monkeypatch.setattr(search, "search_clock", lambda: sum(nodes) / 5_000_000)
    flags = ("--games", 1, "--think-ms", "2,20", "--max-pieces", 40, "--beam", 10_000)
    brief, long = lab.json("arena", "attacker", "attacker", *flags)["players"]
    assert 2 * brief["cpu_ms_per_move"] < long["cpu_ms_per_move"]


def test_the_bot_that_takes_no_arguments_plays_versus():
    script = "from tetris_lab.cli import bot_main; bot_main()"
    said = subprocess.run(
        [sys.executable, "-c", script], input=b"", capture_output=True, env=child_environment(), check=True
    )
    assert json.loads(said.stdout)["name"] == "Tetris AI (versus)"


def test_a_bot_that_crashes_forfeits_and_is_started_again(lab, tmp_path):
    (tmp_path / "bot.py").write_text(CRASHING_BOT)
    report = lab.json(
        "arena", f"bot:{shlex.quote(sys.executable)} bot.py", "lee@1", "--games", 3, "--jobs", 1
    )
    assert [report["players"][0][key] for key in ("losses", "forfeits", "pieces")] == [3, 3, 3]
    assert "out of ideas" in lab.stderr


def test_ctrl_c_keeps_the_games_that_ended():
    class Impatient(ProgressListener):
        def games(self, progress):
            if progress.games >= 2:
                raise KeyboardInterrupt

    with open_workers(2) as workers:
        report = Tournament((ATTACKER, TUTORIAL), 1000, max_pieces=20).play(workers, Impatient())
    assert report["interrupted"]
    assert 2 <= len(report["per_game"]) < 1000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("lee", "two players"),
        ("lee nobody", "nobody"),
        ("lee level:99", "level"),
        ("lee level:x", "level"),
        ("lee bot:", "empty"),
        ("lee bot:./no-such-bot", "cannot start the bot"),
        ("lee dt10 --rules classic", "rules that have an attack"),
        ("lee level:5 --width 6", "the network of versus needs a well of 10 columns"),
        ("lee bot:./no-such-bot --width 6", "the bot protocol needs a well of 10 columns"),
        ("lee dt10 --games 0", "games"),
        ("lee dt10 --think-ms 1,2,3", "3 times for 2 players"),
        ("lee dt10 --think-ms soon", "think-ms"),
        ("lee dt10 --think-ms 0", "think-ms"),
        ("lee dt10 --max-pieces -1", "max-pieces"),
    ],
)
def test_bad_input_is_refused(arguments, message, lab):
    assert message in lab.error("arena", *arguments.split())


@pytest.mark.parametrize("command", ["play", "arena lee dt10 --replays games"])
def test_a_cap_past_what_a_replay_holds_is_refused(command, lab):
    assert "max-pieces" in lab.error(*command.split(), "--max-pieces", 1_000_001)


@pytest.mark.parametrize(
    ("command", "file"),
    [("play", "game.replay"), ("arena dt10 dt10 --games 1 --replays games", "games/game-0000.replay")],
)
def test_a_game_without_a_cap_ends_when_its_replay_is_full(command, file, lab, monkeypatch):
    for module in ("tetris_lab.cli.playing", "tetris_lab.arena.tournament"):
        monkeypatch.setattr(f"{module}.MAX_MOVES", 300)
    lab.text(*command.split(), "--depth", 1, "--max-pieces", 0)
    assert [move.frame for move in load_replay(file).moves] == list(range(1, 301))
