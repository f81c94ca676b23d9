"""The Chinese catalogue is whole, the language is chosen rightly, and files do not change with it."""

import json
import re
import subprocess
import sys
import warnings

import polib
import pytest
from matplotlib import font_manager
from PyQt5.QtGui import QFontDatabase
from PyQt5.QtWidgets import QDialogButtonBox

from scripts.update_translations import CATALOGUES, Message, all_messages, faults_of, update
from tetris_core.system.processes import child_environment
from tetris_core.translation import (
    ENGLISH,
    LANGUAGE_VARIABLE,
    in_context,
    in_english,
    join_items,
    join_sentences,
    language,
    tr,
    use_language,
)
from tetris_lab.measure import charts
from tetris_ui.app.flags import read_flags
from tetris_ui.app.language import CHINESE, LANGUAGES, best_language, prepare_language
from tetris_ui.screens.review.recorded_names import shown_player, shown_title


@pytest.fixture(autouse=True)
def chinese():
    use_language(CHINESE)
    yield
    use_language(ENGLISH)


@pytest.mark.parametrize("code", [code for code in LANGUAGES if code != ENGLISH])
def test_every_message_is_translated_and_compiled(code):
    (path,) = (path for path in CATALOGUES if code in path.parts)
    catalogue = polib.pofile(str(path))
    advice = "run: python -m scripts.update_translations"
    assert list(faults_of(catalogue, all_messages())) == [], advice
    is_fresh = path.with_suffix(".mo").read_bytes() == catalogue.to_binary()
    assert is_fresh, advice


@pytest.mark.parametrize(
    ("entries", "fault"),
    [
        ("", "not in the catalogue"),
        ('msgid "{n:,} up"\nmsgstr ""', "not translated"),
        ('#, fuzzy\nmsgid "{n:,} up"\nmsgstr "{n:,} 上"', "fuzzy"),
        ('msgid "{n:,} up"\nmsgstr "{n} 上"', "its blanks differ"),
        ('msgid "{n:,} up"\nmsgstr "{n:, 上"', "its blanks differ"),
        ('#~ msgid "{n:,} up"\n#~ msgstr "{n:,} 上"', "no longer used"),
        ('msgid "{n:,} up"\nmsgstr "{n:,} 上"\n\nmsgid "down"\nmsgstr "下"', "no longer used"),
    ],
)
def test_the_check_of_a_catalogue_finds_each_kind_of_fault(entries, fault):
    catalogue = polib.pofile(f'msgid ""\nmsgstr ""\n\n{entries}\n')
    (found,) = faults_of(catalogue, frozenset({Message("{n:,} up")}))
    assert found.startswith(fault)


def test_an_update_keeps_what_is_used_adds_what_is_new_and_drops_the_rest(tmp_path):
    path = tmp_path / "some.po"
    header = 'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=n != 1;\\n"\n'
    path.write_text(f'{header}\nmsgid "kept"\nmsgstr "behalten"\n\nmsgid "old"\nmsgstr "alt"\n')
    update(path, frozenset({Message("kept"), Message("row", "rows")}))
    entries = [(entry.msgid, entry.msgstr, entry.msgstr_plural) for entry in polib.pofile(str(path))]
    assert entries == [("kept", "behalten", {}), ("row", "", {0: "", 1: ""})]


def test_contexts_joins_and_recorded_names_read_as_chinese():
    assert (tr("Play"), tr(in_context("a replay", "Play"))) == ("游戏", "播放")
    assert join_sentences([tr("Stopped."), "", tr("Solved.")]) == "已停止。解开了。"
    assert join_items("IOT") == "I、O、T"
    assert shown_title("12-25 17.40.00 sprint, 40 lines, played") == "竞速，40 行，独立完成 · 12-25 17:40"
    player = "human, 3 of 5 pieces; AI: lee at depth 2, 2 of 5 pieces"
    assert shown_player(player).startswith("真人，5 块中的 3 块；AI：lee")
    assert "前瞻 2 块" in shown_player(player)
    assert shown_player("Ann {of} Leeds") == "Ann {of} Leeds"
    with in_english():
        assert shown_player(player) == "human, 3 of 5 pieces; AI: lee, 2-piece plans, 2 of 5 pieces"
        assert join_sentences([tr("Stopped."), tr(in_context("a replay", "Play"))]) == "Stopped. Play"


