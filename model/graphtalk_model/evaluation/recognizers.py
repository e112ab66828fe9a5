"""Scores the parser of dates, times and numbers on the English test cases of Microsoft's Recognizers-Text."""

import argparse
import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from graphtalk.text.dates import read_date, read_stay
from graphtalk.text.details import find_details
from graphtalk.text.numbers import read_number
from graphtalk.text.times import find_day_part, read_time

Kind = Literal["date", "time", "datetime", "stay", "number"]
Outcome = Literal["right", "unread", "wrong"]

_KINDS: tuple[Kind, ...] = ("date", "time", "datetime", "stay", "number")
_TWO_DAYS = re.compile(r"\([\dX]{4}-[\dXW]+-\d+,[\dX]{4}-[\dXW]+-\d+,P\d+D\)")
_TWO_ENDS = re.compile(r"[-~–]|\b(?:to|until|till?|through|thru|between)\b")


class Case(NamedTuple):
    kind: Kind
    phrase: str
    now: datetime
    values: frozenset[str]
    """Any of these is right, such as both Fridays around `now`. Empty for a day that does not exist."""


def cases(folder: Path) -> Iterator[Case]:
    for spec in _specs(folder / "DateTimeModel.json.gz"):
        for result in spec["Results"]:
            values = (result.get("Resolution") or {}).get("values")
            if values and "Context" in spec and (kind := _kind(result["Text"], values[0])):
                now = datetime.fromisoformat(spec["Context"]["ReferenceDateTime"][:19])
                found = {_value(kind, value) for value in values if value.get("value") != "not resolved"}
                yield Case(kind, result["Text"], now, frozenset(found))
    for spec in _specs(folder / "NumberModel.json.gz"):
        for result in spec["Results"]:
            if (value := result["Resolution"]["value"]).isdecimal():
                yield Case("number", result["Text"], datetime.min, frozenset({value}))


def _specs(path: Path) -> Any:
    return json.loads(gzip.decompress(path.read_bytes()).decode("utf-8-sig"))


def _kind(phrase: str, value: dict[str, str]) -> Kind | None:
    """None for what no booking takes: durations, repetitions, periods, and open ends such as "before May"."""
    if "Mod" in value:
        return None
    if value["type"] == "daterange":
        return "stay" if _TWO_DAYS.fullmatch(value["timex"]) and _TWO_ENDS.search(phrase) else None
    return next((kind for kind in _KINDS if kind == value["type"]), None)


def _value(kind: Kind, value: dict[str, str]) -> str:
    if kind == "stay":
        return f"{value['start']} {value['end']}"
    return value["value"] if kind == "date" else value["value"][: -len(":00")]


def read(kind: Kind, phrase: str, now: datetime) -> str | None:
    """The phrase's value, written as a case's are. The cases put the month first."""
    today = now.date()
    match kind:
        case "number":
            number = read_number(phrase)
            return None if number is None else f"{number:f}".removesuffix(".000000")
        case "date":
            day = read_date(phrase, today, day_first=False)
            return str(day.date) if day and day.date else None
        case "stay":
            stay = read_stay(phrase, today, day_first=False)
            return f"{stay[0]} {stay[1]}" if stay else None
    clock = read_time(phrase, now=now)
    if clock and clock.time and kind == "time":
        return f"{clock.time:%H:%M}"
    if clock and clock.time and clock.date:
        return f"{clock.date} {clock.time:%H:%M}"
    return _day_and_time(phrase, now) if kind == "datetime" else None


def _day_and_time(phrase: str, now: datetime) -> str | None:
    """A booking's day and time are two details, so a phrase that holds both is split as a message is."""
    spans = {span.kind: phrase[span.start : span.end] for span in find_details(phrase, now.date())}
    day = read("date", spans.get("date", ""), now)
    clock = read_time(spans.get("time", ""), now=now, part=find_day_part(phrase))
    return f"{day} {clock.time:%H:%M}" if day and clock and clock.time else None


def judge(case: Case) -> Outcome:
    value = read(case.kind, case.phrase, case.now)
    if value is None:
        return "unread" if case.values else "right"
    return "right" if value in case.values else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds DateTimeModel.json.gz and NumberModel.json.gz")
    parser.add_argument("--misses", action="store_true", help="print each case that is not right")
    args = parser.parse_args()

    counts: Counter[tuple[Kind, Outcome]] = Counter()
    for case in cases(args.folder):
        counts[case.kind, (outcome := judge(case))] += 1
        if args.misses and outcome != "right":
            print(outcome, case.kind, repr(case.phrase), read(case.kind, case.phrase, case.now), *sorted(case.values))
    for kind in _KINDS:
        right, unread, wrong = counts[kind, "right"], counts[kind, "unread"], counts[kind, "wrong"]
        total = right + unread + wrong
        print(f"{kind:9}{total:4} cases: {right} right ({right / max(total, 1):.1%}), {unread} unread, {wrong} wrong")


if __name__ == "__main__":
    main()
