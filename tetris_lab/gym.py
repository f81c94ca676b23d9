"""Gymnasium environments with one placement a step: gymnasium.make("tetris_lab.gym:TetrisLab-v0")."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from tetris_core.errors import InputError, unknown, whole_number
from tetris_core.game.movement import Step
from tetris_core.game.prng import check_seed
from tetris_core.game.snapshot import Snapshot
from tetris_core.player.position import PlayerPosition
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.pieces import MAX_WIDTH, Piece
from tetris_core.strategy.reading import load_strategy
from tetris_core.translation import tr
from tetris_kernels.host.edits import edits
from tetris_kernels.jit.structs import aligned_zeros
from tetris_kernels.movegen.encoding import decode
from tetris_kernels.specialization import kernels_for
from tetris_lab.learn.tuning.config import DEFAULT_FEATURES
from tetris_lab.measure.spec import OBJECTIVES, UNLIMITED

__all__ = ["TetrisLabEnv", "TetrisLabVectorEnv", "as_player"]

Observation = dict[str, Any]

_LAYERS = 4  # placements of one rotation in one column: the top one, and tucks under it
_LARGEST_FEATURE = 1e6
_NO_STEP_LIMIT = -1  # as gymnasium.make spells it
_NO_ACTIONS = np.zeros(0, np.int64)
_CELL_PIXELS = 16
_EMPTY, _FILLED, _GRID = (16, 19, 26), (67, 208, 168), (32, 38, 52)
_CELL_LINES = np.array([[_GRID] + [colour] * (_CELL_PIXELS - 1) for colour in (_EMPTY, _FILLED)], np.uint8)
_GRID_LINE = np.array([_GRID] * (MAX_WIDTH * _CELL_PIXELS), np.uint8)
_METADATA = {"render_modes": ["rgb_array"], "render_fps": 8}


class _Games:
    """The base of both environments. They hand out copies of its arrays, which a caller may keep."""

    def __init__(
        self,
        count: int,
        render_mode: str | None,
        rules: str | Rules = "research",
        features: Sequence[Any] | None = DEFAULT_FEATURES,
        reward: str = "lines",
        max_pieces: int | None = None,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        if reward not in OBJECTIVES:
            raise InputError(unknown(tr("reward"), reward, OBJECTIVES))
        if render_mode not in (None, "rgb_array"):
            raise InputError(unknown(tr("render mode"), render_mode, ["rgb_array"]))
        self.render_mode = render_mode
        self.rules = chosen = make_rules(rules, **settings)
        if chosen.rule_set.frames and chosen.reaction_frames and chosen.previews:
            raise InputError(
                tr(
                    "a step is a whole move, so it would use the next piece before the hands can react; "
                    "give reaction_frames=0, or previews=0 to play without that piece"
                )
            )
        self._reward = reward
        self._limit = chosen.game_mode.piece_limit or UNLIMITED
        if max_pieces is not None:
            self._limit = whole_number("max_pieces", max_pieces, 1, UNLIMITED)
        if max_episode_steps not in (None, _NO_STEP_LIMIT):  # a step is a piece
            steps = whole_number("max_episode_steps", max_episode_steps, 1, UNLIMITED)
            self._limit = min(self._limit, steps)
        self._features = features
        self._strategy = load_strategy(dict.fromkeys(features or ["lines"], 0.0))
        self.feature_names = tuple(self._strategy.weights) if features else ()
        if edited := sorted(edits().keys() & self.feature_names):
            raise InputError(
                tr("Gymnasium plays in the kernels, which lack your edit of {name}", name=edited[0])
            )
        self._count = whole_number("num_envs", count, 1, 65_536)
        self._allocate()
        self._started = False
        actions = self._seen["action_mask"].shape[1]
        self.action_space: Any = spaces.Discrete(actions)
        self.observation_space: Any = spaces.Dict(
            board=spaces.Box(0, 1, (chosen.height, chosen.width), np.int8),
            queue=spaces.Box(0, len(Piece), (chosen.previews + 1,), np.int8),
            hold=spaces.Box(0, len(Piece), (1,), np.int8),
            action_mask=spaces.MultiBinary(actions),
        )
        if self.feature_names:
            shape = (actions, len(self.feature_names))
            self.observation_space["features"] = spaces.Box(-_LARGEST_FEATURE, _LARGEST_FEATURE, shape)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out what `_allocate` makes: a copied array is neither aligned nor a view of the kernels'."""
        rebuilt = (
            "_kernels",
            "_workspace",
            "_shown",
            "_outputs",
            "_actions",
            "_report",
            "_seen",
            "_first_seen",
        )
        state = {name: value for name, value in vars(self).items() if name not in rebuilt}
        return state | {"_games": self._games.view(np.uint8).tobytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._allocate()
        self._games.view(np.uint8)[:] = np.frombuffer(state["_games"], np.uint8)
        if self._started:
            self._play(_NO_ACTIONS)

    def _start(self, seeds: Mapping[int, int]) -> None:
        """Start the games that `seeds` has, by their index. The others continue."""
        pairs = kernels_for(self.rules, "host.kernel_game").seed_pairs(map(check_seed, seeds.values()))
        start = partial(self._kernels.start_games, self._workspace.search)
        if len(seeds) == self._count:
            start(self._games, pairs)
        elif not self._started:
            raise gymnasium.error.ResetNeeded(tr("the first reset must be of every game"))
        else:
            for row, index in enumerate(seeds):
                start(self._games[index : index + 1], pairs[row : row + 1])
        self._started = True
        self._play(_NO_ACTIONS)

    def _play(self, actions: NDArray[np.int64]) -> None:
        """Play the actions, if there are any, and bring `_seen` and `_report` up to date."""
        if not self._started:
            raise gymnasium.error.ResetNeeded(tr("call reset before step"))
        self._workspace.run(self._kernels.step_games, self._shown, self._games, actions, *self._outputs)

    def _pictures(self) -> Any:
        """Draw one line of pixels for each row of cells, and copy it down."""
        count, height, width = self._seen["board"].shape
        pictures = np.empty((count, height, _CELL_PIXELS, width * _CELL_PIXELS, 3), np.uint8)
        pictures[:, :, 0] = _GRID_LINE[: width * _CELL_PIXELS]
        pictures[:, :, 1:] = _CELL_LINES.take(self._seen["board"], axis=0).reshape(count, height, 1, -1, 3)
        return pictures.reshape(count, height * _CELL_PIXELS, -1, 3)

    def _allocate(self) -> None:
        count = self._count
        rules = self.rules
        self._kernels = kernels = kernels_for(rules, "games.environment")
        self._reward_column = kernels.LINES + OBJECTIVES.index(self._reward)
        host = kernels_for(rules, "host.workspace")
        self._workspace = host.Workspace()
        self._workspace.configure(host.SearchSetup(rules, self._strategy, 1))
        self._shown = np.array([self._workspace.slots[name] for name in self.feature_names], np.int64)
        self._games = aligned_zeros(kernels.Game.dtype, count)
        for index in range(count):
            kernels_for(rules, "host.kernel_game").set_rules(
                kernels.Game(self._games[index : index + 1]), rules
            )
        layers = (2 if rules.rule_set.has_hold else 1) * (_LAYERS if rules.rule_set.steered else 1)
        shape = (count, layers * kernels.ACTIONS_PER_LAYER)
        moves = np.zeros(shape, np.uint32)
        mask = np.zeros(shape, np.int8)
        features = np.zeros((*shape, len(self.feature_names)), np.float32)
        boards = np.zeros((count, rules.height * rules.width + kernels.LANES), np.int8)
        pieces = np.zeros((count, rules.previews + 2), np.int8)
        self._actions = np.zeros(count, np.int64)
        self._report = np.zeros((count, kernels.REPORT_COLUMNS), np.int64)
        self._outputs = (moves, mask, features, boards, pieces, self._limit, self._report)
        self._seen: Observation = {
            "board": boards[:, : -kernels.LANES].reshape(count, rules.height, rules.width),
            "queue": pieces[:, :-1],
            "hold": pieces[:, -1:],
            "action_mask": mask,
        }
        if self.feature_names:
            self._seen["features"] = features
        self._first_seen = [(name, array[0]) for name, array in self._seen.items()]

    def _outcome(self, observation: Observation, report: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Return what `step` does. `report` is one game's line, or the columns of all."""
        kernels = self._kernels
        info = {
            "lines": report[kernels.TOTAL_LINES],
            "pieces": report[kernels.PIECES],
            "illegal_action": report[kernels.ILLEGAL] > 0,
            "action_mask": observation["action_mask"],
        }
        reward = 1.0 * report[self._reward_column]
        return observation, reward, report[kernels.ENDED] > 0, report[kernels.TRUNCATED] > 0, info


class TetrisLabEnv(_Games, gymnasium.Env[Observation, Any]):
    metadata = _METADATA

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        super().__init__(1, render_mode, **settings)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._start({0: int(self.np_random.integers(1 << 63)) if seed is None else seed})
        observation, *_, info = self._result()
        return observation, info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self._actions[0] = action
        self._play(self._actions)
        return self._result()

    def action_masks(self) -> Any:
        """True for each legal action. sb3-contrib's MaskablePPO asks for it by this name."""
        return self._seen["action_mask"][0] > 0

    def render(self) -> Any:
        return self._pictures()[0] if self.render_mode else None

    def observe(self, seen: Snapshot) -> tuple[Observation, dict[int, Step]]:
        """Take a position in the place of its game. Return the observation, and each legal action's move."""
        self._started = True
        game = self._kernels.Game(self._games)
        game.status = self._kernels.PLAYING
        queue = seen.queue[: self.rules.previews + 1]
        kernels_for(self.rules, "host.loading").write_position(game.position, seen, queue)
        self._play(_NO_ACTIONS)
        moves = self._outputs[0][0].tolist()
        return self._result()[0], {action: decode(move) for action, move in enumerate(moves) if move}

    def _result(self) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        observation = {name: array.copy() for name, array in self._first_seen}
        return self._outcome(observation, self._report[0].tolist())


class TetrisLabVectorEnv(_Games, VectorEnv[Observation, Any, Any]):
    metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int = 1, render_mode: str | None = None, **settings: Any) -> None:
        super().__init__(num_envs, render_mode, **settings)
        self.num_envs = num_envs
        self._every_game = np.ones(num_envs, bool)
        self.single_action_space = self.action_space
        self.single_observation_space = self.observation_space
        self.action_space = batch_space(self.action_space, num_envs)
        self.observation_space = batch_space(self.observation_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options["reset_mask"]` chooses the games. One whose seed is None draws it from `np_random`."""
        chosen = self._reset_mask(options or {})
        given = self._seed_list(seed)
        seeds = {index: given[index] for index in np.flatnonzero(chosen).tolist()}
        super().reset(seed=next((each for each in seeds.values() if each is not None), None))
        drawn = iter(self.np_random.integers(1 << 63, size=list(seeds.values()).count(None)).tolist())
        self._start({index: next(drawn) if each is None else each for index, each in seeds.items()})
        observation, *_, info = self._result()
        return observation, info | {name: chosen.copy() for name in info if name.startswith("_")}

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        if (shape := np.shape(actions)) != (self.num_envs,):
            raise InputError(
                tr(
                    "a step takes {wanted} actions, not an array of {shape}",
                    wanted=self.num_envs,
                    shape=shape,
                )
            )
        self._actions[:] = actions
        self._play(self._actions)
        return self._result()

    def action_masks(self) -> Any:
        """A row for each game."""
        return self._seen["action_mask"] > 0

    def render(self) -> Any:
        return tuple(self._pictures()) if self.render_mode else None

    def _seed_list(self, seed: Any) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if np.ndim(seed) == 0:
            return [check_seed(seed) + index for index in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise InputError(
                tr("reset takes one seed, or {wanted}, not {given}", wanted=self.num_envs, given=len(seed))
            )
        return [None if each is None else check_seed(each) for each in seed]

    def _reset_mask(self, options: dict[str, Any]) -> NDArray[np.bool_]:
        mask = np.asarray(options.get("reset_mask", [True] * self.num_envs))
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise InputError(tr("reset_mask must be an array of {count} booleans", count=self.num_envs))
        return mask

    def _result(self) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        observation = {name: array.copy() for name, array in self._seen.items()}
        outcome = self._outcome(observation, self._report.T.copy())
        outcome[-1].update({f"_{name}": self._every_game.copy() for name in outcome[-1]})
        return outcome


def as_player(
    policy: Callable[[Observation], Any], env: Any = None, **settings: Any
) -> Callable[[PlayerPosition], Any]:
    """Turn a policy into a player's `choose`. The policy returns an action, or a score for each action.

    It is shown the observations of `env`, whatever the rules of the game. Without `env` it is shown those
    of the game's own rules, with `settings` such as `features`.
    """
    trained_in = getattr(env, "unwrapped", env)

    @cache
    def env_for(rules: Rules, thread: int) -> TetrisLabEnv:
        if trained_in is None:  # a position comes with its own hands, and hides what they may not use
            return TetrisLabEnv(
                rules=make_rules(rules, reaction_frames=0) if rules.rule_set.frames else rules, **settings
            )
        sizes = [f"{each.width} × {each.height}" for each in (trained_in.rules, rules)]
        if sizes[0] != sizes[1]:
            raise InputError(tr("the policy is for a well of {own}, not {size}", own=sizes[0], size=sizes[1]))
        return TetrisLabEnv(rules=trained_in.rules, features=trained_in._features)

    def choose(position: PlayerPosition) -> Any:
        shown = env_for(position.rules, threading.get_ident())
        observation, steps = shown.observe(position.snapshot)
        position.listing.exploration.features_read.update(shown.feature_names)
        legal = {(move.hold, move.step.placement.bits): move for move in position.moves()}
        found = {action: legal.get((step.hold, step.placement.bits)) for action, step in steps.items()}
        moves = {action: move for action, move in found.items() if move}
        if not moves:  # the game's rules allow a move that the environment's lack
            return position.moves()[0]
        observation["action_mask"][list(steps.keys() - moves.keys())] = 0
        answer = policy(observation)
        answer = np.ravel(answer[0] if isinstance(answer, tuple) else answer)  # `predict` adds a state
        if answer.shape == observation["action_mask"].shape:
            return {move: answer[action] for action, move in moves.items()}
        if answer.size != 1 or answer[0] not in moves:
            raise InputError(tr("the policy chose {action}, which is no legal action", action=answer))
        return moves[answer[0]]

    return choose


gymnasium.register(
    "TetrisLab-v0", f"{__name__}:TetrisLabEnv", vector_entry_point=f"{__name__}:TetrisLabVectorEnv"
)