@pytest.mark.parametrize(
    ("system", "expected"),
    [
        *((tag, CHINESE) for tag in ("zh", "zh_CN", "zh-SG", "zh-Hans", "zh-Hans-US", "ja-JP zh-CN en-US")),
        *((tag, ENGLISH) for tag in ("", "C", "de-DE", "zh-TW", "zh-Hant-HK", "en-GB zh-CN")),
    ],
)
def test_the_systems_languages_count_in_their_order(system, expected):
    assert best_language(system.split()) == expected


@pytest.mark.parametrize(
    ("flags", "variable", "stored", "expected"),
    [
        (["--language", "en"], CHINESE, CHINESE, ENGLISH),
        (["--language=zh_CN"], ENGLISH, ENGLISH, CHINESE),
        ([], ENGLISH, CHINESE, ENGLISH),
        ([], "", CHINESE, CHINESE),
        ([], "", ENGLISH, ENGLISH),
    ],
)
def test_the_flag_beats_the_variable_which_beats_the_setting(
    flags, variable, stored, expected, tmp_path, monkeypatch
):
    monkeypatch.setenv("TETRIS_AI_HOME", str(tmp_path))
    (tmp_path / "settings.json").write_text(json.dumps({"format": 2, "language": stored}))
    use_language(variable)
    read_flags(flags)
    assert language() == expected


def test_a_child_inherits_the_language_and_the_locale_alone_changes_nothing():
    def said_in(environment):
        code = "from tetris_core.translation import tr; print(ascii(tr('Hold')))"
        return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()

    environment = child_environment() | {"LANGUAGE": "zh_CN", "LC_ALL": "zh_CN.UTF-8"}
    assert said_in(environment) == ascii("暂存")
    del environment[LANGUAGE_VARIABLE]
    assert said_in(environment) == ascii("Hold")


def test_qts_own_buttons_are_chinese(qapp):
    if not QFontDatabase().families(QFontDatabase.SimplifiedChinese):
        pytest.skip("no Chinese font")
    font = qapp.font()
    children = set(qapp.children())
    try:
        assert prepare_language(qapp) == ""
        box = QDialogButtonBox(QDialogButtonBox.Cancel)
        assert box.buttons()[0].text().startswith("取消")
    finally:
        (translator,) = (each for each in set(qapp.children()) - children if each.inherits("QTranslator"))
        qapp.removeTranslator(translator)
        qapp.setFont(font)


def test_with_no_font_the_window_says_so_and_stays_in_english(qapp, monkeypatch):
    monkeypatch.setattr(QFontDatabase, "families", lambda *_: [])
    assert "fonts-noto-cjk" in prepare_language(qapp)
    assert (language(), tr("Hold")) == (ENGLISH, "Hold")


def test_a_chart_file_has_every_character():
    if charts.settle_language():
        pytest.skip("no Chinese font")
    chart = charts.sweep_chart("holes", [{"weight": -1, "mean_lines": 2, "ci95": (1, 3)}])
    assert chart.x_label == "holes 的权重"
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        charts.chart_picture(chart, ".png")


def test_with_no_font_a_chart_is_in_english(monkeypatch):
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [])
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda *_, **__: [])
    assert "fonts-noto-cjk" in charts.settle_language()
    assert charts.sweep_chart("holes", []).x_label == "Weight of holes"


def test_tables_are_chinese_but_json_and_csv_are_not(lab, tmp_path):
    replay = tmp_path / "game.replay"
    lab.text(
        "play", "--strategy", "lee", "--depth", "1", "--max-pieces", "12", "--seed", "1", "--out", replay
    )
    with replay.open("a") as file:
        file.write("13,T")  # cut off, so that the review has a warning
    assert json.loads(lab.text("review", replay, "--strategy", "dellacherie", "--json"))["warnings"]
    board = tmp_path / "board.txt"
    board.write_text("####..####\n")
    for command in (
        ("analyze", board, "--queue", "TI"),
        ("review", replay, "--strategy", "dellacherie"),
        ("compare", "lee", "dt10", "--height", "6", "--depth", "1", "--games", "4", "--jobs", "1"),
    ):
        assert re.search("[一-鿿]", lab.text(*command))
        result = json.dumps(json.loads(lab.text(*command, "--json")), ensure_ascii=False)
        if command[0] != "analyze":
            result += lab.text(*command, "--csv", "-")
        assert re.findall("[、-鿿，；]+", result) == []
