"""The Learning panel: a page for each thing that can be learned from the attached data."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from bayesdesk.ui.panels.common.panel import Workbench
from bayesdesk.ui.panels.learning.bootstrap_page import ConfidencePage
from bayesdesk.ui.panels.learning.knowledge_page import KnowledgePage
from bayesdesk.ui.panels.learning.moves_page import MovesPage
from bayesdesk.ui.panels.learning.parameters_page import TablesPage
from bayesdesk.ui.panels.learning.structure_page import SearchPage
from bayesdesk.ui.widgets.controls import row
from bayesdesk.ui.widgets.page_list import page_names


class LearningPanel(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        tables = TablesPage(bench)
        self.pages = {
            "Arcs": SearchPage(bench, tables.fitting),
            "Knowledge": KnowledgePage(bench),
            "Next moves": MovesPage(bench, tables.fitting),
            "Confidence": ConfidencePage(bench, tables.fitting),
            "Tables": tables,
        }
        self.names, stack = page_names("Learning", self.pages), QStackedWidget()
        for page in self.pages.values():
            stack.addWidget(page)
        self.names.currentRowChanged.connect(stack.setCurrentIndex)
        self.setLayout(row(self.names, stack, spacing=4, grow=stack))

    def page(self, name: str) -> QWidget:
        self.names.setCurrentRow(list(self.pages).index(name))
        return self.pages[name]
