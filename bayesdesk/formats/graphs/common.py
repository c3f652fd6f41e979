"""What the graph writers have in common."""

import re

from bayesdesk.project.diagram.arc_routing import Obstacles
from bayesdesk.project.diagram.diagram import Point
from bayesdesk.project.project import Project
from bayesdesk.text.translation import tr

Written = tuple[str, tuple[str, ...]]  # the text, and notes on what had to be changed
LONGEST_CAPTION = 200  # Graphviz reads no string of over 16,384 bytes, and TeX sets no box that large


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


def captions(project: Project) -> tuple[dict[int, str], tuple[str, ...]]:
    """Each node's title on one line, and notes on those that were cut short."""
    titles = {node.id: one_line(node.title) for node in project.visible}
    cut = {node: title[: LONGEST_CAPTION - 3] + "..." for node, title in titles.items() if len(title) > LONGEST_CAPTION}
    return titles | cut, tuple(
        tr("“{title}…” was cut to {limit} characters.", title=title[:40], limit=LONGEST_CAPTION)
        for title in cut.values()
    )


def centres(project: Project) -> dict[int, Point]:
    """The middle of each card, in the canvas's pixels. Its y runs downwards."""
    cards = Obstacles(project.visible, project.diagram)
    return {node: cards.centre(node) for node in project.visible.nodes}
