"""A file's cells before any meaning is given to them: text, with each distinct spelling kept once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayesdesk.engine.data.dataset import code_type
from bayesdesk.engine.model.arrays import Flags, Floats, Integers

# Some rows of a column: their distinct spellings, and each row's place among those.
Run = tuple[pa.StringArray, Integers]


def _number_pattern(point: str, thousands: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands} '’\x{{a0}}\x{{202f}}]\d{{3}})+)"
    return rf"^[-+−]?[$€£¥]?[-−]?({whole}([{point}]\d*)?|[{point}]\d+)([eE][-+]?\d+)?[ \x{{a0}}]?[%€$£]?$"


@dataclass(frozen=True, eq=False)
class CellColumn:
    """`codes` gives each row's place in `spellings`. `declared` holds the states that the file lists, in order."""

    name: str
    spellings: pa.StringArray
    codes: Integers
    declared: tuple[str, ...] = ()

    @classmethod
    def joined(cls, name: str, parts: Sequence[Run]) -> "CellColumn":
        """From runs of rows that were each coded on their own. Spaces around a cell do not count."""
        spellings = pa.concat_arrays([pa.array([], pa.string()), *(part[0] for part in parts)])
        unified = pc.utf8_trim_whitespace(spellings).dictionary_encode()
        places = unified.indices.to_numpy().astype(code_type(len(unified.dictionary)))
        starts = np.cumsum([0, *(len(part[0]) for part in parts)])
        runs = [looked_up(places[start : start + len(texts)], codes) for start, (texts, codes) in zip(starts, parts)]
        return cls(name, unified.dictionary, np.concatenate([places[:0], *runs]))

    @cached_property
    def counts(self) -> Integers:
        if len(self.spellings) <= 8:  # bincount first widens every code, which costs more than a few comparisons
            return np.array([np.count_nonzero(self.codes == code) for code in range(len(self.spellings))], np.intp)
        return np.bincount(self.codes, minlength=len(self.spellings))

    def text(self, row: int) -> str:
        return self.spellings[int(self.codes[row])].as_py()

    def texts(self, chosen: Flags) -> list[str]:
        return self.spellings.filter(chosen).to_pylist()

    def among(self, words: Sequence[str]) -> Flags:
        return pc.is_in(self.spellings, pa.array(words, pa.string())).to_numpy(zero_copy_only=False)

    def numbers(self, decimal_comma: bool) -> Floats:
        """What each spelling is as a number, or NaN."""
        return self._comma_numbers if decimal_comma else self._point_numbers

    @cached_property
    def _point_numbers(self) -> Floats:
        return parse_numbers(self.spellings, decimal_comma=False)

    @cached_property
    def _comma_numbers(self) -> Floats:
        return parse_numbers(self.spellings, decimal_comma=True)


def coded(texts: pa.Array) -> Run:
    """One run of rows for `CellColumn.joined`."""
    if not pa.types.is_dictionary(texts.type):
        texts = texts.fill_null("").dictionary_encode()
    return texts.dictionary, texts.indices.to_numpy().astype(code_type(len(texts.dictionary)))


def looked_up(table: Integers, codes: Integers) -> Integers:
    """`table[codes]`. Codes of one byte are translated as they are, where numpy would first widen each."""
    if table.itemsize == codes.itemsize == 1:
        return np.frombuffer(bytearray(codes.data).translate(table.tobytes().ljust(256)), table.dtype)
    return table.take(codes)


def parse_numbers(texts: pa.StringArray, decimal_comma: bool) -> Floats:
    """Thousands separators, currency and percent signs are passed over. What is no finite number gives NaN."""
    point, thousands = (",", ".") if decimal_comma else (".", ",")
    if not pc.any(pc.match_substring_regex(texts, r"[0-9０-９]")).as_py():  # spares compiling the long pattern
        return np.full(len(texts), np.nan)
    texts = _in_usual_notation(texts)
    is_number = pc.match_substring_regex(texts, _number_pattern(point, thousands))
    plain = pc.replace_substring_regex(texts.filter(is_number), rf"[^-−+0-9eE{point}]", "")
    plain = pc.replace_substring(pc.replace_substring(plain, "−", "-"), ",", ".")
    plain = pc.replace_substring_regex(plain, r"^\+|^(-)-", r"\1")
    numbers = np.full(len(texts), np.nan)
    numbers[is_number.to_numpy(zero_copy_only=False)] = plain.cast(pa.float64()).to_numpy()
    return np.where(np.abs(numbers) < 1e100, numbers, np.nan)


def _in_usual_notation(texts: pa.StringArray) -> pa.StringArray:
    """Accountants write -5 as (5), and Chinese keyboards give wide digits."""
    if not pc.any(pc.match_substring_regex(texts, r"^\(|[０-９]")).as_py():
        return texts
    return pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), r"^\(([^-+]+)\)$", r"-\1")


@dataclass(frozen=True, eq=False)
class Cells:
    """`notes` tell what the reader passed over. `decimal_comma` is the file's likely way to write an unclear number."""

    columns: Sequence[CellColumn]
    notes: Sequence[str] = ()
    decimal_comma: bool = False
    sheets: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.columns[0].codes)
