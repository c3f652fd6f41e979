"""The order in which a column's states are listed."""

import math
import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from bayesdesk.engine.data.dates import date_parts
from bayesdesk.text.numerals import read_number

# Steps are parted by commas, and the words for one step by bars.
_SCALES = (
    "none|no|nil|zero|absent|negligible, minimal|trace|lowest, low|lo|slight|mild|light|little|few|minor|lower|weak|"
    "below average|below normal, medium|med|mid|middle|moderate|average|avg|normal|intermediate|some, "
    "high|hi|severe|heavy|many|much|a lot|major|strong|upper|elevated|above average|above normal, "
    "extreme|critical|highest|max",
    "tiny|xs, small|s|short|narrow|thin, medium|med|m|average|normal, large|l|big|tall|long|wide|thick, xl, xxl|huge",
    "freezing, cold, cool, mild, warm, hot",
    "slow, medium|moderate|normal, fast",
    "terrible|awful|worst, poor|bad|unacceptable|unacc, fair|below average, average|ok|okay|neutral|acceptable|acc|"
    "satisfactory, good|above average, great, excellent|best|outstanding",
    "worse, same|the same|about the same|unchanged|no change, better",
    "never|not at all, almost never|hardly ever, rarely|seldom, occasionally, sometimes, often|frequently, "
    "usually|most of the time, almost always, always",
    "never, yearly|annually, quarterly, monthly, weekly, daily, hourly",
    "not at all, a little|slightly|not very, somewhat, moderately, quite a bit|quite, very|very much|a lot, extremely",
    "infant|baby, child, teen|teenager|adolescent|youth, young|young adult, "
    "adult|middle aged|middle, old|senior|elderly",
    "underweight, normal|normal weight|healthy, overweight, obese",
    "beginner|novice|basic, intermediate, advanced, expert",
    "none|no school, primary|elementary, middle school, secondary|high school, some college, college|associate|"
    "tertiary, bachelor|bachelors|university, master|masters, phd|doctorate",
    "first, second, third, fourth, fifth, sixth",
    "zero|none, one, two, three, four, five, six, seven, eight, nine, ten, twelve, more",
    "i, ii, iii, iv, v, vi, vii, viii, ix, x",
    "monday|mon, tuesday|tue|tues, wednesday|wed, thursday|thu|thur|thurs, friday|fri, saturday|sat, sunday|sun",
    "january|jan, february|feb, march|mar, april|apr, may, june|jun, july|jul, august|aug, september|sep|sept, "
    "october|oct, november|nov, december|dec",
    "spring, summer, autumn|fall, winter",
    "morning, noon|midday, afternoon, evening, night",
    "无, 低|小|少|弱|轻|轻度|短|矮|慢, 中|中等|中度|适中|一般|正常, 高|大|多|强|重|重度|长|快",
    "差|不及格, 及格, 中|一般, 良|良好|好, 优|优秀",
    "冷|寒冷, 凉|凉爽, 温|温和|适中, 暖|温暖, 热|炎热",
    "从不, 很少, 偶尔, 有时, 经常, 总是",
    "儿童, 少年, 青年, 中年, 老年",
    "小学, 初中, 高中, 大专|专科, 本科, 硕士, 博士",
    "周一|星期一, 周二|星期二, 周三|星期三, 周四|星期四, 周五|星期五, 周六|星期六, 周日|星期日|星期天",
    "一|一级, 二|二级, 三|三级, 四|四级, 五|五级",
    "春|春季, 夏|夏季, 秋|秋季, 冬|冬季",
)
_RANKS = [{word: rank for rank, step in enumerate(each.split(", ")) for word in step.split("|")} for each in _SCALES]
_STRENGTHS = {
    **dict.fromkeys(("extremely", "completely", "totally", "not at all", "极", "完全"), 3.0),
    **dict.fromkeys(("very", "v", "strongly", "highly", "extra", "much", "definitely", "非常", "很", "十分"), 2.0),
    **dict.fromkeys(("moderately", "mostly", "quite", "fairly", "比较", "较", "基本"), 0.7),
    **dict.fromkeys(("somewhat", "rather", "tend to", "probably", "not very", "偏", "有点", "不太"), 0.5),
    **dict.fromkeys(("slightly", "a little", "略"), 0.3),
}
_ADVERB = re.compile(f"({'|'.join(sorted(_STRENGTHS, key=len, reverse=True))}) ?(.+)")
_OPPOSITES = {
    "difficult": "easy", "hard": "easy", "negative": "positive", "oppose": "support", "sad": "happy", "反对": "同意",
}  # fmt: skip
_NEUTRAL = re.compile(r"neutral|neither\b.*|undecided|一般|中立")
_ASIDE = re.compile(
    r"(do not|don't|dont) know|not (sure|applicable)|unsure|unknown|other|refused|no (answer|opinion)|missing|"
    r"prefer not.*|其他|不知道|不清楚|未知"
)
_INTERVAL = re.compile(
    r"(?P<below>(<|≤|under|below|less than|fewer than|up to|低于|小于|不足)=?\s*)?"
    r"(?P<above>(>|≥|over|above|more than|at least|高于|大于|超过)=?\s*)?"
    r"[(\[]?(?P<number>-inf|-?[$€£¥]?\d+(,\d{3})*(\.\d+)?(e-?\d+)?)(?P<rest>.*)"
)
# Only the ratios within a kind matter. An m is a million beside k, and a metre beside km.
_UNITS = {
    "k": 1e3, "m": 1e6, "million": 1e6, "cm": 1e4, "km": 1e9, "mg": 1e-3, "g": 1, "kg": 1e3, "sec": 1 / 60, "min": 1,
    "second": 1 / 60, "minute": 1, "hour": 60, "hr": 60, "day": 1440, "week": 10_080, "month": 43_830, "year": 525_960,
}  # fmt: skip
_UNIT = re.compile(rf"\d\+? ?({'|'.join(_UNITS)})s?\b")


