"""What a search method is given."""

from dataclasses import dataclass, field

import numpy as np

from bayesdesk.engine.learning.structure.problem import Problem
from bayesdesk.engine.learning.structure.scores.family_cache import Scorer, total_score
from bayesdesk.engine.learning.structure.trail import Trail
from bayesdesk.engine.model.arrays import Flags
from bayesdesk.engine.progress import Progress, Update

SLICE_WORK = 3e7  # between two looks at Stop


@dataclass
class Run:
    """A method leaves its result as the trail's last graph. `deadline` is by time.monotonic, if more time was given."""

    problem: Problem
    generator: np.random.Generator
    progress: Progress
    deadline: float | None = None
    trail: Trail = field(default_factory=Trail)
    optimal: bool = False

    def __post_init__(self) -> None:
        self.scorer: Scorer = self.problem.scorer()

    def report(self, text: str, fraction: float | None = None) -> None:
        self.progress(Update(text, fraction, self.trail))

    def reach(self, arcs: Flags) -> None:
        self.trail.reach(self.problem.arcs_of(arcs), total_score(self.scorer, arcs))
