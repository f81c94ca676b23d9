"""The page of openers: which one, how it is drilled, and how far it is built."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from PyQt5.QtCore import QSignalBlocker
from PyQt5.QtWidgets import QComboBox

from tetris_core.errors import InputError
from tetris_core.translation import tr, translatable
from tetris_drills.drill import Status, TargetOutline
from tetris_drills.openers import OpenerDrill, Outlook, first_exercise
from tetris_lab.formats.fumen_text import is_fumen
from tetris_lab.openers.dealing import BAG_ORDERS, bags_that_build, fits_one_bag
from tetris_lab.openers.opener import Variant
from tetris_lab.openers.reading import bundled_openers
from tetris_play.agents.requests import CallOutcome, CallRequest
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.file_dialogs import ANY_FILE
from tetris_ui.context.inputs import OwnOpener, Source, read_own_opener
from tetris_ui.input.bindings import key_cap
from tetris_ui.jobs.worker import JobClient
from tetris_ui.profile.drill_results import OPENERS
from tetris_ui.screens.train import opener_display
from tetris_ui.screens.train.opener_display import OpenerPicture, stage_tiles
from tetris_ui.screens.train.opener_shelf import Choices, OpenerShelf
from tetris_ui.screens.train.page import DrillPage
from tetris_ui.screens.train.remove_dialog import ask_to_remove

_SIDES = {
    "either": translatable("Whichever the bag builds"),
    "drawn": translatable("As drawn"),
    "mirror": translatable("Mirrored"),
}
_STAGES_LISTED = 3


class OpenersPage(DrillPage[OpenerDrill]):
    next_title = translatable("New bag")
    hint_title = translatable("outline")
    why_not_counted = translatable("outline shown")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._shelf = OpenerShelf(context.user_data.disk)
        self._read_openers = dict(bundled_openers())  # by key
        self.task = context.new_task(context.reporting)
        self.task.stopped.connect(self._stopped)
        self._clear_shown_in: object = None  # the game whose perfect clear the player has asked to see
        chosen = self._shelf.choices
        self.opener_choice = widgets.choice(tr("Opener"), ())
        self.variant_choice = widgets.choice(tr("Variant"), ())
        self.side_choice = widgets.choice(
            tr("Side"), {side: tr(title) for side, title in _SIDES.items()}, chosen.side
        )
        self.description = widgets.label(style="muted", wrap=True)
        self.share = widgets.label(style="muted", wrap=True)  # of the first bags that build the opener
        self._counter = JobClient(self, context.kernel_loader)
        self._counter.failed.connect(self.share.setText)
        self.picture = OpenerPicture(context)
        self.building = widgets.label(style="lead", wrap=True)
        self.stages = widgets.label(wrap=True)
        self.outline = widgets.check_box(
            tr("Outline the target"), chosen.outline, tr("Only a build without the outline is a first try.")
        )
        self.numbers = widgets.check_box(tr("Number an order that works"), chosen.numbers)
        self.skip_bags = widgets.check_box(
            tr("Skip bags that cannot build it"), chosen.skip_bags, tr("Otherwise they are dealt, and named.")
        )
        self.paste_button = widgets.button(
            tr("Paste a board code"), self.paste, tr("A fumen: the code in which players share boards")
        )
        ask = partial(context.files.ask_to_open, tr("Open a fumen or an opener"), ANY_FILE, self._open)
        self.open_button = widgets.button(tr("Open…"), ask, tr("A fumen, or an opener file"))
        self.remove_button = widgets.button(
            tr("Remove"), self._ask_to_remove, tr("Take this opener off the list")
        )
        self.play_on = widgets.button(
            tr("Play on"), self._play_on, tr("Go on from here in Position, with this queue and hold")
        )
        self._lay_out()

        self.opener_choice.currentIndexChanged.connect(self._load_opener)
        self.variant_choice.currentIndexChanged.connect(self._start_drill)
        self.side_choice.currentIndexChanged.connect(self._start_drill)
        self.skip_bags.toggled.connect(self._start_drill)
        self.outline.toggled.connect(self.changed)
        self.numbers.toggled.connect(self.changed)
        context.settings_changed.connect(self._follow_rules)
        self._list_openers(chosen.opener)

    def paste(self) -> None:
        names = (tr("Pasted fumen {number}", number=number) for number in count(1))
        name = next(name for name in names if name not in self._shelf.titles.values())
        with self._context.reading():
            text = self._context.clipboard.text()
            if not is_fumen(text):
                raise InputError(tr("the clipboard holds no fumen, which starts with v115@"))
            self._context.read(Source(name, text), read_own_opener, self.add)

    def add(self, own: OwnOpener) -> None:
        key = self._shelf.add(own.text, own.name)
        self._read_openers[key] = own.opener
        self._list_openers(key)

    # What the view asks

    @property
    def results_name(self) -> str:
        return OPENERS

    def title(self) -> str:
        return self.opener_choice.currentText()

    def verdict_text(self, drill: OpenerDrill) -> str:
        return opener_display.verdict_text(drill)

    def outlines(self, drill: OpenerDrill) -> tuple[TargetOutline, ...]:
        if drill.verdict.status == Status.WRONG:
            return drill.outlines()
        if not drill.build.left:  # finding the perfect clear is the exercise
            return drill.outlines() if self._clear_shown_in is drill.model else ()
        if not self.outline.isChecked():
            return ()
        numbered = self.numbers.isChecked()
        return tuple(each if numbered else each._replace(label="") for each in drill.outlines())

    def next_exercise(self) -> None:
        if self.drill:
            self.drill.next_exercise()
        else:  # its reading or its first deal was cancelled
            self._load_opener()

    def hint(self, drill: OpenerDrill) -> None:
        if drill.plan and not drill.build.left:
            self._clear_shown_in = None if self._clear_shown_in is drill.model else drill.model
        else:
            self.outline.toggle()

    def refresh(self) -> None:
        self.numbers.setEnabled(self.outline.isChecked())
        self.play_on.setVisible(bool(self.drill and self.drill.verdict.status == Status.DONE))
        if not self.drill:
            return
        if not self.drill.waiting:  # as after an undo
            self.task.cancel()
        if self.drill.verdict.status == Status.GOING and self.outlines(self.drill):
            self.drill.saw_solution()
        build = self.drill.build
        variant = build.variant
        done = self.drill.verdict.status == Status.DONE
        drawn_stage = min(build.stage, variant.targets[-1].stage)
        self.picture.show_tiles(stage_tiles(variant, drawn_stage) if self.outline.isChecked() or done else [])
        widgets.tell(self.building, opener_display.variant_title(variant))
        self.stages.setText(_stage_list(variant, len(variant.stages) if done else build.stage))

    def shut_down(self) -> None:
        self._shelf.choices = Choices(
            self.opener_choice.currentData(),
            self.side_choice.currentData(),
            self.outline.isChecked(),
            self.numbers.isChecked(),
            self.skip_bags.isChecked(),
        )
        self._shelf.save_choices()

    # The choices

    def _lay_out(self) -> None:
        progress = widgets.down(self.building, self.stages, self.play_on, None, spacing=4)
        self.setLayout(
            widgets.down(
                widgets.form(self.opener_choice, self.variant_choice, self.side_choice),
                widgets.down(self.description, self.share, spacing=4),
                widgets.across(self.picture, progress, spacing=10, stretch=(0, 1)),
                widgets.down(self.outline, self.numbers, self.skip_bags, spacing=5),
                widgets.across(self.paste_button, self.open_button, self.remove_button),
                None,
                spacing=10,
            )
        )

    def _play_on(self) -> None:
        if self.drill:
            self._context.practice_asked.emit(self.drill.state_to_play_on())

    def _open(self, path: Path) -> None:
        self._context.read(Source(str(path)), read_own_opener, self.add)

    def _ask_to_remove(self) -> None:
        choice = self.opener_choice
        ask_to_remove(self._context, choice.currentText(), partial(self._remove, choice.currentData()))

    def _remove(self, key: str) -> None:
        self._shelf.remove(key)
        self._list_openers(Choices().opener)

    def _list_openers(self, chosen: str) -> None:
        shelf = self._shelf
        titles = {key: title if shelf.is_own(key) else tr(title) for key, title in shelf.titles.items()}
        _refill(self.opener_choice, titles, chosen)
        self._load_opener()

    def _load_opener(self) -> None:
        key = self.opener_choice.currentData()
        self.remove_button.setVisible(self._shelf.is_own(key))
        self._show_opener()
        if key not in self._read_openers:
            source = Source(self.opener_choice.currentText(), self._shelf.text_of(key))
            title = tr("Reading {origin}…", origin=source.name)
            self.task.run(title, partial(read_own_opener, source), self._was_read, source.is_short)

    def _was_read(self, own: OwnOpener) -> None:
        self._read_openers[self.opener_choice.currentData()] = own.opener
        self._show_opener()

    def _show_opener(self) -> None:
        self.task.cancel()
        opener = self._read_openers.get(self.opener_choice.currentData())
        names = opener.variant_names if opener else []
        options = {name: tr(name) for name in names} if len(names) > 1 else {}
        any_text = tr("Whichever the bag builds") if options else tr("The only one")
        _refill(self.variant_choice, {None: any_text, **options}, None)
        self.variant_choice.setEnabled(bool(options))
        widgets.tell(self.description, tr(opener.description) if opener else "")
        self._start_drill()

    def _follow_rules(self) -> None:
        if self._dealt_for != self.rules:
            self._start_drill()

    def _start_drill(self) -> None:
        self._dealt_for = self.rules
        self.drill = None
        self.banner = ""
        self._counter.cancel()
        widgets.tell(self.share, "")
        self.changed.emit()
        if opener := self._read_openers.get(self.opener_choice.currentData()):
            name = self.variant_choice.currentData()
            side = self.side_choice.currentData()
            variants = tuple(
                each
                for each in opener.with_mirrors
                if name in (None, each.name) and side in ("either", "mirror" if each.is_mirror else "drawn")
            )
            deal = partial(first_exercise, variants, self.rules, self.skip_bags.isChecked())
            self._search(deal, self._begin_drill)

    def _begin_drill(self, dealt: tuple[tuple[Variant, ...], Outlook]) -> None:
        variants, exercise = dealt
        rules = exercise.builds[0].rules
        self.drill = OpenerDrill(variants, rules, self.skip_bags.isChecked(), first=exercise)
        self.drill.run = self._search
        if len({variant.start for variant in variants}) == 1 and all(map(fits_one_bag, variants)):
            widgets.tell(self.share, tr("Counting the bags that build it…"))
            self._counter.call(CallRequest(partial(bags_that_build, variants, rules)), self._counted)

    def _counted(self, bags: CallOutcome) -> None:
        text = translatable("{share:.1%} of first bags build it ({bags:,} of {orders:,}).")
        self.share.setText(tr(text, share=bags.value / BAG_ORDERS, bags=bags.value, orders=BAG_ORDERS))

    def _search(self, search: Callable[[], Any], use: Callable[[Any], None]) -> None:
        def answered(result: Any) -> None:
            use(result)
            self.changed.emit()

        self.task.run(tr("Searching for a way to build the opener…"), search, answered)

    def _stopped(self) -> None:
        if self.drill:
            self.drill.stop_waiting()
        else:
            self.banner = tr("{key} tries again", key=key_cap(self._context.settings.keys, "step"))
        self.changed.emit()


def _refill(choice: QComboBox, options: dict[Any, str], chosen: object) -> None:
    with QSignalBlocker(choice):
        choice.clear()
        for value, text in options.items():
            choice.addItem(text, value)
        choice.setCurrentIndex(max(0, choice.findData(chosen)))


def _stage_list(variant: Variant, reached: int) -> str:
    """List the stages round the one in hand, each marked as done, in hand or to come."""
    if variant.stages == ("",):
        return ""
    lines = []
    for number, name in enumerate(variant.stages):
        mark = "✓" if number < reached else "○"
        if number == reached:
            mark = "▸"
        lines.append(f"{mark} {tr(name) or tr('Stage {number}', number=number + 1)}")
    first = max(0, min(reached - 1, len(lines) - _STAGES_LISTED))
    return "\n".join(lines[first : first + _STAGES_LISTED])
