"""Regression on a covariance matrix, by rows of its Cholesky factor that run over all the variables.

What each variable would add to a regression is then there to be read off.
"""

import math

from bayesdesk.engine.kernels import kernel
from bayesdesk.engine.learning.regression import COLLINEAR
from bayesdesk.engine.model.arrays import Floats

# The rows of a regression's array: what the regressors leave of each variable's variance, and of its covariance with
# the response; and from FACTORS on, a row for each regressor.
VARIANCE, COVARIANCE, FACTORS = 0, 1, 2


@kernel
def start_regression(covariance: Floats, variances: Floats, response: int, regression: Floats) -> None:
    for other in range(len(covariance)):
        regression[VARIANCE, other] = variances[other]
    for other in range(len(covariance)):
        regression[COVARIANCE, other] = covariance[response, other]


@kernel
def add_regressor(covariance: Floats, response: int, regression: Floats, held: int, regressor: int) -> None:
    """To the `held` that there are."""
    count, row, left = len(covariance), FACTORS + held, regression[VARIANCE, regressor]
    scale = 1 / math.sqrt(left) if left > COLLINEAR else 0.0
    for other in range(count):
        regression[row, other] = scale * covariance[regressor, other]
    for before in range(FACTORS, row):
        factor = scale * regression[before, regressor]
        for other in range(count):
            regression[row, other] -= factor * regression[before, other]
    factor = regression[row, response]
    for other in range(count):
        regression[VARIANCE, other] -= regression[row, other] ** 2
    for other in range(count):
        regression[COVARIANCE, other] -= factor * regression[row, other]
