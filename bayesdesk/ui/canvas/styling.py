"""How cards and arcs look under an overlay and a selection."""

from collections.abc import Collection
from dataclasses import dataclass

from bayesdesk.engine.model.network import Arc
from bayesdesk.ui.canvas.arc_item import ArcLook
from bayesdesk.ui.canvas.overlay import Overlay


@dataclass(frozen=True)
class Styling:
    """`nodes` and `arcs` are those that are selected."""

    overlay: Overlay
    intervened: Collection[int] = frozenset()
    nodes: frozenset[int] = frozenset()
    arcs: frozenset[Arc] = frozenset()
    far: bool = False
    distant_cards: bool = False

    def of_card(self, node: int) -> dict[str, object]:
        overlay = self.overlay
        return {
            "chosen": node in self.nodes,
            "mark": overlay.marks.get(node),
            "whiskers": overlay.whiskers.get(node, ()),
            "faded": node in overlay.faded,
            "distant": self.distant_cards,
        }

    def of_arc(self, arc: Arc) -> ArcLook:
        overlay, chosen = self.overlay, arc in self.arcs
        touching = not self.nodes.isdisjoint(arc) and not overlay.marks
        return ArcLook(
            "accent" if chosen else overlay.arcs.get(arc, "accent" if touching else "arc"),
            overlay.widths.get(arc, chosen or arc in overlay.arcs),
            dashed=arc in overlay.dashed,
            heads=0 if arc in overlay.undirected else 2 if arc in overlay.two_way else 1,
            faded=arc[0] in overlay.faded or arc[1] in overlay.faded,
            far=self.far,
            cut=arc[1] in self.intervened,
        )
