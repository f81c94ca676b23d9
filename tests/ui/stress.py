"""`python tests/ui/stress.py [SCENE...]` gives the game random keys and clicks on an X display, and kills it.

A round starts the program in one of SCENES. From inside its event loop, `monkey` aims xdotool at whatever
is on show. The disk fills and empties meanwhile. After the kill, every stored file must open whole.
File dialogs are answered from a folder of samples, and no typed command is ever run.
"""

import argparse
import faulthandler
import inspect
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

import journeys
import platformdirs
import psutil
from PyQt5 import sip
from PyQt5.QtCore import QPoint
from PyQt5.QtGui import QImage
from PyQt5.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMenuBar,
    QTabBar,
    QWidget,
)

ROOT = Path(__file__).resolve().parents[2]
# The view that a round keeps coming back to, the program's flags, and the files that it is offered.
SCENES = {
    "nes": ("Play", "--rules nes --start-level 18", "*"),
    "nes-turbo": ("Search", "--rules nes --ai", "*.toml"),
    "tetrio": ("Versus", "--rules tetrio --mode versus", "*"),
    "narrow": ("Play", "--width 6 --ai", "*"),
    "own-player": ("Play", "--strategy greedy.py --ai", "*.py"),
    "position": ("Position", "board.txt", "*.txt"),
    "screenshot": ("Position", "shot.png", "*.png"),
    "review": ("Review", "own.replay", "*.replay"),
    "imports": ("Review", "match.ttrm", "*.[tn][tg]*"),
    "train": ("Train", "", "*.t[xo]*"),
}
CONTROLS = (QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit, QMenuBar, QTabBar)
GAME_KEYS = "Left Left Right Right Up Down z c a space space space".split()
OTHER_KEYS = "h i n p r Tab Return Escape BackSpace Delete Home End Prior Next 1 7 F9".split()
SHORTCUTS = [f"ctrl+{key}" for key in "zzzyyvvcoosnre"]
TYPED = ["", "0", "3", "99999999999", "-1", "IOT", "TTTT", "*p3", "T,*p2", "[^T]p2", "<b>&x", "9E3779"]
LEFT_ALONE = ("Command", "Bot", "Width")  # a command would be run, and each width compiles for a minute
HANG_SECONDS = 20
STALL_SECONDS = 0.3  # of CPU time in the GUI thread


def is_control(widget):
    if isinstance(widget, CONTROLS) or isinstance(widget.parent(), QAbstractItemView):
        return True
    return inspect.isfunction(type(widget).mousePressEvent)  # one of our own


class Monkey:
    def __init__(self, window, view, offered, seed):
        self.window = window
        self.view = view
        self.files = sorted(path for path in Path().glob(offered) if path.is_file())
        self.random = random.Random(seed)
        self.clicks = Counter()
        self.file_dialogs = []
        QFileDialog.open = lambda dialog: self.file_dialogs.append(dialog)

    def act(self):
        chance = self.random.random()
        dialogs = journeys.shown(QDialog)
        top = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        top = top or (dialogs[0] if dialogs else self.window)
        for box in top.findChildren(QLineEdit):
            if box.accessibleName() in LEFT_ALONE:
                box.setEnabled(False)
        views = self.window.views
        titles = [views.tabText(index) for index in range(views.count())]
        current = titles[views.currentIndex()]
        if self.file_dialogs:
            self.answer(self.file_dialogs.pop())
        elif top is QApplication.activePopupWidget():
            self.send(f"mousemove {self.point_in(top)} click 1" if chance < 0.8 else "key Escape")
        elif not top.isActiveWindow():
            top.activateWindow()
        elif top is not self.window and chance < 0.25:
            self.send(f"key {self.random.choice(['Return', 'Return', 'Escape'])}")
        elif top is self.window and current != self.view and (current == "Lab" or chance < 0.08):
            self.send(f"key ctrl+{titles.index(self.view) + 1}")
        else:
            self.use(top)

    def use(self, top):
        choice = self.random.choice
        chance = self.random.random()
        focus = QApplication.focusWidget()
        if isinstance(focus, QLineEdit | QAbstractSpinBox) and chance < 0.4:
            self.send("key ctrl+a BackSpace type --delay 1 --", choice(TYPED))
        elif chance < 0.6:
            self.click(top)
        elif chance < 0.8:
            self.send(f"key --delay 2 {' '.join(self.random.choices(GAME_KEYS, k=8))}")
        elif chance < 0.89:
            self.send(f"key {choice(OTHER_KEYS)}")
        elif chance < 0.97:
            self.copy(choice(self.files))
            self.send(f"key {choice(SHORTCUTS)}")
        elif chance < 0.98:
            self.window.resize(self.random.randint(700, 1400), self.random.randint(400, 900))
        else:
            speeds = self.window.play.card.speed
            speeds.setCurrentIndex(choice([speeds.findText("Turbo"), 0, 3]))
            speeds.activated.emit(speeds.currentIndex())

    def click(self, top):
        """Click a control, most likely one that has had few clicks. One click in four is a drag."""
        controls = [
            each
            for each in top.findChildren(QWidget)
            if each.isVisible() and each.isEnabled() and is_control(each) and not isinstance(each, QMenu)
            if each.accessibleName() not in LEFT_ALONE and not each.visibleRegion().isEmpty()
        ]
        if not controls:
            return
        weights = [(8 if isinstance(each, QTabBar) else 1) / (1 + self.clicks[each]) for each in controls]
        (control,) = self.random.choices(controls, weights)
        self.clicks[control] += 1
        button = self.random.choice([1] * 12 + [3, 4, 5])
        start = self.point_in(control)
        end = self.point_in(control) if self.random.random() < 0.25 else start
        journeys.saw("control", control.accessibleName() or getattr(control, "text", str)())
        self.send(f"mousemove {start} mousedown {button} mousemove {end} mouseup {button}")

    def point_in(self, widget):
        area = widget.visibleRegion().boundingRect()
        inside = QPoint(self.random.randint(0, area.width()), self.random.randint(0, area.height()))
        point = widget.mapToGlobal(area.topLeft() + inside)
        return f"{max(0, point.x())} {max(0, point.y())}"

    def copy(self, path):
        if path.suffix == ".png":
            QApplication.clipboard().setImage(QImage(str(path)))
        else:
            QApplication.clipboard().setText(path.read_text(encoding="utf-8", errors="replace"))

    def answer(self, dialog):
        path = self.random.choice(self.files)
        if dialog.acceptMode() == QFileDialog.AcceptSave:
            path = Path("saved", f"{self.random.randrange(9)}.{dialog.defaultSuffix()}")
        journeys.saw("file", str(path))
        if not sip.isdeleted(dialog):
            dialog.fileSelected.emit(str(path.absolute()))
            dialog.reject()

    def send(self, command, *text):
        journeys.saw("input", " ".join((command, *text)))
        subprocess.run([os.environ["XDOTOOL"], *command.split(), *text], check=True)


