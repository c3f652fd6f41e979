"""The examples that ship with BayesDesk."""

from dataclasses import dataclass
from pathlib import Path

from bayesdesk.ui.widgets.theme import RESOURCES


@dataclass(frozen=True)
class Example:
    title: str
    summary: str

    @property
    def path(self) -> Path:
        return Path(str(RESOURCES / "examples" / f"{self.title.lower().replace(' ', '_')}.bayesdesk"))


EXAMPLES = (
    Example("Sprinkler", "Explaining away, in four nodes."),
    Example("Burglary", "Two calls. Was it a burglar?"),
    Example("Asia", "Diagnosis in a chest clinic."),
    Example("Three shapes", "Chain, common parent, collider."),
    Example("Screening", "Deciding when mistakes cost."),
    Example("Treatment", "Seeing against intervening."),
    Example("Outage", "Noisy-OR, and what to check."),
    Example("Greenhouse", "Continuous nodes."),
    Example("Stuck sampler", "Gibbs sampling, and its trap."),
    Example("Watermelons", "Naive and semi-naive Bayes."),
    Example("Commuters", "Learning arcs from data."),
    Example("Shoppers", "Hidden classes, found by EM."),
)
