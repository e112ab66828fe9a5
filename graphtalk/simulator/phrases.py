"""The English by which acts are known. Patterns match lower-case tokens joined by spaces, with _ for a placeholder."""

import re

from graphtalk.seq2seq.schema import Column


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w'])(?:{'|'.join(patterns)})(?!\w)")


_NOT = r"(?:not|n't|dont|doesnt|never)"
_BOOK = r"(?:book|booked|booking|reserve|reserved|reservations?)"
_OKAY = r"^(?:ok|okay|alright|all right|great|perfect|excellent|wonderful|awesome|fantastic)(?= [,.!]|$)"
_NO = r"^(?:no|nope)(?= [,.!]| thank| i | that| it | they |$)"

INDIFFERENT = _any(
    rf"{_NOT} (?:\w+ )?(?:care|matter|mind|picky|particular|important|concerned|an issue)",
    rf"(?:no|{_NOT} (?:really )?have an?y?) (?:\w+ ){{0,2}}preference",
    r"any(?:thing|where)? (?:\w+ ){0,3}(?:is|will|would|should) (?:be )?(?:fine|okay|ok|do|work)",
    "not really(?= [,.])",
)
UNNEEDED = _any(rf"{_NOT} (?:\w+ )?(?:need|needed|have to|require|required|necessary)", "no need")
DENIAL = _any("without", r"no(?! [,.]| i | it | they | but )", rf"{_NOT} (?:want|have|include|offer|provide)")
NEGATION = _any(_NOT, "neither", "nor", "lacks")
DOUBT = _any(_NOT, INDIFFERENT.pattern, "unless", "or _", "_ or")
"""Beside a value, it leaves open whether the value is meant."""
CLAUSE_END = re.compile(r" (?:[,;]|but|however|although|though|as long as|and (?=i |it |they |do|should|no ))")
REFERENCE = _any("ref", "reference", r"(?:confirmation|booking|reservation) (?:number|code)")
STAYING = _any("stay(?:ing)? (?:in|at|on)(?! town)", r"stay(?:ing)? \?")
REFERS_BACK = _any("the", "my", "our")
SEEKING = _any(
    "looking", "need", "find", "want", "like", "help", "information", "recommend", "suggest", "book", "(?:are|is) there"
)
ABOUT_A_ROW = _any(r"(?:does|do|is|if|whether) (?:or not )?(?:it|they|that|this|there|the \w+|_)")
COPULA = re.compile(
    r" (?:number )?(?:(?:for|of|at|to) (?:the |that |this )?(?:\w+ ){1,2})?(?:is|are|will be|:)(?: :| an?)?"
)
"""What may stand between a column's name and its value."""
ENQUIRY = _any(
    r"what|which|when|where|how|(?:do|did|are|would|will|can|could) you|is there|any|need|know|tell|prefer\w*"
)
ONE_FOUND = _any(r"(?:(?:i|we) (?:'ve |do )?(?:have|found)|there (?:is|'s)) an?")
SETBACK = _any(
    r"sorry|unfortunately|unable|unsuccessful|apolog\w+|afraid|none|nothing|unavailable|fully booked",
    r"(?:there (?:are|is|'s|were)|i have|i found|we have) no",
    r"(?:not|n't|cannot) (?:\S+ ){0,3}(?:any|able|available|successful|find|finding|showing|see|seeing)",
)