def monkey(window):
    view, offered, seed = json.loads(os.environ["MONKEY"])
    acting = Monkey(window, view, offered, seed)
    turns = [0]
    threading.Thread(target=watch_for_stalls, args=(turns,), daemon=True).start()
    while True:
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        acting.act()
        if notice := window.context.notice.message.text():
            journeys.saw("notice", notice)
        rested = time.monotonic() + 0.01
        while time.monotonic() < rested:
            turns[0] += 1
            yield


def watch_for_stalls(turns):
    """Report where the GUI thread is, once it has worked for too long in one turn of its event loop."""
    gui = threading.main_thread().ident
    clock = time.pthread_getcpuclockid(gui)
    while True:
        turn = turns[0]
        started = time.clock_gettime(clock)
        while turns[0] == turn and time.clock_gettime(clock) - started < STALL_SECONDS:
            time.sleep(0.05)
        if turns[0] == turn:
            stack = traceback.extract_stack(sys._current_frames()[gui])
            ours = [f"{Path(each.filename).stem}.{each.name}" for each in stack if "tetris_" in each.filename]
            journeys.saw("stall", " > ".join(ours[:12]))


def write_samples(folder):
    """Files of every kind that the window opens, and a damaged copy of each."""
    import ngf_captures
    import tetrio_files
    from helpers import SAMPLES

    from benchmarks.skins import SKINS, draw_shots

    (folder / "saved").mkdir(parents=True)
    for pattern in ("examples/*.t*", "examples/players/greedy.py", "resources/openers/tki.toml"):
        for path in ROOT.glob(pattern):
            shutil.copy(path, folder)
    for name in ("format-2/round.replay", "format-3/nes.replay", "format-3/combo.replay"):
        shutil.copy(SAMPLES / name, folder)
    shutil.copy(SAMPLES / "format-2" / "presses.replay", folder / "own.replay")
    seats = [tetrio_files.played(30, attacked)[1] for attacked in (False, True)]
    texts = {
        "match.ttrm": tetrio_files.match(seats, seats),
        "clear.txt": "v115@9gF8DeF8DeF8DeF8NeAgH",
        "square.txt": "v115@RhRpHeRpReAgH",
        "narrow.txt": "#..###\n##.###\n",
        "failing.py": "def choose(position):\n    return 1 / 0\n",
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "nes.ngf").write_bytes(ngf_captures.encode(ngf_captures.film(ngf_captures.own_game(30))))
    draw_shots(0, SKINS["flat"])[0].picture.save(folder / "shot.png")
    draw_shots(1, SKINS["flat"], wells=2)[0].picture.save(folder / "two.png")
    for path in list(folder.glob("*.*")):
        content = path.read_bytes()
        path.with_stem(f"cut-{path.stem}").write_bytes(content[: 2 * len(content) // 3])


def troubles_in(home):
    """Open a copy of all that is stored, and return every complaint."""
    from tetris_core.errors import InputError, warnings_to
    from tetris_lab.replay import load_replay
    from tetris_ui.profile.user_data import UserData
    from tetris_ui.screens.train.opener_shelf import OpenerShelf

    troubles = [f"{path.name} was set aside" for path in home.rglob("*.unreadable-*")]
    with tempfile.TemporaryDirectory() as copy, warnings_to(troubles.append):
        shutil.copytree(home, copy, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.lock", "filler"))
        os.environ["TETRIS_AI_HOME"] = copy
        data = UserData(troubles.append)
        for table in (data.scores, data.history, data.mistakes, data.faults, data.drills):
            table.all()
        for read in (data.settings.load, data.position.load, data.versus.standing, data.drawn_puzzles.names):
            read()
        data.load_game()
        data.saved_game.release()
        data.load_match()
        data.saved_match.release()
        OpenerShelf(data.disk)
        for name in data.replays.files():
            try:
                load_replay(data.replays.folder / name)
            except InputError as error:
                troubles.append(str(error))
    return troubles


def fill(home, full):
    """Fill the small file system that holds `home`, or make room on it again."""
    filler = home / "filler"
    filler.unlink(missing_ok=True)
    if full:
        with suppress(OSError):
            filler.write_bytes(bytes(shutil.disk_usage(home).total))


def play_round(scene, seed, seconds, samples, home, screen, fills=False):
    """Return what the monkey did, as (kind, name) pairs, and all that went wrong."""
    view, flags, offered = SCENES[scene]
    environment = screen | {
        "MONKEY": json.dumps([view, offered, seed]),
        "XDOTOOL": shutil.which("xdotool"),
        "PATH": str(samples / "saved"),  # so that no editor or browser is found
        "TETRIS_AI_HOME": str(home),
    }
    command = [sys.executable, __file__, "--inside", ROOT / "tetris_game.py", "--language", "en"]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        game = psutil.Popen([*command, *flags.split()], env=environment, cwd=samples, stdout=out, stderr=err)
        try:
            while game.poll() is None and not os.fstat(out.fileno()).st_size:
                time.sleep(0.05)
            luck = random.Random(seed)
            for _ in range(4):
                if fills:
                    fill(home, luck.random() < 0.5)
                with suppress(psutil.TimeoutExpired):
                    game.wait(luck.uniform(0, seconds / 2))
            status = game.poll()
            children = game.children(recursive=True) if status is None else []
        finally:
            with suppress(psutil.NoSuchProcess):
                game.kill()
            game.wait()
            fill(home, False)
        out.seek(0)
        err.seek(0)
        seen = [json.loads(line) for line in out if line.endswith("\n")]
        errors = err.read()
    troubles = troubles_in(home)
    if status or "an unexpected error" in errors:
        troubles.append(f"it ended with status {status}, and wrote:\n{errors}")
    for child in psutil.wait_procs(children, 5)[1]:
        with suppress(psutil.NoSuchProcess):
            if child.status() != psutil.STATUS_ZOMBIE:
                troubles.append(f"{child.cmdline()} outlived the window")
                child.kill()
    return seen, troubles


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(SCENES), metavar="SCENE", help=", ".join(SCENES))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=20, help="the mean length of a round")
    parser.add_argument("--small-disk", type=Path, help="a file system of a few MB, which is filled at times")
    parser.add_argument("--notices", action="store_true", help="list what the window has told its user")
    given = parser.parse_args()
    if given.small_disk and shutil.disk_usage(given.small_disk).total > 100_000_000:
        parser.error(f"{given.small_disk} is too large to fill")
    os.environ.setdefault("TETRIS_AI_CACHE", platformdirs.user_cache_dir("tetris-ai", appauthor=False))
    failed = False
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory(dir=given.small_disk) as home:
        write_samples(Path(folder))
        shutil.copytree(ROOT / "tests" / "samples" / "progress", home, dirs_exist_ok=True)
        screen = os.environ | {"QT_QPA_PLATFORM": "xcb"}
        for seed, scene in enumerate(given.scenes, given.seed):
            seen, troubles = play_round(
                scene, seed, given.seconds, Path(folder), Path(home), screen, bool(given.small_disk)
            )
            inputs = sum(kind == "input" for kind, _ in seen)
            controls = {name for kind, name in seen if kind == "control"}
            print(f"{scene}, seed {seed}: {inputs} inputs, {len(controls)} controls", flush=True)
            listed = ("stall", "notice") if given.notices else ("stall",)
            for line in sorted(
                {f"  {kind}: {each}" for kind, name in seen if kind in listed for each in name.splitlines()}
            ):
                print(line)
            print(*troubles, sep="\n", end="\n" if troubles else "", flush=True)
            failed |= bool(troubles)
    sys.exit(failed)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--inside"]:
        journeys.run(monkey, sys.argv[2:])
    sys.path[:0] = [str(ROOT), str(ROOT / "tests")]
    main()
