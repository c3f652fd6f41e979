"""Dragging the whole canvas."""

from PySide6.QtCore import QPointF

from bayesdesk.ui.canvas.gestures.gesture import Gesture


class Pan(Gesture):
    def drag(self, point: QPointF) -> None:
        off = self.view.mapFromScene(self.start) - self.pointer
        for bar, step in ((self.view.horizontalScrollBar(), off.x()), (self.view.verticalScrollBar(), off.y())):
            bar.setValue(bar.value() + step)
