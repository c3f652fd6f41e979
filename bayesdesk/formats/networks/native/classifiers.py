"""Saved classifiers in a native file: their counts, from which all else follows."""

import numpy as np

from bayesdesk.engine.classify.attribute_coding import AttributeCoding
from bayesdesk.engine.classify.class_gaussians import ClassGaussians
from bayesdesk.engine.classify.count_classifier import CountClassifier
from bayesdesk.engine.classify.family_counts import FamilyCounts
from bayesdesk.engine.classify.network_classifier import NetworkClassifier
from bayesdesk.engine.classify.pair_counts import PairCounts
from bayesdesk.engine.classify.specification import ClassifierSpec
from bayesdesk.engine.classify.task import ClassificationTask, checked_class
from bayesdesk.engine.model.edits import new_node
from bayesdesk.engine.model.network import Network, topological_order
from bayesdesk.formats.networks.native.arrays import array_record, read_array
from bayesdesk.formats.networks.native.nodes import node_records, read_nodes
from bayesdesk.formats.networks.native.records import (
    ClassifierRecord,
    CountsRecord,
    DesignRecord,
    FittedRecord,
    RecipeRecord,
    VariableRecord,
)
from bayesdesk.project.project import Project
from bayesdesk.project.saved_classifiers import SavedClassifier
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr


def classifier_record(saved: SavedClassifier) -> ClassifierRecord:
    loss = [(*pair, value) for pair, value in saved.loss.items()]
    spec, recipe = DesignRecord.of(saved.spec), RecipeRecord.of(saved.recipe)
    record = ClassifierRecord(saved.target, spec, list(saved.attributes), recipe, loss)
    record.later_names = dict(saved.later_names)
    if isinstance(model := saved.model, CountClassifier):
        record.counts = CountsRecord(
            [VariableRecord(node.name, list(node.states), list(node.cuts)) for node in model.task.network],
            [list(each) for each in model.parents],
            [array_record(model.families.view(line).reshape(-1)) for line in range(len(model.families))],
            None if model.coding.cuts is None else [list(each) for each in model.coding.cuts],
            model.densities.origins.tolist(),
            array_record(model.densities.sums.reshape(-1)),
            None if model.pairs is None else array_record(_short(model.pairs.counts.reshape(-1))),
        )
    elif isinstance(model, NetworkClassifier):
        task = model.task
        nodes = node_records(Project(task.network, locked=frozenset(task.locked)))
        links = {task.network.nodes[node].name: column for node, column in task.links.items()}
        record.network = FittedRecord(nodes, task.class_node.name, model.rows, links, model.is_counted)
    return record


def _short(counts: np.ndarray) -> np.ndarray:
    """Whole numbers are written without a decimal point."""
    return (
        counts.astype(np.int64) if np.array_equal(counts, counts.round()) and counts.max(initial=0) < 2**53 else counts
    )


def read_classifier(name: str, record: ClassifierRecord, content: bytes) -> SavedClassifier:
    loss = {(decision, truth): value for decision, truth, value in record.loss}
    spec, recipe = record.design.live(), record.recipe.live()
    model: CountClassifier | NetworkClassifier | None = None
    try:
        if record.counts:
            model = _counted(spec, record.counts)
        elif record.network:
            part = read_nodes(record.network.nodes, content)
            links = {part.network.node(node).id: column for node, column in record.network.links.items()}
            task = ClassificationTask(
                part.network, checked_class(part.network.node(record.network.target)).id, links, part.locked
            )
            has_counts = all(n.id in part.locked or n.distribution.counts is not None for n in part.network)
            model = NetworkClassifier(spec, task, record.network.rows, record.network.counted and has_counts)
    except (ValueError, IndexError, KeyError):
        raise BayesDeskError(tr("The counts of the classifier “{name}” do not fit its variables.", name=name)) from None
    return SavedClassifier(record.target, spec, tuple(record.attributes), recipe, loss, model, record.later_names)


def _counted(spec: ClassifierSpec, record: CountsRecord) -> CountClassifier:
    task = ClassificationTask(
        Network(new_node(at, v.name, v.states, v.cuts) for at, v in enumerate(record.variables)), 0
    )
    classes = checked_class(task.class_node).size
    coding = AttributeCoding(task, None if record.cuts is None else [tuple(each) for each in record.cuts])
    parents = tuple(map(tuple, record.parents))
    topological_order(dict(enumerate(parents)), str)
    sizes = coding.sizes[1:]
    if len(parents) != len(sizes) or len(record.families) != len(coding.sizes):
        raise ValueError
    shapes = [[], *([*(sizes[p] for p in each), size] for each, size in zip(parents, sizes))]
    given = [read_array(each, [classes, *shape], are_counts=True) for each, shape in zip(record.families, shapes)]
    families = FamilyCounts(coding.sizes, parents)
    for line, counts in enumerate(given):
        families.view(line)[:] = counts
    count = len(coding.gaussian_nodes)
    sums = read_array(record.sums, [3, classes, *[count] * (1 + (spec.kind == "gaussian"))])
    pairs = None
    if spec.kind in ("tan", "aode"):
        cells = sum(sizes) * (sum(sizes) + 1) // 2 * classes
        pairs = PairCounts(sizes, classes, read_array(record.pairs, [cells], are_counts=True))
    densities = ClassGaussians(np.reshape(record.origins, count), sums, spec.unbiased)
    return CountClassifier(spec, task, float(given[0].sum()), coding, families, densities, pairs)
