"""The text of the Help menu's two pages, as HTML."""

import html
import re
from collections.abc import Iterable

from PyQt5.QtWidgets import QAction

from tetris_core.translation import tr, translatable
from tetris_ui.input.bindings import ACTIONS, Bindings, key_cap, key_text
from tetris_ui.input.shortcuts import COPY, PASTE, shortcut_text

KeyRows = list[tuple[str, str]]  # keys as they are shown, and what they do

_MENU_MARKS = re.compile(r"\(&.\)|[&…]")  # a translation has its mnemonic in brackets
_HOW_IT_WORKS = (
    (
        translatable("It tries every placement"),
        translatable(
            "The AI sees only what you see: the board, the piece, the hold and the previews. It lists every "
            "place where the piece can land, and for each of those, every place for the next piece. Each "
            "such pair of moves is a plan, and there are hundreds or thousands of them."
        ),
    ),
    (
        translatable("It scores each plan"),
        translatable(
            "A feature is one number about a move or the board that it leaves, such as the count of holes. "
            "A strategy gives each feature a weight, and a plan's score is the sum of value × weight. "
            "A plan that dies ranks below every plan that lives. Survive scores a board with a small neural "
            "network instead, which has learned how likely the board is to lead to a loss."
        ),
    ),
    (
        translatable("It plays the first move of the best plan"),
        translatable(
            "Then it sees one more piece, and plans afresh. To look more than two pieces ahead, it follows "
            "only the most promising plans, which is called beam search."
        ),
    ),
    (
        translatable("It shows you why"),
        translatable(
            "Tick Hint, or let the AI play. The best move is red and its rival is blue, and the sentence "
            "beside the board names the features that decided between them. The Search view has the whole "
            "tree of plans. Under Details you can drag a weight, and watch the choice change."
        ),
    ),
    (
        translatable("You can change it"),
        translatable(
            "The search is a page of plain Python in tetris_ai.py, and each feature is a short function in "
            "features.py. Edit them and start the game again, and your code plays."
        ),
    ),
)


def how_it_works_page() -> str:
    return "".join(_element("h3", tr(title)) + _element("p", tr(text)) for title, text in _HOW_IT_WORKS)


def keys_page(bindings: Bindings, menu_actions: Iterable[QAction]) -> str:
    """The page of keys, in two columns: the user's own and the menus', then those of each view."""
    game_keys = [
        (" / ".join(map(key_text, bindings[name])) or tr("none"), tr(action.title))
        for name, action in ACTIONS.items()
    ]
    menu_keys = [
        (shortcut_text(action.shortcut().toString()), _MENU_MARKS.sub("", action.text()))
        for action in menu_actions
        if not action.shortcut().isEmpty()
    ]
    own = {tr("In a game"): game_keys, tr("In the menus"): menu_keys}
    columns = (_tables(own), _tables(_view_keys(bindings)))
    cells = "".join(f'<td width="50%" style="padding-right: 12px">{column}</td>' for column in columns)
    nes = tr(
        "NES rules have no hard drop, hold or half turn, and their own DAS in the place of your handling. "
        "Press soft drop anew for each piece."
    )
    note = tr("Under a layout that is not Latin, each key counts as the one in its place on a US keyboard.")
    return f'<table width="100%"><tr>{cells}</tr></table>' + _element("p", nes) + _element("p", note)


def _view_keys(bindings: Bindings) -> dict[str, KeyRows]:
    def keys(*names: str) -> str:
        return " / ".join(map(key_text, names))

    plan = (keys(",", "."), tr("Step through a plan"))
    return {
        tr("Watching the AI"): [
            (keys("PgUp", "PgDown"), tr("Look back at the moves that looking ahead changed")),
            (keys("Space", "Enter"), tr("Return to the game, or let the AI go on")),
        ],
        tr("Versus"): [(keys("Enter"), tr("Start the match, or the next round"))],
        tr("Train"): [
            (keys("Backspace"), tr("Take back a piece")),
            (key_cap(bindings, "restart"), tr("The same exercise again")),
            (key_cap(bindings, "step"), tr("The next exercise")),
            (key_cap(bindings, "hint"), tr("Hint")),
            (key_cap(bindings, "ai"), tr("Show the solution")),
        ],
        tr("Review"): [
            (keys("Left", "Right"), tr("One move back or on")),
            (keys("PgUp", "PgDown"), tr("Ten moves back or on")),
            (keys("Home", "End"), tr("The start or the end")),
            (keys("Space"), tr("Play or pause")),
            (keys("A"), tr("Show answer")),
            (keys("N"), tr("Next fault")),
            (keys("E"), tr("Play from here")),
            plan,
            (keys("Esc"), tr("Give up a second try")),
            (shortcut_text(PASTE), tr("Paste a game")),
        ],
        tr("Position"): [
            (key_cap(bindings, "restart"), tr("Back to the last edit")),
            (key_cap(bindings, "step"), tr("Play the best move")),
            (key_cap(bindings, "pause"), tr("Paint with the arrows and Space")),
            (f"{keys('1')} … {keys('9')}", tr("Choose a colour")),
            (keys("M"), tr("Mirror")),
            (f"{keys('Control')} + ← → ↑ ↓", tr("Shift the rows")),
            (keys("PgUp", "PgDown"), tr("Step through pages or solutions")),
            plan,
            (shortcut_text(COPY), tr("Copy the board as text")),
            (shortcut_text(PASTE), tr("Paste a board, a fumen or a screenshot")),
        ],
        tr("Search"): [
            (keys("Up", "Down"), tr("Select a row")),
            (keys("Right", "Left"), tr("Open or close it")),
            plan,
            (keys("Space"), tr("Play or pause")),
            (keys("Esc"), tr("End the replay")),
        ],
    }


def _tables(sections: dict[str, KeyRows]) -> str:
    return "".join(_element("h3", title) + _table(rows) for title, rows in sections.items())


def _table(rows: KeyRows) -> str:
    lines = (
        f'<tr><td width="125"><b>{html.escape(keys)}</b></td><td>{html.escape(meaning)}</td></tr>'
        for keys, meaning in rows
    )
    return f"<table>{''.join(lines)}</table>"


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{html.escape(text)}</{tag}>"
