"""Imports that wait for first use, as in PEP 810. The window opens before numba, pyarrow and the panels are loaded.

    with lazy_imports():
        from bayesdesk.engine.data.preparing import prepare

Type checkers, import-linter and bundlers see an ordinary import. The name is a stand-in, which loads the real thing
when it is called, asked for an attribute or given to `isinstance`. So it cannot be a base class, follow `except`, be
compared or be called from a kernel, and annotations that use it need `from __future__ import annotations`.
"""

import builtins
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

_swapping = threading.Lock()


class _StandIn:
    __slots__ = ("_module", "_name", "_real")

    def __init__(self, module: str, name: str) -> None:
        self._module, self._name, self._real = module, name, None

    def _load(self) -> Any:
        if self._real is None:
            self._real = getattr(__import__(self._module, fromlist=[self._name]), self._name)
        return self._real

    def __call__(self, *values: Any, **named: Any) -> Any:
        return self._load()(*values, **named)

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._load(), attribute)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self._load())

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return _StandIn, (self._module, self._name)


@contextmanager
def lazy_imports() -> Iterator[None]:
    """Each `from module import name` inside binds a stand-in."""
    thread = threading.get_ident()

    def deferring(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        if threading.get_ident() != thread:
            return eager(name, globals, locals, fromlist, level)
        return SimpleNamespace(**{each: _StandIn(name, each) for each in fromlist})

    with _swapping:
        eager, builtins.__import__ = builtins.__import__, deferring
        try:
            yield
        finally:
            builtins.__import__ = eager


def loaded(thing: object) -> Any:
    """The real thing behind a stand-in."""
    return thing._load() if isinstance(thing, _StandIn) else thing


def exported(namespace: dict[str, Any]) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A module's `__getattr__` and `__dir__`, through which others get real objects in place of its stand-ins."""
    waiting = {name: namespace.pop(name) for name, value in list(namespace.items()) if isinstance(value, _StandIn)}

    def attribute(name: str) -> Any:
        if name not in waiting:
            raise AttributeError(f"module {namespace['__name__']!r} has no attribute {name!r}")
        return namespace.setdefault(name, loaded(waiting[name]))

    return attribute, lambda: sorted(waiting)
