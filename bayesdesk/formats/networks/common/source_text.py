"""Pieces of a file's text that know their line, and the numbers in them."""

import re
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from bayesdesk.engine.model.arrays import Floats
from bayesdesk.formats.file_io import decode
from bayesdesk.text.errors import LineError
from bayesdesk.text.translation import tr
from bayesdesk.text.wording import Noun, counted

NUMBER = r"(?:\d++(?:\.\d*+)?|\.\d++)(?:[eE][-+]?\d++)?"
_MOST_LISTED = 100_000  # more than any list of states, parents or nodes may hold


class TextSpan(NamedTuple):
    line: int
    text: str

    def words(self, owner: str, count: int | None = None, noun: Noun = "word") -> list[str]:
        """Exactly `count` words, if it is given. No more are split off than could be wanted."""
        most = _MOST_LISTED if count is None else count
        words = self.text.split(None, most)
        if (count or 0) <= len(words) <= most:
            return words
        wanted = counted(most, noun)
        if len(words) > most and count is None:
            problem = tr("{owner} needs at most {wanted} here, but has more.", owner=owner, wanted=wanted)
        elif len(words) > most:
            problem = tr("{owner} needs {wanted} here, but has more.", owner=owner, wanted=wanted)
        else:
            problem = tr(
                "{owner} needs {wanted} here, but has {count:,}.", owner=owner, wanted=wanted, count=len(words)
            )
        raise LineError(self.line_of(0), problem)

    def numbers(self, owner: str, count: int | None = None) -> Floats:
        words = self.words(owner, count, "number")
        with suppress(ValueError):
            return np.array(words, dtype=np.float64)
        at = next(at for at, word in enumerate(words) if not _is_number(word))
        raise LineError(self.line_of(at), tr("“{word}” in {owner} is not a number.", word=words[at][:40], owner=owner))

    def line_of(self, word: int) -> int:
        found = next(islice(re.finditer(r"\S+", self.text), word, None), None)
        return self.line + self.text.count("\n", 0, found.start() if found else 0)


def _is_number(word: str) -> bool:
    with suppress(ValueError):
        float(word)
        return True
    return False


def text_of(content: bytes) -> str:
    text = decode(content)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def without_comments(text: str, strings_and_comments: re.Pattern[str]) -> str:
    """Every line keeps its number."""
    return strings_and_comments.sub(lambda found: found[0] if found[0][0] == '"' else blanked(found[0]), text)


def blanked(text: str) -> str:
    return "\n" * text.count("\n") or " "
