"""Finds the spellings in a column that mean one state."""

import re
import unicodedata
from collections import defaultdict

from bayesdesk.engine.data.cells import CellColumn
from bayesdesk.engine.model.arrays import Flags

_GENOTYPE = re.compile(r"(?:([a-z])\W?\1\W?)+")
_INITIALS = ({"y", "n"}, {"t", "f"}, {"m", "f"})


def same_spellings(column: CellColumn, present: Flags, decimal_comma: bool) -> dict[str, str]:
    """Renames that merge 1.0 into 1, and a word's spellings into the commonest, unless case carries meaning."""
    renames = {}
    groups = defaultdict(list)
    for spelling, count in zip(column.texts(present), column.counts[present]):
        if integer := re.fullmatch(r"(-?\d+),0+" if decimal_comma else r"(-?\d+)\.0+", spelling):
            renames[spelling] = integer[1]
        groups[" ".join(unicodedata.normalize("NFKC", spelling).casefold().split()).removesuffix(".") or "."].append(
            (-count, spelling)
        )
    varied = {key: [spelling for _, spelling in sorted(group)] for key, group in groups.items() if len(group) > 1}
    letters = {key for key in groups if len(key) == 1}

    def is_code(key: str, spellings: list[str]) -> bool:
        if len(key) == 1:
            return len(groups) == 1 or not any(letters <= initials for initials in _INITIALS)
        odd = any(spelling not in (spelling.lower(), spelling.upper(), spelling.title()) for spelling in spellings)
        return bool(_GENOTYPE.fullmatch(key)) or (odd and len(key) == 2 and key != "no")

    has_codes = any(is_code(key, spellings) for key, spellings in varied.items())
    for key, spellings in varied.items():
        if not has_codes or (len(key) > 3 and not is_code(key, spellings)):
            renames |= dict.fromkeys(spellings[1:], spellings[0])
    return renames
