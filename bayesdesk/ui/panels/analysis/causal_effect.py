"""What setting an exposure does to the target, and what has to be adjusted for to learn that from observations."""

from contextlib import suppress

from PySide6.QtWidgets import QLayout

from bayesdesk.engine.analysis.back_door import MOST_SETS, Contrast, adjustment_sets, back_door_paths, seeing_and_doing
from bayesdesk.engine.analysis.query_context import QueryContext
from bayesdesk.engine.model.evidence import Likelihood
from bayesdesk.engine.model.graph.paths import Path, explain, path_text
from bayesdesk.engine.model.network import Node
from bayesdesk.engine.progress import Progress
from bayesdesk.project.edits import network_edits
from bayesdesk.text.errors import BayesDeskError, TooWide
from bayesdesk.text.translation import tr
from bayesdesk.text.wording import listed
from bayesdesk.ui.canvas.overlay import Mark, Overlay
from bayesdesk.ui.panels.analysis.base_view import AnalysisView, Target, Work, listed_cells, side_list
from bayesdesk.ui.panels.common.table import Cells
from bayesdesk.ui.widgets.checklist import Checklist
from bayesdesk.ui.widgets.controls import STRETCH, choice, column, enable, form, holder, label, refill, row, select

_Answer = tuple[Node, list[Contrast], list[Path], list[set[int]]]  # with back-door paths and adjustment sets


class CausalEffectView(AnalysisView[_Answer]):
    table_name = tr("Seeing and doing")

    def build(self) -> QLayout:
        self.exposure = choice(
            {}, self.changed.emit, width=10, hint=tr("The node whose effect on the target is wanted")
        )
        hint = tr("Intervene: the node takes this state whatever its parents are.")
        self.setting = choice({}, self._intervene, width=10, hint=hint)
        self.unmeasured = Checklist(tr("Unmeasured"), self._mark, most_rows=3)
        self.verdict, self.items = label(wrap=True), side_list(tr("Adjustment sets and paths"))
        self.items.selectionModel().currentChanged.connect(self.changed)
        settings = form((tr("Exposure"), self.exposure), (tr("Set it to"), self.setting))
        controls = holder(column(settings, label(tr("Unmeasured"), "heading"), self.unmeasured, STRETCH, spacing=4))
        controls.setFixedWidth(220)
        layout = row(controls, self.results(), column(self.verdict, self.items, grow=self.items), spacing=12)
        layout.setStretch(1, 4)
        layout.setStretch(2, 5)
        return layout

    def request(self, target: Target) -> tuple[object, Work[_Answer]]:
        project, outcome = self.document.project, target.node.id
        node = self._follow(target.node)
        others = project.with_scenario(project.scenario.without([outcome, *([node.id] if node else [])]))

        def work(context: QueryContext, progress: Progress) -> _Answer:
            if node is None:
                raise BayesDeskError(tr("This needs two nodes: an exposure, and the target as its outcome."))
            graph, contrasts = (others.compiled, node.id, outcome), []
            with suppress(TooWide):  # the questions about the graph can still be answered
                given = QueryContext(others.compiled, others.evidence, others.intervened, context.inference)
                contrasts = seeing_and_doing(given, node.id, outcome, progress)
            return node, contrasts, back_door_paths(*graph), adjustment_sets(*graph, project.unmeasured)

        return (outcome, node, project.unmeasured), work

    def present(self, answer: _Answer, target: Target) -> Overlay:
        exposure, contrasts, paths, sets = answer
        network, given = self.document.network, self.document.project.evidence.keys() - {exposure.id, target.node.id}
        if not contrasts:
            summary = tr("Seeing and doing are compared for an exposure with states, where inference is exact.")
        else:
            summary = (
                tr("{target}, given the other findings:", target=target.heading) if given else f"{target.heading}:"
            )
        rows = [[each.state, target.text(each.seen), target.text(each.done)] for each in contrasts]
        self.show_cells(summary, listed_cells([exposure.title, tr("If it is seen"), tr("If it is set")], rows))
        named = ["{" + ", ".join(network.nodes[node].title for node in sorted(each)) + "}" for each in sets]
        needed = [each for each in sets if each]
        if not sets:
            verdict = tr("There is no adjustment set: the measured nodes cannot block every back-door path.")
        elif not needed:
            verdict = tr("No back-door path is open, so nothing needs adjusting for.")
        else:
            verdict = tr("To find the effect in observed data, adjust for {sets}.", sets=listed(named, "or", most=3))
        if len(sets) == MOST_SETS:
            verdict += " " + tr("The first {count} sets are listed.", count=MOST_SETS)
        texts = [tr("Adjust for {nodes}", nodes=name) for name in named[: len(needed)]]
        for path in paths:
            route = path_text(network, path)
            texts.append(
                tr("Blocked back door: {route}", route=route)
                if path.blocker
                else tr("Open back door: {route}", route=route)
            )
        self.items.show_cells(listed_cells([tr("Sets and paths")], [[text] for text in texts]))
        at = max(self.items.currentIndex().row(), 0)
        chosen = paths[at - len(needed) :][:1] if at >= len(needed) else []
        self.verdict.setText(" ".join([verdict, *(explain(network, path) for path in chosen)]))
        shown = chosen or [path for path in paths if not path.blocker]
        marks = dict.fromkeys(needed[at], Mark("good", tr("adjust"))) if at < len(needed) else {}
        marks |= {exposure.id: Mark("other", tr("exposure")), **target.mark}
        return Overlay(marks, arcs={arc: "danger" for path in shown for arc in path.arcs})

    def wait(self, text: str) -> None:
        super().wait(text)
        self.verdict.clear()
        self.items.show_cells(Cells())
        if not len(self.document.network):
            self.unmeasured.show_options({}, ())
            refill(self.exposure, ())

    def _follow(self, outcome: Node) -> Node | None:
        project, first = self.document.project, self.exposure.currentData()
        others = sorted(
            (node for node in project.network if node is not outcome), key=lambda node: node.title.casefold()
        )
        refill(self.exposure, ((node.title, node.id) for node in others))
        if self.exposure.currentData() != first:  # the last cause of the outcome is the likeliest to be meant
            causes = [node for node in project.network.order if node in (*project.intervened, *outcome.parents)]
            select(self.exposure, causes[-1] if causes else None)
        node = project.network.nodes.get(self.exposure.currentData())
        refill(
            self.setting,
            [(tr("Not set"), None), *((state, at) for at, state in enumerate(node.states if node else ()))],
        )
        found = project.evidence[node.id] if node and node.id in project.intervened else None
        select(self.setting, found.observed if isinstance(found, Likelihood) else None)
        enable(self.setting, node and node.states, tr("For a continuous node, type its value and press D."))
        self.unmeasured.show_options({each.id: each.title for each in others if each is not node}, project.unmeasured)
        return node

    def _intervene(self) -> None:
        node, state = self.document.network.nodes[self.exposure.currentData()], self.setting.currentData()
        if state is None:
            self.document.edit(tr("Remove Intervention"), network_edits.set_finding, node.id, None)
        else:
            self.document.edit(tr("Intervene"), network_edits.intervene, node.id, Likelihood.among([state], node.size))

    def _mark(self) -> None:
        marked, ticked = self.document.project.unmeasured, set(self.unmeasured.ticked)
        added = ticked - marked
        nodes = added or marked.intersection(self.unmeasured.offered) - ticked
        self.document.edit(tr("Mark Unmeasured"), network_edits.set_unmeasured, nodes, bool(added))
