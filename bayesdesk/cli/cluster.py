"""Where independent repeats run: on threads, or on a Dask cluster."""

import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from importlib.util import find_spec

from bayesdesk.engine.seeds import thread_pool
from bayesdesk.lazy import lazy_imports
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr

with lazy_imports():
    from distributed import Client


@contextmanager
def executor(address: str | None) -> Iterator[Executor]:
    if address is None:
        with thread_pool() as pool:
            yield pool
        return
    if not find_spec("distributed"):
        raise BayesDeskError(tr("--cluster needs Dask. Install BayesDesk with its cluster extra."))
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BayesDeskError(
            tr("Cannot reach the cluster at {address}: {error}", address=address, error=error)
        ) from None
    with client:
        if not client.nthreads():  # it may start some on demand
            print(
                tr("bayesdesk: The cluster at {address} has no workers yet. Waiting for one.", address=address),
                file=sys.stderr,
            )
        yield client.get_executor(pure=False)
