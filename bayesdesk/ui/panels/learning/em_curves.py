"""EM's objective against its iterations, a curve per start."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg

from bayesdesk.ui.panels.common.plots import Plot
from bayesdesk.ui.widgets.theme import theme

_MOST_CURVES = 40


class Curves(Plot):
    def __init__(self) -> None:
        super().__init__("Iteration", "Log-likelihood + prior")
        self.lines: list[pg.PlotDataItem] = []

    def show_curves(self, curves: Sequence[Sequence[float]]) -> None:
        """The best is drawn boldly. A random start is so bad that it would flatten the rest, and is left off."""
        begun = sorted((np.array(curve[:]) for curve in curves if curve), key=lambda curve: -curve[-1])[:_MOST_CURVES]
        self.setLogMode(x=max(map(len, begun), default=0) > 120)
        while len(self.lines) < len(begun):
            self.lines.append(self.getPlotItem().plot())
        for at, line in enumerate(self.lines):
            values = begun[at] if at < len(begun) else np.empty(0)
            skipped = int(len(curves) > 1 and len(values) > 2)
            pen = self.pen(theme.colour("accent") if at == 0 else theme.colour("arc", 0.5), width=2 if at == 0 else 1)
            line.setData(np.arange(1 + skipped, len(values) + 1), values[skipped:], pen=pen)
            line.setZValue(-at)