def sorted_states(states: list[str], decimal_comma: bool) -> list[str]:
    """Numbers by value, then words by alphabet with any digits in them by value."""
    numbers = [math.inf if math.isnan(n := read_number(state, decimal_comma)) else n for state in states]
    padded = (re.sub(r"\d+", lambda digits: digits[0].zfill(20), state.casefold()) for state in states)
    return [state for _, _, state in sorted(zip(numbers, padded, states))]


@lru_cache(maxsize=64)  # the columns of a wide table share their states
def natural_order(states: frozenset[str]) -> tuple[str, ...]:
    """The states in the order that their words show, with “don't know” and the like last. Nothing if they show none."""
    words = {state: _plain(state) for state in sorted(states)}
    ranked = [state for state, text in words.items() if not _ASIDE.fullmatch(text)]
    if len(ranked) < 2 or (len(ranked) == 2 and re.fullmatch("(?i)[a-z]{2}", "".join(ranked))):  # two mere initials
        return ()
    rankings: tuple[Callable[[list[str]], Sequence[object] | None], ...] = (_by_date, _by_interval, _by_scale, _by_pole)
    for ranking in rankings:
        if ranks := ranking([words[state] for state in ranked]):
            return tuple(dict.fromkeys([*(state for _, state in sorted(zip(ranks, ranked))), *words]))
    return ()


def _plain(state: str) -> str:
    spaced = re.sub(
        r"_|(?<=[a-z])-(?=[a-z]{2})(?!inf)", " ", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", state).casefold()
    )
    return " ".join(spaced.replace("’", "'").replace("'s", "s").split())


def _by_date(texts: list[str]) -> list[tuple[int, ...]] | None:
    """Days come before months unless a date shows otherwise, or slashes suggest it."""
    parts = [found for text in texts if (found := date_parts(text))]
    if len(parts) < len(texts):
        return None
    month_first = max(each[1] for each in parts) > 12 or (max(each[0] for each in parts) <= 12 and "/" in texts[0])
    return [(a, b, c) if a > 31 else (c, a, b) if month_first else (c, b, a) for a, b, c in parts]


def _by_interval(texts: list[str]) -> list[tuple[float, int]] | None:
    """Such as <18, 18-24 and 65+: by the first number in its unit, and then by the side of it."""
    ranks = []
    units = [unit[1] if (unit := _UNIT.search(text)) else "" for text in texts]
    named = set(units) - {"", "k"}
    usual = _UNITS[named.pop()] if len(named) == 1 and "k" not in units else 1  # for those that leave it out
    for text, unit_name in zip(texts, units):
        if text in ("none", "never", "无"):
            ranks.append((-math.inf, -1))
            continue
        if not (found := _INTERVAL.fullmatch(text)):
            return None
        number = -math.inf if found["number"] == "-inf" else read_number(found["number"])
        below = found["below"] or re.search(r"(or|and) (less|under|below|fewer|younger)|以下|以内", found["rest"])
        is_above = found["above"] or found["rest"].strip() not in ("", unit_name, f"{unit_name}s")
        ranks.append((number * _UNITS.get(unit_name, usual), -1 if below else int(bool(is_above))))
    return ranks


def _by_scale(texts: list[str]) -> list[float] | None:
    """An adverb moves a word away from the middle of its scale, or towards it."""
    for variant in (texts, _without_shared_word(texts)):
        for scale in _RANKS:
            middle, ranks = max(scale.values()) / 2, []
            for text in variant:
                strength, word = (1.0, text) if text in scale else _strength(text)
                if word not in scale:
                    break
                ranks.append(scale[word] + math.copysign(0.3, scale[word] - middle) * (strength - 1))
            else:
                return ranks if len(set(ranks)) == len(ranks) else None
    return None


def _without_shared_word(texts: list[str]) -> list[str]:
    """Low risk and high risk are ordered as low and high are."""
    shared = set.intersection(*(set(text.split()) for text in texts))
    return [" ".join(word for word in text.split() if word not in shared) for text in texts]


def _by_pole(texts: list[str]) -> list[float] | None:
    """A Likert scale: one word, its opposite, and adverbs, from strongly against to strongly for."""
    ranks, stems = [], set()
    for text in texts:
        if _NEUTRAL.fullmatch(text):
            ranks.append(0.0)
            continue
        strength, word = _strength(text)
        stem = _OPPOSITES.get(word) or re.sub(r"^(dis|un|not |in(?=[^t])|不)", "", word)
        stems.add(stem)
        ranks.append(-strength if stem != word or text.startswith(("not ", "不")) else strength)
    return ranks if len(stems) == 1 and len(set(ranks)) == len(ranks) > 2 else None


def _strength(text: str) -> tuple[float, str]:
    found = _ADVERB.fullmatch(text)
    return (_STRENGTHS[found[1]], found[2]) if found else (1.0, text)
