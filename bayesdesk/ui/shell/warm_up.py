"""Gets ready, while the user looks around, what would otherwise hold up its first use."""

import gc
import subprocess
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from itertools import pairwise

from bayesdesk.lazy import loaded
from bayesdesk.ui.document.live_beliefs import LiveBeliefs
from bayesdesk.ui.panels.workspace import PAGES, PANELS


def warm_up(live: LiveBeliefs) -> None:
    """Exact inference comes first, since the bars wait for it."""
    live.warm_up()
    threading.Thread(target=_prepare_the_rest, args=[live.lane.join], daemon=True).start()


def _prepare_the_rest(wait: Callable[[], None]) -> None:
    wait()
    from bayesdesk.engine.inference.exact.propagation import collect

    if collect.stats.cache_misses:  # type: ignore[attr-defined]
        # In a process of its own, since the compiler is mostly Python and would slow the window.
        silent = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        child = subprocess.Popen([sys.executable, "-P", "-m", __name__], **silent)  # type: ignore[call-overload]
        threading.Thread(target=child.wait, daemon=True).start()
    for tab in PAGES + PANELS:
        loaded(tab.make)
    import_module("bayesdesk.formats.data.reading")
    gc.freeze()  # the libraries stay for good, and looking through them again would pause the window


def compile_kernels() -> None:
    """Each feature once, in the order in which a new user tends to meet them. The kernels go to the disk cache."""
    import numpy as np

    import bayesdesk as bd
    from bayesdesk.engine.data.dataset import Categories

    names = "abcdefghijklmnopqrstuvwx"  # too many for the exact search
    network = bd.build_network(dict.fromkeys(names, ("0", "1")), list(pairwise(names)))
    data = bd.simulate(network, 50)
    blank = Categories("a", ("0", "1"), np.arange(50, dtype=np.int8) % 3 - 1)
    few = bd.Dataset([blank, data.columns["b"], data.columns["c"]], 50)
    bd.learn_structure(data)
    bd.gibbs(network, {"x": "1"}, sweeps=10)
    bd.learn_structure(few)
    bd.most_probable(network)
    for kind in ("tan", "aode"):
        bd.cross_validate(data, "a", kind)


if __name__ == "__main__":
    compile_kernels()
