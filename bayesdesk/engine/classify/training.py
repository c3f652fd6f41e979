"""Fits a classifier of any kind, at once or lazily."""

from dataclasses import dataclass, replace

import numpy as np

from bayesdesk.engine.arguments import public
from bayesdesk.engine.classify.calculation import Line
from bayesdesk.engine.classify.classifier import Classifier
from bayesdesk.engine.classify.count_classifier import Counted
from bayesdesk.engine.classify.network_classifier import NetworkClassifier
from bayesdesk.engine.classify.pair_counts import PairCounts
from bayesdesk.engine.classify.specification import Design
from bayesdesk.engine.classify.task import Frame
from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.engine.data.matching import Cases
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.progress import Progress, silent


def train(
    design: Design, frame: Frame, cases: Cases, progress: Progress, pairs: PairCounts | None = None
) -> Classifier:
    """A classifier fitted to these cases, each of which must have its class."""
    if design.kind == "network":
        return NetworkClassifier.fit(design, frame, cases, progress)
    return Counted.fit(design, frame, cases, progress, pairs)


def train_on(design: Design, frame: Frame, data: Dataset, progress: Progress) -> Classifier:
    cases = frame.read(data)
    return train(design, frame, cases.take(frame.labelled_rows(cases)), progress)


@dataclass(frozen=True, eq=False, repr=False)
class Lazy(Classifier):
    """Keeps the rows and counts them when it is asked, so that its ranges and parents follow the data too."""

    design: Design
    frame: Frame
    rows: float
    cases: Cases

    @public
    def updated(self, data: Dataset, *, progress: Progress = silent) -> "Lazy":
        frame = self.frame.widened(data)
        old, new = self.cases, frame.read(data)
        new = new.take(frame.labelled_rows(new))
        weights = np.concatenate([np.ones(len(each)) if each.weights is None else each.weights for each in (old, new)])
        codes, numbers = np.hstack([old.codes, new.codes]), np.hstack([old.numbers, new.numbers])
        tallies = all(each.tallies or each.weights is None for each in (old, new))
        cases = replace(old, codes=codes, numbers=numbers, weights=weights, tallies=tallies)
        return Lazy(self.design, frame, self.rows + new.total, cases)

    def log_joint(self, cases: Cases, progress: Progress) -> Floats:
        return train(self.design, self.frame, self.cases, progress).log_joint(cases, progress)

    def calculation(self, case: Cases) -> list[Line]:
        return train(self.design, self.frame, self.cases, silent).calculation(case)

    @public
    def network(self, super_parent: str | None = None) -> Network:
        return train(self.design, self.frame, self.cases, silent).network(super_parent)
