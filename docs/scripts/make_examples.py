"""Writes the examples that ship with BayesDesk. Run it from the project's root."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

import bayesdesk as bd
from bayesdesk.engine.data.dataset import Categories, Dataset, Numbers
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.progress import silent
from bayesdesk.formats.networks import write_project
from bayesdesk.project.diagram.diagram import Diagram
from bayesdesk.project.diagram.layout import placed
from bayesdesk.project.edits import data_edits
from bayesdesk.project.project import Project
from bayesdesk.project.saved_classifiers import ClassifierWork
from bayesdesk.workflows.import_data import ImportChoices, read_for

FOLDER = Path("resources/bayesdesk_resources/examples")
YES_NO = ("yes", "no")


def yes(*chances: float) -> Floats:
    return np.array([[chance, round(1 - chance, 12)] for chance in chances])


def save(title: str, note: str, nodes: dict[str, tuple], finish: Callable = lambda network: network) -> None:
    """Each node is (states, parents, table, position)."""
    arcs = [(parent, name) for name, node in nodes.items() for parent in node[1]]
    network = bd.build_network(
        {n: node[0] for n, node in nodes.items()}, arcs, {n: node[2] for n, node in nodes.items()}
    )
    diagram = Diagram({network.ids[name]: node[3] for name, node in nodes.items()})
    write(title, note, Project(finish(network), diagram))


def write(title: str, note: str, project: Project) -> None:
    project = replace(project, network=project.network.described(title, note))
    write_project(project, FOLDER / f"{title.lower().replace(' ', '_')}.bayesdesk")


def with_data(data: Dataset, name: str, roles: dict[str, str] | None = None) -> Project:
    """A node for each column, and no arcs."""
    bd.write_data(data, FOLDER / name)
    source = read_for(Project(), FOLDER / name, ImportChoices(roles=roles or {}), silent)
    return placed(data_edits.attach(Project(), source))


save(
    "Sprinkler",
    "The grass is wet. Was it the sprinkler?\n\nClick yes on Wet, and Sprinkler rises. Then click yes on Rain: it "
    "explains the wet grass, and Sprinkler falls again.\n\nFigures from Russell and Norvig, Artificial Intelligence: "
    "A Modern Approach.",
    {
        "Cloudy": (YES_NO, [], yes(0.5), (0, 0)),
        "Sprinkler": (YES_NO, ["Cloudy"], yes(0.1, 0.5), (-190, 115)),
        "Rain": (YES_NO, ["Cloudy"], yes(0.8, 0.2), (190, 115)),
        "Wet": (YES_NO, ["Sprinkler", "Rain"], yes(0.99, 0.9, 0.9, 0), (0, 230)),
    },
)
save(
    "Burglary",
    "John and Mary call when they think they hear the alarm.\n\nClick yes on both: a burglary is still less likely "
    "than not. Then click yes on Earthquake, which explains the alarm away.\n\nAfter Pearl (1988), "
    "with the figures of Russell and Norvig, "
    "Artificial Intelligence: A Modern Approach.",
    {
        "Burglary": (YES_NO, [], yes(0.001), (-170, 0)),
        "Earthquake": (YES_NO, [], yes(0.002), (170, 0)),
        "Alarm": (YES_NO, ["Burglary", "Earthquake"], yes(0.95, 0.94, 0.29, 0.001), (0, 120)),
        "John": (YES_NO, ["Alarm"], yes(0.9, 0.05), (-170, 240)),
        "Mary": (YES_NO, ["Alarm"], yes(0.7, 0.01), (170, 240)),
    },
)
save(
    "Asia",
    "A patient is short of breath. Is it tuberculosis, lung cancer or bronchitis?\n\nObserve Dyspnoea and an abnormal "
    "X-ray: cancer leads. Add a visit to Asia, and tuberculosis nearly catches up.\n\n"
    "A made-up clinic, from Lauritzen and Spiegelhalter (1988).",
    {
        "Visit to Asia": (YES_NO, [], yes(0.01), (-420, 0)),
        "Smoker": (YES_NO, [], yes(0.5), (220, 0)),
        "Tuberculosis": (YES_NO, ["Visit to Asia"], yes(0.05, 0.01), (-210, 0)),
        "Lung cancer": (YES_NO, ["Smoker"], yes(0.1, 0.01), (5, 0)),
        "Bronchitis": (YES_NO, ["Smoker"], yes(0.6, 0.3), (220, 130)),
        "TB or cancer": (YES_NO, ["Tuberculosis", "Lung cancer"], yes(1, 1, 1, 0), (-102, 130)),
        "X-ray": (("abnormal", "normal"), ["TB or cancer"], yes(0.98, 0.05), (-250, 260)),
        "Dyspnoea": (YES_NO, ["TB or cancer", "Bronchitis"], yes(0.9, 0.7, 0.8, 0.1), (60, 260)),
    },
)
save(
    "Greenhouse",
    "Two sensors report on a greenhouse whose vent may be stuck.\n\nClick the curve on Sensor A and type 34. Then "
    "click the one on Outside and type 27: a hot day explains the reading.\n\nThe figures are made up.",
    {
        "Vent": (("working", "stuck"), [], yes(0.85), (-170, 0)),
        "Outside": ((), [], [18, 25], (170, 0)),
        "Inside": ((), ["Vent", "Outside"], [[6, 0.9, 2], [19, 0.9, 4]], (0, 130)),
        "Sensor A": ((), ["Inside"], [0, 1, 0.5], (-200, 250)),
        "Sensor B": ((), ["Inside"], [1, 1, 4], (200, 250)),
    },
)

save(
    "Three shapes",
    "Three nodes in a line can be joined in three ways.\n\nIn each, click yes and then no on one end, and watch the "
    "other. Now observe the middle node, and try again: it blocks the chain and the common parent, and opens the "
    "collider.\n\nTo read why, select one end and press X, then the other and press Y. The figures are made up.",
    {
        "Fire": (YES_NO, [], yes(0.1), (-420, 0)),
        "Smoke": (YES_NO, ["Fire"], yes(0.9, 0.1), (-420, 115)),
        "Alarm": (YES_NO, ["Smoke"], yes(0.9, 0.05), (-420, 230)),
        "Summer": (YES_NO, [], yes(0.25), (-100, 40)),
        "Ice cream": (YES_NO, ["Summer"], yes(0.7, 0.15), (-190, 190)),
        "Sunburn": (YES_NO, ["Summer"], yes(0.4, 0.02), (-10, 190)),
        "Talent": (YES_NO, [], yes(0.2), (220, 40)),
        "Luck": (YES_NO, [], yes(0.3), (400, 40)),
        "Fame": (YES_NO, ["Talent", "Luck"], yes(0.95, 0.6, 0.5, 0.02), (310, 190)),
    },
)
save(
    "Screening",
    "Missing this disease costs 20, and a false alarm 1.\n\nObserve a positive quick test: the disease is still "
    "unlikely, yet the best decision changes. Select Disease to edit the losses.\n\nIn Analysis, What next says which "
    "test is worth most. The figures are made up.",
    {
        "Risk group": (YES_NO, [], yes(0.15), (-300, 0)),
        "Disease": (YES_NO, ["Risk group"], yes(0.08, 0.01), (0, 0)),
        "Quick test": (("positive", "negative"), ["Disease"], yes(0.85, 0.1), (300, 0)),
        "Scan": (("positive", "negative"), ["Disease"], yes(0.97, 0.02), (300, 130)),
        "Symptom": (YES_NO, ["Disease"], yes(0.5, 0.2), (-300, 130)),
    },
    lambda network: bd.with_loss(network, "Disease", {("no", "yes"): 20}),
)
save(
    "Treatment",
    "The drug is given mostly to severe cases.\n\nClick yes on Drug, and death is likelier. Now Ctrl-click yes, to "
    "give it to everyone: death is less likely.\n\nSelect Death, press T, and open What if to see what must be "
    "adjusted for. The figures are made up.",
    {
        "Severity": (("severe", "mild"), [], yes(0.5), (0, 0)),
        "Drug": (YES_NO, ["Severity"], yes(0.8, 0.2), (-190, 150)),
        "Death": (YES_NO, ["Severity", "Drug"], yes(0.4, 0.5, 0.05, 0.1), (190, 150)),
    },
)
_CAUSES = {"Storm": (0.05, 0.3), "Bad update": (0.1, 0.2), "Disk fault": (0.02, 0.7), "Overload": (0.08, 0.4)}
save(
    "Outage",
    "Each cause can bring the service down by itself. Select Outage: its noisy-OR takes 5 numbers, not 16.\n\nObserve "
    "an outage, select a cause and press T. The Analysis panel then shows why, what to check next, and which numbers "
    "matter most. The figures are made up.",
    {
        **{name: (YES_NO, [], yes(each[0]), (200 * at - 300, 0)) for at, (name, each) in enumerate(_CAUSES.items())},
        "Outage": (YES_NO, [], yes(0.5), (0, 190)),
        "Flooding": (YES_NO, ["Storm"], yes(0.4, 0.01), (-300, 190)),
        "Slow pages": (YES_NO, ["Overload"], yes(0.9, 0.1), (300, 190)),
    },
    lambda network: bd.with_noisy_max(network, "Outage", {name: each[1] for name, each in _CAUSES.items()}, 0.01),
)
save(
    "Stuck sampler",
    "The lamp copies the switch exactly.\n\nOpen Sampling, choose One at a time, and press Run. Neither can "
    "change without the other, so each chain stays where it began. The Blocked sampler redraws them together, and "
    "finds 0.3.\n\nThe figures are made up.",
    {
        "Switch": (("on", "off"), [], yes(0.3), (-230, 0)),
        "Lamp": (("on", "off"), ["Switch"], yes(1, 0), (0, 0)),
        "Moths": (YES_NO, ["Lamp"], yes(0.7, 0.1), (230, 0)),
    },
)

_BASKETS = {
    "Nappies": (0.8, 0.05, 0.05), "Fruit": (0.8, 0.2, 0.75), "Pizza": (0.4, 0.85, 0.1),
    "Beer": (0.2, 0.8, 0.15), "Flowers": (0.1, 0.05, 0.65), "Tea": (0.3, 0.1, 0.85),
}  # fmt: skip
shoppers = bd.build_network(
    {"Kind": ["a", "b", "c"], **dict.fromkeys(_BASKETS, YES_NO)},
    [("Kind", name) for name in _BASKETS],
    {"Kind": [0.35, 0.35, 0.3], **{name: yes(*chances) for name, chances in _BASKETS.items()}},
)
write(
    "Shoppers",
    "What 1,000 shoppers bought. How many kinds of shopper are there?\n\nIn Learning, open Tables and press Add hidden "
    "node. Fit tables runs EM from several starts, and Compare by BIC chooses the number of kinds.\n\nThe data is "
    "simulated.",
    with_data(Dataset(list(bd.simulate(shoppers, 1000, seed=1).columns.values())[1:], 1000), "shoppers.csv"),
)

# Simulated from a made-up network, with the tables in the order of the arcs.
commuters = bd.build_network(
    {
        "Weather": ["dry", "rain"], "Distance": ["far", "near"], "Rush hour": YES_NO, "Mode": ["bike", "bus", "car"],
        "Traffic": ["heavy", "light"], "Late": YES_NO, "Mood": ["good", "poor"], "Minutes": [],
    },
    [
        ("Weather", "Mode"), ("Distance", "Mode"), ("Weather", "Traffic"), ("Rush hour", "Traffic"), ("Mode", "Late"),
        ("Traffic", "Late"), ("Late", "Mood"), ("Distance", "Minutes"),
    ],
    {
        "Weather": yes(0.65), "Distance": yes(0.45), "Rush hour": yes(0.6), "Traffic": yes(0.55, 0.1, 0.9, 0.35),
        "Mode": [[0.1, 0.45, 0.45], [0.7, 0.2, 0.1], [0.02, 0.28, 0.7], [0.2, 0.55, 0.25]],
        "Late": yes(0.08, 0.06, 0.65, 0.2, 0.45, 0.05), "Mood": yes(0.3, 0.8), "Minutes": [[42, 64], [20, 25]],
    },
)  # fmt: skip
columns = bd.simulate(commuters, 2000, seed=1).columns.values()
rounded = [replace(each, values=each.values.round()) if isinstance(each, Numbers) else each for each in columns]
write(
    "Commuters",
    "2,000 trips to work, and no arcs yet.\n\nPress Learn to search for them, and drag the slider to replay the "
    "search. Under Confidence, Resample shows which arcs the data really supports.\n\nThe data is simulated.",
    with_data(Dataset(rounded, 2000), "commuters.csv"),
)

# Table 4.3 of Zhou Zhihua's Machine Learning (2016), in our own English. A digit is the position of a value.
_TRAITS = {
    "Colour": (("green", "dark", "light"), "01102011102202120"),
    "Root": (("curly", "slightly curly", "straight"), "00000111122011100"),
    "Sound": (("muffled", "dull", "crisp"), "01010000122001001"),
    "Texture": (("clear", "slightly blurry", "blurry"), "00000010102211021"),
    "Navel": (("hollow", "slightly hollow", "flat"), "00000111122200121"),
    "Surface": (("hard", "soft"), "00000110010100100"),
    "Ripe": (YES_NO, "00000000111111111"),
}
_MEASURES = {
    "Density": "697 774 634 608 556 403 481 437 666 243 245 343 639 657 360 593 719",
    "Sugar": "460 376 264 318 215 237 149 211 091 267 057 099 161 198 370 042 103",
}
*traits, ripe = (Categories(n, states, np.array(list(codes), np.int8)) for n, (states, codes) in _TRAITS.items())
measures = [Numbers(name, np.array(values.split(), float) / 1000) for name, values in _MEASURES.items()]
melons = with_data(Dataset([*traits, *measures, ripe], 17), "watermelons.csv", dict.fromkeys(_MEASURES, "gaussian"))
naive = bd.fit_classifier(melons.dataset, "Ripe").network()
places = {node: (220 * ((node - 1) % 4) - 330, 270 * (node > 4)) for node in range(1, 9)} | {0: (0, 145)}
write(
    "Watermelons",
    "Naive Bayes for 17 watermelons. Which are ripe?\n\nOpen the Classifiers tab and press Run. Under One row, follow "
    "the arithmetic for row 1, and see what Laplace, under Options, changes. To see TAN with every column, set "
    "Ranges to 2 and open it on the canvas.\n\nData from "
    "Zhou Zhihua, Machine Learning (2016), table 4.3.",
    Project(naive, Diagram(places), data=melons.data, bench=ClassifierWork("Ripe")),
)
