"""The rules that the Tetris Bot Protocol takes for granted."""

from tetris_core.errors import InputError
from tetris_core.rules import Rules, require_standard_width
from tetris_core.rules.rotation import HALF_TURN, SRS, SRS_PLUS
from tetris_core.translation import tr


def require_bot_rules(rules: Rules) -> None:
    """Raise an InputError unless a bot can play under these rules."""
    require_standard_width(rules, tr("the bot protocol"))
    rule_set = rules.rule_set
    if not (rule_set.has_hold and rule_set.has_spins):
        raise InputError(tr("a bot expects hold and spins, so it plays under modern or tetrio rules only"))
    quarter_turns = (key for key in SRS.turns if key[-1] != HALF_TURN)  # a bot makes no half turn
    is_srs = all(rule_set.turns.get(key) == SRS.turns[key] for key in quarter_turns)
    if not (is_srs or rule_set.rotation is SRS_PLUS):
        raise InputError(tr("a bot expects the kicks of SRS, and the protocol cannot tell it of others"))
