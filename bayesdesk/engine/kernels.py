"""The one way a hot loop is compiled: on first use, cached on disk, and run without the GIL."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """It may call only kernels of its own file."""
    return _compiled(function, (), _nrt=True)


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be regrouped, so that they run on vector units. Infinities keep their meaning."""
    return _compiled(function, (), fastmath={"reassoc", "contract", "nsz", "nnan"})


def inlined(function: Function) -> Function:
    """A few lines that kernels of the same file share, pasted in at each call."""
    return cast(Function, numba.njit(inline="always")(function))


def kernel_calling(*modules: ModuleType, allocates: bool = True) -> Callable[[Function], Function]:
    """A kernel that calls kernels of other modules.

    One that `allocates` no array and returns none keeps no counts of references, which can take longer than the work
    of a small kernel.
    """
    return lambda function: _compiled(function, modules, _nrt=allocates)


def _compiled(function: Function, others: tuple[ModuleType, ...], **options: Any) -> Function:
    """numba files the cache under the kernel's name, so the name takes on a digest of the source.

    By itself numba misses changes to other files, and fails on an earlier version's cache that names a type which has
    since been moved. A bundle has no source, and there numba dates the cache by the program itself.
    """
    function.__qualname__ += f"_{_digest(sys.modules[function.__module__], *others)}"
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))


@cache
def _digest(*modules: ModuleType) -> str:
    files = (Path(getattr(module, "__file__", None) or "") for module in modules)
    return hashlib.sha256(b"".join(file.read_bytes() for file in files if file.is_file())).hexdigest()[:12]
