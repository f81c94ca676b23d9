"""The options of the drop-down lists that several screens have, in the user's language."""

from tetris_core.rules import Rules
from tetris_core.rules.modes import SOLO_MODES
from tetris_core.rules.rule_sets import RULE_SETS
from tetris_core.strategy.reading import NES_STRATEGY
from tetris_core.translation import tr, translatable
from tetris_play.agents.titles import strategy_title
from tetris_ui.context.app_context import AppContext

# What the bundled strategies that have no button are, in a word or two.
_KINDS = {
    "aggressive": translatable("Simple, bold"),
    "attacker": translatable("T-spin features"),
    "balanced": translatable("Simple, balanced"),
    "bcts": translatable("Eight features"),
    "digger": translatable("Digging network"),
    "dt10": translatable("Nine features"),
    "dt20": translatable("Nine features"),
    "lee": translatable("Four features"),
    "league": translatable("League network"),
    "sprinter": translatable("Clean stacking"),
    "stacker": translatable("Tetrises"),
    "steady": translatable("Simple, careful"),
    "versus": translatable("Match network"),
}
_GROUPS = {
    translatable("To survive"): ("neural", "dellacherie", "dt10", "dt20", "bcts", "lee"),
    translatable("To attack"): ("striker", "versus", "league", "attacker", "stacker"),
    translatable("To win a race"): ("sprinter", "digger"),
    translatable("Simple ones, to learn from"): (
        "tutorial",
        "tutorial-wells",
        "steady",
        "balanced",
        "aggressive",
    ),
}
# NES players call their game Classic Tetris.
_LISTED_RULE_SETS = {
    "classic": translatable("classic (not NES)"),
    "nes": translatable("NES (Classic Tetris)"),
}
_RULE_SET_NOTES = {
    "modern": translatable("Hold, previews and T-spins, as in most games today."),
    "classic": translatable("One preview and no hold, but with modern controls."),
    "research": translatable("Pieces drop straight down, as in papers on Tetris AI."),
    "tetrio": translatable("Season 2 of its league: every piece spins, and back to back charges a surge."),
    "tetrio-s1": translatable("Only a T spins, and back to back grows with the chain."),
    "nes": translatable("The 1989 game, exact to the frame. No hold or hard drop."),
}


def rule_set_note(name: str) -> str:
    """What marks a bundled rule set out, in a line."""
    return tr(_RULE_SET_NOTES[name]) if name in _RULE_SET_NOTES else ""


def rule_set_titles() -> dict[str, str]:
    titles = {name: _LISTED_RULE_SETS.get(name, rule_set.title) for name, rule_set in RULE_SETS.items()}
    return {name: tr(titles[name]) for name in titles}


def match_rule_titles() -> dict[str, str]:
    """The rule sets that have an attack."""
    return {name: title for name, title in rule_set_titles().items() if RULE_SETS[name].attack}


def drill_rule_titles() -> dict[str, str]:
    """The rule sets that have what openers and puzzles need: hold and T-spins."""
    suited = [name for name, each in RULE_SETS.items() if each.has_hold and each.spins.t_corners]
    return {name: title for name, title in rule_set_titles().items() if name in suited}


def strategy_groups(with_nes: bool = False) -> dict[str, dict[str, str]]:
    """The titles of the bundled strategies, under headings that say what they are for.

    `nes` is left out unless it is asked for, since it plays only a game of frames.
    """
    groups = ({translatable("For NES Tetris"): (NES_STRATEGY,)} if with_nes else {}) | _GROUPS
    return {tr(heading): {name: _listed_title(name) for name in names} for heading, names in groups.items()}


def player_groups(context: AppContext, rules: Rules) -> dict[str, dict[str, str]]:
    """The bundled strategies that play under the rules, and then the players that the user has named."""
    return strategy_groups(with_nes=bool(rules.rule_set.frames)) | {
        tr("Other players"): context.players.titles()
    }


def _listed_title(name: str) -> str:
    if name in _KINDS:
        return tr("{goal} ({strategy})", goal=tr(_KINDS[name]), strategy=name)
    return strategy_title(name)


def mode_titles() -> dict[str, str]:
    return {name: tr(mode.title) for name, mode in SOLO_MODES.items()}


def category_titles() -> dict[str, str]:
    return {"played": tr("Played by you"), "hinted": tr("With hints"), "ai": tr("With the AI")}
