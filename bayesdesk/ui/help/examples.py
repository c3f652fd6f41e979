"""The examples that ship with BayesDesk."""

from dataclasses import dataclass
from pathlib import Path

from bayesdesk.text.translation import tr
from bayesdesk.ui.widgets.theme import RESOURCES


@dataclass(frozen=True)
class Example:
    key: str
    title: str
    summary: str

    @property
    def path(self) -> Path:
        return Path(str(RESOURCES / "examples" / f"{self.key}.bayesdesk"))


EXAMPLES = (
    Example("sprinkler", tr("Sprinkler"), tr("Explaining away, in four nodes.")),
    Example("burglary", tr("Burglary"), tr("Two calls. Was it a burglar?")),
    Example("asia", tr("Asia"), tr("Diagnosis in a chest clinic.")),
    Example("three_shapes", tr("Three shapes"), tr("Chain, common parent, collider.")),
    Example("screening", tr("Screening"), tr("Deciding when mistakes cost.")),
    Example("treatment", tr("Treatment"), tr("Seeing against intervening.")),
    Example("outage", tr("Outage"), tr("Noisy-OR, and what to check.")),
    Example("greenhouse", tr("Greenhouse"), tr("Continuous nodes.")),
    Example("stuck_sampler", tr("Stuck sampler"), tr("Gibbs sampling, and its trap.")),
    Example("watermelons", tr("Watermelons"), tr("Naive and semi-naive Bayes.")),
    Example("commuters", tr("Commuters"), tr("Learning arcs from data.")),
    Example("shoppers", tr("Shoppers"), tr("Hidden classes, found by EM.")),
)
