"""Which node is most worth observing."""

from typing import Any

from bayesdesk.engine.analysis.value_of_information import InformationValue, information_values
from bayesdesk.engine.numerals import decimal, significant
from bayesdesk.ui.canvas.overlay import Mark, Overlay
from bayesdesk.ui.panels.analysis.base_view import Target, View, Work, scaled
from bayesdesk.ui.panels.common.panel import PanelHost
from bayesdesk.ui.panels.common.table import Bar, Cells

_MARKED = ("1st", "2nd", "3rd")


class InformationValueView(View):
    shows_state = False

    def __init__(self, host: PanelHost) -> None:
        super().__init__(host, "What to observe next")
        self.arrange()

    def request(self, target: Target) -> tuple[object, Work]:
        node, unmeasured = target.node.id, self.document.project.unmeasured
        return (node, unmeasured), lambda context, progress: information_values(context, node, unmeasured, progress)

    def present(self, answer: Any, target: Target) -> Overlay:
        useful: list[InformationValue] = [worth for worth in answer if worth.information]
        by_loss = any(worth.loss_saved for worth in useful)
        sizes = [(worth.loss_saved or 0) if by_loss else worth.information for worth in useful]
        place, has_loss = scaled([0, *sizes]), target.node.loss is not None
        if not useful:
            summary = f"No node that is left to observe would tell anything about {target.node.title}."
        elif by_loss:
            summary = f"Observing {self.title(useful[0].name)} saves the most expected loss."
        else:
            summary = f"{self.title(useful[0].name)} would tell most about {target.node.title}. " + (
                "No single observation would change the decision."
                if has_loss
                else "Give the target a loss matrix to rank by the loss that is saved."
            )
        titles = [self.title(worth.name) for worth in useful]

        def text(at: int, field: int) -> str:
            figures = ("≈" * (not useful[at].exact) + figure for figure in _figures(useful[at])[: 2 + has_loss])
            return [titles[at], *figures, ""][field]

        def bars(at: int) -> list[Bar]:
            return [Bar(0, place(sizes[at]), "accent")]

        columns = ["Observe", "Mutual information, in nats", "Uncertainty removed", *["Expected loss saved"] * has_loss]
        cells = Cells([*columns, ""], text=text, count=len(useful), words=1, bars=bars)
        self.show_cells(summary, cells, [[worth.name] for worth in useful])
        ids = self.document.network.ids
        return Overlay({ids[worth.name]: Mark("good", rank) for worth, rank in zip(useful, _MARKED)} | target.mark)


def _figures(worth: InformationValue) -> list[str]:
    return [decimal(worth.information, 3), f"{significant(100 * worth.share, 3)}%", decimal(worth.loss_saved or 0, 3)]
