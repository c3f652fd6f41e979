"""Where independent repeats run: on threads, or on a Dask cluster."""

import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.seeds import thread_pool


@contextmanager
def executor(address: str | None) -> Iterator[Executor]:
    if address is None:
        with thread_pool() as pool:
            yield pool
        return
    try:
        from distributed import Client
    except ImportError:
        raise BayesDeskError("--cluster needs Dask. Install BayesDesk with its cluster extra.") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BayesDeskError(f"Cannot reach the cluster at {address}: {error}") from None
    with client:
        if not client.nthreads():  # it may start some on demand
            print(f"bayesdesk: The cluster at {address} has no workers yet. Waiting for one.", file=sys.stderr)
        yield client.get_executor(pure=False)
