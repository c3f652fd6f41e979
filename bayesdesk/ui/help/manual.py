"""The manual, read from the installed files."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from bayesdesk.text.translation import tr
from bayesdesk.ui.widgets.controls import column, configured, row
from bayesdesk.ui.widgets.theme import RESOURCES

_CONTENTS = "README.md"
_PICTURE_WIDTH = 760


def folder() -> Path:
    """A wheel has the pages among the resources, and a checkout has them in docs."""
    installed = Path(str(RESOURCES / "manual"))
    return installed if installed.is_dir() else installed.parents[2] / "docs"


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource:
            return super().loadResource(kind, name)
        ratio = self.devicePixelRatio()
        picture = QImage(str(folder() / QUrl(name).path()))
        picture = picture.scaledToWidth(round(_PICTURE_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(ratio)
        return picture


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("BayesDesk manual"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        texts = {path.name: path.read_text(encoding="utf-8") for path in folder().glob("*.md")}
        order = sorted(texts, key=lambda name: texts[_CONTENTS].find(f"({name})"))
        self._texts = {name: texts[name] for name in order}
        self.pages = configured(QListWidget(), objectName="pages", accessibleName=tr("Pages"), maximumWidth=230)
        self.pages.addItems([text.partition("\n")[0].lstrip("# ") for text in self._texts.values()])
        self.pages.ensurePolished()
        self.pages.setSpacing(1)
        self.pages.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.search = configured(
            QLineEdit(), placeholderText=tr("Search"), accessibleName=tr("Search"), maximumWidth=230
        )
        self.page = configured(_Page(), openLinks=False, accessibleName=tr("Page"))
        self.page.document().setDocumentMargin(18)
        self.setLayout(row(column(self.search, self.pages), self.page, margin=8, grow=self.page))
        self.resize(1080, min(720, self.screen().availableSize().height() - 40))
        self.pages.currentRowChanged.connect(self._show)
        self.page.anchorClicked.connect(self._follow)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(lambda: self.page.find(self.search.text()))
        self.pages.setCurrentRow(0)

    def _show(self, at: int) -> None:
        self.page.setMarkdown(list(self._texts.values())[at])
        self.page.find(self.search.text())

    def _follow(self, link: QUrl) -> None:
        if link.path() in self._texts:
            self.pages.setCurrentRow(list(self._texts).index(link.path()))
            self.page.find(link.fragment().replace("-", " "))

    def _filter(self, words: str) -> None:
        hits = [words.casefold() in text.casefold() for text in self._texts.values()]
        for at, hit in enumerate(hits):
            self.pages.setRowHidden(at, not hit)
        if any(hits) and not hits[self.pages.currentRow()]:
            self.pages.setCurrentRow(hits.index(True))
        self._show(self.pages.currentRow())
