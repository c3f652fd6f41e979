"""Collects garbage and returns free memory, at times that suit the window."""

import ctypes
import gc
import sys

from PySide6.QtCore import QObject, QTimer

from bayesdesk.lazy import lazy_imports

with lazy_imports():
    from pyarrow import default_memory_pool, system_memory_pool


_THRESHOLDS = (700, 5, 100)
_M_ARENA_MAX = -8


def look_after_memory(owner: QObject) -> None:
    """The collector may run on any thread, and a Qt object must not die on a job's. So it runs on a timer here."""
    gc.disable()
    if sys.platform == "linux":  # glibc would keep a heap for each job's thread, and never return the end of one
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    QTimer(owner, interval=200, timeout=_collect).start()  # type: ignore[call-arg]
    QTimer(owner, interval=10_000, timeout=_give_back).start()  # type: ignore[call-arg]


def _collect() -> None:
    due = [generation for generation, count in enumerate(gc.get_count()) if count > _THRESHOLDS[generation]]
    if due:
        gc.collect(due[-1])


def _give_back() -> None:
    """The allocator keeps what jobs have freed, which over hours adds up to hundreds of megabytes."""
    if "bayesdesk.formats.data.reading" in sys.modules:  # or else the window would wait for pyarrow to load
        system_memory_pool().release_unused()
        default_memory_pool().release_unused()
