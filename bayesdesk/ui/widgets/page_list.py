"""Pages, with a list of their names at the side."""

from collections.abc import Mapping

from PySide6.QtWidgets import QListWidget

from bayesdesk.ui.widgets.controls import configured


def page_names(title: str, pages: Mapping[str, object]) -> QListWidget:
    names = configured(QListWidget(), objectName="pages", accessibleName=title)
    names.addItems(list(pages))
    names.setFixedWidth(names.sizeHintForColumn(0) + 30)
    names.setCurrentRow(0)
    return names
