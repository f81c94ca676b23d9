"""A small value network that learns in the Gymnasium environment, with NumPy alone.

Train it with `./run python examples/players/value_network.py`, which writes value_network.npz beside it.
It then plays like any other player.

The method is Q-learning on the boards that moves leave. Each piece costs the height of the stack, and the
network learns to foretell the discounted sum of those costs from a move's features.
"""

import sys
from functools import cache
from pathlib import Path

import gymnasium
import numpy as np

from tetris_core.resources import IN_APP
from tetris_lab.gym import as_player

FEATURES = ["aggregate_height", "holes", "rows_with_holes", "wells", "bumpiness", "landing_height"]
FEATURES += ["inner_row_transitions", "column_transitions"]
SCALES = np.array([50, 10, 5, 20, 20, 10, 20, 20], np.float32)  # they bring each feature near 1
FILE = Path(__file__).with_suffix(".npz")
HIDDEN = 32
GAMES = 256  # at once
STEPS = 20_000
DISCOUNT = 0.95
COST_OF_DEATH = 4.0


def forward(network, features):
    """The inputs, the hidden layer and the foretold cost, for features of any shape."""
    inputs = features / SCALES
    hidden = np.maximum(inputs @ network["first"] + network["bias"], 0)
    return inputs, hidden, hidden @ network["second"]


def action_costs(network, observation):
    legal = observation["action_mask"] > 0
    costs = np.full(legal.shape, np.inf, np.float32)
    costs[legal] = forward(network, observation["features"][legal])[2]
    return costs


def gradients(network, features, targets):
    """Of the mean squared error, by backpropagation."""
    inputs, hidden, costs = forward(network, features)
    errors = (costs - targets) / len(targets)
    hidden_errors = np.outer(errors, network["second"]) * (hidden > 0)
    return {"first": inputs.T @ hidden_errors, "bias": hidden_errors.sum(axis=0), "second": errors @ hidden}


def train(steps):
    rng = np.random.default_rng(0)
    shapes = {"first": (len(FEATURES), HIDDEN), "bias": HIDDEN, "second": HIDDEN}
    network = {name: rng.normal(0, 0.2, shape).astype(np.float32) for name, shape in shapes.items()}
    mean_squares = dict.fromkeys(network, 1e-3)
    envs = gymnasium.make_vec("tetris_lab.gym:TetrisLab-v0", GAMES, features=FEATURES)
    observation, _ = envs.reset(seed=0)
    costs = action_costs(network, observation)
    restarting = np.zeros(GAMES, bool)
    lines = 0
    for step in range(1, steps + 1):
        exploring = rng.random((GAMES, 1)) < 0.02
        actions = (costs + exploring * 100 * rng.random(costs.shape)).argmin(axis=1)
        played = observation["features"][np.arange(GAMES), actions]
        observation, rewards, died, _, _ = envs.step(actions)
        costs = action_costs(network, observation)
        later = np.where(died, COST_OF_DEATH, costs.min(axis=1))
        targets = (1 - DISCOUNT) * played[:, 0] / SCALES[0] + DISCOUNT * later
        rate = 0.003 * (1 - step / steps)
        for name, gradient in gradients(network, played[~restarting], targets[~restarting]).items():
            mean_squares[name] = 0.99 * mean_squares[name] + 0.01 * gradient**2  # RMSProp
            network[name] -= rate * gradient / (np.sqrt(mean_squares[name]) + 1e-8)
        restarting = died  # such a game's next step only starts it again
        lines += rewards.sum()
        if step % 2000 == 0:
            print(f"step {step}: {lines / (2000 * GAMES):.3f} lines a piece, of 0.4 at most")
            lines = 0
    np.savez(FILE, **network)


@cache
def trained():
    if not FILE.exists():
        python = "./tetris-lab python" if IN_APP else "./run python"
        raise FileNotFoundError(f"train the network first: {python} {__file__}")
    return dict(np.load(FILE))


choose = as_player(lambda observation: -action_costs(trained(), observation), features=FEATURES)

if __name__ == "__main__":
    train(int(sys.argv[1]) if len(sys.argv) > 1 else STEPS)
