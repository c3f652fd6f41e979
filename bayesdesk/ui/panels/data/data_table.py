"""A data source's rows, under headers that summarise each column."""

from functools import partial

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView

from bayesdesk.engine.data.dataset import Categories, Dataset
from bayesdesk.engine.data.recipe import Reason, Role
from bayesdesk.engine.data.summary import Summary, summarise
from bayesdesk.project.data_source import DataSource
from bayesdesk.text.translation import tr
from bayesdesk.ui.panels.common.table import TableView
from bayesdesk.ui.widgets.controls import ROOT, Index, tip
from bayesdesk.ui.widgets.theme import theme

ROLE_NAMES = {
    Role.CATEGORY: tr("Categories"),
    Role.RANGES: tr("Number, in ranges"),
    Role.GAUSSIAN: tr("Number, continuous"),
    Role.WEIGHT: tr("Weight of the row"),
    Role.TALLY: tr("Count of cases"),
    Role.IGNORED: tr("Left out"),
}
Shown = Qt.ItemDataRole
_REASONS = {
    None: "",
    Reason.EMPTY: tr("empty"),
    Reason.MARKED: tr("marked as no variable"),
    Reason.ID: tr("looks like an id"),
    Reason.DATES: tr("holds dates or times"),
    Reason.CODE: tr("looks like a code or an id"),
    Reason.FREE_TEXT: tr("looks like free text or an id"),
}


class _Model(QAbstractTableModel):
    """A column in use shows its prepared values, and one that is not shows the file's text, greyed."""

    source: DataSource | None = None

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.source.cells) if self.source and self.source.cells and not parent.isValid() else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.source.cells.columns) if self.source and self.source.cells and not parent.isValid() else 0

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Shown.DisplayRole) -> object:
        if orientation == Qt.Orientation.Vertical:
            return f"{section + 1:,}" if role == Shown.DisplayRole else None
        name = self.source.recipe.columns[section].name if self.source else ""
        return {Shown.DisplayRole: name, Shown.ToolTipRole: tip(name)}.get(Shown(role))

    def data(self, index: Index, role: int = Shown.DisplayRole) -> object:
        source = self.source
        if not (source and source.cells and source.dataset) or role not in (Shown.DisplayRole, Shown.ForegroundRole):
            return None
        raw = source.cells.columns[index.column()]
        column = source.dataset.columns.get(source.recipe.columns[index.column()].name)
        text = (column or raw).text(index.row())
        if role == Shown.ForegroundRole:
            return None if column and text else theme.colour("faint")
        return text[:200] or (tr("missing") if column else "")


class _Header(QHeaderView):
    def __init__(self, model: _Model, view: QTableView, arrow: str) -> None:
        super().__init__(Qt.Orientation.Horizontal, view)
        self._model, self._view, self._arrow = model, view, arrow
        self.summaries: dict[int, Summary] = {}
        self.setSectionsClickable(True)
        self.setDefaultSectionSize(158)

    def sectionSizeFromContents(self, section: int) -> QSize:
        return QSize(self.defaultSectionSize(), 3 * self.fontMetrics().height() + 38)

    def paintSection(self, painter: QPainter, box: QRect, section: int) -> None:
        source = self._model.source
        if not source or not source.dataset:
            return
        steps = source.recipe.columns[section]
        column = source.dataset.columns.get(steps.name)
        if column and section not in self.summaries:
            self.summaries[section] = summarise(column)
        summary = self.summaries.get(section)
        painter.fillRect(box, theme.colour("wash" if section == self._view.currentIndex().column() else "window"))
        painter.setPen(theme.colour("border"))
        painter.drawRect(box.adjusted(-1, -1, -1, -1))
        lines = (
            (steps.name, "text" if column else "muted"),
            (ROLE_NAMES[steps.role] + self._arrow, "accent" if column or steps.role.is_weight else "finding"),
            (summary.text if summary else _REASONS[steps.reason], "muted"),
        )
        height = self.fontMetrics().height()
        for at, (text, colour) in enumerate(lines):
            font = QFont(self.font())
            font.setWeight(QFont.Weight.Normal if at else QFont.Weight.DemiBold)
            font.setPointSizeF(font.pointSizeF() - bool(at))
            painter.setFont(font)
            painter.setPen(theme.colour(colour))
            line = QRect(box.left() + 7, box.top() + 5 + at * height, box.width() - 12, height)
            shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, line.width())
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, shown)
        if summary:
            width = (box.width() - 14) / len(summary.bars)
            for at, bar in enumerate(np.ceil(22 * summary.bars / max(summary.bars.max(), 1)).tolist()):
                area = QRectF(box.left() + 7 + at * width, box.bottom() - 5 - bar, max(width - 1.5, 1), bar)
                painter.fillRect(area, theme.colour("bar"))


def _exported(source: DataSource | None) -> Dataset:
    assert source and source.cells and source.dataset
    columns = [
        source.dataset.columns.get(steps.name) or Categories(steps.name, tuple(raw.spellings.to_pylist()), raw.codes)
        for raw, steps in zip(source.cells.columns, source.recipe.columns)
    ]
    return Dataset(columns, len(source.cells))


class DataTable(TableView):
    def __init__(self, roles_open_a_menu: bool = False) -> None:
        super().__init__(tr("Data"), lambda: partial(_exported, self._model.source))
        self._model = _Model(self)
        self._header = _Header(self._model, self, " ▾" * roles_open_a_menu)
        self.setHorizontalHeader(self._header)
        self.setModel(self._model)
        self.verticalHeader().setHighlightSections(True)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._header.sectionPressed.connect(self.pick)

    def pick(self, column: int) -> None:
        self.setCurrentIndex(self._model.index(max(self.rowAt(0), 0), column))

    def show_source(self, source: DataSource | None) -> None:
        before = self._model.source
        if source is before:
            return
        self._header.summaries.clear()
        if source and before and source.cells is before.cells:
            self._model.source = source
        else:
            self._model.beginResetModel()
            self._model.source = source
            self._model.endResetModel()
        self.viewport().update()
        self._header.viewport().update()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        self._header.viewport().update()
