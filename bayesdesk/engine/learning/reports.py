"""What learning did, in a few sentences."""

from bayesdesk.engine.learning.parameters import Fit
from bayesdesk.engine.learning.structure import Found
from bayesdesk.engine.model.independence import reversible_arcs
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.wording import counted, listed


def describe_fit(fit: Fit, network: Network, rows: int) -> str:
    text = f"Fitted {counted(len(fit.learned), 'table')} to {counted(rows, 'row')}"
    if fit.curves:
        starts = f", the best of {len(fit.curves)} starts" if len(fit.curves) > 1 else ""
        ending = "" if fit.converged else " It had not settled when it ended."
        text += f" by EM{starts}, as some values are not in the data. Log-likelihood {fit.log_likelihood:,.2f}.{ending}"
    else:
        text += "."
    if kept := [node.title for node in network if node.id not in fit.learned]:
        text += f" Left as they were: {listed(kept, most=5)}."
    return text + _unknown(fit)


def _unknown(fit: Fit) -> str:
    return f" Taken as missing: {listed(fit.unknown, most=3)}." if fit.unknown else ""


def describe_search(found: Found, before: Network, score: str | float, rows: int) -> str:
    network = found.fit.network
    name = {"none": "Negative log-likelihood", "bdeu": "BDeu"}.get(str(score).lower(), str(score).upper())
    arcs = f"{counted(len(network.arc_ids), 'arc')} from {counted(rows, 'row')}"
    text = f"Stopped early, with {arcs}." if found.stopped else f"Learned {arcs}."
    if not found.stopped:
        text += f" {name} {'about ' * found.had_blanks}{found.score:,.1f} (lower is better)."
    if found.had_blanks:
        text += " No row was dropped: the search drew the blanks from the network, and EM fitted the tables."
    if undecided := len(reversible_arcs(network)):
        text += f" The data cannot decide the direction of {counted(undecided, 'arc')}."
    if numbers := [node.title for node in network if node.continuous]:
        text += f" The search and its score took {listed(numbers, most=4)} by ranges."
    if outside := [node.title for node in before if node.id not in network.nodes]:
        text += f" Without a column, {listed(outside, most=4)} took no part, and the others' arcs from there are gone."
    return text + _unknown(found.fit)
