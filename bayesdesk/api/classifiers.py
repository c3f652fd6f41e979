"""Fitting and validating Bayes classifiers."""

from collections.abc import Sequence
from typing import Any

from bayesdesk.engine.arguments import public
from bayesdesk.engine.classify.classifier import Classifier, Loss
from bayesdesk.engine.classify.design import Design
from bayesdesk.engine.classify.evaluation import Evaluation
from bayesdesk.engine.classify.task import Frame, data_frame, network_frame
from bayesdesk.engine.classify.training import Lazy, train_on
from bayesdesk.engine.classify.validation import Trial
from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.losses import loss_matrix
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.progress import Progress, silent


@public
def cross_validate(
    data: Dataset, target: str, kind: str = "naive", folds: int = 10, seed: int = 0, *, test: Dataset | None = None,
    loss: Loss = None, attributes: Sequence[str] | None = None, network: Network | None = None,
    progress: Progress = silent, **options: Any,
) -> Evaluation:  # fmt: skip
    """How a classifier does on stratified folds, or trained on `data` and tested on `test`."""
    design, trial = Design.named(kind, options), Trial(data, target, folds, seed, test)
    matrix = loss_matrix(trial.tested.classes, loss)
    return trial.evaluate(design, named_frame(data, target, design, attributes, network), progress).with_loss(matrix)


def named_frame(
    data: Dataset, target: str, design: Design, attributes: Sequence[str] | None, network: Network | None
) -> Frame:
    if (design.kind == "network") != (network is not None):
        raise BayesDeskError("The kind “network” needs a network, and no other kind takes one.")
    if network is None:
        return data_frame(data, target, attributes)
    return network_frame(network, data, target, attributes=attributes)


@public
def fit_classifier(
    data: Dataset, target: str, kind: str = "naive", *, attributes: Sequence[str] | None = None,
    network: Network | None = None, lazy: bool = False, progress: Progress = silent, **options: Any,
) -> Classifier:  # fmt: skip
    """A classifier of the column `target` from the others, or from `attributes`. The options are those of Design."""
    design = Design.named(kind, options)
    frame = named_frame(data, target, design, attributes, network)
    if not lazy:
        return train_on(design, frame, data, progress)
    cases = frame.read(data)
    cases = cases.take(frame.labelled_rows(cases))
    return Lazy(design, frame, cases.total, cases)
