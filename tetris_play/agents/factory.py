"""Chooses the kind of agent, once for each configuration."""

from tetris_play.agents.agent import Agent
from tetris_play.agents.config import AgentConfig, uses_kernels
from tetris_play.agents.sandbox import SandboxedAgent
from tetris_play.agents.search import SearchAgent


def make_agent(config: AgentConfig, threads: int = 1, previous: Agent | None = None) -> Agent:
    """An agent that can neither hold this process's GIL for long nor hang it.

    `previous` is used again if it is of the right kind, which makes a change of weights cheap.
    Otherwise it is closed.
    """
    if not needs_sandbox(config):
        return make_local_agent(config, threads, previous)
    if isinstance(previous, SandboxedAgent):
        previous.configure(config)
        return previous
    if previous:
        previous.close()
    return SandboxedAgent(config)


def make_local_agent(config: AgentConfig, threads: int = 1, previous: Agent | None = None) -> SearchAgent:
    """An agent that searches in this process, whatever it runs: for the lab, and inside a sandbox."""
    kind = SearchAgent
    if config.bot:
        from tetris_play.agents.outside_bot import BotAgent  # it loads psutil, which is slow

        kind = BotAgent
    if isinstance(previous, SearchAgent) and type(previous) is kind:
        previous.configure(config)
        return previous
    if previous:
        previous.close()
    return kind(config, threads)


def needs_sandbox(config: AgentConfig) -> bool:
    """Whether it searches in Python: by the plain search, or with a user's own features or player."""
    strategy = config.strategy
    return not config.bot and bool(strategy.own_features or strategy.code or not uses_kernels(config))
