"""Whether what the defaults say can be believed, over many seeds. Nothing here is timed.

Each module of this folder is a topic, with a docstring for its heading and a `run` that prints figures beside their
targets. One runs alone as `python -m tests.benchmarks honesty.TOPIC`.
"""

import pkgutil

TOPICS = tuple(module.name for module in pkgutil.iter_modules(__path__))
