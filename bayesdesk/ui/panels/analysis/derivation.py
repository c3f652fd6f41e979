"""The derivation of the target's posterior, step by step."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QApplication

from bayesdesk.engine.analysis.derivation import Derivation, derive
from bayesdesk.engine.analysis.derivation_text import Section, sections
from bayesdesk.ui.canvas.overlay import Mark, Overlay
from bayesdesk.ui.panels.analysis.base_view import Target, View, Work, listed_cells
from bayesdesk.ui.panels.common.panel import PanelHost
from bayesdesk.ui.panels.common.table import Cells, TextTable
from bayesdesk.ui.widgets.controls import STRETCH, button, column, holder, row, scrolling


class DerivationView(View):
    shows_state = False

    def __init__(self, host: PanelHost) -> None:
        super().__init__(host, "The step's table")
        self._derivation: Derivation | None = None
        self.steps = TextTable("Steps", widest=100, rows_are_one=True)
        self.steps.setFixedWidth(220)
        self.steps.horizontalHeader().hide()
        self.steps.horizontalHeader().setStretchLastSection(True)
        self.steps.selectionModel().currentChanged.connect(self.changed)
        self.latex = button("Copy as LaTeX", self._copy, "The whole derivation, for a document that loads amsmath")
        text = column(scrolling(holder(column(self.summary, STRETCH))), row(self.latex, STRETCH))
        self.setLayout(layout := row(self.steps, text, self.grid, spacing=12))
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)

    def request(self, target: Target) -> tuple[object, Work]:
        return target.node.id, lambda context, progress: _written(derive(context, target.node.id, progress))

    def present(self, answer: Any, target: Target) -> Overlay:
        self._derivation, found = answer
        self.steps.show_cells(listed_cells(["Step"], [[f"{at}. {s.title}"] for at, s in enumerate(found, 1)], words=1))
        section: Section = found[max(self.steps.currentIndex().row(), 0)]
        head, *rows = section.table or [[]]
        self.show_cells("\n\n".join(filter(None, [section.formula, section.remark])), listed_cells(head, rows))
        self.grid.setVisible(bool(rows))
        self.latex.setEnabled(True)
        marks = dict.fromkeys(section.nodes, Mark("other")) if section is not found[0] else {}
        return Overlay(marks | target.mark, faded=set() if section is found[1] else set(found[1].nodes))

    def wait(self, text: str) -> None:
        super().wait(text)
        self.latex.setEnabled(False)
        if self.steps.cells.count:
            self.steps.show_cells(Cells(["Step"], count=self.steps.cells.count))

    def _copy(self) -> None:
        if self._derivation:
            QApplication.clipboard().setText(self._derivation.latex())
            self.document.told.emit("The derivation is on the clipboard, as LaTeX.")


def _written(derivation: Derivation) -> tuple[Derivation, Sequence[Section]]:
    return derivation, sections(derivation)
