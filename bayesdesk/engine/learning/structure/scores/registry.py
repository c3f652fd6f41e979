"""The structure scores by name."""

import math
from numbers import Real
from typing import NamedTuple

from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr
from bayesdesk.text.wording import listed


class Score(NamedTuple):
    """penalty × free parameters − log-likelihood or, with a Dirichlet prior, minus the log marginal likelihood.

    The prior puts `cell_prior` in each cell of a table, and spreads `table_prior` over all of them. Each arc adds
    `arc_cost`. With `on_numbers`, a column that was cut into ranges is judged by its numbers.
    """

    penalty: float = 0.0
    cell_prior: float = 0.0
    table_prior: float = 0.0
    arc_cost: float = 0.0
    on_numbers: bool = False

    @property
    def is_bayesian(self) -> bool:
        return self.cell_prior + self.table_prior > 0


def _bic(rows: float, columns: int) -> Score:
    return Score(penalty=0.5 * math.log(max(rows, 1)))


def _extended_bic(rows: float, columns: int) -> Score:
    """BIC, and the cost of naming each parent among the columns (Lam and Bacchus 1994; Foygel and Drton 2010)."""
    return _bic(rows, columns)._replace(arc_cost=math.log(max(columns, 1)), on_numbers=True)


DEFAULT_SCORE = "ebic"

# By name: the title, and the rule for numbers of rows and columns. A new score of this form is a line here.
SCORES = {
    "ebic": ("EBIC", _extended_bic),
    "bic": ("BIC", _bic),
    "aic": ("AIC", lambda rows, columns: Score(penalty=1.0)),
    "bdeu": ("BDeu", lambda rows, columns: Score(table_prior=1.0)),
    "k2": ("K2", lambda rows, columns: Score(cell_prior=1.0)),
    "none": (tr("Likelihood"), lambda rows, columns: Score()),
}


def named_score(name: str | float, rows: float, columns: int = 1) -> Score:
    """A number stands for that penalty per free parameter."""
    if isinstance(name, Real) and 0 <= float(name) < math.inf:
        return Score(penalty=float(name))
    if str(name).lower() not in SCORES:
        raise BayesDeskError(
            tr(
                "“{name}” is not a score. Choose {scores}, or give a penalty of 0 or more.",
                name=name,
                scores=listed(SCORES, "or"),
            )
        )
    return SCORES[str(name).lower()][1](rows, columns)


def score_title(name: str | float) -> str:
    return SCORES[str(name).lower()][0] if str(name).lower() in SCORES else tr("Score")
