"""Learning tables and arcs from data."""

import warnings

from bayesdesk.engine.arguments import public
from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.engine.errors import BayesDeskWarning
from bayesdesk.engine.learning.hidden import completed_columns
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.progress import Progress, silent


@public
def complete(network: Network, data: Dataset, *, progress: Progress = silent) -> Dataset:
    """The data with each row's most probable completion, and with columns added for the nodes that it lacks."""
    filled, notes = completed_columns(network, data, progress=progress)
    for note in notes:
        warnings.warn(note, BayesDeskWarning, stacklevel=3)
    columns = {**data.columns, **{column.name: column for column in filled}}
    return Dataset(list(columns.values()), len(data), data.weights, tallies=data.tallies)
