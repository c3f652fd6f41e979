"""The commands and their options."""

import argparse
from pathlib import Path
from typing import Any

from bayesdesk.engine.classify.kinds import KINDS
from bayesdesk.engine.learning.score_names import DEFAULT_SCORE, SCORES
from bayesdesk.engine.learning.search.method_names import DEFAULT_SIGNIFICANCE, METHODS

# Each command is the function of its name in this module.
COMMANDS = {
    "query": "commands", "learn": "learning", "classify": "classifying", "simulate": "commands", "convert": "commands",
}  # fmt: skip
_MANY: dict[str, Any] = {"action": "append", "default": []}


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # slow to import

        print(f"BayesDesk {version('bayesdesk')}")
        parser.exit()


def parser() -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(
        prog="bayesdesk",
        usage="bayesdesk [FILE ...]\n       bayesdesk COMMAND ...",
        description="Opens the window, with any network or data files given. The commands need no display.",
    )
    made.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = made.add_subparsers(dest="command", required=True, metavar="COMMAND", prog="bayesdesk")

    def command(name: str, summary: str, seeded: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        sub.add_argument("--json", action="store_true", help="print the result as JSON")
        if seeded:
            sub.add_argument("--seed", type=int, default=0, help="one seed gives one result (default: 0)")
        return sub

    _query(command("query", "print posteriors, given evidence"))
    _learn(command("learn", "learn a network from a data file"))
    _classify(command("classify", "compare classifiers on a data file, or apply one to another"))

    simulate = command("simulate", "write random cases from a network")
    simulate.add_argument("network", type=Path)
    simulate.add_argument("-n", "--rows", type=int, default=1000, help="default: 1000")
    simulate.add_argument("-o", "--output", type=Path, required=True, help="the CSV file to write")

    convert = command("convert", "write a network in another format", seeded=False)
    convert.add_argument("input", type=Path)
    convert.add_argument("output", type=Path)
    return made


def _query(query: argparse.ArgumentParser) -> None:
    query.add_argument("network", type=Path)
    query.add_argument("-e", "--evidence", metavar="NODE=STATE", help="observe; NODE!=STATE rules out", **_MANY)
    query.add_argument("--do", metavar="NODE=STATE", help="intervene", **_MANY)
    query.add_argument("-l", "--likelihood", metavar="NODE=W1,W2", help="weigh each state", **_MANY)
    query.add_argument("-t", "--target", metavar="NODE", help="print only this node", **_MANY)
    query.add_argument(
        "--method", choices=["auto", "exact", "gibbs"], default="auto", help="auto samples only if it must"
    )
    query.add_argument("--seconds", type=float, help="with gibbs: how long to sample")
    query.add_argument("--sweeps", type=int, help="with gibbs: how many sweeps, over all chains")
    query.add_argument("--one-at-a-time", action="store_true", help="with gibbs: the textbook sampler, without blocks")


def _learn(learn: argparse.ArgumentParser) -> None:
    learn.add_argument("data", type=Path)
    learn.add_argument("-o", "--output", type=Path, required=True, help="the network file to write")
    learn.add_argument("--network", type=Path, help="keep this network's arcs, and fit only its tables")
    searching = learn.add_argument_group("searching for arcs")
    searching.add_argument("--method", help=f"{', '.join(METHODS)} (default: auto, or hill-climb with --bootstrap)")
    searching.add_argument("--score", default=DEFAULT_SCORE, help=f"{', '.join(SCORES)} (default: {DEFAULT_SCORE})")
    searching.add_argument(
        "--penalty", type=float, help="score by likelihood with this penalty for each free parameter"
    )
    searching.add_argument("--seconds", type=float, help="let auto search for this long")
    searching.add_argument(
        "--significance", type=float, metavar="ALPHA", help=f"of pc's tests (default: {DEFAULT_SIGNIFICANCE})"
    )
    searching.add_argument("--require", nargs=2, metavar=("PARENT", "CHILD"), **_MANY)
    searching.add_argument("--forbid", nargs=2, metavar=("PARENT", "CHILD"), **_MANY)
    searching.add_argument(
        "--tier", nargs="+", metavar="NODE", help="the next tier; no arc points to an earlier one", **_MANY
    )
    searching.add_argument("--max-parents", type=int)
    searching.add_argument("--start", type=Path, metavar="NETWORK", help="start from this network's arcs")
    searching.add_argument("--bootstrap", type=int, metavar="N", help="average the arcs found in N resamples")
    searching.add_argument("--threshold", type=float, default=0.5, help="the share of resamples that an arc needs")
    searching.add_argument("--cluster", metavar="ADDRESS", help="send the data to this Dask scheduler to resample")
    learn.add_argument("--prior", type=float, help="1 is Laplace, 0 maximum likelihood (default: adaptive)")
    learn.add_argument("--prior-kind", help="cell (default with --prior), bdeu, or present with --network")
    learn.add_argument("--restarts", type=int, help="starts of EM, if there are blanks or hidden nodes")
    _reading(learn)


def _classify(classify: argparse.ArgumentParser) -> None:
    classify.add_argument("data", type=Path, help="the training data, or a project with a saved classifier")
    classify.add_argument("-c", "--class", dest="target", metavar="COLUMN", help="the column to predict")
    classify.add_argument("-k", "--kind", help=", ".join(KINDS), **_MANY)
    classify.add_argument("--attribute", metavar="COLUMN", help="use only these columns", **_MANY)
    classify.add_argument("--loss", nargs=3, metavar=("DECISION", "TRUTH", "LOSS"), help="default: 0 or 1", **_MANY)
    classify.add_argument("--folds", type=int, default=10, help="default: 10")
    classify.add_argument("--test", type=Path, metavar="FILE", help="test on this file, not on folds")
    classify.add_argument("--apply", type=Path, metavar="FILE", help="classify the rows of this file")
    classify.add_argument("-o", "--output", type=Path, help="with --apply: the CSV file to write")
    classify.add_argument("--saved", metavar="NAME", help="which of a project's classifiers to apply")
    models = classify.add_argument_group("the models")
    models.add_argument("--laplace", type=float, default=1.0, help="added to every count (default: 1)")
    models.add_argument("--unbiased", action="store_true", help="divide a variance by the count less one")
    models.add_argument("--ranges", action="store_true", help="naive Bayes cuts numbers into ranges too")
    models.add_argument("--bins", type=int, help="cut into this many equally full ranges, not by the class")
    models.add_argument("--super-parent", metavar="COLUMN", help="of spode (default: by cross-validation)")
    models.add_argument("--threshold", type=float, default=1.0, help="m' of aode (default: 1)")
    models.add_argument("--parents", dest="k", type=int, default=2, help="k of kdb (default: 2)")
    models.add_argument("--network", type=Path, help="the network of the kind network")
    _reading(classify)


def _reading(command: argparse.ArgumentParser) -> None:
    reading = command.add_argument_group("reading the data (worked out from the file unless given)")
    reading.add_argument("--encoding")
    reading.add_argument("--separator", help="a character, tab, space, or aligned for two or more spaces")
    reading.add_argument("--first-row", type=int, metavar="LINE", help="the line on which the table starts")
    reading.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether that line holds names")
    reading.add_argument("--header-rows", type=int, metavar="N", help="how many rows the header has")
    reading.add_argument("--one-table", action="store_true", help="take no line for the start of a second table")
    reading.add_argument("--sheet")
    reading.add_argument("--skip-bad-lines", action="store_true", help="leave out lines with too few or many values")
    reading.add_argument("--missing", metavar="WORD", help="a further word for a missing value", **_MANY)
    reading.add_argument(
        "--no-guess-missing", dest="guess_missing", action="store_false", help="NA, ?, -99 and the like are values"
    )
    reading.add_argument("--cuts", metavar="COLUMN=POINTS", help="cut a column of numbers, as in 'age=30 45'", **_MANY)
    reading.add_argument(
        "--role", metavar="COLUMN=ROLE", help="category, ranges, gaussian, weight, tally or ignored", **_MANY
    )
