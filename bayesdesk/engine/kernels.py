"""The one way a hot loop is compiled."""

import hashlib
from collections.abc import Callable
from importlib.abc import InspectLoader
from types import ModuleType
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk and run without the GIL. It may call only kernels of its own file."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=True)(function))


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be regrouped, so that they run on vector units. Infinities keep their meaning."""
    flags = {"reassoc", "contract", "nsz", "nnan"}
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=flags)(function))


def inlined(function: Function) -> Function:
    """A few lines that kernels of the same file share, pasted in at each call."""
    return cast(Function, numba.njit(inline="always")(function))


def kernel_calling(*modules: ModuleType, allocates: bool = True) -> Callable[[Function], Function]:
    """A kernel that calls kernels of other modules.

    numba notices changes only to a kernel's own file. It files the cache under the kernel's name, so the name takes
    on a digest of the others. A bundle has no source, and there numba dates the cache by the program itself.

    One that `allocates` no array and returns none keeps no counts of references, which can take longer than the work
    of a small kernel.
    """
    sources = (cast(InspectLoader, module.__loader__).get_source(module.__name__) or "" for module in modules)
    digest = hashlib.sha256("".join(sources).encode()).hexdigest()[:12]

    def compile_named(function: Function) -> Function:
        function.__qualname__ += f"_{digest}"
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=allocates)(function))

    return compile_named
