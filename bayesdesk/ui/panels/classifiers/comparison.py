"""What the Classifiers tab asks the engine. These functions run on a job's thread."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.progress import Progress, Stopped
from bayesdesk.lazy import lazy_imports
from bayesdesk.project.candidate import Candidate
from bayesdesk.project.project import Project

with lazy_imports():
    from bayesdesk.engine.classify.evaluation import Evaluation
    from bayesdesk.engine.classify.validation import Trial
    from bayesdesk.formats.data.scoring import read_like


@dataclass(frozen=True)
class Testing:
    data: Dataset
    target: str
    folds: int
    seed: int
    file: Path | None


@dataclass(frozen=True, eq=False)
class Comparison:
    """`results` holds an evaluation for each model, or why there is none. `rows` is the data that was tested on."""

    testing: Testing
    rows: Dataset
    baseline: Evaluation
    results: dict[Candidate, Evaluation | str] = field(default_factory=dict)

    def under(self, loss: Floats) -> Comparison:
        """With every figure worked out, so that showing them takes no time."""
        results = {
            model: r if isinstance(r, str) else r.with_loss(loss).prepared() for model, r in self.results.items()
        }
        return replace(self, baseline=self.baseline.with_loss(loss).prepared(), results=results)


def compare(project: Project, testing: Testing, models: list[Candidate], progress: Progress) -> Comparison:
    """Stop keeps the models that are done. One that fails does not hold up the others."""
    assert project.data
    test = read_like(testing.file, project.data.pinned_recipe, progress).dataset if testing.file else None
    trial = Trial(testing.data, testing.target, testing.folds, testing.seed, test)
    comparison = Comparison(testing, test or testing.data, trial.baseline())
    with suppress(Stopped):
        for model in models:
            try:
                comparison.results[model] = trial.evaluate(model.design, model.frame(), progress)
            except BayesDeskError as error:
                comparison.results[model] = str(error)
    return comparison
