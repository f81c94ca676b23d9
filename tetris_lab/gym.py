"""Gymnasium environments with one placement a step: gymnasium.make("tetris_lab.gym:TetrisLab-v0")."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from tetris_core.errors import InputError, unknown, whole_number
from tetris_core.kernels.lanes import LANES
from tetris_core.kernels.memory import aligned_zeros
from tetris_core.kernels.workspace import Setup, Workspace
from tetris_core.pieces import WIDTH, Piece
from tetris_core.randomizer import check_seed
from tetris_core.rules import ULTRA_PIECES, make_rules
from tetris_core.strategy import load_strategy
from tetris_lab.kernels import environment as kernels
from tetris_lab.kernels.game import Game
from tetris_lab.match import OBJECTIVES, UNLIMITED
from tetris_lab.runner import seed_pairs, set_rules
from tetris_lab.tuning.plan import DEFAULT_FEATURES

__all__ = ["TetrisLabEnv", "TetrisLabVectorEnv"]

Observation = dict[str, Any]

_LAYERS = 4  # placements of one rotation in one column: the top one, and tucks under it
_LARGEST_FEATURE = 1e6
_CELL_PIXELS = 16
_COLOURS = np.array([(16, 19, 26), (67, 208, 168)], np.uint8)
_METADATA = {"render_modes": ["rgb_array"], "render_fps": 8}


class _Games:
    """What both environments are made of. Every observation is in new arrays, so a caller may keep it."""

    def __init__(
        self,
        count: int,
        render_mode: str | None,
        rules: str = "research",
        features: Sequence[Any] = DEFAULT_FEATURES,
        reward: str = "lines",
        max_pieces: int | None = None,
        **settings: Any,
    ) -> None:
        if reward not in OBJECTIVES:
            raise InputError(unknown("reward", reward, OBJECTIVES))
        if render_mode not in (None, "rgb_array"):
            raise InputError(unknown("render mode", render_mode, ["rgb_array"]))
        self.rules = chosen = make_rules(rules, **settings)
        self.reward_column = kernels.LINES + OBJECTIVES.index(reward)
        usual_limit = ULTRA_PIECES if chosen.mode == "ultra" else UNLIMITED
        self._limit = (
            usual_limit if max_pieces is None else whole_number("max_pieces", max_pieces, 1, UNLIMITED)
        )
        strategy = load_strategy(dict.fromkeys(features, 0.0))
        self.feature_names = tuple(strategy.weights)
        self._workspace = Workspace()
        self._workspace.configure(Setup(chosen, strategy, 1))
        shown = [self._workspace.slots[name] for name in self.feature_names]
        self._workspace.search.shown_slots[: len(shown)] = shown
        self._games = aligned_zeros(Game.dtype, whole_number("num_envs", count, 1, 65_536))
        for index in range(count):
            set_rules(Game(self._games[index : index + 1]), chosen)
        actions = kernels.ACTIONS_PER_LAYER * (2 if chosen.modern else 1) * (_LAYERS if chosen.srs else 1)
        self._moves = np.zeros((count, actions), np.uint32)
        self._boards: Any = None
        self.action_space: spaces.Discrete[Any] = spaces.Discrete(actions)
        self.observation_space = spaces.Dict(
            board=spaces.Box(0, 1, (chosen.height, WIDTH), np.int8),
            queue=spaces.Box(0, len(Piece), (chosen.previews + 1,), np.int8),
            hold=spaces.Box(0, len(Piece), (1,), np.int8),
            action_mask=spaces.MultiBinary(actions),
            features=spaces.Box(-_LARGEST_FEATURE, _LARGEST_FEATURE, (actions, len(shown)), np.float32),
        )

    def reset(self, seeds: Sequence[int]) -> tuple[Observation, Any]:
        kernels.start_games(self._workspace.search, self._games, seed_pairs(map(check_seed, seeds)))
        return self._observe(np.zeros((len(self._games), kernels.REPORT_COLUMNS), np.int64))

    def step(self, actions: Any) -> tuple[Observation, Any]:
        if self._boards is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        actions = np.ascontiguousarray(actions, np.int64)
        if actions.shape != self._games.shape:
            raise InputError(
                f"a step takes {len(self._games)} actions, not an array of the shape {actions.shape}"
            )
        report = np.zeros((len(actions), kernels.REPORT_COLUMNS), np.int64)
        kernels.step_games(self._workspace.search, self._games, self._moves, actions, self._limit, report)
        return self._observe(report)

    def pictures(self) -> Any:
        pictures = _COLOURS[self._boards.repeat(_CELL_PIXELS, 1).repeat(_CELL_PIXELS, 2)]
        pictures[:, ::_CELL_PIXELS] = pictures[:, :, ::_CELL_PIXELS] = _COLOURS[0] * 2
        return pictures

    def _observe(self, report: Any) -> tuple[Observation, Any]:
        (count, actions), height = self._moves.shape, self.rules.height
        mask, features = (
            np.zeros((count, actions), np.int8),
            np.zeros((count, actions, len(self.feature_names)), np.float32),
        )
        boards, pieces = (
            np.zeros((count, height * WIDTH + LANES), np.int8),
            np.zeros((count, self.rules.previews + 2), np.int8),
        )
        self._workspace.run(
            kernels.observe_games,
            self._games,
            self._moves,
            mask,
            features,
            boards,
            pieces,
            self._limit,
            report,
        )
        self._boards = boards[:, :-LANES].reshape(count, height, WIDTH)
        return {
            "board": self._boards,
            "queue": pieces[:, :-1],
            "hold": pieces[:, -1:],
            "action_mask": mask,
            "features": features,
        }, report


class TetrisLabEnv(gymnasium.Env[Observation, Any]):
    metadata = _METADATA

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        self._games, self.render_mode = _Games(1, render_mode, **settings), render_mode
        self.action_space, self.observation_space = self._games.action_space, self._games.observation_space
        self.feature_names = self._games.feature_names

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        observation, *_, info = self._one(
            *self._games.reset([int(self.np_random.integers(1 << 63)) if seed is None else seed])
        )
        return observation, info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        return self._one(*self._games.step([action]))

    def render(self) -> Any:
        return self._games.pictures()[0] if self.render_mode else None

    def _one(
        self, observations: Observation, report: Any
    ) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        line, observation = report[0].tolist(), {name: values[0] for name, values in observations.items()}
        info = {
            "lines": line[kernels.TOTAL_LINES],
            "pieces": line[kernels.PIECES],
            "illegal_action": bool(line[kernels.ILLEGAL]),
            "action_mask": observation["action_mask"],
        }
        return (
            observation,
            float(line[self._games.reward_column]),
            bool(line[kernels.ENDED]),
            bool(line[kernels.TRUNCATED]),
            info,
        )


class TetrisLabVectorEnv(VectorEnv[Observation, Any, Any]):
    metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int = 1, render_mode: str | None = None, **settings: Any) -> None:
        self._games = games = _Games(num_envs, render_mode, **settings)
        self.num_envs, self.render_mode, self.feature_names = num_envs, render_mode, games.feature_names
        self.single_action_space, self.single_observation_space = games.action_space, games.observation_space
        self.action_space = batch_space(games.action_space, num_envs)
        self.observation_space = batch_space(games.observation_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        if seed is None:
            seed = self.np_random.integers(1 << 63, size=self.num_envs).tolist()
        else:
            seed = (
                list(seed) if isinstance(seed, Sequence) else [seed + index for index in range(self.num_envs)]
            )
            if len(seed) != self.num_envs:
                raise InputError(f"reset takes one seed, or {self.num_envs}, not {len(seed)}")
            super().reset(seed=seed[0])
        observation, report = self._games.reset(seed)
        return observation, self._info(report)

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        observation, report = self._games.step(actions)
        rewards = report[:, self._games.reward_column].astype(float)
        return (
            observation,
            rewards,
            report[:, kernels.ENDED] > 0,
            report[:, kernels.TRUNCATED] > 0,
            self._info(report),
        )

    def render(self) -> Any:
        return tuple(self._games.pictures()) if self.render_mode else None

    def _info(self, report: Any) -> dict[str, Any]:
        info = {
            "lines": report[:, kernels.TOTAL_LINES],
            "pieces": report[:, kernels.PIECES],
            "illegal_action": report[:, kernels.ILLEGAL] > 0,
        }
        return info | {f"_{name}": np.ones(self.num_envs, bool) for name in info}


gymnasium.register(
    "TetrisLab-v0", f"{__name__}:TetrisLabEnv", vector_entry_point=f"{__name__}:TetrisLabVectorEnv"
)
