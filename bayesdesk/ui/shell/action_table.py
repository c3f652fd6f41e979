"""Every command of the window, in one table: its words, its keys, and when it can be used."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from bayesdesk.formats.graphs.registry import GRAPH_FORMATS
from bayesdesk.formats.registry import NATIVE, NETWORK_FORMATS, Format
from bayesdesk.project.edits import card_edits, network_edits
from bayesdesk.project.project import Project
from bayesdesk.text.translation import tr
from bayesdesk.ui.commands import analysis, clipboard, data, editing, exports, help, opening, saving
from bayesdesk.ui.commands.context import Context
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.export.pictures import PICTURE_FORMATS
from bayesdesk.ui.panels.workspace import INDEPENDENCE, LEARNING, PANELS, VIEWS, Tab
from bayesdesk.ui.widgets.controls import take_focus
from bayesdesk.ui.widgets.theme import theme

Keys = QKeySequence.StandardKey


@dataclass(frozen=True)
class Need:
    is_met: Callable[[Document], object]
    advice: str


@dataclass(frozen=True)
class Action:
    """The keys of an action that is `on_canvas` work only there, so that they stay free for typing elsewhere."""

    text: str
    run: Callable[[Context], object] | None = None  # or else whoever owns what it acts on connects it
    keys: Sequence[Keys | str] = ()
    icon: str = ""
    needs: Need | None = None
    checked: Callable[[Document], bool] | None = None
    on_canvas: bool = False


NODES = Need(lambda d: len(d.network), "The network has no nodes yet.")
DATA = Need(lambda d: d.project.dataset is not None, "Import data first.")
DATA_FILE = Need(lambda d: d.project.data and d.project.data.path, "There is no data file.")
ANY = Need(lambda d: d.selection.nodes or d.selection.arcs, "Select nodes or arcs first.")
ARC = Need(lambda d: d.selection.arcs, "Select an arc first.")
ONE = Need(lambda d: d.node, "Select one node first.")
SOME = Need(lambda d: d.selection.nodes, "Select a node first.")
TWO = Need(lambda d: len(d.selection.nodes) >= 2, "Select two or more nodes first.")
THREE = Need(lambda d: len(d.selection.nodes) >= 3, "Select three or more nodes first.")
PAIRS = Need(lambda d: d.selection.arcs or len(d.selection.nodes) >= 2, "Select arcs, or two or more nodes.")
BOTH = Need(lambda d: d.project.dataset and len(d.network), "This needs both data and a network.")


def _on_selection(text: str, function: Callable[..., Project], *arguments: object) -> Callable[[Context], object]:
    return lambda c: c.document.edit(text, function, c.document.selection.nodes, *arguments)


def _show_view(tab: Tab, context: Context) -> None:
    context.workspace.show_view(tab)
    take_focus(context.workspace.centre)


def _show_panel(tab: Tab, context: Context) -> None:
    take_focus(context.workspace.show_panel(tab))


def _put_in_set(name: str, context: Context) -> None:
    context.workspace.show_panel(INDEPENDENCE).take_selection(name)


def _theme(key: str, text: str) -> Action:
    return Action(text, lambda _: theme.choose(key), checked=lambda _: theme.choice == key)


def _exports(command: Callable[..., None], kinds: Iterable[Format]) -> dict[str, Action]:
    return {
        f"export{kind.suffixes[0]}": Action(
            f"{kind.title} ({kind.suffixes[0]})…", partial(command, kind=kind), needs=NODES
        )
        for kind in kinds
    }


NETWORK_EXPORTS = _exports(exports.network, (kind for kind in NETWORK_FORMATS if kind is not NATIVE))
PICTURE_EXPORTS = _exports(exports.picture, PICTURE_FORMATS)
GRAPH_EXPORTS = _exports(exports.graph, GRAPH_FORMATS)

# fmt: off
ACTIONS = {
    "new": Action("&New", opening.new, [Keys.New], "new"),
    "new_window": Action("New &Window", keys=["Ctrl+Shift+N"]),
    "open": Action("&Open…", opening.choose_and_open, [Keys.Open], "open"),
    "save": Action("&Save", saving.save, [Keys.Save], "save"),
    "save_as": Action("Save &As…", partial(saving.save, ask_where=True), ["Ctrl+Shift+S"]),
    "recover": Action("Recover &Unsaved Work"),
    **NETWORK_EXPORTS, **PICTURE_EXPORTS, **GRAPH_EXPORTS,
    "copy_picture": Action("Copy as P&icture", exports.copy_picture, ["Ctrl+Shift+C"], needs=NODES),
    "close": Action("&Close Window", keys=[Keys.Close]),
    "quit": Action("&Quit", lambda _: QApplication.closeAllWindows(), ["Ctrl+Q"]),
    "undo": Action(
        "&Undo", lambda c: c.document.undo(), [Keys.Undo], "undo",
        Need(lambda d: d.history.canUndo(), "There is nothing to undo."),
    ),
    "redo": Action(
        "&Redo", lambda c: c.document.redo(), [Keys.Redo, "Ctrl+Y"], "redo",
        Need(lambda d: d.history.canRedo(), "There is nothing to redo."),
    ),
    "cut": Action("Cu&t", clipboard.cut, [Keys.Cut], needs=SOME, on_canvas=True),
    "copy": Action("&Copy", clipboard.copy, [Keys.Copy], needs=SOME, on_canvas=True),
    "paste": Action("&Paste", clipboard.paste, [Keys.Paste]),
    "delete": Action("&Delete", editing.delete, [Keys.Delete, "Backspace"], needs=ANY, on_canvas=True),
    "select_all": Action("Select &All", editing.select_all, [Keys.SelectAll], needs=NODES, on_canvas=True),
    "find": Action("&Find Node…", editing.find_node, [Keys.Find], "find", NODES),
    "add_node": Action("Add &Node", editing.add_node, ["N"], "node", on_canvas=True),
    "rename": Action(
        "Rena&me", lambda c: c.canvas.rename(c.document.selection.nodes[0]), ["F2", "Return"], needs=ONE,
        on_canvas=True,
    ),
    "link": Action("Draw &Arcs from First Selected", editing.link, ["A"], needs=TWO, on_canvas=True),
    "reverse": Action("&Reverse Arc", editing.reverse, ["R"], needs=ARC, on_canvas=True),
    "flip": Action("&Flip Arc Only", editing.flip, ["Shift+R"], needs=ARC, on_canvas=True),
    "clear_evidence": Action(
        "Clear &Evidence", lambda c: c.document.edit("Clear Evidence", network_edits.clear_evidence), ["Ctrl+Shift+E"],
        needs=Need(lambda d: d.project.evidence, "There are no findings."),
    ),
    **{
        f"put_in_{name}": Action(
            f"Put in Set {name}", partial(_put_in_set, name), [name], needs=SOME, on_canvas=True,
        )
        for name in "XYZ"
    },
    "aim": Action("Analyse as &Target", analysis.aim, ["T"], needs=ONE, on_canvas=True),
    "intervene": Action(
        "Set from Outside (&Intervene)", analysis.toggle_intervention, ["D"], needs=ONE, on_canvas=True,
        checked=lambda d: not d.project.intervened.isdisjoint(d.selection.nodes),
    ),
    "unmeasured": Action(
        "&Unmeasured", analysis.toggle_unmeasured, ["U"], needs=SOME, on_canvas=True,
        checked=lambda d: not d.project.unmeasured.isdisjoint(d.selection.nodes),
    ),
    "report": Action("Report as &HTML…", analysis.report, needs=NODES),
    "layout": Action("&Lay Out", editing.lay_out, ["Ctrl+L"], "layout", NODES),
    "align_row": Action("Line Up in a Ro&w", _on_selection("Line Up", card_edits.align, 1), needs=TWO),
    "align_column": Action("Line Up in a &Column", _on_selection("Line Up", card_edits.align, 0), needs=TWO),
    "distribute": Action("Even Out the &Gaps", _on_selection("Even Out Gaps", card_edits.distribute), needs=THREE),
    "zoom_in": Action("Zoom &In", lambda c: c.canvas.set_zoom(c.canvas.zoom * 1.25), [Keys.ZoomIn, "Ctrl+="]),
    "zoom_out": Action("Zoom &Out", lambda c: c.canvas.set_zoom(c.canvas.zoom / 1.25), [Keys.ZoomOut]),
    "actual_size": Action("&Actual Size", lambda c: c.canvas.set_zoom(1), ["Ctrl+Shift+0"]),
    "fit": Action("&Fit", editing.fit, ["Ctrl+0"], "fit", NODES),
    "blanket": Action("Show Only the &Markov Blanket", editing.show_blanket, ["B"], needs=SOME, on_canvas=True),
    "show_all": Action("Show A&ll Nodes", lambda c: c.blanket.show_all(), needs=NODES),
    "compact": Action(
        "&Names Only", lambda c: c.document.edit("Card Style", card_edits.toggle_compact), needs=NODES,
        checked=lambda d: d.project.diagram.compact,
    ),
    **{
        f"show_{tab.key}": Action(tr("{title} Tab", title=tab.title), partial(_show_view, tab), [f"Ctrl+{at}"])
        for at, tab in enumerate(VIEWS, 1)
    },
    **{
        f"show_{tab.key}": Action(
            tr("{title} Panel", title=tab.title), partial(_show_panel, tab), [f"Ctrl+{at}"] * (at < 10),
        )
        for at, tab in enumerate(PANELS, len(VIEWS) + 1)
    },
    "panels": Action("Show or Hide the &Bottom Panel", lambda c: c.workspace.toggle_panels(), ["Ctrl+J"]),
    "system": _theme("system", tr("System Theme")),
    "light": _theme("light", tr("Light Theme")),
    "dark": _theme("dark", tr("Dark Theme")),
    "import": Action("&Import Data…", data.choose_and_import, ["Ctrl+I"], "data"),
    "simulate": Action("&Simulate Data…", data.simulate, needs=NODES),
    "reread": Action("&Reading Options…", data.reread, needs=DATA_FILE),
    "match": Action("&Match to Network…", data.match, needs=BOTH),
    "detach": Action("&Detach Data", data.detach, needs=Need(lambda d: d.project.data, DATA.advice)),
    "learn": Action("&Learn", lambda c: c.workspace.show_panel(LEARNING).learn(), ["Ctrl+R"], "learn", DATA),
    "fit_tables": Action(
        "&Fit Tables", lambda c: c.workspace.show_panel(LEARNING).show_parameters().fit_tables(), ["Ctrl+T"],
        needs=DATA,
    ),
    "add_hidden": Action(
        "Add &Hidden Node", lambda c: c.workspace.show_panel(LEARNING).show_parameters().add_hidden_node(),
        needs=DATA,
    ),
    "require": Action("Re&quire in Searches", partial(editing.mark_arcs, kind="required"), needs=PAIRS),
    "forbid": Action("F&orbid in Searches", partial(editing.mark_arcs, kind="forbidden"), needs=PAIRS),
    "export_data": Action("&Export Prepared Data…", data.export, needs=DATA),
    "export_completed": Action(
        "Export with &Blanks and Hidden Nodes Inferred…", partial(data.export, completed=True), needs=DATA,
    ),
    "manual": Action("&Manual", help.manual, [Keys.HelpContents]),
    "palette": Action("Find a &Command…", keys=["Ctrl+K", "Ctrl+Shift+P"]),
    "shortcuts": Action("&Shortcuts", keys=["Ctrl+/"]),
    "log": Action("Open the &Log", help.log),
    "about": Action("&About BayesDesk", help.about),
}

# fmt: on
