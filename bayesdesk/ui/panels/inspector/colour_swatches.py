"""A row of colours for the selected cards."""

from functools import partial

from PySide6.QtWidgets import QToolButton, QWidget

from bayesdesk.project.edits import card_edits
from bayesdesk.text.translation import tr
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.widgets.controls import STRETCH, configured, row
from bayesdesk.ui.widgets.theme import CARD_COLOURS


class ColourSwatches(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.buttons: dict[str, QToolButton] = {}
        for name, colour in {tr("No colour"): "", **CARD_COLOURS}.items():
            swatch = self.buttons[colour] = configured(QToolButton(), checkable=True, toolTip=name, accessibleName=name)
            swatch.setFixedSize(20, 20)
            swatch.setStyleSheet(
                f"QToolButton {{ background: {colour or 'palette(base)'};"
                " border: 1px solid palette(mid); border-radius: 10px; }"
                "QToolButton:checked, QToolButton:focus { border: 2px solid palette(text); }"
            )
            swatch.clicked.connect(partial(self._paint, colour))
        self.setLayout(row(*self.buttons.values(), STRETCH, spacing=5))

    def refresh(self) -> None:
        colours = {self._document.project.diagram.colours.get(node, "") for node in self._document.selection.nodes}
        for colour, swatch in self.buttons.items():
            swatch.setChecked(colours == {colour})

    def _paint(self, colour: str, *_: object) -> None:
        self._document.edit(tr("Colour"), card_edits.set_colour, self._document.selection.nodes, colour)
