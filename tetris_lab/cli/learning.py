"""tune and train: the commands that write a strategy."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from tetris_core.errors import InputError
from tetris_core.rules import make_rules, require_standard_width
from tetris_core.strategy.network import load_network
from tetris_core.strategy.value import Strategy, network_path
from tetris_core.translation import tr
from tetris_kernels.host.warm_up import PLAYING_MODULES
from tetris_lab.cli import output, progress, reports
from tetris_lab.cli.options import GAME, RUN, SEARCH, STRATEGY_OPTIONS, Flags, takes
from tetris_lab.cli.parser import INTERRUPTED, Option
from tetris_lab.cli.saving import check_outputs, refuse_stdout, save_strategy
from tetris_lab.cli.settings import objective_from, require_weights, spec_from
from tetris_lab.cli.table import print_table
from tetris_lab.learn.training_config import (
    STAGES,
    TrainingConfig,
    default_goal,
    export_format_1,
    make_training_config,
)
from tetris_lab.learn.tuning.config import DEFAULT_FEATURES, MUTATION, TuningConfig, made_finite, method_sizes
from tetris_lab.measure import charts
from tetris_lab.measure.workers import ClusterLostError
from tetris_play.agents.config import AgentConfig

_TUNED = Path("tuned.toml")
_TRAINED = Path("trained.toml")


def _out_option(usual: Path) -> Any:
    return Option(help=f"The strategy file to write. [default: {usual}; an earlier one is kept]")


def _checked_checkpoint(flags: Flags, out: Path, with_network: bool) -> Path:
    refuse_stdout(out=out, checkpoint=flags.checkpoint)
    checkpoint = flags.checkpoint or Path(f"{out}.checkpoint")
    if flags.resume and not checkpoint.exists():
        raise InputError(tr("there is no checkpoint {path} to resume from", path=checkpoint))
    network = [network_path(out)] if with_network and out.name else []
    check_outputs(flags, out, checkpoint, *network)
    return checkpoint


@contextmanager
def _resumable(checkpoint: Path) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, ClusterLostError) as cause:
        resumable = tr("Stopped. The same command goes on from {checkpoint}.", checkpoint=checkpoint)
        print(resumable if checkpoint.exists() else tr("Stopped."), file=sys.stderr)
        if isinstance(cause, ClusterLostError):
            raise
        sys.exit(INTERRUPTED)


def _save(flags: Flags, strategy: Strategy, out: Path, checkpoint: Path | None, keep_earlier: bool) -> Path:
    """Save the strategy, then remove a checkpoint that the user did not name. Return where it went."""
    saved = save_strategy(flags, out, replace(strategy, name=out.stem), keep_earlier)
    if saved is None:
        raise InputError(tr("the strategy is not saved; make room, and run the same command again"))
    if checkpoint and not flags.checkpoint:
        with suppress(OSError):
            checkpoint.unlink()
    return saved


@takes("objective", *SEARCH, *STRATEGY_OPTIONS, *GAME, "checkpoint", "resume", *RUN)
def tune(
    flags: Flags,
    out: Annotated[Path | None, _out_option(_TUNED)] = None,
    method: Annotated[str, Option(help="cmaes, cem (noisy cross-entropy) or ga (genetic).")] = "cmaes",
    strategy: Annotated[
        str | None, Option("--strategy --start", help="The starting point. [default: zeros]")
    ] = None,
    features: Annotated[
        str | None, Option(help="Those to tune, such as holes,wells. [default: the start's, or dt10's]")
    ] = None,
    population: Annotated[
        int | None, Option(help="Candidates in each generation. [default: cmaes 40, cem 100, ga 50]")
    ] = None,
    generations: Annotated[
        int | None, Option(help="Rounds of trying and choosing. [default: cmaes 80, cem 40, ga 100]")
    ] = None,
    games: Annotated[int | None, Option(help="For each candidate. [default: cmaes 16, others 8]")] = None,
    final_games: Annotated[int, Option(help="Fresh games to score the winner on.")] = 400,
    spread: Annotated[float, Option(help="The first steps from a start, as a share of each weight.")] = 0.5,
    mutation: Annotated[
        float | None, Option(help=f"For ga: the chance that a child's weight mutates. [default: {MUTATION}]")
    ] = None,
) -> None:
    flags = replace(flags, strategy=strategy)
    names = None if features is None else features.lower().replace(",", " ").split()
    spec = spec_from(flags, dict.fromkeys(names or DEFAULT_FEATURES, 0.0) if strategy is None else strategy)
    require_weights(spec, "tune")
    objective = objective_from(flags, spec)
    spec, note = made_finite(spec, objective)
    population, generations, games = method_sizes(method, population, generations, games)
    tuned = list(spec.strategy.weights) if names is None else names
    config = TuningConfig(
        spec, tuned, method, objective, population, generations, games, final_games, spread, mutation
    )
    keep_earlier = out is None
    out = out or _TUNED
    checkpoint = _checked_checkpoint(flags, out, with_network=bool(spec.strategy.network))
    from tetris_lab.learn.tuning.run import Tuning

    tuning = Tuning(config, checkpoint)
    resumed = tr("Going on from generation {number}.", number=len(tuning.history)) if tuning.history else ""
    with _resumable(checkpoint), progress.working(flags, spec.rules, [config.player]) as (workers, listener):
        for text in filter(None, (note, resumed)):
            listener.note(text)
        winner, result = tuning.run(workers, listener)
    result["fresh"]["strategy"] = out.stem + config.player.code_mark
    out = _save(flags, winner, out, checkpoint, keep_earlier)
    history = result["history"]
    columns = [name for name in history[0] if not name.endswith("weights")]
    rows = ([*(each[name] for name in columns), *each["weights"].values()] for each in history)
    header = [*columns, *history[0]["weights"]]
    chart = charts.tuning_chart(config.objective, history)
    if output.deliver(flags, result | {"out": str(out), "note": note}, header, rows, chart):
        print_table((tr("Feature"), tr("Weight")), winner.weights.items())
        print()
        print(tr("Saved as {out}. On fresh seeds:", out=out))
        reports.print_summary(result["fresh"])


def _run_training(config: TrainingConfig, checkpoint: Path) -> tuple[Strategy, list[dict[str, Any]]]:
    from tetris_lab.learn.training import Training

    scenario = config.scenario
    modules = (*PLAYING_MODULES, f"tetris_kernels.{scenario.games}")
    with progress.watching() as listener:
        progress.ensure_kernels(
            listener,
            make_rules(scenario.rules),
            modules,
            [AgentConfig(scenario.player, scenario.player.depth or 1)],
        )
    training = Training(config, checkpoint)
    with _resumable(checkpoint), progress.watching() as listener:
        return training.run(listener), training.curve


@takes("checkpoint", "resume", "json", "csv", "plot")
def train(
    flags: Flags,
    out: Annotated[Path | None, _out_option(_TRAINED)] = None,
    goal: Annotated[
        str | None,
        Option(
            help="record (survival at --height), tall, rising (garbage), or survive (all three, less well). "
            "Under modern rules: versus (against garbage), attack (alone) or dig. "
            "Under tetrio rules: league. Under nes rules: nes. [default: record]"
        ),
    ] = None,
    steps: Annotated[
        int | None, Option(help="Boards to learn from. [default: 5,000,000; goals with hold 1,000,000]")
    ] = None,
    height: Annotated[
        int | None, Option(help="The well that most games are played in. [default: 10; hold and nes 20]")
    ] = None,
    discount: Annotated[
        float | None,
        Option(
            help="What the future counts for, a piece later. [default: 0.99; goals with hold 0.97; nes 0.98]"
        ),
    ] = None,
    rate: Annotated[
        float | None, Option(help="The first learning rate. [default: 0.0008; nes 0.0003]")
    ] = None,
    depth: Annotated[
        int | None,
        Option(
            help="Of the search that gives each target, for goals with hold, and nes. [default: 2; nes 1]"
        ),
    ] = None,
    beam: Annotated[int | None, Option(help="Of that search. [default: 3]")] = None,
    start: Annotated[
        Path | None, Option(help="A network file (.npz) to go on from. [default: random weights]")
    ] = None,
    seed: Annotated[int, Option(help="The same seed and flags give the same network.")] = 0,
    width: Annotated[int | None, Option(hidden=True)] = None,  # so that the refusal can say why
) -> None:
    require_standard_width(make_rules(width=width), tr("a network"))
    first_network = load_network(start) if start else None
    keep_earlier = out is None
    out = out or _TRAINED
    checkpoint = _checked_checkpoint(flags, out, with_network=True)
    config = make_training_config(
        default_goal(checkpoint) if goal is None else goal,
        steps=steps,
        height=height,
        discount=discount,
        seed=seed,
        rate=rate,
        depth=depth,
        beam=beam,
        start=first_network,
    )
    strategy, curve = export_format_1(config, checkpoint) or _run_training(config, checkpoint)
    is_finished = len(curve) == STAGES
    out = _save(flags, strategy, out, checkpoint if is_finished else None, keep_earlier)
    if not is_finished:
        raise InputError(
            tr(
                "{path} holds a network of format 1, which plays but cannot be trained. It is saved as "
                "{out}; name another --checkpoint to train a new one",
                path=checkpoint,
                out=out,
            )
        )
    columns = [name for name in curve[0] if name not in ("lines_per_death", "ci95")]
    rows = [[point[name] for name in columns] for point in curve]
    if output.deliver(flags, {"out": str(out), "curve": curve}, columns, rows, charts.training_chart(curve)):
        command = f"tetris-lab bench --strategy {out} --height {config.height} {config.scenario.bench_flags}"
        print(tr("Saved as {out}. Measure it: {command}", out=out, command=command))
