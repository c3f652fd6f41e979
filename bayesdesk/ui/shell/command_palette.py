"""Every command in one list, searched as you type. It is also the list of shortcuts."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit

from bayesdesk.text.translation import tr
from bayesdesk.ui.commands import opening
from bayesdesk.ui.commands.context import Context
from bayesdesk.ui.help.examples import EXAMPLES
from bayesdesk.ui.help.gesture_list import GESTURES
from bayesdesk.ui.panels.common.table import FAINT, Cells, TextTable
from bayesdesk.ui.shell.action_table import ACTIONS
from bayesdesk.ui.shell.menu_contents import EXPORT_MENU, MENUS
from bayesdesk.ui.widgets.controls import OneLine, column, configured

_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class CommandPalette(QDialog):
    def __init__(self, context: Context, actions: Mapping[str, QAction], only_shortcuts: bool = False) -> None:
        super().__init__(context.parent)
        self._owner = context.parent
        self.setWindowTitle(tr("Shortcuts") if only_shortcuts else tr("Commands"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # What each is called, where it is, its keys, why it cannot be used now, and how to run it.
        self._entries: list[tuple[str, str, str, str, Callable[[], object] | None]] = []
        places = {name: menu.replace("&", "") for menu, names in MENUS.items() for name in names}
        for name, place in (places | dict.fromkeys(EXPORT_MENU, tr("File, Export"))).items():
            if name in ACTIONS:
                action, needs = actions[name], ACTIONS[name].needs
                keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                advice = needs.advice if needs and not action.isEnabled() else ""
                self._entries.append((action.text().replace("&", ""), place, keys, advice, action.trigger))
        self._entries += ((e.title, tr("Example"), "", "", partial(opening.open_example, context, e)) for e in EXAMPLES)
        if only_shortcuts:
            self._entries = [entry for entry in self._entries if entry[2]]
            self._entries += ((what, place, how, "", None) for place, what, how in GESTURES)
        self._shown = self._entries
        self.search = configured(QLineEdit(), placeholderText=tr("Type to search"), accessibleName=tr("Search"))
        self.grid, self.advice = TextTable(self.windowTitle(), rows_are_one=True, widest=330), OneLine(tone="muted")
        self.grid.horizontalHeader().setStretchLastSection(True)
        self.grid.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self.search, self.grid, self.advice, margin=10))
        self.resize(640, 480)
        self.search.installEventFilter(self)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._run)
        self.grid.clicked.connect(self._run)
        self.grid.selectionModel().currentChanged.connect(self._advise)
        self._filter("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        moves = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _MOVES
        return moves and QApplication.sendEvent(self.grid, event)

    def _filter(self, text: str) -> None:
        words = text.casefold().split()
        found = (each for each in self._entries if all(word in " ".join(each[:3]).casefold() for word in words))
        shown = self._shown = sorted(found, key=lambda each: not each[0].casefold().startswith(text.casefold().strip()))
        self.grid.show_cells(
            Cells(
                [tr("Command"), tr("Where"), tr("Keys")],
                text=lambda at, field: shown[at][:3][field],
                tone=lambda at, _: FAINT * bool(shown[at][3]),
                count=len(shown),
                words=3,
            )
        )
        self.grid.setCurrentIndex(self.grid.model().index(0, 0))
        self._advise()

    def _advise(self, *_: object) -> None:
        at = self.grid.currentIndex().row()
        self.advice.setText(self._shown[at][3] if 0 <= at < len(self._shown) else tr("No command has those words."))

    def _run(self, *_: object) -> None:
        at = self.grid.currentIndex().row()
        if 0 <= at < len(self._shown) and not self._shown[at][3] and (run := self._shown[at][4]):
            QTimer.singleShot(0, self._owner, run)  # once this dialog, which is in the middle of an event, is gone
            self.accept()
