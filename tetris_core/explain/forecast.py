"""Why a forecast lost, in points and in its chance of topping out. Each pair has the loser's number first."""

from tetris_core.explain.names import listed_clauses
from tetris_core.explain.points import chance_texts, points_text
from tetris_core.explain.reasons import Gap, Loss
from tetris_core.strategy.network_kinds import TOP_OUT_CHANCE
from tetris_core.translation import tr

_NOTABLE_SHARE = 0.5  # of the cost: from here on, the short account gives the chances


def cost_of(loss: Loss) -> float:
    """The points by which the loser is behind."""
    winner, loser = loss.plans
    return winner.score - loser.score


def cost_in_brief(loss: Loss, loser: str) -> str:
    cost = cost_of(loss)
    if not round(cost):
        return tr("{loser} costs less than a point.", loser=loser)
    risks = [gap for gap in (*loss.against, loss.given_up) if gap and gap.name == TOP_OUT_CHANCE]
    if not (risks and abs(risks[0].lead) >= _NOTABLE_SHARE * cost and _differ(risks[0])):
        return tr("{loser} costs {points}.", loser=loser, points=points_text(cost))
    blanks = {"loser": loser, "points": points_text(cost), "chances": _chances(risks[0])}
    if risks[0].loser < risks[0].winner:
        return tr("{loser} is safer ({chances}), but costs {points}.", **blanks)
    return tr("{loser} costs {points}, and is likelier to top out ({chances}).", **blanks)


def unseen_fault(loss: Loss) -> str:
    """What to say when the boards show no fault that has a name."""
    gap = loss.against[0]
    if loss.same_board:
        return tr("is worse placed for the pieces to come")
    if gap.name == TOP_OUT_CHANCE and gap.loser > gap.winner:
        return tr("leaves a board that the network finds riskier")
    return tr("leaves a board that the network rates lower")


def account(loss: Loss, loser: str, winner: str) -> list[str]:
    """The sentences that give the cost, and then its two parts."""
    sentences = [
        tr(
            "{loser} is {points} behind {winner}.",
            loser=loser,
            points=points_text(cost_of(loss)),
            winner=winner,
        ),
        tr("It {faults}.", faults=exact_faults(loss)),
    ]
    if loss.given_up and round(loss.given_up.lead):
        sentences.append(tr("But it {gain}.", gain=_part(loss.given_up)))
    return sentences


def exact_faults(loss: Loss) -> str:
    first, *others = loss.against
    return listed_clauses([_part(gap) for gap in (first, *(gap for gap in others if round(gap.lead)))])


def _part(gap: Gap) -> str:
    if gap.name != TOP_OUT_CHANCE:
        points = points_text(gap.winner - gap.loser)
        if gap.loser < gap.winner:
            return tr("should score {points} less", points=points)
        return tr("should score {points} more", points=points)
    blanks = {"chances": _chances(gap), "points": points_text(gap.lead)}
    if gap.loser > gap.winner:
        return tr("is likelier to top out ({chances}, worth {points})", **blanks)
    return tr("is less likely to top out ({chances}, worth {points})", **blanks)


def _differ(gap: Gap) -> bool:
    return len(set(chance_texts(gap.loser, gap.winner))) > 1


def _chances(gap: Gap) -> str:
    loser, winner = chance_texts(gap.loser, gap.winner)
    if loser == winner:
        return tr("both about {chance}", chance=loser)
    return tr("{first} against {second}", first=loser, second=winner)
