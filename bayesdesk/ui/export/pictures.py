"""Anything that can be painted, as SVG, PDF or PNG, or on the clipboard."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPicture
from PySide6.QtWidgets import QApplication, QWidget

from bayesdesk.formats.file_io import plain_suffix, writing
from bayesdesk.formats.registry import Format
from bayesdesk.lazy import lazy_imports
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.export.export_job import add_to_menu, document_of, export_to
from bayesdesk.ui.jobs.lanes import Job
from bayesdesk.ui.widgets import dialogs

with lazy_imports():
    from PySide6.QtSvg import QSvgGenerator


SVG, PDF, PNG = PICTURE_FORMATS = tuple(
    Format(tr("{kind} picture", kind=s.upper()), (f".{s}",)) for s in ("svg", "pdf", "png")
)

MOST_PIXELS = 2**25  # 128 MB
_LONGEST_IMAGE = 30_000  # Qt paints no further than 32,767
_LONGEST_PAGE = 200  # inches, which is where PDF readers stop
_DOTS_PER_INCH = 96
_SHARPNESS, _LEGIBLE = 2.0, 0.7  # pixels of an image to one of the screen
_SMOOTH = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Picture:
    """`paint` fills a rectangle of `size` from the origin, whatever the size of the page, on any thread."""

    title: str
    size: QSize
    ground: QColor
    paint: Callable[[QPainter], object]


def recorded(title: str, size: QSize, ground: QColor, paint: Callable[[QPainter], object]) -> Picture:
    """For a widget, which can paint only here and now.

    It also suits the SVG generator, which when painted on directly keeps a clip after it has ended.
    """
    with QPainter(recording := QPicture()) as painter:
        painter.setRenderHints(_SMOOTH)
        paint(painter)
    return Picture(title, size, ground, lambda painter: painter.drawPicture(0, 0, recording))


def svg(picture: Picture) -> str:
    buffer, generator = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
    generator.setOutputDevice(buffer)
    generator.setResolution(QPicture().logicalDpiX())
    generator.setSize(picture.size)
    generator.setViewBox(QRect(0, 0, picture.size.width(), picture.size.height()))
    generator.setTitle(picture.title)
    generator.setDescription(tr("Drawn with BayesDesk"))
    _paint(picture, generator)
    # In pieces, so that the window's thread gets its turns.
    pieces = iter(partial(BytesIO(_content(buffer)).readlines, 2**18), [])
    return "".join(_mended(b"".join(lines).decode()) for lines in pieces)


def _mended(text: str) -> str:
    """A reader that lacks this computer's font would otherwise fall back on one with serifs."""
    return re.sub(r'font-family="([^"]*)"', r'font-family="\1, sans-serif"', _NOT_XML.sub(" ", text))


def pdf(picture: Picture) -> bytes:
    inches = QSizeF(picture.size) / _DOTS_PER_INCH
    scale = min(1, _LONGEST_PAGE / max(inches.width(), inches.height()))
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(_DOTS_PER_INCH)
    page = (inches * scale * 72).expandedTo(QSizeF(3, 3))
    writer.setPageSize(QPageSize(page, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    writer.setTitle(picture.title)
    writer.setCreator("BayesDesk")
    _paint(picture, writer, scale)
    return _content(buffer)


def image(picture: Picture) -> tuple[QImage, list[str]]:
    """With a note if it had to be made too small to read."""
    width, height = picture.size.width(), picture.size.height()
    scale = min(_SHARPNESS, math.sqrt(MOST_PIXELS / (width * height)), _LONGEST_IMAGE / max(width, height))
    made = QImage(max(int(width * scale), 1), max(int(height * scale), 1), QImage.Format.Format_RGB32)
    with QPainter(made) as painter:
        for top in range(0, made.height(), 64):  # in strips, so that the window's thread gets its turns
            painter.fillRect(0, top, made.width(), 64, picture.ground)
    made.setDevicePixelRatio(max(scale, 1))  # as on a high-DPI screen
    _paint(picture, made, min(scale, 1))
    made.setDevicePixelRatio(1)
    note = tr(
        "The picture was shrunk to {width:,} by {height:,} pixels. SVG and PDF keep every detail.",
        width=made.width(),
        height=made.height(),
    )
    return made, [note] * (scale < _LEGIBLE)


def export_picture(document: Document, picture: Picture, path: Path) -> None:
    def write(path: Path) -> list[str]:
        notes: list[str] = []
        if plain_suffix(path) in PNG.suffixes:
            made, notes = image(picture)
            content = _png(made)
        else:
            content = pdf(picture) if plain_suffix(path) in PDF.suffixes else svg(picture).encode()
        with writing(path) as file:
            file.write(content)
        return notes

    export_to(document, path, write)


def copy_picture(document: Document, picture: Picture) -> None:
    def done(result: tuple[QImage, list[str]]) -> None:
        QApplication.clipboard().setImage(result[0])
        document.told.emit(" ".join([tr("The picture is on the clipboard."), *result[1]]))

    document.writing.add(Job(tr("Drawing the picture"), lambda _: image(picture), done, document.refused.emit))


def offer_picture_export(widget: QWidget, picture: Callable[[], Picture], keys: str = "") -> None:
    """Give a widget its entries for saving and for copying its picture."""

    def export() -> None:
        document = document_of(widget)
        if path := dialogs.file_to_write(widget, tr("Export picture"), document.stem(picture().title), PNG, SVG, PDF):
            export_picture(document, picture(), path)

    add_to_menu(widget, tr("Export Picture…"), export, keys)
    add_to_menu(widget, tr("Copy Picture"), lambda: copy_picture(document_of(widget), picture()), "Ctrl+C" * bool(keys))


def _paint(picture: Picture, device: QPaintDevice, scale: float = 1) -> None:
    """The scale goes into the viewport. Items judge their detail by the world transform, and so keep all of it."""
    area = QRect(0, 0, picture.size.width(), picture.size.height())
    with QPainter(device) as painter:
        painter.setRenderHints(_SMOOTH)
        if scale != 1:
            painter.setWindow(area)
            painter.setViewport(0, 0, math.ceil(area.width() * scale), math.ceil(area.height() * scale))
        painter.fillRect(area, picture.ground)
        picture.paint(painter)


def _png(made: QImage) -> bytes:
    buffer = QBuffer()
    if not made.save(buffer, "PNG"):  # type: ignore[call-overload]
        raise BayesDeskError(tr("There is not enough memory for this picture. Export it as SVG or PDF."))
    return _content(buffer)


def _content(buffer: QBuffer) -> bytes:
    return bytes(buffer.data().data())
