"""The things that the Independence panel can show. Each turns a question into a headline, a list and overlays."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from bayesdesk.engine.model.graph import d_separation as graph
from bayesdesk.engine.model.graph.comparison import reversible_arcs
from bayesdesk.engine.model.graph.d_separation import IndependenceQuery
from bayesdesk.engine.model.graph.paths import Path, explain, path_text, shortest_paths
from bayesdesk.engine.wording import counted, listed
from bayesdesk.ui.canvas.overlay import Mark, Overlay

_MOST_LISTED = 200


@dataclass(frozen=True)
class Item:
    text: str
    overlay: Overlay


@dataclass(frozen=True)
class View:
    """`overlay` is shown until an item is picked. With `stepwise`, one always is."""

    headline: str
    overlay: Overlay
    items: Sequence[Item] = ()
    stepwise: bool = False
    uses_z: bool = False
    separator: frozenset[int] | None = None


def _names(question: IndependenceQuery, nodes: Collection[int]) -> str:
    return listed((node.title for node in question.network if node.id in nodes), most=5)


def _set_marks(question: IndependenceQuery) -> dict[int, Mark]:
    sets = ((question.z, Mark("finding", "Z")), (question.x, Mark("accent", "X")), (question.y, Mark("other", "Y")))
    return {node: mark for nodes, mark in sets for node in nodes}


def verdict(question: IndependenceQuery, separated: bool) -> str:
    given = f"given {_names(question, question.z)}" if question.z else "given nothing"
    if question.soft:
        given = f"{given} and" if question.z else "given"
        given += f" partial evidence on {_names(question, question.soft)}"
    x, y = _names(question, question.x), _names(question, question.y)
    return (
        f"Separated: {x} and {y} are independent, {given}."
        if separated
        else f"Connected: {x} and {y} may depend on each other, {given}."
    )


def _ask_for(question: IndependenceQuery, what: str) -> View:
    return View(
        f"Choose {what}: select nodes on the canvas and press {what.replace(' and ', ' or ')}, or use the boxes here.",
        Overlay(_set_marks(question)),
    )


def paths(question: IndependenceQuery) -> View:
    marks = _set_marks(question)
    if not question.x:
        return _ask_for(question, "X and Y")
    if not question.y:
        reached = question.influenced()
        faded = question.network.nodes.keys() - reached - marks.keys()
        headline = (
            f"{_names(question, question.x)} can still influence {counted(len(reached), 'node')}, shaded green. "
            "Choose Y to see the paths."
        )
        return View(headline, Overlay(dict.fromkeys(reached, Mark("good")) | marks, faded), uses_z=True)
    found = shortest_paths(question)
    items = []
    for path in found:
        overlay = _path_overlay([path], marks)
        faded = question.network.nodes.keys() - overlay.marks.keys() - set(path.nodes)
        items.append(
            Item(
                f"{path_text(question.network, path)}\n{explain(question.network, path)}",
                replace(overlay, faded=faded),
            )
        )
    return View(
        verdict(question, question.separated) + " No path joins them." * (not found),
        _path_overlay(found, marks),
        items,
        uses_z=True,
    )


def _path_overlay(found: Sequence[Path], set_marks: dict[int, Mark]) -> Overlay:
    marks = dict(set_marks)
    arcs: dict[tuple[int, int], str] = {}
    for path in reversed(found):  # open paths come first, and are drawn over the blocked
        arcs |= dict.fromkeys(path.arcs, "danger" if path.blocker else "good")
        if path.blocker:
            marks[path.blocker.node] = Mark("danger", "Z, blocks" if path.blocker.node in set_marks else "blocks")
        for witness in (each.witness for each in path.junctions if each.witness is not None and not path.blocker):
            marks[witness] = Mark("good", "Z, opens" if witness in set_marks else "opens")
    return Overlay(marks, arcs=arcs, dashed={arc for arc, colour in arcs.items() if colour == "danger"})


def blanket(question: IndependenceQuery) -> View:
    if not question.x:
        return _ask_for(question, "X")
    network, members = question.network, graph.markov_blanket(question.network, question.x)
    parents = {parent for node in question.x for parent in network.nodes[node].parents}
    children = {child for node in question.x for child in network.children[node]}
    roles = {
        n: "parent" if n in parents else "child" if n in children else "other parent of a child"
        for n in sorted(members)
    }
    marks = {
        n: Mark("good", role.replace("other parent of a child", "co-parent")) for n, role in roles.items()
    } | dict.fromkeys(question.x, Mark("accent", "X"))
    overlay = Overlay(marks, faded=network.nodes.keys() - marks.keys())
    headline = (
        f"The Markov blanket of {_names(question, question.x)} has {counted(len(members), 'node')}. "
        "Given them, nothing else tells more about it."
    )
    return View(
        headline,
        overlay,
        [Item(f"{network.nodes[n].title}: {role}", overlay) for n, role in roles.items()][:_MOST_LISTED],
    )


def separator(question: IndependenceQuery) -> View:
    if not (question.x and question.y):
        return _ask_for(question, "X and Y")
    found, marks = graph.minimal_separator(question), _set_marks(replace(question, z=frozenset()))
    pair = f"{_names(question, question.x)} from {_names(question, question.y)}"
    if found is None:
        return View(f"No set separates {pair}: an arc joins them directly.", Overlay(marks))
    headline = (
        f"Knowing {_names(question, found)} separates {pair}, and no part of that set does."
        if found
        else f"The empty set already separates {pair}."
    )
    return View(headline, Overlay(marks | dict.fromkeys(found, Mark("good", "separates"))), separator=frozenset(found))


def v_structures(question: IndependenceQuery) -> View:
    found, nodes = graph.v_structures(question.network), question.network.nodes

    def overlay(some: Sequence[tuple[int, int, int]]) -> Overlay:
        arcs = {(parent, collider): "other" for a, collider, b in some for parent in (a, b)}
        return Overlay({collider: Mark("other", "collider") for _, collider, _ in some}, arcs=arcs)

    items = [
        Item(f"{nodes[a].title} → {nodes[c].title} ← {nodes[b].title}", overlay([(a, c, b)]))
        for a, c, b in found[:_MOST_LISTED]
    ]
    return View(
        f"{counted(len(found), 'V-structure')}: two parents of a node with no arc between them.", overlay(found), items
    )


def moral_graph(question: IndependenceQuery) -> View:
    network = question.network
    added = graph.moral_edges(network, network.nodes)
    overlay = Overlay(undirected=set(network.arc_ids), extra_edges=added)
    items = [
        Item(
            f"{network.nodes[a].title} – {network.nodes[b].title}",
            replace(overlay, marks=dict.fromkeys((a, b), Mark("other"))),
        )
        for a, b in added[:_MOST_LISTED]
    ]
    return View(
        f"The moral graph joins each node's parents and drops the directions. "
        f"It adds {counted(len(added), 'edge')}, dashed.",
        overlay,
        items,
    )


def proof(question: IndependenceQuery) -> View:
    if not (question.x and question.y):
        return _ask_for(question, "X and Y")
    network, steps = question.network, graph.moral_proof(question)
    dropped = network.nodes.keys() - steps.kept
    kept = Overlay(_set_marks(question), faded=dropped)
    joined = replace(kept, extra_edges=steps.added)
    undirected = replace(joined, undirected=set(network.arc_ids))
    cut = replace(undirected, faded=dropped | set(question.z))
    sides = dict.fromkeys(steps.with_y, Mark("other", "with Y")) | dict.fromkeys(steps.with_x, Mark("accent", "with X"))
    pieces = replace(cut, marks=sides | {n: mark for n, mark in kept.marks.items() if n not in question.z})
    ending = (
        "X and Y lie in different pieces, so they are separated."
        if steps.separated
        else "X and Y lie in one piece, so they are connected."
    )
    items = [
        Item(f"1. Keep X, Y, Z and their ancestors. That leaves out {_names(question, dropped) or 'nothing'}.", kept),
        Item(f"2. Join the parents of each kept node. That adds {counted(len(steps.added), 'edge')}.", joined),
        Item("3. Drop the directions.", undirected),
        Item(f"4. Remove Z: {_names(question, question.z) or 'it is empty'}.", cut),
        Item(f"5. {ending}", pieces),
    ]
    return View(verdict(question, steps.separated), kept, items, stepwise=True, uses_z=True)


def equivalence(question: IndependenceQuery) -> View:
    network = question.network
    free = reversible_arcs(network.arc_ids)
    overlay = Overlay(arcs=dict.fromkeys(free, "other"), two_way=free)
    items = [
        Item(
            f"{network.nodes[a].title} ↔ {network.nodes[b].title}",
            replace(overlay, marks=dict.fromkeys((a, b), Mark("other"))),
        )
        for a, b in sorted(free)[:_MOST_LISTED]
    ]
    headline = (
        f"{len(free)} of {counted(len(network.arc_ids), 'arc')} could point the other way in a graph with the same "
        "independences. They are drawn with two heads."
    )
    return View(headline, overlay, items)


VIEWS: dict[str, Callable[[IndependenceQuery], View]] = {
    "Paths": paths,
    "Markov blanket of X": blanket,
    "Separating set": separator,
    "V-structures": v_structures,
    "Moral graph": moral_graph,
    "Proof, step by step": proof,
    "Reversible arcs": equivalence,
}
