"""A short list of things to tick."""

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from bayesdesk.ui.widgets.controls import tip

_STATES = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class Checklist(QListWidget):
    """`changed` hears only the user's ticks."""

    def __init__(self, name: str, changed: Callable[[], object], most_rows: int = 5) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._most_rows = most_rows
        self._titles: Mapping[Any, str] = {}
        self.ticked: list[Any] = []
        self.itemChanged.connect(self._read_ticks)
        self.itemChanged.connect(lambda _: changed())

    def _read_ticks(self) -> None:
        self.ticked = [key for at, key in enumerate(self._titles) if self.item(at).checkState() == _STATES[True]]

    @property
    def offered(self) -> list[Any]:
        return list(self._titles)

    def show_options(self, titles: Mapping[Any, str], ticked: Collection[Hashable]) -> None:
        before, self.ticked = self.ticked, [key for key in titles if key in ticked]
        with QSignalBlocker(self):
            if afresh := list(titles.items()) != list(self._titles.items()):
                self.clear()
                self._titles = titles
                for title in titles.values():
                    QListWidgetItem(title, self).setToolTip(tip(title))
            for at, key in enumerate(titles if afresh or before != self.ticked else ()):
                self.item(at).setCheckState(_STATES[key in ticked])
        self.setFixedHeight(min(len(titles), self._most_rows) * max(self.sizeHintForRow(0), 0) + 4)
