"""The network that predicts the attack still to come from a position, and the chance of dying there.

Its first output is the whole value: the attack less the cost of that chance. Its second is the chance.
"""

from tetris_core.strategy.network_kinds import ATTACK, DEATH_COST
from tetris_kernels.evaluate import attack_features
from tetris_kernels.evaluate.attack_inputs import ATTACK_INPUTS, list_attack_inputs
from tetris_kernels.evaluate.batch import Batch
from tetris_kernels.evaluate.bonuses import Bonuses
from tetris_kernels.evaluate.network import NetworkBuffers, Networks, forward
from tetris_kernels.evaluate.network_inputs import pieces_after
from tetris_kernels.evaluate.risk_network import predict_risks
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.exponents import exp
from tetris_kernels.jit.simd import Reals, load, maximum, minimum, to_reals, where, words
from tetris_kernels.movegen.constants import WITHOUT_NETWORKS
from tetris_kernels.movegen.position import Position

VALUE_UNIT = 10.0  # rows of attack, so that the outputs stay near 1
_RISK_ROOT = 4  # the chances of dying alone are too small to weigh against an attack, so take this root
_OUTPUTS = ATTACK.outputs
_ROUNDED = ATTACK.rounded_layers > 0


@routine
def forward_attack(network: NetworkBuffers, boards: int) -> None:
    forward(network, boards, ATTACK_INPUTS, _OUTPUTS, _ROUNDED)


@inline
def _predict_by_risk(networks: Networks, batch: Batch) -> None:
    """The attack network would build slots that no piece can fill. So expect no attack, and play safe."""
    predict_risks(networks.risk, batch)
    for lane in range(batch.live):
        chance = exp(min(networks.risk.results[0, lane], 0.0) / _RISK_ROOT)
        networks.attack.results[0, lane] = chance * (-DEATH_COST / VALUE_UNIT)
        networks.attack.results[1, lane] = chance


@routine
def predict_attack(networks: Networks, batch: Batch, position: Position, bonuses: Bonuses) -> None:
    """For the positions that the batch's moves lead to from `position`."""
    if WITHOUT_NETWORKS:
        return
    if not networks.can_spin:
        _predict_by_risk(networks, batch)
        return
    network = networks.attack
    hold, bag = pieces_after(batch, position)
    chain = attack_features.back_to_back(batch, position, bonuses)
    combo = where(load(batch.cleared, 0), position.combo + 1, 0)
    garbage = words(position.risen)
    if position.incoming:
        garbage += maximum(position.incoming - attack_features.attack(batch, position, bonuses), 0)
    list_attack_inputs(network, batch, hold, bag, chain, combo, garbage)
    forward_attack(network, batch.live)


@inline
def death_chance(networks: Networks) -> Reals:
    return minimum(maximum(load(networks.attack.results, 1), 0.0), 1.0)


@inline
def expected_attack(networks: Networks) -> Reals:
    return load(networks.attack.results, 0) * VALUE_UNIT + death_chance(networks) * DEATH_COST


@inline
def tempo(batch: Batch, position: Position, bonuses: Bonuses, networks: Networks) -> Reals:
    """Discounting, seen from the plan's end: an attack earns interest until then."""
    return to_reals(attack_features.attack(batch, position, bonuses)) * networks.attack.interest[batch.left]
