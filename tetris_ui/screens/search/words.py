"""What the Search view says about a decision, a node and a board."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tetris_core.candidate import Term
from tetris_core.decision import Decision
from tetris_core.explain.look_ahead import first_rival
from tetris_core.explain.names import move_in_brief, number_text, step_in_brief
from tetris_core.explain.points import chance_text, whole_text
from tetris_core.explain.reasons import explain_loss
from tetris_core.explain.wording import Reason
from tetris_core.strategy.network_kinds import POINTS_OVER_PAR, TOP_OUT_CHANCE
from tetris_core.translation import join_sentences, tr, tr_count
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.titles import strategy_title
from tetris_ui.panels.overlay import ties_before
from tetris_ui.panels.plans import ShownPlan
from tetris_ui.panels.ranking import share_text, telling_decimals
from tetris_ui.screens.search.nodes import Node, has_weights
from tetris_ui.screens.search.walked import WalkedNode


class Account(NamedTuple):
    """What is said of a node: some words, and then the reason if it was compared with another."""

    words: str
    reason: Reason | None = None


def term_texts(label: str, term: Term) -> tuple[str, ...]:
    if term.name in (POINTS_OVER_PAR, TOP_OUT_CHANCE):
        value = whole_text(term.value) if term.name == POINTS_OVER_PAR else chance_text(term.value, 3)
        return label, value, number_text(term.weight), whole_text(term.share)
    return label, number_text(term.value), number_text(term.weight), share_text(term.share)


def total_text(terms: Sequence[Term]) -> str:
    total = math.fsum(term.share for term in terms)
    return whole_text(total) if terms[0].name == POINTS_OVER_PAR else share_text(total)


def decimals_for(decision: Decision) -> int:
    """The decimals that tell its moves apart. A network's scores may differ only in the third."""
    return max(2, telling_decimals([move.score for move in decision.candidates]))


def title_of(node: Node) -> str:
    if node.move:
        return move_in_brief(node.move)
    if node.guess:
        return tr("if {piece} comes", piece=node.guess.name)
    queue = node.decision.snapshot.queue
    return tr("Now: {piece} to play", piece=queue[0].name) if queue else tr("Now")


def sequel_of(node: Node, orientation: bool = True) -> str:
    """What the node's score supposes to come next."""
    move = node.move
    if (
        isinstance(node, WalkedNode)
        and node.parent
        and not (move and (move.follow_up or move.averaged_pieces))
    ):
        return _what_was_done(node)
    if not move:
        if best := node.scored:
            return tr("best: {move}", move=step_in_brief(best.position, best.step, orientation=orientation))
        return tr("no room for it")
    if move.follow_up:
        return tr(
            "then {move}", move=step_in_brief(move.moves[0].after, move.follow_up[0], orientation=orientation)
        )
    return tr("mean over unseen pieces") if move.terms and move.averaged_pieces else ""


def _what_was_done(node: WalkedNode) -> str:
    if node.only_listed:
        return tr("only listed")
    if node.last_score is not None and node.move and not node.move.terms:
        return tr("scored {score}", score=node.last_score)  # an infinity
    if count := len(node.walk.moves(node.number)):
        return tr_count("{count} move listed after it", "{count} moves listed after it", count)
    if count := len(node.walk.children(node.number)):
        return tr_count("{count} piece supposed after it", "{count} pieces supposed after it", count)
    return "" if node.rank or node.guess else tr("left out of the ranking")


def search_in_brief(decision: Decision, config: AgentConfig) -> str:
    if config.bot:
        return config.shown_name
    if decision.walk and (not config.has_depth or config.code_mark):
        return tr_count(
            "{player} listed {count:,} move, in {depth}-piece plans",
            "{player} listed {count:,} moves, in {depth}-piece plans",
            decision.nodes,
            player=strategy_title(config.strategy_name) if config.has_depth else config.shown_name,
            depth=decision.depth,
        )
    if decision.best and decision.best.is_forecast:
        return tr_count(
            "{strategy} forecast {count:,} board",
            "{strategy} forecast {count:,} boards",
            decision.nodes,
            strategy=strategy_title(config.strategy_name),
        )
    return tr_count(
        "{strategy} scored {count:,} board, in {depth}-piece plans",
        "{strategy} scored {count:,} boards, in {depth}-piece plans",
        decision.nodes,
        strategy=strategy_title(config.strategy_name),
        depth=decision.depth,
    )


def headline_of(node: Node) -> str:
    if not node.rank:
        return title_of(node)
    if node.move and node.move.earlier:
        return tr("Reply {rank}: {move}", rank=node.rank, move=title_of(node))
    return tr("Move {rank}: {move}", rank=node.rank, move=title_of(node))


