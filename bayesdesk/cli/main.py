"""Opens the window, or runs a subcommand without a display."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from bayesdesk.cli.terminal import printable, progress_line
from bayesdesk.engine.errors import BayesDeskError

COMMANDS = {"query": "commands", "learn": "learning", "simulate": "commands", "convert": "commands"}


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0] not in COMMANDS and not words[0].startswith("-")):
        if missing := [word for word in words if not Path(word).exists()]:
            _parser().error(f"“{missing[0]}” is neither a file nor one of the commands {', '.join(COMMANDS)}")
        from bayesdesk.ui.system_libraries import obstacle

        if problem := obstacle():
            print(f"bayesdesk: {problem}", file=sys.stderr)
            return 1
        from bayesdesk.ui.app import run

        return run([Path(word) for word in words])
    options = _parser().parse_args(words)
    try:
        with progress_line() as progress:
            result, text = resolve_name(f"bayesdesk.cli.{COMMANDS[options.command]}:{options.command}")(
                options, progress
            )
        print(json.dumps(result, allow_nan=False) if options.json else printable(text), flush=True)
    except BayesDeskError as error:
        if options.json:
            print(json.dumps({"error": str(error)}))
        print(f"bayesdesk: {printable(str(error))}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # slow to import

        print(f"BayesDesk {version('bayesdesk')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bayesdesk",
        usage="bayesdesk [FILE ...]\n       bayesdesk COMMAND ...",
        description="Opens the window, with any network or data files given. The commands need no display.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND", prog="bayesdesk")

    def command(name: str, summary: str, seeded: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        sub.add_argument("--json", action="store_true", help="print the result as JSON")
        if seeded:
            sub.add_argument("--seed", type=int, default=0, help="one seed gives one result (default: 0)")
        return sub

    query = command("query", "print posteriors, given evidence")
    query.add_argument("network", type=Path)
    many: dict[str, Any] = {"action": "append", "default": []}
    query.add_argument("-e", "--evidence", metavar="NODE=STATE", help="observe; NODE!=STATE rules out", **many)
    query.add_argument("-l", "--likelihood", metavar="NODE=W1,W2", help="weigh each state", **many)
    query.add_argument("-t", "--target", metavar="NODE", help="print only this node", **many)
    query.add_argument(
        "--method", choices=["auto", "exact", "gibbs"], default="auto", help="auto samples only if it must"
    )
    query.add_argument("--seconds", type=float, help="with gibbs: how long to sample")
    query.add_argument("--sweeps", type=int, help="with gibbs: how many sweeps, over all chains")
    query.add_argument("--one-at-a-time", action="store_true", help="with gibbs: the textbook sampler, without blocks")

    learn = command("learn", "learn a network from a data file")
    learn.add_argument("data", type=Path)
    learn.add_argument("-o", "--output", type=Path, required=True, help="the network file to write")
    learn.add_argument("--network", type=Path, help="keep this network's arcs, and fit only its tables")
    searching = learn.add_argument_group("searching for arcs")
    searching.add_argument(
        "--method", help="auto (default), hill-climb (default for --bootstrap), tabu, chow-liu, pc or exact"
    )
    searching.add_argument("--score", default="bic", help="bic (default), aic, none, bdeu or k2")
    searching.add_argument(
        "--penalty", type=float, help="score by likelihood with this penalty for each free parameter"
    )
    searching.add_argument("--seconds", type=float, help="let auto search for this long")
    searching.add_argument("--require", nargs=2, metavar=("PARENT", "CHILD"), **many)
    searching.add_argument("--forbid", nargs=2, metavar=("PARENT", "CHILD"), **many)
    searching.add_argument(
        "--tier", nargs="+", metavar="NODE", help="the next tier; no arc points to an earlier one", **many
    )
    searching.add_argument("--max-parents", type=int)
    searching.add_argument("--start", type=Path, metavar="NETWORK", help="start from this network's arcs")
    searching.add_argument("--bootstrap", type=int, metavar="N", help="average the arcs found in N resamples")
    searching.add_argument("--threshold", type=float, default=0.5, help="the share of resamples that an arc needs")
    searching.add_argument("--cluster", metavar="ADDRESS", help="send the data to this Dask scheduler to resample")
    learn.add_argument("--prior", type=float, default=1.0, help="1 is Laplace (default), 0 maximum likelihood")
    learn.add_argument("--prior-kind", default="cell", help="cell (default), bdeu, or present with --network")
    learn.add_argument("--restarts", type=int, help="starts of EM, if there are blanks or hidden nodes")
    reading = learn.add_argument_group("reading the data (worked out from the file unless given)")
    reading.add_argument("--encoding")
    reading.add_argument("--separator", help="a character, or tab")
    reading.add_argument("--first-row", type=int, metavar="LINE", help="the line on which the table starts")
    reading.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether that line holds names")
    reading.add_argument("--sheet")
    reading.add_argument("--skip-bad-lines", action="store_true", help="leave out lines with too few or many values")
    reading.add_argument("--missing", metavar="WORD", help="a further word for a missing value", **many)
    reading.add_argument("--role", metavar="COLUMN=ROLE", help="category, ranges, gaussian, weight or ignored", **many)

    simulate = command("simulate", "write random cases from a network")
    simulate.add_argument("network", type=Path)
    simulate.add_argument("-n", "--rows", type=int, default=1000, help="default: 1000")
    simulate.add_argument("-o", "--output", type=Path, required=True, help="the CSV file to write")

    convert = command("convert", "write a network in another format", seeded=False)
    convert.add_argument("input", type=Path)
    convert.add_argument("output", type=Path)
    return parser
