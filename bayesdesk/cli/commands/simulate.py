"""bayesdesk simulate"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import bayesdesk as bd
from bayesdesk.cli.arguments import add_seed
from bayesdesk.cli.output import Output
from bayesdesk.engine.progress import Progress
from bayesdesk.lazy import lazy_imports
from bayesdesk.text.translation import tr
from bayesdesk.text.wording import counted

with lazy_imports():
    from bayesdesk.formats.networks import open_network

SUMMARY = tr("write random cases from a network")


def add_options(command: ArgumentParser) -> None:
    command.add_argument("network", type=Path)
    command.add_argument("-n", "--rows", type=int, default=1000, help=tr("default: 1000"))
    command.add_argument("-o", "--output", type=Path, required=True, help=tr("the CSV file to write"))
    add_seed(command)


def run(options: Namespace, progress: Progress) -> Output:
    network, notes = open_network(options.network)
    data = bd.simulate(network, options.rows, options.seed, progress=progress)
    bd.write_data(data, options.output)
    rows, columns = counted(len(data), "row"), counted(len(data.names), "column")
    line = tr("Wrote {rows} of {columns} to {file}.", rows=rows, columns=columns, file=options.output)
    return Output({"output": str(options.output), "rows": len(data), "columns": data.names}, [line], notes)
