"""What a project keeps of the Classifiers tab: the class, what mistakes cost, and the classifiers that were saved."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from bayesdesk.engine.classify.specification import ClassifierSpec
from bayesdesk.engine.data.recipe import Recipe
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.model.losses import NamedLosses, loss_matrix
from bayesdesk.lazy import lazy_imports

with lazy_imports():
    from bayesdesk.engine.classify.classifier import Classifier


@dataclass(frozen=True, eq=False)
class SavedClassifier:
    """`recipe` prepares new files as the training data was. A lazy one has no model: it counts the project's data.

    One with a model keeps the names that it was saved with. `later_names` lists, for each of its columns that the
    project has renamed since, the names that it was given in turn.
    """

    target: str
    spec: ClassifierSpec
    attributes: tuple[str, ...]
    recipe: Recipe
    loss: NamedLosses
    model: Classifier | None
    later_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def reading_recipe(self) -> Recipe:
        """For a file that may call a column by any name that it has had."""
        known = self.recipe.columns
        later = [replace(s, heading=name) for s in known for name in self.later_names.get(s.name, ()) if name != s.name]
        return replace(self.recipe, columns=(*known, *later))

    def with_column_name(self, old: str, new: str) -> SavedClassifier:
        """A name that passes from one column to another means the second from then on."""
        if self.model is None:
            target, *attributes = (new if name == old else name for name in (self.target, *self.attributes))
            spec = replace(self.spec, super_parent=new) if self.spec.super_parent == old else self.spec
            return replace(self, target=target, attributes=tuple(attributes), spec=spec)
        owners = {steps.name: steps.name for steps in self.recipe.columns if steps.name not in self.later_names}
        owners |= {names[-1]: own for own, names in self.later_names.items() if names}
        if old not in owners:
            return self
        later = {own: (*(n for n in names[:-1] if n != new), *names[-1:]) for own, names in self.later_names.items()}
        return replace(self, later_names=later | {owners[old]: (*later.get(owners[old], ()), new)})


@dataclass(frozen=True)
class ClassifierWork:
    """The class column, the losses typed for each column that has been the class, and the saved classifiers."""

    target: str = ""
    losses: Mapping[str, NamedLosses] = field(default_factory=dict)
    saved: Mapping[str, SavedClassifier] = field(default_factory=dict)

    def renamed(self, column: str, rename: Callable[[str], str]) -> ClassifierWork:
        """A classifier that has its own counts keeps its own names."""

        def follow(loss: NamedLosses) -> NamedLosses:
            return {(rename(a), rename(b)): v for (a, b), v in loss.items() if a == b or rename(a) != rename(b)}

        losses = {name: follow(loss) if name == column else loss for name, loss in self.losses.items()}
        lazy = {n: replace(s, loss=follow(s.loss)) for n, s in self.saved.items() if s.target == column and not s.model}
        return replace(self, losses=losses, saved={**self.saved, **lazy})

    def with_column_name(self, old: str, new: str) -> ClassifierWork:
        losses = {new if name == old else name: loss for name, loss in self.losses.items()}
        saved = {title: each.with_column_name(old, new) for title, each in self.saved.items()}
        return ClassifierWork(new if self.target == old else self.target, losses, saved)


def matrix_for(classes: Sequence[str], loss: NamedLosses) -> Floats:
    """Losses of classes that the data no longer has are passed over."""
    return loss_matrix(classes, {pair: value for pair, value in loss.items() if set(pair) <= set(classes)})