# By role: the user's, then the assistant's.
ASKING = (
    _any(r"\?$", "what|which|whether|tell|give|get|know|provide|their|its|need the|like the"),
    _any(r"\?$", "need to know|let me know|tell me|(?:will|'ll) need|^(?:what|where|when|which|how many)"),
)
GENERAL = (
    {
        "yes": _any(r"^(?:yes|yeah|yep|sure|please do)"),
        "no": _any(_NO),
        "okay": _any(_OKAY, "^ok(?:ay)? great"),
        "greet": _any("^(?:hi|hello|hey|good (?:morning|afternoon|evening))"),
        "accept": _any(
            r"(?:that|it|this|one|_) (?:sounds|works|(?:will|would|should|'ll) (?:work|do|be (?:fine|great"
            r"|perfect|good)))",
            r"that (?:is|'s) (?:fine|great|perfect|good)|^sounds",
        ),
        "help": _any(r"(?:can|could) you (?:please )?(?:help|assist)(?: me)?(?: with (?:that|this))? \?"),
        "also": _any("also|as well|too"),
        "choose": _any(r"recommend\w*|suggest\w*|favorite|pick one|choose"),
        "indifferent": INDIFFERENT,
        "book": _any(_BOOK, "(?:table|room) for", "tickets|_ ticket|seats"),
        "decline": _any(
            rf"(?:{_NOT}|no need|no(?! [,.])) (?:\w+ ){{0,5}}(?:{_BOOK}|tickets?)",
            r"not (?:yet|just yet|now|right now|today|at th(?:is|e) (?:time|moment))|(?:n't|not) be necessary",
        ),
        "thank": _any("thanks?|appreciate"),
        "done": _any(
            r"that (?:'s|is|was|(?:will|'ll|should|would) be) (?:all|it|everything)",
            r"(?:all|everything) (?:that )?i need(?:ed)?|all set|nothing else",
        ),
        "bye": _any(r"bye|goodbye|have a \w+ (?:day|night|evening)"),
        "goodbye": _any("bye|goodbye"),
    },
    {
        "yes": _any("^(?:yes|yep)"),
        "no": _any(_NO),
        "okay": _any(
            _OKAY,
            r"^(?:sure|sure thing|certainly|of course|absolutely|no problem)(?= [,.!]|$)",
            r"(?:can|happy to) (?:\w+ )?(?:help|assist)(?: you)? with that",
        ),
        "propose": _any(
            r"(?:would|will|does) (?:that|this|it)(?: one| train)? (?:work|suit|sound|interest|be (?:ok|okay|alright))",
            r"(?:how|what) about",
        ),
        "offer": _any(
            rf"(?:would you like|do you (?:want|need)|shall i|should i|can i|may i"
            rf"|i can) (?:\w+ ){{0,6}}(?:{_BOOK}|tickets?|seats?)"
        ),
        "booked": _any(
            r"booked|reserved|successful|successfully|confirmed|able to (?:book|reserve)|all set"
            r"|booking (?:is )?completed?"
        ),
        "more": _any(
            r"(?:anything|something) (?:else|more|further)|what else|further assistance|(?:be|that) all(?: \w+){0,3} \?"
        ),
        "welcome": _any(r"(?:'re|are) (?:\w+ )?welcome|pleasure|glad"),
        "bye": _any(
            r"bye|goodbye|have an? \w+ (?:day|night|evening|trip|time|stay|visit)|enjoy your",
            "thanks?(?: you)? for (?:using|calling|contacting|choosing)",
        ),
    },
)
OVERRIDES = (("decline", "book"), ("offer", "booked"))
"""Where the first act is found, the second is not meant."""
_ELSEWHERE = (
    r"(?:party|group) of(?! _)|an? (?:free )?(?:parking|wifi|internet)(?= [,.?!]| and|$)"
    r"|same|instead|another|different|both|neither|either|other|tonight|tomorrow|today at"
    r"|(?<!thanks )(?<!you )again|those|these|them all"
    r"|near|nearby|close to|closest|(?:first|second|last) one|(?:one|two|a) (?:person|people|night|star)"
    r"|morning|afternoon|evening|noon|lunch|dinner|weekend|week|<unk>|minutes?|hours?|pounds?|open"
    r"|centrally|reasonabl[ey]|decent|churches|historic(?:al)?|high|highly|low|famous|reviews|family|friends?|kids"
)
UNTRACKED = (
    _any(
        _ELSEWHERE,
        r"i do (?:not|n't) have (?:a |any )?(?:free )?(?!\w* ?preference|any?\b|to\b)\w+",
        r"booked|actually|two places|myself|alone|just (?:for )?me|wife|husband|sorry|change|how about|what about"
        r"|one (?:ticket|seat)|a (?:ticket|seat)",
        rf"thanks?(?: \w+){{0,3}} for (?:\w+ ){{0,3}}{_BOOK}",
        r"^is (?:it|that|this) (?:an? |in (?:the )?)?_|be there for _ people",
        r"earliest|latest|(?:earlier|later)(?! than)|first train|cheaper|cheapest|where (?:is|it|they)",
        r"(?:it|they) (?:does|do) (?:not|n't) (?:have|include|offer)(?! to\b)",  # a report, and no wish
        r"(?:to|should) be (?:\S+ ){1,6}and (?:has|includes)",
    ),
    _any(
        _ELSEWHERE,
        SETBACK.pattern,
        r"(?P<twice>\w+) or (?P=twice)",
        r"(?<!how )many|several|a few|lots?|plenty|(?:are|have|found) (?:quite )?a (?:\w+ )?number of"
        r"|only|all (?:of|in|have|are|over)|most|total",
        r"(?:booked|reserved|able to book) (?:you )?(?:a|the|your) (?:ticket|seat)",
        r"of charge|first|earliest|latest|last|next|every|hourly|best|popular|(?:is|have|found) one|two|ranging"
        r"|one (?:ticket|seat)",
    ),
)

