"""Pages, with a list of their names at the side."""

from collections.abc import Iterable

from PySide6.QtWidgets import QListWidget

from bayesdesk.ui.widgets.controls import configured


def page_names(title: str, pages: Iterable[str]) -> QListWidget:
    names = configured(QListWidget(), objectName="pages", accessibleName=title)
    names.addItems(list(pages))
    names.setFixedWidth(names.sizeHintForColumn(0) + 30)
    names.setCurrentRow(0)
    return names
