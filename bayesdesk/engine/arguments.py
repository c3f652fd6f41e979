"""What programs commonly pass where a number, a list of names, a network or data is meant."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from numbers import Real
from typing import ParamSpec, TypeVar

from bayesdesk.engine.errors import BayesDeskError

Given = ParamSpec("Given")
Result = TypeVar("Result")

_FINDINGS = ("evidence", "do", "values")
_MEANT = {
    **dict.fromkeys(("network", "start"), "a network, such as read_network gives"),
    **dict.fromkeys(("data", "test"), "a dataset, such as read_data gives"),
    "source": "a network, or the path of one",
    **dict.fromkeys(_FINDINGS, "a dictionary from the names of nodes to their states"),
}


def public(function: Callable[Given, Result]) -> Callable[Given, Result]:
    """Refuses by name what would fail deep inside: a path for a network, a data frame for a dataset, and the like."""
    parameters = inspect.signature(function).parameters
    kinds = {n: Mapping | None if n in _FINDINGS else each.annotation for n, each in parameters.items() if n in _MEANT}

    @wraps(function)
    def checked(*values: Given.args, **named: Given.kwargs) -> Result:
        for name, value in (*zip(parameters, values), *named.items()):
            if name in kinds and not isinstance(value, kinds[name]):
                raise BayesDeskError(f"“{name}” must be {_MEANT[name]}, and it is a {type(value).__name__}.")
        return function(*values, **named)

    return checked


def whole(value: float, what: str) -> int:
    """1e4 will do."""
    if not (isinstance(value, Real) and float(value).is_integer()):
        raise BayesDeskError(f"{what} must be a whole number, and {value!r} is not.")
    return int(value)


def names(given: Iterable[str]) -> list[str]:
    """One name alone is not taken for its letters."""
    return [given] if isinstance(given, str) else list(given)
