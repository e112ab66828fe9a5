"""The little English that linking, grounding and rendering need. In other languages it finds nothing."""

import re
from typing import Literal

from graphtalk.text.tokens import fold


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = word_set(
    "a about after all also am an and another any are as at be before but by can could do does else for from get "
    "good great has have hello hi how i if in is it its just like me more my near need no not of ok okay on one or "
    "other please same should so some sure thank thanks that the their them then there these they this to too us "
    "want was we what when where which who will with would yes you your"
)
EVERYDAY_WORDS = FUNCTION_WORDS | word_set(
    "area ask book city day end food free house new part place price room side star street table time town"
)
NEGATIONS = word_set("no none nothing")
_CONTRACTIONS = tuple(
    (re.compile(short), long)
    for short, long in (
        (r"\b(?:can'?t|cannot)\b", "can not"),
        (r"\b(?:won|shan)'?t\b", "will not"),
        (r"\b(do|does|did|is|are|ai|would|could|should|have|has|was|were|need|must)n'?t\b", r"\1 not"),
        (r"\blet'?s\b", "let us"),
        (r"\b(that|it|what|there|how|who|where|when)'?s\b", r"\1 is"),
        (r"\bi'?m\b", "i am"),
        (r"'d\b", " would"),
        (r"'ve\b", " have"),
        (r"'ll\b", " will"),
        (r"'re\b", " are"),
        (r"\bu\b", "you"),
    )
)
SUCCESSES = word_set("booked reserved confirmed successful successfully")

_COUNTING = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)
NUMBERS = {word: value for value, word in enumerate(_COUNTING)}
COMPANIONS = word_set(
    "wife husband partner friend girlfriend boyfriend spouse colleague mother father mom mum dad son daughter "
    "sister brother"
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)

# Whichever member a table uses, the others lead to it.
SYNONYMS = (
    ("centre", "center", "central", "downtown", "city centre", "city center", "town centre", "town center"),
    ("cheap", "inexpensive", "budget", "affordable", "low cost", "low priced", "cheaper", "cheapest", "economical"),
    ("cheap", "not expensive", "not too expensive", "not too pricey", "not pricey", "low price"),
    ("cheap", "nothing expensive", "nothing too expensive", "nothing too pricey", "nothing fancy"),
    ("moderate", "mid range", "mid priced", "mid price", "medium", "reasonably priced", "average priced"),
    ("expensive", "pricey", "upscale", "upmarket", "high end", "fancy", "luxury", "luxurious", "posh", "premium"),
    ("guesthouse", "b&b", "bed and breakfast"),
    ("theatre", "theater"),
    ("harbour", "harbor"),
    ("cinema", "movie theater", "movie theatre", "movies"),
    ("nightclub", "club"),
    ("swimming pool", "pool", "swimming"),
    ("concert hall", "concert"),
    ("boat", "boating"),
    ("architecture", "architectural"),
    ("barbecue", "barbeque", "bbq"),
)

_IRREGULAR = {"person": "people", "child": "children"}
_SINGULARS = {plural: word for word, plural in _IRREGULAR.items()}


def plural(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


def counted(number: int, noun: str) -> str:
    """As in "1 row" and "1,200 rows"."""
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def singular(word: str) -> str:
    if word in _SINGULARS:
        return _SINGULARS[word]
    regular = word.endswith("s") and not word.endswith("ss") and word not in FUNCTION_WORDS
    return word[:-1] if regular else word


def inflections(word: str) -> list[str]:
    """Other forms that name the same value: museums, moderately, northern."""
    forms = [plural(word), singular(word)]
    if word.endswith(("ate", "ive", "eap")):
        forms.append(word + "ly")
    if word.endswith(("north", "south", "east", "west")):
        forms += [word + "ern", word + "side"]
    return forms


def article(following: str) -> str:
    """`following` is folded."""
    vowel = following.startswith(("a", "e", "i", "o", "u", "8")) and not following.startswith(("eu", "uni", "uk"))
    return "an" if vowel else "a"


def outcome_told(response: str) -> tuple[Literal["confirmed", "refused", "unknown"], str | None]:
    """What a response says became of a booking, and its reference. Words of success outrank an apology."""
    found = re.search(r"reference(?: number| code)?(?: is|:)+ #?(\S*[^\s.,!])", response, re.IGNORECASE)
    words = set(re.findall(r"[a-z']+", response.lower()))
    denied = words & {"not", "couldn't", "can't", "unable", "unavailable", "failed", "refused", "unsuccessful"}
    if found or (words & SUCCESSES and not denied):
        return "confirmed", found[1] if found else None
    return "refused" if denied and "whether" not in words else "unknown", None


def spell_out(text: str) -> str:
    """`text` folded, with its contractions in full: "Don't" gives "do not"."""
    plain = fold(text)
    for short, long in _CONTRACTIONS:
        plain = short.sub(long, plain)
    return plain