QUESTIONS = {
    "people": _any(r"how many(?! nights| days| stars)|party|number of (?:people|guests|tickets)"),
    "nights": _any("(?<!_ )nights|how long|how many days"),
    "date": _any("day|date|when"),
    "weekday": _any(r"day|date|when (?:\w+ ){1,5}travel\w*"),
    "time": _any(r"times?|when(?! (?:\w+ ){1,5}travel)"),
    "departure": _any(
        r"where (?:\w+ ){0,7}(?:from|depart\w*|leav\w*|pick\w*)|from where|departure (?!time|day"
        r"|or arr)\w*|(?:departing|leaving) from(?! _)"
    ),
    "destination": _any(
        r"destination|to where|where (?:\w+ ){0,7}(?:going|go|headed|heading|to(?= \?| and)|arriv\w+|dropped)"
    ),
}
"""How the assistant asks for a slot, by its kind or by what it is needed as. Any other is asked for by name."""
ALSO_CALLED = {
    "restaurant": r"(?:place|places|somewhere) to (?:eat|dine)",
    "hotel": r"(?:place|places|somewhere) to stay|rooms?",
    "attraction": r"(?:place|places|somewhere) to (?:go|visit)|(?:things?|something)(?: fun)? to (?:do|see)",
    "taxi": "cab",
    "area": r"(?:part|side) of (?:the )?(?:town|city)",
    "postcode": "post code",
    "internet": "wi - fi",
    "fare": "how much",
    "entrance fee": "how much|cost",
    "travel time": r"how long|travel duration",
    "departure time": r"departure(?= and arrival)|(?:time|when) (?:\w+ ){1,3}(?:leave|depart)s?",
    "arrival time": r"(?:time|when) (?:\w+ ){1,3}arrives?",
    "car type": r"(?:type|kind) of car",
}
"""By a label of a table or a column, other ways to name it."""

_UNITS = {
    "people": "people|persons?|guests|tickets?|seats?|adults|of us",
    "nights": "nights?|days",
    "stars": "(?:- )?stars?",
}
_BOOKED_FOR = re.compile(rf"\b{_BOOK}\b.* for(?: the| an?)?$")
_FEE = re.compile("entr|enter|admis|fee|cost|price|get in|visit")
_DIRECTION = re.compile(
    r"\b(?:(from|leav|depart|pick|out of)|(to(?= (?:the )?$)|into|arriv|get|go(?:ing)?\b|drop|destination))"
)
_JOURNEY = re.compile(
    r"\b(?:(leav|depart|pick)|(arriv|get(?! (?:\w+ )?an?\b)|reach|make it|(?:be|you|me) (?:there|in|at|to)\b))"
)
_TIME_OF = {
    "leaveAt": re.compile(r"\b(?:leav|depart|pick|after$)"),
    "arriveBy": re.compile(r"\b(?:arriv|drop|reach|(?:there|to (?:the )?_) (?:by|before)$)"),
}


def is_vague(before: str, slot: str) -> bool:
    """Whether a ride's time, after these words, could be its departure or its arrival: "a taxi at _"."""
    return slot in _TIME_OF and not _TIME_OF[slot].search(before)


def fits(before: str, slot: Column, after: str, *, key: bool) -> bool:
    """Whether the words on either side of a placeholder suit its slot."""
    last = before.rpartition(" ")[2]
    if any(re.match(rf"(?:{unit})\b", after) for name, unit in _UNITS.items() if name != slot.name):
        return slot.name not in _UNITS and (slot.kind in ("date", "weekday") or slot.name == "#count" or key)
    if slot.name == "stars" and not re.search("star|rat(?:ed|ing)", f"{before} {after}"):
        return False
    if slot.name == "#count" and re.search(r"\byou\b[^,]*$", before):  # a count is the assistant's finding
        return False
    if slot.searched and slot.kind == "text" and not key and _BOOKED_FOR.search(before) and not after[:1].isalpha():
        return False
    if last in ("after", "before", "by", "until") and slot.kind != "time":
        return False
    if not key and slot.kind == "text" and re.search(r"\b(?:called|named)(?: the)?$", before):
        return False
    if slot.name != "food" and re.search(r"\bserv(?:es?|ing)$", before) and not re.search(r"_|\bfood", after):
        return False
    if slot.name in ("type", "food") and re.search(r"\bhas an?$", before):
        return False
    if before.endswith(("party of", "group of")) and slot.kind != "number":
        return False
    if slot.name == "entrance fee" and not _FEE.search(f"{before} {after}"):
        return False
    if slot.name in ("price", "duration") and last in ("on", "at", "to"):
        return False
    if slot.kind == "time" and last in ("in", "on", "to", "from", "into"):
        return False
    if slot.kind in ("date", "weekday") and last in ("at", "in", "to", "into") and "check" not in before:
        return False
    if (slot.needed in ("departure", "destination") and last == "on") or before.endswith(("towninfo", "help")):
        return False
    if (slot.searched and (slot.name, last) in (("leaveAt", "by"), ("leaveAt", "before"))) or (slot.name, last) == (
        "arriveBy",
        "after",
    ):
        return False
    outward = {"departure": True, "leaveAt": True, "destination": False, "arriveBy": False}.get(slot.name)
    if outward is None:
        return True
    if slot.kind == "time":
        verbs = _JOURNEY.findall(before)
        return not verbs or bool(verbs[-1][0]) == outward
    signs = _DIRECTION.findall(before.rpartition("_")[2] + " ")
    return not signs or bool(signs[-1][0]) == outward or (not outward and last == "for")
