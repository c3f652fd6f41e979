"""What learning did, in a few sentences."""

from collections.abc import Sequence

from bayesdesk.engine.learning.parameters import Fit
from bayesdesk.engine.learning.search.methods import Found
from bayesdesk.engine.learning.search.problem import Problem
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.wording import counted, listed


def describe_fit(fit: Fit, network: Network, rows: int) -> str:
    text = f"Fitted {counted(len(fit.learned), 'table')} to {counted(rows, 'row')}"
    if fit.curves:
        starts = f", the best of {len(fit.curves)} starts" if len(fit.curves) > 1 else ""
        text += f" by EM{starts}, as some values are not in the data. Log-likelihood {fit.log_likelihood:,.2f}."
    else:
        text += "."
    if not fit.converged:
        text += " EM had not settled when it ended."
    if kept := [node.title for node in network if node.id not in fit.learned]:
        text += f" Left as they were: {listed(kept, most=5)}."
    return text + _unknown(fit.unknown)


def _unknown(values: Sequence[str]) -> str:
    return f" Taken as missing: {listed(values, most=3)}." if values else ""


def describe_search(found: Found, problem: Problem, network: Network) -> str:
    arcs = f"{counted(len(found.arcs), 'arc')} from {counted(len(problem.cases), 'row')}"
    text = f"Stopped; the best so far has {arcs}." if found.stopped else f"Learned {arcs}."
    if found.optimal:
        text += " No network that is allowed scores better."
    if not problem.cases.complete:
        text += " No row was dropped for its blanks: the arcs come from structural EM, and EM fits the tables."
    if found.left_out:
        dropped = (" → ".join(network.nodes[node].title for node in arc) for arc in sorted(found.left_out))
        text += (
            f" The rows are too few for tables with {listed(dropped, most=3)} as well; fewer ranges would make room."
        )
    if undecided := [
        f"{network.nodes[a].title} – {network.nodes[b].title}" for a, b in sorted(problem.undecided(found.arcs))
    ]:
        text += f" The data cannot decide the direction of {listed(undecided, most=4)}."
    if outside := [node.title for node in network if node.id not in problem.nodes.nodes]:
        text += f" Without a column, {listed(outside, most=4)} took no part."
    return text + _unknown(problem.cases.describe_unknown())
