"""The tree on show: what is searched, which nodes are open, and which one is selected.

It is DECIDING until the decision has come. Then it asks for the replies of one node after another,
until every open node has them. Open nodes and the selection are kept as paths, so they outlast new weights.
"""

from dataclasses import replace
from functools import partial

from PyQt5.QtCore import QObject, pyqtSignal

from tetris_core.decision import Decision
from tetris_core.game.snapshot import Snapshot
from tetris_lab.coach.judging import DecisionRequest
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.requests import MoveRequest, Replies, RepliesRequest
from tetris_play.agents.titles import EDITED
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.subjects import SearchSubject
from tetris_ui.jobs.worker import JobClient
from tetris_ui.screens.search.nodes import Node, Outline, Path
from tetris_ui.screens.search.walked import WalkedNode


class Explorer(QObject, Outline):
    changed = pyqtSignal()

    def __init__(self, parent: QObject, context: AppContext) -> None:
        super().__init__(parent)
        self._context = context
        self._client = JobClient(self, context.kernel_loader)
        self.subject: SearchSubject | None = None
        self.config = context.settings.player
        self.searcher = self.config  # another, if the plain search stood in
        self.root: Node | None = None
        self.played: Node | None = None
        self.failure = ""
        self.deciding = False
        self._loading: Node | None = None
        self._opened: set[Path] = set()
        self._selected: Path | None = None  # None: the played move, or else the best
        self._first_config = self.config  # that searched this position
        self._first_ranks: dict[Path, int] = {}
        self._client.failed.connect(self.clear)

    @property
    def selected(self) -> Node | None:
        if not self.root:
            return None
        if self._selected is None:
            return self.played or self.root.best_child or self.root
        return self.root.nearest(self._selected)

    def search(self, subject: SearchSubject, decision: Decision | None = None) -> None:
        """Search a position, or take the `decision` made for it. The old tree stays until then."""
        self.stop()
        config = subject.judge or self._context.settings.player
        decided = partial(self._decided, subject, config)
        self.deciding = decision is None
        if decision:
            decided(decision)
        elif subject.judge and subject.verdict:
            self._client.ask(config, DecisionRequest(subject.verdict), decided)
        else:
            self._client.ask(config, MoveRequest(subject.snapshot, timed=not subject.judge), decided)

    def clear(self, failure: str = "") -> None:
        self.stop()
        self.subject = None
        self.root = None
        self.failure = failure
        self.changed.emit()

    def stop(self) -> None:
        self._client.cancel()
        self.deciding = False
        self._loading = None

    def select(self, node: Node) -> None:
        self._selected = node.path
        self.changed.emit()

    def keep_selection(self) -> None:
        """Keep this move selected, even when another becomes the best."""
        if self._selected is None and self.selected:
            self._selected = self.selected.path

    def set_open(self, node: Node, opened: bool) -> None:
        if opened:
            self._opened.add(node.path)
        else:
            self._opened = {path for path in self._opened if path[: len(node.path)] != node.path}
        self._selected = node.path
        self._load_open_nodes()
        self.changed.emit()

    def load(self, node: Node) -> None:
        """Ask for its replies, unless another answer is awaited."""
        if isinstance(node, WalkedNode):
            node.grow()
        elif node.move and node.children is None and not (self.deciding or self._loading):
            self._loading = node
            self._client.ask(self.config, RepliesRequest(node.move), partial(self._replied, node))

    def rise_of(self, node: Node) -> int:
        """How many places a first move has risen since the weights were changed."""
        if self.config == self._first_config or not node.rank:
            return 0
        return self._first_ranks.get(node.path, node.rank) - node.rank

    def is_open(self, node: Node) -> bool:
        return not node.parent or node.path in self._opened

    # Answers

    def _decided(self, subject: SearchSubject, config: AgentConfig, decision: Decision) -> None:
        if not decision.final:
            return
        root = (WalkedNode if decision.walk else Node).root_of(decision)
        if not (self.subject and _same_position(self.subject.snapshot, subject.snapshot)):
            self._opened = set()
            self._selected = None
            self._first_config = config
        elif subject.judge != self.subject.judge or not _same_but_for_weights(config, self._first_config):
            self._first_config = config
        if config == self._first_config:
            self._first_ranks = {node.path: node.rank for node in root.children or () if node.rank}
        self.deciding = False
        self.failure = ""
        self.subject = subject
        self.config = config
        self.searcher = self._context.kernel_loader.player_for(config, subject.snapshot.rules)
        self.root = root
        self.played = _played(root, subject)
        self._load_open_nodes()
        self.changed.emit()

    def _replied(self, node: Node, replies: Replies) -> None:
        self._loading = None
        node.add(replies)
        self._load_open_nodes()
        self.changed.emit()

    def _load_open_nodes(self) -> None:
        for path in sorted(self._opened, key=len):
            if self.root and (node := self.root.nearest(path)).path == path:
                self.load(node)


def _same_position(first: Snapshot, second: Snapshot) -> bool:
    return (first.stack, first.queue, first.hold) == (second.stack, second.queue, second.hold)


def _same_but_for_weights(first: AgentConfig, second: AgentConfig) -> bool:
    same_origin = first.strategy.name.removesuffix(EDITED) == second.strategy.name.removesuffix(EDITED)
    return same_origin and replace(first, strategy=second.strategy) == second


def _played(root: Node, subject: SearchSubject) -> Node | None:
    """The node of the played move. Two rotations can fill the same cells, and only one is listed."""
    played = subject.played
    if not played:
        return None
    alike = [
        (node.move.hold != played.hold, node.move.spin != played.placement.spin, place, node)
        for place, node in enumerate(root.children or ())
        if node.move and node.move.placement.bits == played.placement.bits
    ]
    return min(alike)[-1] if alike else None