def account_of(node: Node, played: bool = False) -> Account:
    """Why it lost to the best of its siblings, or why the next of them lost to it.

    If it is the move that was `played`, the best move is named, since that may be many rows away.
    """
    words = _why_not_compared(node)
    account = Account(words) if words else _comparison(node)
    best = node.parent.best_child if played and node.parent else None
    if best and best is not node:
        named = tr("The best was move 1: {move}.", move=title_of(best))
        return account._replace(words=join_sentences((named, account.words)))
    return account


def summary_of(node: Node) -> str:
    return node.scored.summary if node.scored else ""


def verdict_on(node: Node) -> str:
    """The summary and the account as one paragraph."""
    words, reason = account_of(node)
    return join_sentences((summary_of(node), words, reason.plain if reason else ""))


def _why_not_compared(node: Node) -> str:
    if isinstance(node, WalkedNode) and (fate := _fate_of(node)):
        return fate
    if not node.scored:
        return tr("The piece has no legal placement.")
    if not node.scored.terms:
        return tr("A bot gives its moves in order, and no reasons.")
    if not (node.move and node.parent):
        return tr("A position is worth as much as its best move, whose evaluation is below.")
    if len(_ranked_siblings(node)) > 1:
        return ""
    if len(node.parent.children or ()) > 1:
        return tr("It is the only move here that was ranked.")
    is_committed = node.move.position.hands.opening
    return tr("It is the only move that the hands have left.") if is_committed else tr("It is the only move.")


def _comparison(node: Node) -> Account:
    assert node.move
    siblings = [each.move for each in _ranked_siblings(node) if each.move]
    decision = node.decision
    earlier = len(node.move.earlier)
    escaping = decision.escaping and not earlier
    rank = node.rank if node.rank > 1 else first_rival(siblings, escaping) + 1
    if siblings[0] is decision.best:  # it may have looked past these two plans already
        reason = decision.reason(siblings[rank - 1])
    else:
        loss = explain_loss(siblings[0], siblings[rank - 1], node.move.depth - earlier, escaping)
        reason = Reason(loss, rank, replies=bool(earlier))
    return Account("" if node.rank > 1 else ties_before(rank), reason)


def _fate_of(node: WalkedNode) -> str:
    """What the search did with a node; empty if its score can be compared with its siblings'."""
    if node.guess:
        return tr("The search supposed that {piece} comes into view.", piece=node.guess.name)
    move = node.scored
    if not move:
        return ""
    if node.only_listed:
        return tr("The search listed this move, but recorded no score for it and did not look beyond it.")
    if not move.terms and move is node.decision.best:
        return tr("The player chose this move, and gave it no finite score.")
    if not move.terms:
        return tr("The search looked at this move, and recorded no finite score for it.")
    if node.parent and not node.rank:
        return tr("The search scored this move on its way, and left it out of the ranking.")
    if len(node.path) > 1 and not all(has_weights(each.move) for each in _ranked_siblings(node)):
        return tr("This is the last score that the search noted for this move.")
    return ""


def _ranked_siblings(node: Node) -> list[Node]:
    assert node.parent
    return [each for each in node.parent.children or () if each.rank]


def escape_note(decision: Decision) -> str:
    if decision.escaping:
        return tr("Escape is on: first moves rank by the fewest holes, and only then by score.")
    return ""


def caveat_on(node: Node) -> str:
    """A warning, where the numbers are not simply those of the board on show."""
    notes = []
    if node.scored and node.scored.is_forecast:
        if len(node.path) > 1 or (node.move and node.children):
            notes.append(
                tr(
                    "Replies are searched afresh, and with no adjustment to the piece after them, "
                    "so the best may differ from its parent."
                )
            )
    elif node.plan.averaged:
        notes.append(tr("These are means over pieces that are not in view: no single board was scored."))
    if node.decision.beam and (len(node.path) > 1 or (node.move and node.children)):
        notes.append(
            tr(
                "Only the most promising plans were kept (beam search). "
                "Replies are searched afresh, so one may beat its parent."
            )
        )
    if node.decision.walk and not node.decision.walk.complete:
        notes.append(tr("The record is cut short: the search did more than this tree shows."))
    return join_sentences((*notes, escape_note(node.decision)))


def caption_of(plan: ShownPlan, index: int) -> str:
    """What one of the plan's frames shows."""
    frame = plan.frames[index]
    number = len(frame.placed)
    if not number:
        return tr("The board before the plan")
    if index == len(plan.frames) - 1 and has_weights(plan.candidate):
        board = tr("The last board in view") if plan.averaged else tr("The board that was scored")
        if lines := sum(each.cleared for each in plan.frames):
            return tr_count(
                "{board},\nafter {count} line cleared",
                "{board},\nafter {count} lines cleared",
                lines,
                board=board,
            )
        return board
    if frame.cleared:
        return tr_count("{count} line has cleared", "{count} lines have cleared", frame.cleared)
    return tr(
        "Piece {number} of {count}: {piece} locks",
        number=number,
        count=len(plan.moves),
        piece=frame.placed[-1].piece.name,
    )
