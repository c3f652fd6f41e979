"""Numbers as people read and type them."""

import math
from collections.abc import Sequence

from bayesdesk.engine.errors import BayesDeskError

_ROUNDING = 5e-16  # by which a sum of probabilities can fall short of 1


def tally(count: float) -> str:
    """A number of rows, which weights or EM may have made fractional."""
    return f"{count:,.1f}".removesuffix(".0")


def decimal(value: float, digits: int = 4) -> str:
    """A number to a few significant digits. Small ones read 1.01e-5, never 0; those just under 1 never read 1."""
    while digits < 17 and value < 1 - _ROUNDING and float(f"{value:.{digits}g}") == 1:
        digits += 1
    return significant(value, digits)


def significant(value: float, digits: int) -> str:
    text = f"{value:.{digits}g}"
    if abs(value) >= 1 and "e" in text and abs(value) < 1e12:
        return f"{value:.0f}"
    mantissa, _, exponent = text.partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else text


def from_log(log_value: float, digits: int = 4) -> str:
    """A probability given by its natural logarithm, however far below the smallest float it lies."""
    if abs(log_value) < 700 or log_value == -math.inf:
        return decimal(1.0 if abs(log_value) < 1e-13 else math.exp(log_value), digits)
    exponent, rest = divmod(log_value / math.log(10), 1)
    return f"{min(10**rest, 10 - 10 ** (1 - digits)):.{digits}g}e{exponent:.0f}"


def percentages(distribution: Sequence[float], approximate: bool = False) -> list[str]:
    """A distribution in percent. Only an impossible state reads 0%, and only a certain one 100%."""
    if approximate:
        return ["<0.1%" if p < 5e-4 else ">99.9%" if p > 0.9995 else f"≈{p:.1%}" for p in distribution]
    certain = sum(1 for share in distribution if share > 0) == 1

    def percent(share: float) -> str:
        if share >= 0.99995:
            return "100%" if certain else ">99.99%"
        if 0 < share < 1e-5:
            return significant(share * 100, 2) + "%"
        return significant(share * 100, 4 if share >= 1e-3 else 3) + "%"

    return [percent(share) for share in distribution]


def parse_number(text: str) -> float:
    """Read 0.2, 0,2, 20%, 1/5 or 2e-1."""
    typed = text.strip().replace(",", ".").replace("−", "-")
    numerator, slash, denominator = typed.removesuffix("%").partition("/")
    try:
        value = float(numerator) / (float(denominator) if slash else 1) / (100 if typed.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not math.isfinite(value):
        raise BayesDeskError(f"“{text.strip()[:40]}” is not a number. Type it like 0.2, 20%, 1/5 or 2e-1.")
    return value
