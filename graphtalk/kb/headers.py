"""Turns a header into what a sentence calls its column, and finds the unit that it names."""

import re
from functools import lru_cache
from typing import NamedTuple

from graphtalk.kb.quantities import find_unit
from graphtalk.text.english import plural


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ABBREVIATIONS = dict(
    pair.split("=")
    for pair in re.split(
        ", ",
        "avg=average, ave=average, ext=extension, extn=extension, tel=phone, ph=phone, dept=department, addr=address, "
        "qty=quantity, amt=amount, desc=description, descr=description, num=number, nbr=number, nr=number, yr=year, "
        "wt=weight, ht=height, len=length, mfr=manufacturer, manuf=manufacturer, lang=language, dest=destination, "
        "dep=departure, arr=arrival, avail=available, incl=included, inc=included, appts=appointments, "
        "appt=appointment, wkly=weekly, mthly=monthly, fmt=format, cat=category, loc=location, pos=position, "
        "ref=reference, dob=date of birth, fname=first name, lname=last name, firstname=first name, "
        "lastname=last name, mfg=manufacturer, prev=previous, reg=registration, "
        "emp=employee, pricerange=price range, min=minimum, max=maximum, br=bedrooms, ba=bathrooms, baths=bathrooms, "
        "temp=temperature, ctrl=control, veg=vegetarian, gf=gluten free, odo=mileage, mgr=manager, cust=customer, "
        "prod=product, vol=volume, acct=account, exp=experience, pop=population, mob=mobile, info=information, "
        "approx=approximate, est=estimated, zipcode=zip code, stu=student, prop=property, org=organisation, "
        "cap=capacity, dist=distance, hrs=hours, mins=minutes, yrs=years, id=ID, os=OS, ram=RAM, cpu=CPU, gpu=GPU, "
        "abv=ABV, sku=SKU, url=URL, tv=TV, isbn=ISBN, btl=bottle, alc=alcohol, stn=station, rtn=return, flt=flight, "
        "flr=floor, occ=occupancy, nts=nights, hrly=hourly, langs=languages, req=required, batt=battery, "
        "trans=transmission, plat=platform, pts=points, mtg=meeting, bal=balance, acc=account, ibu=IBU, api=API",
    )
)
_WORD = re.compile(r"\d+[A-Z]\b|[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+(?:['-][^\W\d_]+)*|[A-Z]|\d+[a-z]*|[£$€%]")
_BRACKETS = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\]")
_RATES = frozenset(("pcm", "pm", "pw", "pa", "pp", "pppn", "mo"))
_AMBIGUOUS_UNITS = frozenset(
    ("in", "s", "t", "d", "y", "p", "w", "l", "day", "night", "week", "month", "year", "yr", "hour")
)
_COUNTED_UNITS = frozenset(
    ("hours", "hrs", "days", "nights", "nts", "weeks", "months", "years", "second", "foot", "mo")
)
_BARE_UNITS = {"£": "price", "$": "price", "€": "price", "%": "percentage", "kcal": "calories", "sq ft": "size"}
_BARE_UNITS |= {"m²": "size", "lb": "weight", "kg": "weight"}
_SPELT_OUT = word_set(
    "age bed day fee job key map pay sex tax top use way win gym bar pet car spa size name type year date city code "
    "time room area cost rank team note food rate rent town make unit item role term text last hire of to in at"
)
_UNCOUNTED = ("ss", "us", "is", "species", "news", "athletics")
_COLLECTIONS = {"people": "person", "staff": "staff member", "directory": "person", "children": "child"}
_COLLECTIONS |= {"menu": "dish", "inventory": "item", "stock": "item", "catalog": "item", "catalogue": "item"}
_NAMELESS = re.compile(r"(?:table|sheet|data|export|list|kb|default|book|untitled|rows|records)? ?\d*")


class Header(NamedTuple):
    label: str
    unit: str
    words: tuple[str, ...]
    """The label's, in lower case."""


@lru_cache(maxsize=4096)
def read_header(header: str) -> Header:
    """ "Weight (kg)" is "weight", in kg; "has_outdoor_seating" is "outdoor seating"."""
    unit, kept = "", []
    for found in _BRACKETS.finditer(header):
        inner = (found[1] or found[2] or "").strip()
        if known := find_unit(inner) or find_unit(inner.split("/")[0]):
            unit = known.symbol
        elif inner.lower() not in _RATES and re.fullmatch(r"(?!per |out of)[^\W\d][\w ]{2,}|\d{4}[\d -]*", inner):
            kept.append(inner)
    text = " ".join([_BRACKETS.sub(" ", header), *kept])
    text = re.sub(r"(?i)\bwi-?fi\b", "wifi", text).replace("#", " number ").replace("&", " and ")
    text = re.sub(r"(?i)\bw/ ?", "with ", text)
    parts = _WORD.findall(text)
    parts = [part for part in parts if part.lower() not in _RATES] or parts
    if len(parts) > 1 and re.search(r"(?i)/ ?(?:day|week|wk|month|night|hour|hr|session|year|yr|person)$", text):
        parts.insert(-1, "per")
    for size in (2, 1):
        last = " ".join(parts[-size:]).lower()
        if unit or not (known := find_unit(last)) or last in _AMBIGUOUS_UNITS or parts[-size - 1 : -size] == ["per"]:
            continue
        unit = known.symbol
        if len(parts) <= size:
            parts = [_BARE_UNITS.get(unit, last)]
        elif last not in _COUNTED_UNITS:
            parts = parts[: -size - (len(parts) > size + 1 and parts[-size - 1] == "in")]
    if len(parts) > 1 and parts[0].lower() in ("has", "is", "have"):
        parts = parts[1:]
    shouted = header.isupper() and (len(parts) > 1 or len(header) > 4)
    label = " ".join(_spell(part, shouted) for part in parts)
    label = re.sub(r"^no(?= of |$)|(?<= )no$", "number", label).replace("phone number number", "phone number")
    label = label or header.strip() or "value"
    return Header(label, unit, tuple(label.lower().split()))


def row_labels(table: str, key_header: str | None) -> tuple[str, str]:
    """What one row is called, and several: by the table's name, or else by its key."""
    name = " ".join(_WORD.findall(table)).lower()
    name = re.sub(r"^(?:ref|tbl|our|my|all) | (?:db|list|table|data|sheet|export|\d+)$", "", name)
    if _NAMELESS.fullmatch(name) or name in _COLLECTIONS:
        words = read_header(key_header).words if key_header else ()
        noun = " ".join(
            word for word in words if word not in ("name", "title", "full", "id", "number", "first", "last")
        )
        name = _COLLECTIONS.get(name) or noun or "entry"
    *head, last = name.split()
    one = singular_noun(last)
    return " ".join([*head, one]), " ".join(
        [*head, last if one != last or last.endswith(("ies", "people")) else plural(one)]
    )


def singular_noun(word: str) -> str:
    if word.endswith("people"):
        return word[:-6] + "person"
    if not word.endswith("s") or word.endswith(_UNCOUNTED) or word == "series" or len(word) < 4:
        return word
    if word.endswith("ies") and len(word) > 4 and not word.endswith(("movies", "cookies", "smoothies", "hoodies")):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes", "buses", "campuses")) else word[:-1]


def _spell(word: str, shouted: bool) -> str:
    lower = word.lower()
    if lower in _ABBREVIATIONS:
        return _ABBREVIATIONS[lower]
    acronym = word.isupper() and len(word) <= 4 and not shouted and lower not in _SPELT_OUT and lower != "no"
    return word if acronym else lower
