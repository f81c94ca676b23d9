"""Gymnasium environments with one placement a step: gymnasium.make("tetris_lab.gym:TetrisLab-v0")."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from tetris_core.errors import InputError, unknown, whole_number
from tetris_core.game.prng import check_seed
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_core.strategy.reading import load_strategy
from tetris_core.translation import tr
from tetris_kernels.games import environment as kernels
from tetris_kernels.games.game import Game
from tetris_kernels.host.edits import edits
from tetris_kernels.host.kernel_game import seed_pairs, set_rules
from tetris_kernels.host.workspace import SearchSetup, Workspace
from tetris_kernels.jit.simd import LANES
from tetris_kernels.jit.structs import aligned_zeros
from tetris_lab.learn.tuning.config import DEFAULT_FEATURES
from tetris_lab.measure.spec import OBJECTIVES, UNLIMITED

__all__ = ["TetrisLabEnv", "TetrisLabVectorEnv"]

Observation = dict[str, Any]

_LAYERS = 4  # placements of one rotation in one column: the top one, and tucks under it
_LARGEST_FEATURE = 1e6
_NO_STEP_LIMIT = -1  # as gymnasium.make spells it
_CELL_PIXELS = 16
_COLOURS = np.array([(16, 19, 26), (67, 208, 168)], np.uint8)
_METADATA = {"render_modes": ["rgb_array"], "render_fps": 8}


class _Games:
    """What both environments are made of. They hand out copies of its arrays, which a caller may keep."""

    def __init__(
        self,
        count: int,
        render_mode: str | None,
        rules: str = "research",
        features: Sequence[Any] = DEFAULT_FEATURES,
        reward: str = "lines",
        max_pieces: int | None = None,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        if reward not in OBJECTIVES:
            raise InputError(unknown(tr("reward"), reward, OBJECTIVES))
        if render_mode not in (None, "rgb_array"):
            raise InputError(unknown(tr("render mode"), render_mode, ["rgb_array"]))
        self.rules = chosen = make_rules(rules, **settings)
        self.reward_column = kernels.LINES + OBJECTIVES.index(reward)
        usual_limit = chosen.game_mode.piece_limit or UNLIMITED
        self._limit = (
            usual_limit if max_pieces is None else whole_number("max_pieces", max_pieces, 1, UNLIMITED)
        )
        if max_episode_steps not in (None, _NO_STEP_LIMIT):  # a step is a piece
            steps = whole_number("max_episode_steps", max_episode_steps, 1, UNLIMITED)
            self._limit = min(self._limit, steps)
        self._strategy = load_strategy(dict.fromkeys(features, 0.0))
        self.feature_names = tuple(self._strategy.weights)
        if edited := sorted(edits().keys() & self.feature_names):
            raise InputError(
                tr("Gymnasium plays in the kernels, which lack your edit of {name}", name=edited[0])
            )
        self._count = whole_number("num_envs", count, 1, 65_536)
        actions = (
            kernels.ACTIONS_PER_LAYER
            * (2 if chosen.rule_set.has_hold else 1)
            * (_LAYERS if chosen.rule_set.steered else 1)
        )
        self._action_count = actions
        self._allocate()
        self._started = False
        self.action_space: spaces.Discrete[Any] = spaces.Discrete(actions)
        self.observation_space = spaces.Dict(
            board=spaces.Box(0, 1, (chosen.height, STANDARD_WIDTH), np.int8),
            queue=spaces.Box(0, len(Piece), (chosen.previews + 1,), np.int8),
            hold=spaces.Box(0, len(Piece), (1,), np.int8),
            action_mask=spaces.MultiBinary(actions),
            features=spaces.Box(
                -_LARGEST_FEATURE, _LARGEST_FEATURE, (actions, len(self.feature_names)), np.float32
            ),
        )

    def __getstate__(self) -> dict[str, Any]:
        """A copy allocates afresh: a copied array would be neither aligned nor a view of the kernels' own."""
        rebuilt = ("_workspace", "_shown", "_outputs", "actions", "report", "seen", "first_seen")
        state = {name: value for name, value in vars(self).items() if name not in rebuilt}
        return state | {"_games": self._games.view(np.uint8).tobytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._allocate()
        self._games.view(np.uint8)[:] = np.frombuffer(state["_games"], np.uint8)
        if self._started:
            self._look()

    def reset(self, seeds: Mapping[int, int]) -> None:
        """Start the games that `seeds` has, by their index. The others go on."""
        pairs = seed_pairs(map(check_seed, seeds.values()))
        if len(seeds) == self._count:
            kernels.start_games(self._workspace.search, self._games, pairs)
        elif not self._started:
            raise gymnasium.error.ResetNeeded(tr("the first reset must be of every game"))
        else:
            for row, index in enumerate(seeds):
                kernels.start_games(
                    self._workspace.search, self._games[index : index + 1], pairs[row : row + 1]
                )
        self._started = True
        self._look()

    def step(self) -> None:
        """Play `actions`, and bring `seen` and `report` up to date."""
        if not self._started:
            raise gymnasium.error.ResetNeeded(tr("call reset before step"))
        self._workspace.run(kernels.step_games, self._shown, self._games, self.actions, *self._outputs)

    def pictures(self) -> Any:
        pictures = _COLOURS[self.seen["board"].repeat(_CELL_PIXELS, 1).repeat(_CELL_PIXELS, 2)]
        pictures[:, ::_CELL_PIXELS] = pictures[:, :, ::_CELL_PIXELS] = _COLOURS[0] * 2
        return pictures

    def action_masks(self) -> NDArray[np.bool_]:
        masks: NDArray[np.bool_] = self.seen["action_mask"] > 0
        return masks

    def _look(self) -> None:
        self._workspace.run(kernels.step_games, self._shown, self._games, self.actions[:0], *self._outputs)

    def _allocate(self) -> None:
        count = self._count
        actions = self._action_count
        self._workspace = Workspace()
        self._workspace.configure(SearchSetup(self.rules, self._strategy, 1))
        self._shown = np.array([self._workspace.slots[name] for name in self.feature_names], np.int64)
        self._games = aligned_zeros(Game.dtype, count)
        for index in range(count):
            set_rules(Game(self._games[index : index + 1]), self.rules)
        height = self.rules.height
        moves = np.zeros((count, actions), np.uint32)
        mask = np.zeros((count, actions), np.int8)
        features = np.zeros((count, actions, len(self.feature_names)), np.float32)
        boards = np.zeros((count, height * STANDARD_WIDTH + LANES), np.int8)
        pieces = np.zeros((count, self.rules.previews + 2), np.int8)
        self.actions = np.zeros(count, np.int64)
        self.report = np.zeros((count, kernels.REPORT_COLUMNS), np.int64)
        self._outputs = (moves, mask, features, boards, pieces, self._limit, self.report)
        board = boards[:, :-LANES].reshape(count, height, STANDARD_WIDTH)
        self.seen: Observation = {
            "board": board,
            "queue": pieces[:, :-1],
            "hold": pieces[:, -1:],
            "action_mask": mask,
            "features": features,
        }
        self.first_seen = [(name, array[0]) for name, array in self.seen.items()]


class TetrisLabEnv(gymnasium.Env[Observation, Any]):
    metadata = _METADATA

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        self._games = _Games(1, render_mode, **settings)
        self.render_mode = render_mode
        self.action_space = self._games.action_space
        self.observation_space = self._games.observation_space
        self.feature_names = self._games.feature_names

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._games.reset({0: int(self.np_random.integers(1 << 63)) if seed is None else seed})
        observation, *_, info = self._result()
        return observation, info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self._games.actions[0] = action
        self._games.step()
        return self._result()

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each legal action. sb3-contrib's MaskablePPO asks for it by this name."""
        mask: NDArray[np.bool_] = self._games.action_masks()[0]
        return mask

    def render(self) -> Any:
        return self._games.pictures()[0] if self.render_mode else None

    def _result(self) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        line = self._games.report[0].tolist()
        observation = {name: array.copy() for name, array in self._games.first_seen}
        info = {
            "lines": line[kernels.TOTAL_LINES],
            "pieces": line[kernels.PIECES],
            "illegal_action": line[kernels.ILLEGAL] > 0,
            "action_mask": observation["action_mask"],
        }
        return (
            observation,
            float(line[self._games.reward_column]),
            line[kernels.ENDED] > 0,
            line[kernels.TRUNCATED] > 0,
            info,
        )


class TetrisLabVectorEnv(VectorEnv[Observation, Any, Any]):
    metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int = 1, render_mode: str | None = None, **settings: Any) -> None:
        self._games = games = _Games(num_envs, render_mode, **settings)
        self.num_envs = num_envs
        self.render_mode = render_mode
        self.feature_names = games.feature_names
        self.single_action_space = games.action_space
        self.single_observation_space = games.observation_space
        self.action_space = batch_space(games.action_space, num_envs)
        self.observation_space = batch_space(games.observation_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options["reset_mask"]` chooses the games. One whose seed is None draws it from `np_random`."""
        chosen = self._reset_mask(options or {})
        given = self._seed_list(seed)
        seeds = {index: given[index] for index in np.flatnonzero(chosen).tolist()}
        super().reset(seed=next((each for each in seeds.values() if each is not None), None))
        drawn = iter(self.np_random.integers(1 << 63, size=list(seeds.values()).count(None)).tolist())
        self._games.reset({index: next(drawn) if each is None else each for index, each in seeds.items()})
        observation, *_, info = self._result()
        return observation, info | {name: chosen.copy() for name in info if name.startswith("_")}

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        if np.shape(actions) != (self.num_envs,):
            raise InputError(
                tr(
                    "a step takes {wanted} actions, not an array of {shape}",
                    wanted=self.num_envs,
                    shape=np.shape(actions),
                )
            )
        self._games.actions[:] = actions
        self._games.step()
        return self._result()

    def action_masks(self) -> NDArray[np.bool_]:
        """A row for each game."""
        return self._games.action_masks()

    def render(self) -> Any:
        return tuple(self._games.pictures()) if self.render_mode else None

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
        columns = self._games.report.T.copy()
        observation = {name: array.copy() for name, array in self._games.seen.items()}
        info = {
            "lines": columns[kernels.TOTAL_LINES],
            "pieces": columns[kernels.PIECES],
            "illegal_action": columns[kernels.ILLEGAL] > 0,
        }
        info |= {f"_{name}": np.ones(self.num_envs, bool) for name in info}
        return (
            observation,
            columns[self._games.reward_column].astype(float),
            columns[kernels.ENDED] > 0,
            columns[kernels.TRUNCATED] > 0,
            info,
        )


gymnasium.register(
    "TetrisLab-v0", f"{__name__}:TetrisLabEnv", vector_entry_point=f"{__name__}:TetrisLabVectorEnv"
)
