"""Reads the size of a party, which may be a sum ("my wife and I plus 3 friends"), and the length of a stay."""

import re

from graphtalk.text.english import COMPANIONS, plural, word_set
from graphtalk.text.numbers import read_number
from graphtalk.text.phrases import normalize

_HEADS = (
    "person guest diner traveller traveler passenger attendee participant visitor member folk player ticket seat cover"
)
_KINDS = (
    "adult grownup child kid kiddie baby infant toddler teen teenager senior pensioner student boy girl guy lady "
    "gentleman gent man woman youngster"
)
_RELATIONS = (
    "hubby missus sis bro fiance fiancee date mate pal buddy coworker worker associate client boss cousin aunt uncle "
    "niece nephew sibling parent grandparent grandmother grandfather grandma grandpa gran granny nan grandad grandson "
    "granddaughter grandchild grandkid relative neighbour neighbor roommate flatmate companion other"
)
_IRREGULAR = {"man": "men", "woman": "women", "gentleman": "gentlemen", "wife": "wives", "grandchild": "grandchildren"}


def _forms(nouns: str) -> frozenset[str]:
    return frozenset(form for noun in nouns.split() for form in (noun, _IRREGULAR.get(noun, plural(noun))))


_SINGULAR = frozenset(f"{_HEADS} {_KINDS} {_RELATIONS}".split()) | COMPANIONS
HEADS = _forms(_HEADS)
"""Nouns that count a whole party, whoever is in it."""
RELATIONS = _forms(f"{_RELATIONS} {' '.join(COMPANIONS)}")
"""Nouns for people besides the speaker."""
_SETS = {"couple": 2, "couples": 2, "pair": 2, "twins": 2, "triplets": 3}
PEOPLE = HEADS | RELATIONS | _forms(_KINDS) | _SETS.keys()
SPEAKER = frozenset({"me", "myself", "i"})
ADJECTIVES = word_set("other more little small young older elderly best close good work lady male female co")

_ALONE = re.compile(r"(?:just |only )?(?:for )?(?:me|myself)(?: only| alone)?|(?:by )?myself|on my own|alone|solo")
_LEAD = re.compile(
    r"^(?:(?:for|about|around|just|only|maybe|it's|its|it is|we're|we are|there are|there will be|we will be|all"
    r"|(?:a |an |the |our )?(?:party|group|table|family|total|booking|reservation|room) (?:of|for)) )+"
)
_TAIL = re.compile(r"(?: (?:please|in total|total|in all|altogether|all together|only|ish|of us|of them|top))+$")
_BREAKDOWN = re.compile(r" (?:, )?(?:including|incl|of whom|of which) .*")
_MEMBER = re.compile(
    r"(?:(?P<owner>my|our|his|her|their|the|an?|another) )?(?:(?P<count>\d{1,4}|a couple(?: of)?) )?"
    rf"(?:of (?:my|our|his|her|their|the) )?(?:(?:{'|'.join(sorted(ADJECTIVES))}) )*(?P<noun>[a-z]+)(?: in law)?"
)
_PETS = r"(?:dog|cat|pet|pupp(?:y|ie)|pram|pushchair|buggy|stroller|high ?chair|wheelchair)s?"
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^x (?=\d+$)|(?<=\d) x\b", ""),
        (r"half a dozen", "6"),
        (r"a dozen", "12"),
        (r"\bunder \d\d? s\b", "children"),
        (r"grown up", "grownup"),
        (r"\b(my|our|a) (?:(?:other|better) half|plus 1)\b", r"\1 partner"),
        (r"\blittle (?:1|ones)\b", "child"),
        (r"(?: ,)? age[ds]? \d+(?:(?: ,| and)+ \d+)*(?=$| (?:,|and|plus) )", ""),
        (r"\b\d+ (?:year|yr|month)s? olds?(?: (?:son|daughter|boy|girl|child|baby))?", "child"),
        (rf"(?: (?:,|and|plus|with))+ (?:an?|\d+|my|our|the) {_PETS}$", ""),
        (r"(?: ,)? (?:not including|not counting|excluding|besides) (?=(?:me|myself)$)", " plus "),
    )
]
_GROUPS = re.compile(r"(\d\d?) (?:families|groups|parties|tables) of (\d\d?)")
_NIGHTS = {"night": 1, "day": 1, "week": 7, "fortnight": 14}
_STAY = re.compile(
    r"(?:(?:an? (?=\d)|the (?=\d))?(\d{1,3}|an?|the|a single|a couple(?: of)?) )?"
    r"(?:more |whole |full )?(night|day|week|fortnight)s?"
)


