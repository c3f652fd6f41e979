"""The derivation of the target's posterior, step by step."""

from collections.abc import Sequence

from PySide6.QtWidgets import QApplication, QLayout

from bayesdesk.engine.analysis.derivation_text import Section, sections
from bayesdesk.engine.analysis.variable_elimination import Derivation, derive
from bayesdesk.text.translation import tr
from bayesdesk.ui.canvas.overlay import Mark, Overlay
from bayesdesk.ui.panels.analysis.base_view import AnalysisView, Target, Work, listed_cells, side_list
from bayesdesk.ui.panels.common.table import Cells
from bayesdesk.ui.widgets.controls import STRETCH, button, column, holder, row, scrolling

_Answer = tuple[Derivation, Sequence[Section]]


class DerivationView(AnalysisView[_Answer]):
    table_name = tr("The step's table")
    shows_state = False

    def build(self) -> QLayout:
        self._derivation: Derivation | None = None
        self.steps = side_list(tr("Steps"))
        self.steps.setFixedWidth(220)
        self.steps.selectionModel().currentChanged.connect(self.changed)
        self.latex = button(
            tr("Copy as LaTeX"), self._copy, tr("The whole derivation, for a document that loads amsmath")
        )
        text = column(scrolling(holder(column(self.summary, STRETCH))), row(self.latex, STRETCH))
        layout = row(self.steps, text, self.grid, spacing=12)
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)
        return layout

    def request(self, target: Target) -> tuple[object, Work[_Answer]]:
        return target.node.id, lambda context, progress: _written(derive(context, target.node.id, progress))

    def present(self, answer: _Answer, target: Target) -> Overlay:
        self._derivation, found = answer
        self.steps.show_cells(listed_cells([tr("Step")], [[f"{at}. {s.title}"] for at, s in enumerate(found, 1)]))
        section = found[max(self.steps.currentIndex().row(), 0)]
        head, *rows = section.table or [[]]
        self.show_cells("\n\n".join(filter(None, [section.formula, section.remark])), listed_cells(head, rows, words=0))
        self.grid.setVisible(bool(rows))
        self.latex.setEnabled(True)
        marks = dict.fromkeys(section.nodes, Mark("other")) if section is not found[0] else {}
        return Overlay(marks | target.mark, faded=set() if section is found[1] else set(found[1].nodes))

    def wait(self, text: str) -> None:
        super().wait(text)
        self.latex.setEnabled(False)
        if self.steps.cells.count:
            self.steps.show_cells(Cells([tr("Step")], count=self.steps.cells.count))

    def _copy(self) -> None:
        if self._derivation:
            QApplication.clipboard().setText(self._derivation.latex())
            self.document.told.emit(tr("The derivation is on the clipboard, as LaTeX."))


def _written(derivation: Derivation) -> _Answer:
    return derivation, sections(derivation)
