"""Searches text for a phrase as a reader would: by whole words and by the values of numbers.

Both are reduced to sequences of canonical tokens, so a search is one substring test.
"""

import re
import unicodedata
from collections.abc import Callable
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from fractions import Fraction
from functools import cache, cached_property

BOUNDARY = "\x00"  # no phrase matches across it

# Scripts that do not put spaces around each word. Every character of these is a token.
_UNSPACED = (
    r"\u0e00-\u109f"  # Thai, Lao, Tibetan, Myanmar
    r"\u1780-\u17ff"  # Khmer
    r"\u3005-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # kana, Han
    r"\uac00-\ud7af"  # Hangul, whose particles attach to words
)
_ALPHANUMERIC = rf"[^\W_{_UNSPACED}]"
_EXPONENTS = {
    " hundred": 2,
    **dict.fromkeys(["k", " thousand"], 3),
    **dict.fromkeys("万萬", 4),
    " million": 6,
    **dict.fromkeys("亿億", 8),
    **dict.fromkeys(["bn", " billion"], 9),
    " trillion": 12,
}
_SCALES = "|".join(map(re.escape, _EXPONENTS))
_NUMBER = rf"""
    # A hyphen after a word or number, as in A-42 or 2-3, is not a minus sign.
    (?:(?<!{_ALPHANUMERIC})(?<![-)%])(?P<sign>-)(?P<currency>[a-z]{{0,2}}\$|[£¥\u20a0-\u20c0])?)?
    (?:
        # A time, a version, a fraction or a power is one token. A date's parts are separate.
        (?P<compound>\d++(?:(?::\d++)++|(?:\.\d++){{2,}}+|\^-?\d++)|(?<!/)\d++/\d++(?!/\d|\.\d))
        | (?P<digits>
            (?:
                (?<!\d,)(?<!\[)(?:\d{{1,3}}(?:[,']\d{{3}})++|\d{{1,2}}(?:,\d\d)++\d)(?!,?\d)
                | \d++
            )(?:\.\d++)?+
            | (?<![\w.])\.\d++
        )
        (?:e(?P<exponent>[-+]?\d{{1,3}})(?!\w)|(?P<scale>{_SCALES})(?!{_ALPHANUMERIC}))?+
    )
    (?![a-f]++\d)  # the start of a hexadecimal id such as 24af3
"""
_CHARACTER_MAP = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2010\u2012\u2013\u2212", "-")
    | {"\u2044": "/"}
    # A soft hyphen, zero-width and direction marks, and variation selectors.
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff")
)
_REWRITES: tuple[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]], ...] = (
    # NFKC would append the digits of an exponent or a vulgar fraction to the number before it.
    (re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹⁻])"), "^"),
    (re.compile(r"(?<=\d)[¼-¾⅐-⅞]"), lambda match: str(unicodedata.numeric(match[0]))[1:]),
    # Typographic, source code and LaTeX thousands separators.
    (re.compile(r"(?<=\d)(?:[_\u00a0\u2009\u202f\u066c]|\{,\}|,\\!|\\,)(?=\d{3}(?!\d))"), ","),
    (re.compile(r"(?<=\d) / (?=\d)"), "/"),
    # A mixed number, such as 2 1/2.
    (
        re.compile(r"(?<![\d/.,:-])(\d++) (1/[2-8]|2/3|3/4|[357]/8)(?![\d/]|\.\d)"),
        lambda match: match[1] + _format_compound(match[2])[1:],
    ),
    (re.compile(r"(?<=\d) per ?cent\b", re.IGNORECASE), "%"),
    (re.compile(r"\\[dt]?frac\{(\d++)\}\{(\d++)\}"), r" \1/\2 "),
    (re.compile(r"\\\$"), "$"),
    (re.compile(r"\b[Nn]egative (?=\d)|(?<!\d )\b[Mm]inus (?=\d)|(?<!\d)[负負](?=\d)"), "-"),
    (re.compile(r"(?<=\d)T(?=\d\d:)"), " "),  # between a date and its time
    (re.compile(r"(?<=[^\W\d])-(?=[^\W\d])"), " "),  # a hyphenated compound
)
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3}(?!\d))++")
_ARTICLE = re.compile(r"(?<= )a(?= [^\W\d])")
_HAN_NUMBER = re.compile("[零〇一二两三四五六七八九十百千万萬亿億]+")
_SHORT_FRACTION = re.compile(r"[1-9]\d{0,3}/[1-9]\d{0,3}")
_EXACT = Context(MAX_PREC, Emin=MIN_EMIN, Emax=MAX_EMAX)


