"""Recognises dates and times of day, as spreadsheets and people write them."""

import re

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = f"({'|'.join(_MONTHS)})[a-z]*\\.?"
_YEAR, _DAY = r"(1[6-9]|2[01])\d\d", r"\d\d?(st|nd|rd|th)?"
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt|[-+]\d\d:?(\d\d)?)?"
_IN_DIGITS = rf"{_YEAR}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]({_YEAR}|\d\d)"
_DATE = re.compile(
    rf"([a-z]{{3,9}},? )?({_IN_DIGITS}|{_YEAR}[-/年m]\d\d?月?|\d\d?/{_YEAR}|{_YEAR}[- ]?[qw]\d\d?"
    rf"|{_YEAR}(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"
    rf"|({_DAY}[-. ]*)?{_MONTH}[-, ]*({_DAY}[, ]+)?({_YEAR}|{_DAY})|{_DAY}[- ]{_MONTH}|\d\d?月\d\d?日)"
    rf"([t, ]+{_TIME})?|{_TIME}",
    re.IGNORECASE,
)


def is_date(text: str) -> bool:
    return len(text) < 60 and bool(_DATE.fullmatch(text))


def date_parts(text: str) -> tuple[int, ...] | None:
    """The three numbers of a date, in the order in which they are written. With a month's name, the year is first."""
    numbers = tuple(map(int, re.findall(r"\d+", text[:60])))
    if re.fullmatch(_IN_DIGITS, text):
        return numbers
    month = re.search(_MONTH, text.lower())
    if not (month and is_date(text) and len(numbers) < 3):
        return None
    return numbers[-1] + 2000 * (numbers[-1] < 100), _MONTHS.index(month[1]) + 1, numbers[0]
