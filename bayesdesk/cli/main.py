"""Opens the window, or runs a subcommand without a display."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from bayesdesk.cli.options import COMMANDS, parser
from bayesdesk.cli.terminal import printable, progress_line
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.lazy import lazy_imports

with lazy_imports():
    from bayesdesk.project import isolated
    from bayesdesk.ui.shell.app import run
    from bayesdesk.ui.shell.system_libraries import obstacle


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if getattr(sys, "frozen", False) and words == [isolated.SERVE]:
        isolated.serve()
        return 0
    if not words or (words[0] not in COMMANDS and not words[0].startswith("-")):
        if missing := [word for word in words if not Path(word).exists()]:
            parser().error(f"“{missing[0]}” is neither a file nor one of the commands {', '.join(COMMANDS)}")
        if problem := obstacle():
            print(f"bayesdesk: {problem}", file=sys.stderr)
            return 1
        return run([Path(word) for word in words])
    options = parser().parse_args(words)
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