class SearchableText:
    def __init__(self, text: str) -> None:
        self._text = text

    def contains(self, phrase: str) -> bool:
        phrase = phrase.strip()
        # A final full stop or a plus sign is not part of an answer such as "Paris." or "+5".
        trimmed = re.sub(r"\A\+(?=\d)", "", phrase.rstrip(".!?。")) or phrase
        if phrase == "A":  # an option's letter, which the English article is not
            return _tokenize_text(phrase) in _tokenize_text(_ARTICLE.sub("", self._text))
        if _HAN_NUMBER.fullmatch(trimmed):
            return trimmed in _HAN_NUMBER.findall(self._text)
        if not (tokens := _tokenize_text(trimmed)).strip():
            return phrase in self._text  # it is all Markdown marks
        joined = _tokenize_text(_join_thousands(trimmed))
        return any(tokens in reading or joined in reading for reading in self._readings)

    @cached_property
    def _readings(self) -> list[str]:
        """With a plain space, "100 200" may be one number or two. "70 000" is one."""
        separate = _SPACED_THOUSANDS.sub(
            lambda match: match[0].replace(" ", ",") if " 0" in match[0] else match[0], self._text
        )
        return [_tokenize_text(text) for text in {separate, _join_thousands(self._text)}]


def _join_thousands(text: str) -> str:
    return _SPACED_THOUSANDS.sub(lambda match: match[0].replace(" ", ","), text)


def _tokenize_text(text: str) -> str:
    """Return the canonical tokens, with a space on both sides of each."""
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = unicodedata.normalize("NFKC", text).casefold()
    # Case folding can decompose a letter, and gives the Turkish dotted capital I a second dot.
    text = unicodedata.normalize("NFC", text.replace("i\u0307", "i").translate(_CHARACTER_MAP))
    tokens = (
        match["text"] or _format_number(match) for match in _get_token_pattern().finditer(text)
    )
    return f" {' '.join(tokens)} "


@cache
def _get_token_pattern() -> re.Pattern[str]:
    """Combining marks, such as Devanagari's vowel signs, belong to a word but are not in `\\w`."""
    characters = map(chr, range(0x300, 0x10000))
    marks = "".join(each for each in characters if unicodedata.category(each).startswith("M"))
    word = (
        rf"{_ALPHANUMERIC}(?:_?{_ALPHANUMERIC}|[{marks}]|(?<=\d)\.\d)*+"
        r"(?:'t\b|(?:\+\+|\#)(?!\w))?"  # don't, C++, C#
    )
    contraction = r"(?<=\w)'(?:s|d|m|ll|re|ve)\b"
    character = rf"[^\s*_`][{marks}]*+"  # Markdown's emphasis and code marks are dropped
    return re.compile(rf"{_NUMBER}|(?P<text>{word}|{contraction}|{character})", re.VERBOSE)


def _format_number(match: re.Match[str]) -> str:
    sign = match["sign"] or ""
    currency = _tokenize_text(match["currency"]).lstrip() if match["currency"] else ""
    if compound := match["compound"]:
        return currency + sign + _format_compound(compound)
    digits = match["digits"].replace(",", "").replace("'", "")
    if digits[0] == "0" and digits[1:2].isdecimal():  # a code such as 007
        return currency + sign + digits
    exponent = match["exponent"] or _EXPONENTS.get(match["scale"], 0)
    return currency + str(_EXACT.normalize(Decimal(f"{sign}{digits}e{exponent}")) or 0)


def _format_compound(text: str) -> str:
    """1/2 equals 0.5. A ratio such as 24/2 or 8/10 is not its quotient."""
    if _SHORT_FRACTION.fullmatch(text) and (value := Fraction(text)) < 1 and str(value) == text:
        return str(value.numerator / value.denominator)
    return text.removeprefix("0") if text.find(":") == 2 else text  # 09:00 equals 9:00
