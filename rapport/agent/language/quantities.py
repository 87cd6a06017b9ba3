"""Spoken amounts as numbers: "a foot and a half", "one eighty", "1,5 m", "0.3 metres a second"."""

import re
import unicodedata
from functools import cache, lru_cache

import pint
from rapidfuzz import process
from rapidfuzz.distance import OSA
from text_to_num import alpha2digit

# For each unit that results come in, the words that people use and pint's name for each.
_UNITS = {
    "m": {
        "m meter metre": "m",
        "cm centimeter centimetre": "cm",
        "mm millimeter millimetre": "mm",
        "km kilometer kilometre": "km",
        "ft foot feet '": "ft",
        'in inch inches "': "inch",
        "yd yard": "yd",
        "mile": "mile",
        "step pace": "ft",  # about one stride of a Go1
    },
    "deg": {
        "° deg degree": "deg",
        "rad radian": "rad",
        "turn rotation revolution circle spin around round": "turn",
    },
    "s": {"s sec second": "s", "min minute": "min", "h hr hour": "hour"},
    "times": {"time x lap round": "count"},
}
_OTHER_UNITS = {word for units in _UNITS.values() for words in units for word in words.split()}
_SPEEDS = {"mph": "miles per hour", "kph": "km per hour", "kmh": "km per hour"}
_FRACTIONS = {"half": 0.5, "semi": 0.5, "quarter": 0.25, "quarters": 0.25, "3rd": 1 / 3, "3rds": 1 / 3}
_COUNTS = {"once": 1, "twice": 2, "thrice": 3, "couple": 2, "dozen": 12}
_PADDING = set("a an and of the more extra full single whole all way uh um minus big small little".split())
_NUMBER_WORDS = (
    "three four five seven eight nine eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen "
    "nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand half quarter"
).split()
_TOKEN = re.compile(r"\d+/\d+|\d*\.?\d+(?:rds?\b)?|[^\W\d_]+|[°'\"]")
_THOUSANDS = re.compile(r"(?<=[1-9]),(?=\d{3}\b)|(?<=[1-9]0),(?=\d{3}\b)")


@lru_cache(maxsize=4096)
def quantity(text: str, unit: str, lenient: bool = False) -> float | None:
    """The amount in `unit` (m, deg, s or times), or None if the words hold none that is certain.

    `lenient` passes over false starts. It is for words that are already known to be an amount.
    """
    tokens = _tokens(text, unit)
    total, number, scale, fraction_adds = 0.0, None, None, False
    for token in _after_restart(tokens, unit) if lenient else tokens:
        if token[0].isdigit() and token not in _FRACTIONS:
            top, _, bottom = token.partition("/")
            if bottom and not int(bottom):
                return None
            value = float(top) / float(bottom or 1)
            if number is not None and (bottom or fraction_adds):
                value += number
            elif unit == "deg" and number and number <= 3 and 10 <= value < 100:  # "one eighty"
                value += 100 * number
            number = value
        elif token in _COUNTS and (unit == "times" or token in ("couple", "dozen")):
            number = _COUNTS[token]
        elif token in _FRACTIONS:
            part = _FRACTIONS[token]
            number = part if number is None else number + part if fraction_adds else number * part
        elif token in _scales(unit):
            if number is None and (token == "feet" or (len(token) > 3 and token.endswith("s"))):
                return None  # "a foot" is one, but the number before "feet" was not heard
            # Units go from large to small. If one comes again, the speaker has started over.
            carried, scale = (
                total * (scale is not None and _scales(unit)[token] < scale),
                _scales(unit)[token],
            )
            total = carried + (1 if number is None else number) * scale
            number, fraction_adds = None, False
        elif token == "and":
            fraction_adds = number is not None
        elif token not in _PADDING:
            return None
    if number is not None:
        if unit == "deg" and scale is None and number in (0.25, 0.5):  # "a quarter" of a turn
            scale = 360
        elif scale is not None and number >= 1:  # "5 foot 6", "1 metre 50", "2 minutes 30"
            scale /= {0.3048: 12, 1.0: 100, 60.0: 60}.get(round(scale, 4), 1)
        total += number * (scale or 1)
    elif scale is None:
        return None
    return round(-total if re.match(r"\s*(-|minus\b)", text) else total, 4)


def speed(text: str) -> float | None:
    """Metres a second."""
    text = re.sub("|".join(_SPEEDS), lambda match: " " + _SPEEDS[match[0]], text.lower())
    length, per = re.fullmatch(
        r"(.*?)(?:(?:/|\bper\b|\ban?\b|\bevery\b)\s*(s\w*|min\w*|h|hr|hour))?\s*", text
    ).groups()  # type: ignore[union-attr]
    metres, seconds = quantity(length, "m"), quantity(per or "s", "s")
    return round(metres / seconds, 4) if metres is not None and seconds else None


def _after_restart(tokens: list[str], unit: str) -> list[str]:
    """Without clipped words, as in "five ff feet", and without a false start, as in "ten deg ten feet"."""
    strays = [
        t for t in tokens if t.isalpha() and t not in {*_PADDING, *_COUNTS, *_FRACTIONS, *_scales(unit)}
    ]
    tokens = [token for token in tokens if token not in strays or len(token) > 2 or token in _OTHER_UNITS]
    last = max((at for at, token in enumerate(tokens) if token in strays), default=-1)
    return tokens[last + 1 :] if any(token[0].isdigit() for token in tokens[last + 1 :]) else tokens


def _tokens(text: str, unit: str) -> list[str]:
    text = re.sub(r"(?<=\d)(?=[¼½¾])", " ", text.lower())
    text = (
        unicodedata.normalize("NFKC", text)
        .replace("\N{FRACTION SLASH}", "/")
        .replace("semicircle", "semi circle")
    )
    text = _THOUSANDS.sub("", text).replace(",", ".")
    words = [_mended(word, unit) for word in _TOKEN.findall(text)]
    # "thirty second" would be read as an ordinal.
    spoken = " ".join("s" if word == "second" else word for word in words)
    spoken = re.sub(r"\bpoint (?=\d)", "0.", alpha2digit(spoken, "en", 0))
    return ["0" + token if token[0] == "." else token for token in _TOKEN.findall(spoken)]


def _mended(word: str, unit: str) -> str:
    """The unit or number that `word` is one slip away from, or else `word`."""
    if len(word) < 4 or not word.isalpha() or word in _PADDING or word in _COUNTS or word in _FRACTIONS:
        return word
    if word != alpha2digit(word, "en", 0):
        return word
    known = [name for name in (*_scales(unit), *_NUMBER_WORDS) if name[0] == word[0]]  # "tiles" are not miles
    match = process.extractOne(word, known, scorer=OSA.distance, score_cutoff=1)
    clipped = (
        name for name in _scales(unit) if len(word) > 4 and name.endswith(word)
    )  # speech loses a start
    return match[0] if match else next(clipped, word)


@cache
def _scales(unit: str) -> dict[str, float]:
    registry = _registry()
    return {
        spelling: registry.Quantity(1.0, name).m_as("count" if unit == "times" else unit)
        for words, name in _UNITS[unit].items()
        for word in words.split()
        for spelling in ([word, word + "s"] if len(word) > 1 else [word])
    }


@cache
def _registry() -> pint.UnitRegistry:
    return pint.UnitRegistry()