def read_party(text: str) -> int | None:
    """How many people the whole of `text` counts. None also where it leaves that open: "me and my kids"."""
    if (number := read_number(text)) is not None:
        return int(number) if number >= 0 and number.is_integer() else None
    counted = re.fullmatch(r"(.+) (?:people|guests)", text.strip())
    if counted and (number := read_number(counted[1])) and number > 0 and number.is_integer():
        return int(number)
    # Brackets give ages or say who is meant, unless they add someone.
    return party_of(normalize(re.sub(r"(?i)(?<=\w) *\((?! *(?:and|plus|\+|&))[^()]*\)", "", text[:300])))


def party_of(phrase: str) -> int | None:
    """As `read_party`, for a phrase that is already normalised."""
    for pattern, replacement in _REWRITES:
        phrase = pattern.sub(replacement, phrase)
    phrase = _TAIL.sub("", _BREAKDOWN.sub("", _LEAD.sub("", phrase)))
    if _ALONE.fullmatch(phrase):
        return 1
    # "2 adults 3 children" has no word between its members.
    spaced = re.sub(r"(\w+) (?=\d|my )", lambda found: found[0] + ", " * (found[1] in PEOPLE | SPEAKER), phrase)
    members = re.split(r"(?: (?:,|and|plus|with|along))+ ", spaced.removeprefix("with "))
    sizes = [size for member in members if (size := _size(member)) is not None]
    if len(sizes) < len(members) or (len(members) == 1 and members[0].endswith(("other", "others", "more"))):
        return None
    nouns = [member.rpartition(" ")[2] for member in members]
    if nouns[0] in HEADS and sizes[0] == sum(sizes[1:]) and (len(sizes) > 2 or nouns[-1] in ("adult", "adults")):
        return sizes[0]
    if len(sizes) > 1 and nouns[0] in HEADS and re.match(r"[^,]* , [^,]*$", spaced) and " and " not in spaced:
        return None  # "6 people, 2 children" may be 6 or 8
    accompanied = phrase.startswith("with ") and nouns[0] not in HEADS and not SPEAKER.intersection(members)
    return sum(sizes) + accompanied


def _size(member: str) -> int | None:
    if member in SPEAKER:
        return 1
    if member in ("both", "a couple", "the both"):
        return 2
    if bare := re.fullmatch(r"(?:the |a |another )?(\d{1,4})(?: more| of us)?", member):
        return int(bare[1])
    if groups := _GROUPS.fullmatch(member):
        return int(groups[1]) * int(groups[2])
    found = _MEMBER.fullmatch(member)
    if not found or found["noun"] not in PEOPLE:
        return None
    noun, count = found["noun"], found["count"]
    if count:
        return (int(count) if count.isdecimal() else 2) * (2 if noun in ("couple", "couples") else 1)
    if noun in _SINGULAR:
        return 1
    return 2 if noun in ("parents", "grandparents") else None if noun == "couples" else _SETS.get(noun)


def read_nights(text: str) -> int | None:
    """The length of a stay: "3", "three nights", "a week", "a week and 2 days"."""
    return nights_of(normalize(text))


def nights_of(phrase: str) -> int | None:
    """As `read_nights`, for a phrase that is already normalised."""
    phrase = re.sub(r"^(?:(?:for|about|around|just|only|staying|stay) )+|(?: (?:stay|only|please|long))+$", "", phrase)
    if bare := re.fullmatch(r"(?:the )?(\d{1,3})", phrase):
        return int(bare[1])
    if phrase in ("overnight", "a couple"):
        return 1 if phrase == "overnight" else 2
    lengths = {}
    for member in re.split(r" (?:and|,) |(?<=[a-z]{2}[sky]) (?=\d)", phrase):
        found = _STAY.fullmatch(member)
        if not found or found[2] in lengths or (not found[1] and member.endswith("s")):
            return None
        said = found[1] or "a"
        lengths[found[2]] = _NIGHTS[found[2]] * (int(said) if said.isdecimal() else 2 if "couple" in said else 1)
    # "3 days and 2 nights" is one stay, counted twice.
    return lengths["night"] if lengths.keys() == {"day", "night"} else sum(lengths.values())
