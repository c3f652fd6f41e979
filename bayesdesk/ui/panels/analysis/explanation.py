"""Why the target is as it is: each finding's effect, the most probable explanation, and the strength of the arcs."""

from typing import Any

from bayesdesk.engine.analysis.evidence_impact import FindingEffect, finding_effects
from bayesdesk.engine.analysis.most_probable_explanation import most_probable
from bayesdesk.engine.analysis.value_of_information import arc_strengths
from bayesdesk.engine.numerals import decimal, from_log, significant
from bayesdesk.engine.wording import counted, listed
from bayesdesk.ui.canvas.overlay import Mark, Overlay
from bayesdesk.ui.panels.analysis.base_view import Target, View, Work, listed_cells, scaled
from bayesdesk.ui.panels.common.panel import PanelHost
from bayesdesk.ui.panels.common.table import Bar

_WIDEST_ARC = 5


class FindingsView(View):
    def __init__(self, host: PanelHost) -> None:
        super().__init__(host, "Effects of the findings")
        self.arrange()

    def request(self, target: Target) -> tuple[object, Work]:
        return target.node.id, lambda context, progress: finding_effects(context, target.node.id, progress)

    def present(self, answer: Any, target: Target) -> Overlay:
        now = target.value(answer.belief)
        effects: list[FindingEffect] = sorted(
            answer.findings, key=lambda effect: -abs(now - target.value(effect.without))
        )
        if not effects:
            self.wait("Click states on the canvas to observe them. Each finding's effect on the target is ranked here.")
            return Overlay(target.mark)
        changes = [round(now - target.value(effect.without), 13) for effect in effects]
        place = scaled([0, *changes])
        rows = [
            [
                e.finding,
                target.text(e.without),
                target.text(e.alone),
                self._fit(e) if len(effects) > 1 else "–",
                _signed(change, target),
            ]
            for e, change in zip(effects, changes)
        ]
        clashing = [effect for effect in effects if effect.conflicts]
        verdict = (
            f"{counted(len(clashing), 'finding is', 'findings are')} at odds with the others: "
            f"{listed((self.title(effect.name) for effect in clashing), most=4)}."
            if clashing
            else "No finding conflicts with the others." * (len(effects) > 1)
        )
        self.show_cells(
            f"The findings take {target} from {target.text(answer.prior)} to {target.text(answer.belief)}. {verdict}",
            listed_cells(
                ["Finding", "Without it", "With it alone", "The others make it", "Its effect", ""],
                rows,
                words=1,
                tone=lambda at, field: "danger" * (field == 3 and effects[at].conflicts),
                bars=lambda at: [Bar(place(0), place(changes[at]), "accent" if changes[at] > 0 else "finding")],
            ),
            [[effect.name] for effect in effects],
        )
        ids = self.document.network.ids
        return Overlay({ids[effect.name]: Mark("danger", "conflicts") for effect in clashing} | target.mark)

    def _fit(self, effect: FindingEffect) -> str:
        if abs(effect.support - 1) < 0.005:
            return "no likelier"
        against = f"; at odds with {self.title(effect.opponent)}" if effect.conflicts and effect.opponent else ""
        return f"{decimal(effect.support, 3)}× as likely{against}"


def _signed(change: float, target: Target) -> str:
    size = f"{significant(100 * abs(change), 3)} points" if target.is_probability else decimal(abs(change))
    return f"{'+' if change > 0 else '−'}{size}" if change else "none"


class ExplanationView(View):
    shows_target = shows_state = False

    def __init__(self, host: PanelHost) -> None:
        super().__init__(host, "Most probable explanation")
        self.arrange()

    def request(self, target: Target) -> tuple[object, Work]:
        return None, lambda context, progress: (most_probable(context, progress), context.beliefs())

    def present(self, answer: Any, target: Target) -> Overlay:
        explanation, beliefs = answer
        project, found = self.document.project, []
        for node in (node for node in project.network if node.id not in project.observed):
            value = explanation[node.name]
            if node.continuous:
                found.append((1.0, node, decimal(value), ""))
            else:
                state, belief = Target(node, node.states.index(value)), beliefs.of(node.id)
                found.append((state.value(belief), node, value, state.text(belief)))
        found.sort(key=lambda each: each[0])
        start = (
            "The likeliest states of all nodes together"
            if explanation.exact
            else "Approximate, as a noisy node is too wide to search exactly. These likely states"
        )
        self.show_cells(
            f"{start} have probability {from_log(explanation.log_probability)}, given the findings. "
            "A state in it need not be the likeliest of its own node.",
            listed_cells(
                ["Node", "State", "Its own probability", ""],
                [[node.title, value, alone] for _, node, value, alone in found],
                words=2,
                bars=lambda at: [Bar(0, found[at][0], "accent")] * bool(found[at][3]),
            ),
            [[node.name] for _, node, _, _ in found],
        )
        return Overlay({node.id: Mark("good", value) for _, node, value, _ in found})


class ArcStrengthView(View):
    shows_target = shows_state = False

    def __init__(self, host: PanelHost) -> None:
        super().__init__(host, "Strength of the arcs")
        self.arrange()

    def request(self, target: Target) -> tuple[object, Work]:
        return None, arc_strengths

    def present(self, answer: Any, target: Target) -> Overlay:
        network, arcs, strengths = self.document.project.compiled, list(answer), list(answer.values())
        place = scaled([0, *strengths])
        widths = {(network.ids[a], network.ids[b]): _WIDEST_ARC * place(answer[a, b]) ** 0.5 for a, b in arcs}
        unmeasured = set(network.arc_ids) - widths.keys()
        self.show_cells(
            "The thicker an arc, the more its parent sways its child, with the other parents as the findings have them."
            + " Dashed arcs, into continuous nodes, are not measured." * bool(unmeasured),
            listed_cells(
                ["Arc", "Mutual information, in nats", ""],
                [[" → ".join(map(self.title, arc)), decimal(answer[arc], 3)] for arc in arcs],
                words=1,
                bars=lambda at: [Bar(0, place(strengths[at]), "accent")],
            ),
            arcs,
        )
        return Overlay(widths=widths, dashed=unmeasured)
