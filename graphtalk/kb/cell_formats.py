"""A spreadsheet stores 1632960001 and shows 01632 960001. This applies the number format that makes the difference."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

_CODE = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|general|am/pm|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_DIGITS = ("0", "#", "?")
_EPOCH = datetime(1899, 12, 30)
# These two stand for "the reader's own short date", so the file does not say how they were shown.
_LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}


def shown(value: object, number_format: str | None) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    sections = _sections(number_format or "General")
    if isinstance(value, int | float):
        return _number(Decimal(f"{value:.15g}" if isinstance(value, float) else value), sections)
    if isinstance(value, date | time | timedelta):
        return _moment(value, sections[0]) or str(value)
    return str(value)


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[list[str]]:
    """The codes for a positive number, and where the format has them, for a negative one and for zero."""
    sections: list[list[str]] = [[]]
    for code in _CODE.findall(_LOCAL_DATES.get(number_format, number_format[:255])):
        if code == ";":
            sections.append([])
        else:
            sections[-1].append(code)
    return sections


def _literal(code: str) -> str:
    if code.startswith("[$"):  # a currency and its locale, [$€-407]
        return code[2:-1].split("-")[0]
    if code[0] in "[_*":  # colours, conditions and padding
        return ""
    return code[1:] if code[0] == "\\" else code.strip('"')


def _number(value: Decimal, sections: list[list[str]]) -> str:
    codes, sign = _choose(value, sections)
    places = [index for index, code in enumerate(codes) if code in _DIGITS]
    lowered = [code.lower() for code in codes]
    if not value.is_finite() or {"@", "e+", "e-"} & set(lowered) or ("/" in codes and "?" in codes):
        return f"{value:f}"  # text, exponents and fractions are all clearer in full
    if not places:
        text = "".join(f"{abs(value):f}" if code.lower() == "general" else _literal(code) for code in codes)
        return sign + text if text else f"{value:f}"
    point = codes.index(".") if "." in codes else len(codes)
    whole_places, decimal_places = [i for i in places if i < point], [i for i in places if i > point]
    commas = [index for index, code in enumerate(codes) if code == "," and index > places[0]]
    thousands = sum(index > places[-1] and set(codes[places[-1] + 1 : index]) <= {","} for index in commas)
    scaled = abs(value).scaleb(2 * codes.count("%") - 3 * thousands)
    rounded = scaled.quantize(Decimal(1).scaleb(-len(decimal_places)), context=Context(5000, ROUND_HALF_UP))
    whole, _, decimals = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(sum(codes[index] == "0" for index in whole_places))
    decimals = decimals.rstrip("0").ljust(sum(codes[index] == "0" for index in decimal_places), "0")
    if any(index < places[-1] for index in commas):
        whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", whole)

    parts = ["" if code in _DIGITS or index in commas else _literal(code) for index, code in enumerate(codes)]
    for index in reversed(whole_places[1:]):
        whole, parts[index] = whole[:-1], whole[-1:]
    for index, digit in zip(decimal_places, decimals, strict=False):
        parts[index] = digit
    if point < len(codes) and not decimals:
        parts[point] = ""
    first = min(places[0], point)
    parts[first] = whole + parts[first]
    return (sign if rounded else "") + "".join(parts)


def _choose(value: Decimal, sections: list[list[str]]) -> tuple[list[str], str]:
    """The section that shows `value`, and the sign to put before it."""
    sign = "-" if value < 0 else ""
    if not any(re.match(r"\[[<>=]", code) for code in sections[0]):
        if value < 0 and len(sections) > 1:
            return sections[1], ""
        return sections[2 if value == 0 and len(sections) > 2 else 0], sign
    for codes in sections:  # Excel's phone format: [<=9999999]###-####;(###) ###-####
        condition = re.search(r"\[([<>=]+)(-?\d+(?:\.\d+)?)\]", "".join(codes))
        if not condition or "=><"[int(value.compare(Decimal(condition[2])))] in condition[1]:
            return codes, sign
    return ["General"], sign


def _moment(value: date | time | timedelta, codes: list[str]) -> str:
    if isinstance(value, timedelta):
        moment = _EPOCH + value
    elif isinstance(value, time):
        moment = datetime.combine(_EPOCH, value)
    else:
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    moment += timedelta(milliseconds=500)  # 09:30 is stored as a fraction of a day, and may come back as 09:29:59.999
    lowered = [code.lower() for code in codes]
    units = [(index, code.strip("[")[0]) for index, code in enumerate(lowered) if re.fullmatch(r"\[?[ymdhs]+\]?", code)]
    if not units:
        return ""
    hour = (moment.hour % 12 or 12) if "am/pm" in lowered else moment.hour
    parts = [f"{moment:%p}" if code.lower() == "am/pm" else _literal(code) for code in codes]
    for at, (index, unit) in enumerate(units):
        code = lowered[index]
        before, after = units[at - 1][1] if at else "", units[at + 1][1] if at + 1 < len(units) else ""
        if code.startswith("["):  # elapsed time, which does not wrap
            number = (moment - _EPOCH) // timedelta(seconds={"h": 3600, "m": 60}.get(unit, 1))
            parts[index] = str(number).zfill(len(code) - 2)
        elif unit == "y":
            parts[index] = f"{moment:%Y}" if len(code) > 2 else f"{moment:%y}"
        elif unit in "md" and len(code) > 2:
            parts[index] = moment.strftime({"mmm": "%b", "ddd": "%a"}.get(code, "%B" if unit == "m" else "%A"))
        else:
            minute_or_month = moment.minute if before == "h" or after == "s" else moment.month
            number = {"d": moment.day, "h": hour, "m": minute_or_month, "s": moment.second}[unit]
            parts[index] = str(number).zfill(len(code))
    return "".join(parts)
