"""Makers of widgets that have an accessible name, show text as plain text, and leave the focus alone."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar, cast

from PyQt5.QtCore import QObject, QSignalBlocker, Qt, QTimer
from PyQt5.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QSpinBox,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QTabWidget,
    QWidget,
)

from tetris_core.translation import tr
from tetris_ui.common.drawing import fitted, sized_font

Widget = TypeVar("Widget", bound=QWidget)
Part = QWidget | QLayout | None  # None is a stretch

CARD_WIDTH = 336


class _ComboBox(QComboBox):
    def fitted(self, text: str) -> tuple[str, int, float]:
        """The text, size and width in which the closed box shows a choice."""
        style: Any = self.style()
        field = style.subControlRect(
            QStyle.ComplexControl.CC_ComboBox, self._option(), QStyle.SubControl.SC_ComboBoxEditField, self
        )
        return fitted(text, self.fontInfo().pixelSize(), field.width() - 2)

    def _option(self) -> QStyleOptionComboBox:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        return option

    def paintEvent(self, event: Any) -> None:
        """Set a long choice smaller, where Qt would cut it off."""
        option = self._option()
        option.currentText, pixels, _ = self.fitted(self.currentText())
        painter = QStylePainter(self)
        painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
        painter.setFont(sized_font(pixels))
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
        painter.end()

    def showPopup(self) -> None:
        """Open the list inside the window, even if it is wider than the box."""
        super().showPopup()
        items: Any = self.view()
        popup = items.window()
        window: Any = self.window()
        overhang = popup.geometry().right() - window.geometry().right()
        if overhang > 0:
            popup.move(max(window.geometry().left(), popup.x() - overhang), popup.y())


def definition(name: str, meaning: str) -> str:
    """A tooltip that explains a term. It is rich text, since Qt wraps no other kind."""
    text = tr("{name}: {meaning}", name=name, meaning=meaning)
    return f"<p>{html.escape(text)}</p>"


def named(widget: Widget, name: str, tip: str = "") -> Widget:
    widget.setAccessibleName(name)
    widget.setToolTip(tip)
    return widget


def _control(widget: Widget, name: str, focus: Qt.FocusPolicy, tip: str = "") -> Widget:
    """Name a control, and leave the wheel to the panel, so that scrolling past never changes a value."""
    cast(Any, widget).wheelEvent = lambda event: event.ignore()
    widget.setFocusPolicy(focus)
    return named(widget, name, tip)


def label(text: str = "", style: str = "", wrap: bool = False, align: int = 0) -> QLabel:
    result = QLabel(text)
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setObjectName(style)
    if wrap:
        result.setWordWrap(True)
        result.setAlignment(Qt.AlignmentFlag.AlignTop)
        result.setMinimumWidth(1)  # one long word must not widen the window
    if align:
        result.setAlignment(Qt.AlignmentFlag(align))
    return result


def button(
    text: str, action: Callable[[], object] | None = None, tip: str = "", style: str = "", name: str = ""
) -> QPushButton:
    result = _control(QPushButton(text), name or text.rstrip("…"), Qt.FocusPolicy.TabFocus, tip)
    result.setObjectName(style)
    if action:
        result.clicked.connect(cast(Any, lambda: action()))  # without the signal's argument
    return result


def toggle(
    text: str, tip: str = "", style: str = "", action: Callable[[], object] | None = None
) -> QPushButton:
    result = button(text, action, tip, style)
    result.setCheckable(True)
    return result


def check_box(text: str, checked: bool = False, tip: str = "") -> QCheckBox:
    result = _control(QCheckBox(text), text, Qt.FocusPolicy.TabFocus, tip)
    result.setChecked(checked)
    return result


def choice(name: str, options: Mapping[Any, str] | Iterable[str], current: object = None) -> QComboBox:
    """`options` maps each value to its text, or lists values that are their own text."""
    result = _control(_ComboBox(), name, Qt.FocusPolicy.TabFocus)
    for value, text in (
        options.items() if isinstance(options, Mapping) else ((each, each) for each in options)
    ):
        result.addItem(text, value)
    result.setCurrentIndex(max(0, result.findData(current)))
    result.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
    result.setMinimumContentsLength(8)
    result.setMaxVisibleItems(16)
    items: Any = result.view()
    result.setItemDelegate(QStyledItemDelegate(result))  # Qt's own for a list ignores the style sheet
    items.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
    return result


def add_groups(box: QComboBox, groups: Mapping[str, Mapping[Any, str]]) -> None:
    """Add each group's options to a list, under a heading that cannot be chosen."""
    model: Any = box.model()
    for heading, options in groups.items():
        box.addItem(heading)
        item = model.item(box.count() - 1)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setFont(sized_font(11, bold=True))
        for value, text in options.items():
            box.addItem(text, value)


