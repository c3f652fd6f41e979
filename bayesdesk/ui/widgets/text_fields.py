"""Text fields that show a value of the document and hand back what the user types."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from bayesdesk.text.translation import tr


class LineField(QLineEdit):
    """Commits on Enter or on leaving. If the text is refused, the value comes back."""

    def __init__(self, commit: Callable[[str], object], hint: str = "") -> None:
        super().__init__(placeholderText=hint)
        self._commit, self._value = commit, ""
        self.editingFinished.connect(self.finish)

    def show_value(self, value: str) -> None:
        if value != self._value or not self.isModified():
            self._value = value
            if value != self.text():
                self.setText(value)
                self.setCursorPosition(0)

    def finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._commit(self.text())
            self.show_value(self._value)


class NoteField(QPlainTextEdit):
    """Commits every keystroke."""

    def __init__(self, commit: Callable[[str], object], hint: str) -> None:
        super().__init__(placeholderText=hint, tabChangesFocus=True)
        self.setAccessibleName(tr("Note"))
        self.setMinimumHeight(64)
        self.textChanged.connect(lambda: commit(self.toPlainText()))

    def show_value(self, value: str) -> None:
        if value != self.toPlainText():
            with QSignalBlocker(self):
                self.setPlainText(value)
