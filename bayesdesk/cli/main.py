"""Opens the window, or runs a subcommand without a display."""

import json
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from bayesdesk.cli.terminal import printable, progress_line
from bayesdesk.lazy import lazy_imports
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr

with lazy_imports():
    from importlib.metadata import version

    from bayesdesk.cli.commands import classify, convert, learn, query, simulate
    from bayesdesk.project import separate_process
    from bayesdesk.ui.shell.app import run
    from bayesdesk.ui.shell.system_libraries import obstacle

COMMANDS = {"query": query, "learn": learn, "classify": classify, "simulate": simulate, "convert": convert}


def parser(command: str | None = None) -> ArgumentParser:
    """For one command, so that the others are not loaded, or for all."""
    made = ArgumentParser(
        prog="bayesdesk",
        usage="bayesdesk [FILE ...]\n       bayesdesk COMMAND ...",
        description=tr("Opens the window, with any network or data files given. The commands need no display."),
    )
    if command is None:
        made.add_argument("--version", action="version", version=f"BayesDesk {version('bayesdesk')}")
    commands = made.add_subparsers(dest="command", required=True, metavar="COMMAND", prog="bayesdesk")
    for name in [command] if command else COMMANDS:
        sub = commands.add_parser(name, help=COMMANDS[name].SUMMARY, description=COMMANDS[name].SUMMARY)
        sub.add_argument("--json", action="store_true", help=tr("print the result as JSON"))
        COMMANDS[name].add_options(sub)
    return made


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if getattr(sys, "frozen", False) and words == [separate_process.SERVE]:
        separate_process.serve()
        return 0
    if not words or (words[0] not in COMMANDS and not words[0].startswith("-")):
        if missing := [word for word in words if not Path(word).exists()]:
            parser().error(
                tr(
                    "“{word}” is neither a file nor one of the commands {commands}",
                    word=missing[0],
                    commands=", ".join(COMMANDS),
                )
            )
        if problem := obstacle():
            print(f"bayesdesk: {problem}", file=sys.stderr)
            return 1
        return run([Path(word) for word in words])
    options = parser(words[0] if words[0] in COMMANDS else None).parse_args(words)
    try:
        with progress_line() as progress:
            output = COMMANDS[options.command].run(options, progress)
        if options.json:
            print(json.dumps({**output.values, "notes": list(output.notes)}, allow_nan=False), flush=True)
        else:
            print(printable("\n".join([*output.notes, *output.lines])), flush=True)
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
