"""Makes Qt's actions, menus and toolbar from the table of actions, and keeps them up to date."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.ui.commands import opening
from bayesdesk.ui.document.recent_files import recent_files
from bayesdesk.ui.help.examples import EXAMPLES
from bayesdesk.ui.shell.action_table import ACTIONS, Action
from bayesdesk.ui.shell.menu_contents import CANVAS_MENU, EXPORT_MENU, MENUS, TOOLBAR
from bayesdesk.ui.widgets.controls import literal, tip
from bayesdesk.ui.widgets.theme import icon, theme

if TYPE_CHECKING:
    from bayesdesk.ui.shell.window import MainWindow

_ICON_ONLY = ("open", "save", "undo", "redo")
_SHORT_NAMES = {"add_node": "Node", "layout": "Lay out", "find": "Find", "import": "Import data"}


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, document = window, window.document
        self.actions = {name: self._make(name, action) for name, action in ACTIONS.items()}
        self.recent, examples = QMenu("Open &Recent", window), QMenu("Open &Example", window)
        self.recent.aboutToShow.connect(self._list_recent)
        for example in EXAMPLES:
            examples.addAction(example.title, partial(opening.open_example, window, example))
        self.export = QMenu("Ex&port", window)
        submenus = {"recent": self.recent, "examples": examples, "export": self.export}
        self._entries = self.actions | {name: menu.menuAction() for name, menu in submenus.items()}
        self._fill(self.export, EXPORT_MENU)
        self.recent.setToolTipsVisible(True)
        for title, names in MENUS.items():
            self._fill(window.menuBar().addMenu(title), names)
        for signal in (document.stepped, document.selection_changed, theme.changed):
            signal.connect(self._update)
        window.canvas.menu_requested.connect(self._pop_up)
        self._update()

    def fill_toolbar(self, toolbar: QToolBar) -> None:
        self._fill(toolbar, TOOLBAR)
        for name in filter(None, TOOLBAR):
            tool = toolbar.widgetForAction(self.actions[name])
            if isinstance(tool, QToolButton) and name not in _ICON_ONLY:
                tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def _make(self, name: str, spec: Action) -> QAction:
        action = QAction(spec.text, self._window, checkable=spec.checked is not None, iconVisibleInMenu=False)
        keys = (
            QKeySequence.keyBindings(key) if isinstance(key, QKeySequence.StandardKey) else [QKeySequence(key)]
            for key in spec.keys
        )
        action.setShortcuts(list({key.toString(): key for each in keys for key in each}.values()))
        if spec.icon:
            action.setIcon(icon(spec.icon))
        if name in _SHORT_NAMES:
            action.setIconText(_SHORT_NAMES[name])
        if spec.on_canvas:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        (self._window.canvas if spec.on_canvas else self._window).addAction(action)
        action.triggered.connect(lambda: self._run(spec))
        return action

    def _run(self, spec: Action) -> None:
        self._window.commit_typing()
        try:
            spec.run(self._window)
        except BayesDeskError as error:
            self._window.document.refused.emit(error)
        self._update()

    def _fill(self, menu: QMenu | QToolBar, names: Iterable[str]) -> None:
        if isinstance(menu, QMenu):
            menu.setToolTipsVisible(True)
        for name in names:
            menu.addAction(self._entries[name]) if name else menu.addSeparator()

    def _update(self, *_: object) -> None:
        document = self._window.document
        self.actions["undo"].setText(f"&Undo {document.history.undoText()}".strip())
        self.actions["redo"].setText(f"&Redo {document.history.redoText()}".strip())
        for name, spec in ACTIONS.items():
            action, advice = (
                self.actions[name],
                spec.needs.advice if spec.needs and not spec.needs.is_met(document) else "",
            )
            action.setEnabled(not advice)
            action.setChecked(bool(spec.checked and spec.checked(document)))
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(tip(advice or (f"{action.text().replace('&', '')} ({keys})" if spec.icon else "")))

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_files():
            entry = self.recent.addAction(literal(path.name), partial(opening.open_file, self._window, path))
            entry.setToolTip(tip(str(path)))
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)

    def _pop_up(self, at: QPoint) -> None:
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._fill(menu, (name for name in CANVAS_MENU if not name or self.actions[name].isEnabled()))
        menu.popup(at)
