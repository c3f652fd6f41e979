"""What all gestures share."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QGraphicsView

from bayesdesk.ui.canvas.scene import NetworkScene


class Gesture:
    """A press is a click until the pointer has gone some way, and a drag from then on."""

    def __init__(self, view: QGraphicsView, scene: NetworkScene, press: QMouseEvent) -> None:
        self.view, self.scene, self.document = view, scene, scene.document
        self.modifiers, self.button = press.modifiers(), press.button()
        self.pressed_at = self.pointer = press.position().toPoint()
        self.start = view.mapToScene(self.pressed_at)
        self.dragging = False

    def moved(self, event: QMouseEvent) -> None:
        self.pointer = event.position().toPoint()
        self.dragging |= (self.pointer - self.pressed_at).manhattanLength() >= QApplication.startDragDistance() // 2
        if self.dragging:
            self.drag(self.view.mapToScene(self.pointer))

    def released(self, event: QMouseEvent) -> None:
        self.moved(event)
        if self.dragging:
            self.drop(self.view.mapToScene(self.pointer))
        else:
            self.click()

    def click(self) -> None:
        """The button came up where it went down."""

    def drag(self, point: QPointF) -> None:
        """Show what dropping here would do."""

    def drop(self, point: QPointF) -> None:
        """Do it."""

    def cancel(self) -> None:
        """Take away whatever `drag` showed."""
