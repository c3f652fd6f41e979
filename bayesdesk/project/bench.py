"""What a project keeps of the classifier bench: the class, what mistakes cost, and the classifiers that were saved."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from bayesdesk.engine.classify.design import Design
from bayesdesk.engine.data.recipe import Recipe
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.model.losses import NamedLosses, loss_matrix

if TYPE_CHECKING:
    from bayesdesk.engine.classify.classifier import Classifier


@dataclass(frozen=True, eq=False)
class Saved:
    """`recipe` prepares new files as the training data was. A lazy one has no model: it counts the project's data."""

    target: str
    design: Design
    attributes: tuple[str, ...]
    recipe: Recipe
    loss: NamedLosses
    model: Classifier | None


@dataclass(frozen=True)
class Bench:
    """`losses` are by class column, so that trying another class loses none."""

    target: str = ""
    losses: Mapping[str, NamedLosses] = field(default_factory=dict)
    saved: Mapping[str, Saved] = field(default_factory=dict)

    def renamed(self, column: str, rename: Callable[[str], str]) -> Bench:
        """A classifier that has its own counts keeps its own names."""

        def follow(loss: NamedLosses) -> NamedLosses:
            return {(rename(a), rename(b)): v for (a, b), v in loss.items() if a == b or rename(a) != rename(b)}

        losses = {name: follow(loss) if name == column else loss for name, loss in self.losses.items()}
        lazy = {n: replace(s, loss=follow(s.loss)) for n, s in self.saved.items() if s.target == column and not s.model}
        return replace(self, losses=losses, saved={**self.saved, **lazy})

    def with_column_name(self, old: str, new: str) -> Bench:
        """A classifier that has its own counts keeps the old name, and takes the new one for it in a file."""

        def follow(name: str) -> str:
            return new if name == old else name

        def followed(saved: Saved) -> Saved:
            if saved.model:
                steps = (
                    replace(s, heading=new * (new != s.name)) if (s.heading or s.name) == old else s
                    for s in saved.recipe.columns
                )
                return replace(saved, recipe=replace(saved.recipe, columns=tuple(steps)))
            parent = saved.design.super_parent
            design = replace(saved.design, super_parent=parent and follow(parent))
            return replace(
                saved, target=follow(saved.target), attributes=tuple(map(follow, saved.attributes)), design=design
            )

        losses = {follow(name): loss for name, loss in self.losses.items()}
        return Bench(follow(self.target), losses, {title: followed(saved) for title, saved in self.saved.items()})


def matrix_for(classes: Sequence[str], loss: NamedLosses) -> Floats:
    """Losses of classes that the data no longer has are passed over."""
    return loss_matrix(classes, {pair: value for pair, value in loss.items() if set(pair) <= set(classes)})
