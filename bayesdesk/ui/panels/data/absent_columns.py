"""Asks what became of a column that the project's data file no longer has."""

from PySide6.QtWidgets import QFrame

from bayesdesk.project.edits import absent_columns
from bayesdesk.project.edits.data_edits import lost_columns
from bayesdesk.text.translation import tr
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.widgets.controls import button, choice, holder, label, refill, row, select


class AbsentColumnBar(QFrame):
    """It takes one column at a time, and hides itself when there is none."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("strip")
        self._document, self._name = document, ""
        self.question, self.heading = label(tone="danger", wrap=True), choice({}, width=16)
        self.match = button(
            tr("Match"), self._match, tr("Give that column this one's name, node and steps"), primary=True
        )
        self.forget = button(tr("It is gone"), self._forget, tr("Forget how this column was prepared"))
        self._renamed = holder(row(tr("It is now called"), self.heading, self.match))
        self.setLayout(layout := row(self.question, self._renamed, self.forget, grow=self.question))
        layout.setContentsMargins(12, 4, 8, 4)

    def refresh(self) -> None:
        project = self._document.project
        lost = lost_columns(project)
        self.setVisible(bool(lost))
        if not lost:
            return
        self._name, candidates = lost[0].name, absent_columns.candidates(project, lost[0])
        name, count = (lost[0].heading or lost[0].name)[:80], len(lost)
        self.question.setText(
            tr("The file no longer has the column “{name}” (1 of {count}).", name=name, count=count)
            if count > 1
            else tr("The file no longer has the column “{name}”.", name=name)
        )
        refill(self.heading, ((name, name) for name in candidates))
        select(self.heading, next(iter(candidates), None))
        self._renamed.setVisible(bool(candidates))

    def _match(self) -> None:
        self._document.edit(tr("Match Column"), absent_columns.match, self._name, self.heading.currentData())

    def _forget(self) -> None:
        self._document.edit(tr("Forget Column"), absent_columns.forget, self._name)
