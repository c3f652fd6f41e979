"""Gets ready, while the user looks around, what would otherwise hold up its first use."""

import gc
import threading
from collections.abc import Callable
from itertools import pairwise

import numpy as np

import bayesdesk as bd
from bayesdesk.engine.data.dataset import Categories
from bayesdesk.engine.progress import silent
from bayesdesk.lazy import lazy_imports, loaded
from bayesdesk.project.isolated import isolated
from bayesdesk.ui.document.live_beliefs import LiveBeliefs
from bayesdesk.ui.panels.workspace import PAGES, PANELS

with lazy_imports():
    from bayesdesk.engine.inference.exact.propagation import collect
    from bayesdesk.formats.data import reading


def warm_up(live: LiveBeliefs) -> None:
    """Exact inference comes first, since the bars wait for it."""
    live.warm_up()
    threading.Thread(target=_prepare_the_rest, args=[live.lane.join], daemon=True).start()


def _prepare_the_rest(wait: Callable[[], None]) -> None:
    wait()
    if collect.stats.cache_misses:  # type: ignore[attr-defined]
        # In a process of its own, since the compiler is mostly Python and would slow the window.
        threading.Thread(target=isolated, args=[compile_kernels, "", silent], daemon=True).start()
    for tab in PAGES + PANELS:
        loaded(tab.make)
    loaded(reading)
    gc.freeze()  # the libraries stay for good, and looking through them again would pause the window


def compile_kernels() -> None:
    """Each feature once, in the order in which a new user tends to meet them. The kernels go to the disk cache."""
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
