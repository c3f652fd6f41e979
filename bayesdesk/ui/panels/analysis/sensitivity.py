"""How much the answer hangs on the numbers: a tornado of table entries, and credible intervals."""

from typing import Any

import numpy as np

from bayesdesk.engine.analysis.credible_intervals import DEFAULT_DRAWS, DEFAULT_LEVEL, posterior_intervals
from bayesdesk.engine.analysis.sensitivity import DEFAULT_ODDS, ParameterSensitivity, tornado
from bayesdesk.engine.numerals import decimal, percentages
from bayesdesk.ui.canvas.overlay import Mark, Overlay
from bayesdesk.ui.panels.analysis.base_view import Target, View, Work, listed_cells, scaled
from bayesdesk.ui.panels.common.panel import PanelHost
from bayesdesk.ui.panels.common.table import Bar, Cells
from bayesdesk.ui.widgets.controls import choice, select, tip

_MOST_ENTRIES = 40


class TornadoView(View):
    def __init__(self, host: PanelHost) -> None:
        super().__init__(host, "Tornado")
        self._entries: list[ParameterSensitivity] = []
        self.odds = choice({f"× {factor:g}": factor for factor in (1.1, 1.5, 2.0, 5.0, 10.0)}, self.changed.emit)
        self.odds.setToolTip(tip("Each entry's odds are divided and multiplied by this. Its row keeps summing to 1."))
        self.odds.setAccessibleName("Factor on the odds")
        select(self.odds, DEFAULT_ODDS)
        self.arrange("Vary the odds", self.odds)

    def request(self, target: Target) -> tuple[object, Work]:
        asked = (target.node.id, target.state, self.odds.currentData())
        return asked, lambda context, progress: tornado(context, *asked, _MOST_ENTRIES, progress)

    def present(self, answer: Any, target: Target) -> Overlay:
        entries = self._entries = answer.entries
        place = scaled([answer.probability, *(end for entry in entries for end in (entry.low, entry.high))])
        rows = [[e.text, decimal(e.value), _percent(e.low), _percent(e.high), f"{e.derivative:.3g}"] for e in entries]
        self.show_cells(
            f"{target} is {_percent(answer.probability)}. "
            + (
                "Orange shows it with an entry lowered, blue with it raised. Click a bar to open its cell."
                if entries
                else "No entry between 0 and 1 moves it."
            ),
            listed_cells(
                ["Table entry", "Value", "Lowered", "Raised", "Derivative", ""],
                rows,
                words=1,
                bars=lambda at: [
                    Bar(place(answer.probability), place(end), colour)
                    for end, colour in ((entries[at].low, "finding"), (entries[at].high, "accent"))
                ],
            ),
            [[entry.name] for entry in entries],
        )
        marks = {self.document.network.ids[entry.name]: Mark("other") for entry in entries[:5]}
        return Overlay(marks | target.mark)

    def chosen(self, at: int) -> None:
        entry = self._entries[at]
        super().chosen(at)
        self.host.show_cpt_cell(entry.row, entry.column)


def _percent(share: float, approximate: bool = False) -> str:
    return percentages([share, 1 - share], approximate)[0]


class IntervalsView(View):
    shows_state = False

    def __init__(self, host: PanelHost) -> None:
        super().__init__(host, "Credible intervals")
        self.level = choice({f"{level:.0%}": level for level in (0.5, 0.8, 0.9, 0.95)}, self.changed.emit)
        self.level.setAccessibleName("Level")
        select(self.level, DEFAULT_LEVEL)
        self.arrange("Level", self.level)

    def request(self, target: Target) -> tuple[object, Work]:
        level = self.level.currentData()
        return level, lambda s, progress: (posterior_intervals(s, level, DEFAULT_DRAWS, 0, progress), s.beliefs())

    def present(self, answer: Any, target: Target) -> Overlay:
        intervals, beliefs = answer
        project = self.document.project
        nodes = [node for node in project.network if node.name in intervals and node.id not in project.observed]
        nodes.sort(key=lambda node: (node is not target.node, -np.ptp(intervals[node.name], axis=0).max()))
        lines = [(node, state) for node in nodes for state in range(node.size)]

        def text(at: int, field: int) -> str:
            node, state = lines[at]
            ends = (_percent(end, approximate=True) for end in intervals[node.name][:, state])
            return (Target(node, state).named, Target(node, state).text(beliefs.of(node.id)), *ends, "")[field]

        def bars(at: int) -> list[Bar]:
            node, state = lines[at]
            return [Bar(beliefs.of(node.id)[state], end, "accent") for end in intervals[node.name][:, state]]

        self.show_cells(
            f"The whiskers on the cards hold {self.level.currentText()} of the beliefs from {DEFAULT_DRAWS} random "
            "draws of the learned tables, so they are approximate. Typed tables and the arcs are taken as certain.",
            Cells(["State", "Belief", "From", "To", ""], text=text, count=len(lines), words=1, bars=bars),
            [[node.name] for node, _ in lines],
        )
        return Overlay(target.mark, whiskers={n.id: tuple(map(tuple, intervals[n.name].T.tolist())) for n in nodes})
