"""A field that lies over a card while its name or value is typed."""

from collections.abc import Callable

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from bayesdesk.text.translation import tr


class CardEditor(QLineEdit):
    """Enter or a click elsewhere commits, and Esc gives up. Text that is refused stays open after Enter."""

    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas)
        self.setAccessibleName(tr("Text on the card"))
        self._canvas = canvas
        self._commit: Callable[[str], bool] | None = None
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hide()

    def open(self, box: QRect, text: str, hint: str, commit: Callable[[str], bool]) -> None:
        self.finish()
        self._commit = commit
        self.resize(max(box.width(), 140), max(box.height(), self.sizeHint().height()))
        self.move(box.center() - self.rect().center())
        self.setText(text)
        self.setPlaceholderText(hint)
        self.setAccessibleName(hint)
        self.selectAll()
        self.show()
        self.setFocus()

    def finish(self, keep: bool = True) -> None:
        commit, self._commit = self._commit, None
        if commit:
            if self.hasFocus():
                self._canvas.setFocus()
            self.hide()
            if keep:
                commit(self.text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.finish(keep=False)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self._commit and self._commit(self.text()):
                self.finish(keep=False)
        else:
            super().keyPressEvent(event)
        event.accept()  # or the canvas would take arrow keys for nudges

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.finish()
