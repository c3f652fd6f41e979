"""Calls on an executor whose workers may be other machines."""

import pickle
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future, wait
from dataclasses import dataclass
from typing import Any

from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr


@dataclass(frozen=True)
class _Call:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


def submit_remote(pool: Executor, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
    """Dask waits for ever on a task that it cannot unpack. So the task is plain bytes, and unpacking is its work."""
    return pool.submit(pickle.loads, pickle.dumps(_Call(function, arguments)))


def remote_result(future: Future[Any], waiting: Callable[[], object]) -> Any:
    """`waiting` is called now and then until the result is there."""
    while not future.done():
        waiting()
        wait([future], timeout=0.2)
    try:
        return future.result()
    except (ImportError, AttributeError) as error:
        raise BayesDeskError(
            tr(
                "A worker could not run its task ({error}). Install the same version of BayesDesk on every worker.",
                error=error,
            )
        ) from error
    except CancelledError:
        raise BayesDeskError(tr("The cluster dropped the work. Check that its scheduler is still running.")) from None
