"""Free-form names made safe for formats that allow only letters, digits and underscores."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from bayesdesk.engine.wording import unused

_SIGNS = {
    "<=": "le",
    ">=": "ge",
    "≤": "le",
    "≥": "ge",
    "<": "lt",
    ">": "gt",
    "=": "eq",
    "+": "plus",
    "%": "pct",
    "–": "to",
}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))
_SAFE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def identifiers(names: Sequence[str], prefix: str, reserved: Collection[str], numerals: bool = False) -> list[str]:
    """Distinct identifiers, in order. A name that is safe already stays as it is, as do whole numbers if allowed."""

    def is_safe(name: str) -> bool:
        return bool(_SAFE.fullmatch(name) and name not in reserved) or (numerals and name.isascii() and name.isdigit())

    taken = {name for name in names if is_safe(name)}
    result = []
    for number, name in enumerate(names, 1):
        if not is_safe(name):
            stem = _spelled(name) or str(number)
            name = unused(stem if _SAFE.fullmatch(stem) and stem not in reserved else f"{prefix}_{stem}", taken, "_")
            taken.add(name)
        result.append(name)
    return result


def _spelled(name: str) -> str:
    words = _SIGN.sub(lambda sign: f" {_SIGNS[sign[0]]} ", re.sub(r"(?<!\w)-(?=\.?\d)", " minus ", name))
    letters = "".join(c for c in unicodedata.normalize("NFKD", words) if not unicodedata.combining(c))
    return "_".join(re.findall(r"[A-Za-z0-9]+", letters))
