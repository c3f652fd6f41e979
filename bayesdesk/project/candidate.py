"""A classifier that could be fitted to a project's data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bayesdesk.engine.classify.design import Design
from bayesdesk.engine.classify.task import Frame, data_frame, network_frame
from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.progress import Progress
from bayesdesk.project.project import Project
from bayesdesk.text.translation import tr

if TYPE_CHECKING:
    from bayesdesk.engine.classify.classifier import Classifier


@dataclass(frozen=True)
class Candidate:
    """All that a fitted classifier depends on. Two that are equal give the same answers."""

    design: Design
    data: Dataset
    target: str
    attributes: tuple[str, ...]
    canvas: tuple | None  # the network, its links and its locks

    @classmethod
    def of(cls, project: Project, design: Design, target: str, attributes: Sequence[str]) -> Candidate:
        if not project.data or project.dataset is None:
            raise BayesDeskError(tr("This classifier answers from the project's data, which is not loaded."))
        canvas = (project.network, tuple(project.data.links.items()), project.locked)
        return cls(design, project.dataset, target, tuple(attributes), canvas if design.kind == "network" else None)

    def frame(self) -> Frame:
        if self.canvas is None:
            return data_frame(self.data, self.target, self.attributes)
        network, links, locked = self.canvas
        return network_frame(network, self.data, self.target, dict(links), locked, self.attributes)

    def fit(self, progress: Progress) -> Classifier:
        from bayesdesk.engine.classify.training import train_on

        return train_on(self.design, self.frame(), self.data, progress)
