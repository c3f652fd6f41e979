"""The few questions that have to be answered before work can go on."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QWidget

from bayesdesk.formats.registry import Format
from bayesdesk.formats.text import plain_suffix
from bayesdesk.ui.widgets import STRETCH, button, column, configured, form, row, spinner

Button = QMessageBox.StandardButton


def _filter(title: str, formats: Iterable[Format]) -> str:
    patterns = (f"*{suffix}{packed}" for each in formats for suffix in each.suffixes for packed in ("", ".gz"))
    return f"{title} ({' '.join(patterns)})"


def _folder() -> Path:
    return Path(str(QSettings().value("folder", Path.cwd())))


def _chosen(name: str) -> Path | None:
    if name:
        QSettings().setValue("folder", str(Path(name).parent))
    return Path(name) if name else None


def file_to_open(parent: QWidget, caption: str, kinds: str, formats: Iterable[Format]) -> Path | None:
    return _chosen(
        QFileDialog.getOpenFileName(parent, caption, str(_folder()), f"{_filter(kinds, formats)};;All files (*)")[0]
    )


def file_to_write(parent: QWidget, caption: str, suggestion: Path, kind: Format) -> Path | None:
    """The name always ends in one of the format's suffixes."""
    start = _folder() / suggestion.with_name(suggestion.name + kind.suffixes[0])
    path = _chosen(QFileDialog.getSaveFileName(parent, caption, str(start), f"{kind.title} (*{kind.suffixes[0]})")[0])
    if path is None or plain_suffix(path) in kind.suffixes:
        return path
    path = path.with_name(path.name + kind.suffixes[0])  # a name that the dialog has not asked about
    return (
        path
        if not path.exists()
        or ask(parent, f"{path.name} exists. Replace it?", Button.Yes | Button.Cancel) == Button.Yes
        else None
    )


def ask(parent: QWidget, question: str, buttons: Button) -> Button:
    box = QMessageBox(QMessageBox.Icon.Question, "BayesDesk", question, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.deleteLater()
    return Button(box.exec())


def simulation(parent: QWidget) -> tuple[int, int] | None:
    """The number of rows, and the seed."""
    dialog = configured(QDialog(parent), windowTitle="Simulate data")
    rows, seed = spinner(1, 10_000_000, 1000), spinner(0, 999_999, 0, "One seed gives one result")
    for field in (rows, seed):
        field.setFixedWidth(130)
    go = button("Simulate", dialog.accept, primary=True)
    go.setDefault(True)
    dialog.setLayout(
        column(
            form(("Rows", rows), ("Seed", seed)),
            row(STRETCH, button("Cancel", dialog.reject), go),
            margin=14,
            spacing=12,
        )
    )
    dialog.deleteLater()
    return (rows.value(), seed.value()) if dialog.exec() else None
