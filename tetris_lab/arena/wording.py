"""The arena's results in words, for the command line and the window alike."""

from collections.abc import Mapping
from typing import Any

from tetris_core.translation import tr, tr_count


def elo_text(player: Mapping[str, Any]) -> str:
    value, low, high = (f"{round(elo):+d}" for elo in (player["elo"], *player["ci95"]))
    return tr("{value} ({low} to {high})", value=value, low=low, high=high)


def score_text(pair: Mapping[str, Any]) -> str:
    value, low, high = (f"{share:.1%}" for share in (pair["score"], *pair["ci95"]))
    return tr("{value} ({low} to {high})", value=value, low=low, high=high)


def verdict(pair: Mapping[str, Any]) -> str:
    low, high = pair["ci95"]
    if low <= 0.5 <= high:
        return tr("These games do not show which is stronger")
    return tr("{name} is stronger", name=pair["first"] if low > 0.5 else pair["second"])


def caveats(report: Mapping[str, Any]) -> list[str]:
    """List the warnings without which the figures could mislead."""
    lines = []
    if report["interrupted"]:
        lines.append(tr("The run was stopped. The games that had ended tend to be the short ones."))
    if any(pair["one_sided"] for pair in report["pairs"]):
        lines.append(tr("Where one player won every game, the real gap in Elo may be far wider."))
    capped = sum(pair["capped"] for pair in report["pairs"])
    if capped and report.get("for_score"):  # a stored run may be older than that key
        lines.append(tr("Games that reached {max_pieces:,} pieces went to the higher score there.", **report))
    elif capped:
        lines.append(
            tr_count(
                "{count:,} game reached the cap of {cap:,} pieces, and is a draw.",
                "{count:,} games reached the cap of {cap:,} pieces, and are draws.",
                capped,
                cap=report["max_pieces"],
            )
        )
    for player in report["players"]:
        if player["forfeits"]:
            lines.append(
                tr_count(
                    "{name} failed in {count:,} game, and so lost it.",
                    "{name} failed in {count:,} games, and so lost them.",
                    player["forfeits"],
                    name=player["name"],
                )
            )
        if player["think_ms"] and player["cpu_ms_per_move"] > 1.5 * player["think_ms"]:
            lines.append(
                tr("{name} used {cpu_ms_per_move:.1f} ms a move, but was given {think_ms}.", **player)
            )
    return lines