def whole_box(name: str, low: int, high: int, value: int, suffix: str = "", at_lowest: str = "") -> QSpinBox:
    result = _control(QSpinBox(), name, Qt.FocusPolicy.StrongFocus)
    result.setRange(low, high)
    result.setValue(value)
    result.setSuffix(suffix)
    result.setSpecialValueText(at_lowest)
    result.setKeyboardTracking(False)
    return result


def real_box(name: str, value: float) -> QDoubleSpinBox:
    result = _control(QDoubleSpinBox(), name, Qt.FocusPolicy.StrongFocus)
    result.setRange(-9999, 9999)
    result.setValue(value)
    return result


def text_box(name: str, placeholder: str = "", longest: int = 4096) -> QLineEdit:
    result = named(QLineEdit(), name)
    result.setPlaceholderText(placeholder)
    result.setMaxLength(longest)
    return result


def slider(name: str, low: int, high: int, value: int, tip: str = "") -> QSlider:
    result = _control(QSlider(Qt.Orientation.Horizontal), name, Qt.FocusPolicy.TabFocus, tip)
    result.setRange(low, high)
    result.setValue(value)
    result.setPageStep(max(1, (high - low) // 20))
    return result


def progress_bar() -> QProgressBar:
    result = named(QProgressBar(), tr("Progress"))
    result.setTextVisible(False)
    return result


def tabs(name: str, widget: QTabWidget | None = None) -> QTabWidget:
    result = named(QTabWidget() if widget is None else widget, name)
    bar: Any = result.tabBar()
    named(bar, name).setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return result


def _box(
    direction: QBoxLayout.Direction, parts: Iterable[Part], spacing: int, margin: int, stretch: Sequence[int]
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    across = direction == QBoxLayout.Direction.LeftToRight
    for part in parts:
        if isinstance(part, QWidget):
            policy = part.sizePolicy().horizontalPolicy() if across else part.sizePolicy().verticalPolicy()
            layout.addWidget(part, int(policy == QSizePolicy.Expanding))
        elif part is None:
            layout.addStretch(1)
        else:
            layout.addLayout(part)
    for index, factor in enumerate(stretch):
        layout.setStretch(index, factor)
    return layout


def across(*parts: Part, spacing: int = 6, margin: int = 0, stretch: Sequence[int] = ()) -> QBoxLayout:
    """A row. `stretch` says how the first parts share the spare room."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, spacing, margin, stretch)


def down(*parts: Part, spacing: int = 8, margin: int = 0, stretch: Sequence[int] = ()) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, spacing, margin, stretch)


def form(*fields: QWidget) -> QFormLayout:
    """Each field beside its accessible name."""
    layout = QFormLayout()
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setSpacing(6)
    for field in fields:
        layout.addRow("" if isinstance(field, QCheckBox) else field.accessibleName(), field)
    return layout


def holder(layout: QLayout, style: str = "") -> QFrame:
    frame = QFrame()
    frame.setObjectName(style)
    frame.setLayout(layout)
    return frame


def card(*parts: Part) -> QFrame:
    frame = holder(down(*parts, spacing=6, margin=14), "card")
    frame.setFixedWidth(CARD_WIDTH)
    return frame


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(holder(layout))
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def tell(target: QLabel, text: str) -> None:
    """Set a label's text, and hide the label while it is empty."""
    target.setText(text)
    target.setHidden(not text)


def set_checked(control: QAbstractButton, checked: bool) -> None:
    """Show a state without the signal that would report it as the user's choice."""
    with QSignalBlocker(control):
        control.setChecked(checked)


def one_shot(parent: QObject, ms: int, action: Callable[[], None]) -> QTimer:
    timer = QTimer(parent)
    timer.setSingleShot(True)
    timer.setInterval(ms)
    timer.timeout.connect(action)
    return timer
