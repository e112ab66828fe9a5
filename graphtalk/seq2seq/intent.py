"""What an English message says about booking. The models learnt no refusals or cancellations, so rules find them."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from graphtalk.text.english import spell_out, word_set
from graphtalk.text.party import PEOPLE
from graphtalk.text.tokens import fold


class Intent(Enum):
    REQUEST = auto()
    """Asks for a booking in so many words."""
    PLAIN = auto()
    """Says nothing for or against, as an answer does: "4 people"."""
    UNSURE = auto()
    """Hesitates, or asks whether something is possible."""
    QUESTION = auto()
    """Asks for a fact, or speaks of a booking that exists."""
    REFUSAL = auto()
    CANCEL = auto()
    CHANGE = auto()


_VERB = r"(?:book|reserve|schedule|order|confirm|arrange|go ahead|proceed)"
_THING = r"(?:bookings?|reservations?|appointments?|tables?|rooms?|tickets?|seats?|taxi|cab|ride|stay|order)"
_NOT = r"(?:not|never|no need|no point|without|rather than|instead of|stop|hold off|avoid|refuse|forget)"
_BRIDGE = (
    r"(?: (?:to|for|on|about|you|want|wanna|wish|need|needing|have|like|going|gonna|ready|looking|trying|asking"
    r"|ask|think|i|we|will|should|actually|really|just|yet|ever|even|be|bother|please|go|ahead|and|make|making|any|an?"
    r"|the|that))*"
)
_CANCEL = re.compile(
    rf"\b(?:cancell?(?:ing)?|cancle|canel|unbook|un-book|call (?:it |that )?off|(?:be|it|that) cancell?ed)\b"
    rf"|\b(?:delete|remove|scrap|scratch|drop|void|undo|withdraw|get rid of|no longer (?:need|want)) "
    rf"(?:\w+ ){{0,3}}{_THING}\b"
    r"|\b(?:a|the) cancell?ation(?! (?:polic|fee|charge|term))"
    r"|\b(?:can|will|could) (?:not|no longer) (?:make (?:it|my|our)|come)\b(?! (?:on|at|for))"
)
_CHANGE = re.compile(
    r"\b(?:reschedul\w+|rebook|postpone|rearrange)\b"
    r"|\b(?:chang|mov|amend|modif|switch|swap|push|shift|updat|alter|extend|shorten|edit|bring|add|increas|reduc)\w* "
    rf"(?:\S+ ){{0,5}}?(?:(?:my|our) (?:\S+ ){{0,4}}{_THING}|(?:the|that|this|an?) (?:\S+ )?(?:booking|reservation))\b"
)
_CHANGE_VERB = r"(?:change|move|switch|swap|push|shift|amend|update)"
_CORRECTION = re.compile(
    r"\b(?:instead|rather|meant|make (?:it|that)|sorry|oops|whoops|mistake|wrong|correction|(?<!t )wait)\b"
)
_REFUSAL = re.compile(
    rf"(?<!why )(?<!why do )\b{_NOT}{_BRIDGE} "
    rf"(?:{_VERB}(?:e?d|ing)?|reserving|(?:an?|any|the|that) (?:\w+ )?{_THING})\b"
    rf"|\bno {_THING}\b|\bnot (?:just )?yet\b|\bnever ?mind\b|\bforget (?:it|that)\b|\bchanged (?:my|our) minds?\b"
    r"|\b(?:just|only) (?:checking|asking|browsing|curious|enquiring|inquiring|kidding|joking)\b"
    rf"|\b(?:no (?:circumstances|account|means|way)|the last thing i want is to) {_VERB}\b"
)
_RETRACTION = re.compile(
    r"(?:(?:actually|oh|ah|um|hmm|sorry|wait|please|but|and|on second thoughts?|i|we|would|rather|better|maybe) )*"
    r"(?:no|nope|nah|not|do not(?: want to| bother)?|stop|(?:leave|scrap|scratch|ignore|disregard|skip) (?:it|that))"
    r"(?: (?:no|do not|do (?:it|that)|wait|thanks|please|actually|now))*\W*"
)
"""A clause that takes back what came before it."""
_EXISTING = re.compile(
    r"(?<!can )(?<!could )(?<!may )\b(?:i|we) (?:(?:have|had|already|just|also|got|made) )+"
    rf"(?:an? |the |our |my )(?:\w+ )?{_THING}\b"
    r"|\b(?:i|we|he|she|they|you|someone|(?:my|our) (?!table|room|seat|ticket)\w+) "
    r"(?:(?:have|has|had|already|just|are|am|were|was) )*(?:booked|reserved)\b"
    rf"|\b(?:is|are|was|were) (?:my|our) (?:\w+ )?{_THING}\b|\bdid (?:you|i|we) {_VERB}\b"
    r"|\b(?:confirm|check|check on|about|regarding) (?:my|our) (?:\w+ )?(?:booking|reservation)\b"
)
_OPENING = r"^(?:(?:yes|yeah|no|ok|okay|and|but|so|then|also|now|just|please|hi|hello|great|sure|actually) )*"
_POLITE = (
    r"(?:(?:can|could|would|will|may) (?:you|u|i|we)|(?:is it|would it be) possible to|(?:are you|would you be) able to"
    r"|(?:i|we) (?:\w+ ){0,2}(?:like|love|want|wanted|need|wish|have|hoping|looking|wanna)(?: you)?(?: to)?|let us"
    r"|go ahead and|why do not we"
    r"|(?:i|we) (?:was|am|were) wondering if (?:you|i|we) (?:can|could)|(?:i|we) will"
    r"|(?:want|need|like|wanna)(?: to)?)"
)
_REQUEST = re.compile(
    rf"{_OPENING}(?:{_POLITE} )?(?:(?:please|also|just|kindly|help me|help me to|possibly|now) )*"
    rf"(?:{_VERB}|(?:make|get|find|buy) (?:me |us )?(?:an?|the|\d+) (?:\w+ )?{_THING})\b"
    rf"|{_OPENING}{_POLITE} (?:(?:please|also|have|get|me|us|for) )*(?:an?|\d+) (?:\w+ )?{_THING}\b"
    r"|\b(?<!how )(?<!when )(?<!where )(?:can|could) you (?:please )?(?:book|reserve)\b"
)
_ASKS_FACT = re.compile(
    rf"{_OPENING}(?:how|what|when|where|which|who|why)\b(?! about| not| is (?:about|with))"
    r"|\b(?:how much|how long|what (?:is|are|would|does|will)|(?:want|like|need) to know|tell me (?:how|what))\b"
)
_ASKS_WHETHER = re.compile(
    rf"{_OPENING}(?:do|does|did|is|are|was|were|will|would|should|have|has|any) "
    r"(?!(?:not|be|need|want|like|love|have|also|take|of|will|is|arrive|leave|depart|include)\b)"
    r"(?!\w+ (?:will|would|is) (?:do|be|fine|ok|okay)\b)"
    r"(?!(?:it|that)(?: please)?$)|\b(?:availab\w+|vacanc\w+|costs?|quote)\b"
)
_HEDGE = re.compile(
    r"\b(?:maybe|perhaps|might|thinking|considering|wonder(?:ing|ed)?|unsure|not (?:sure|certain)|if|unless"
    r"|whether|suppose|hypothetically|wait|hold on|let me (?:think|check|ask))\b"
    r"|\b(?:will|why do not we) (?:book|reserve) .*\b(?:later|online|once|(?:an|some )other (?:time|day))\b"
    r"|\bwill (?:book|reserve) .*(?<!for)(?<!and)(?<!just) (?:myself|ourselves)\b"
)
_COURTESY = re.compile(
    r"\bif (?:possible|you (?:can|could|would|please|do not mind)|that is (?:ok|okay|possible|alright))\b"
    r"|\bif (?:(?:it|that) is )?(?:not )?(?:available|possible)\b|\bif (?:it|that) (?:fails|does not work)\b"
    r"|\bif(?= (?:i|we) could (?:book|get|have))|(?<=sure, )why not\b|(?<=sure )why not\b"
    r"|(?<=to the )\w+ (?:that )?(?:i|we|you) (?:just )?booked\b"
    r"|\bwondering if(?= (?:you|i|we) c)|\b(?:do|does|should) not (?:mind|care|matter)\b"
    r"|\bno (?:problem|worries|preference)\b|\bif the (?:booking|reservation) fails\b"
    r"|\b(?:i|we) would (?:appreciate it|be grateful) if (?:you )?(?:could|would)(?= (?:book|reserve)\b)"
    r"|^(?:oh,? )?wait[,.!](?= (?:i|we) (?:\w+ )?(?:need|want|like) (?:an?|to book|to reserve)\b)"
)
_RECEIPT = re.compile(
    r"\b(?:do not forget to )?(?:tell me|let me know|give me|send me) (?:the|my) "
    r"(?:(?:booking )?(?:reference|confirmation)|car type|contact number)\b(?!(?: number)? for)"
)
"""Asks for what a new booking gives anyway."""
_WANTS = re.compile(
    r"^\W*(?:yes|yeah|yep|sure|perfect)\b|\btry (?:for|book)"
    r"|\b(?:need|want|like) (?:it|that|one) (?:booked|reserved)\b"
    r"|\b(?:need|want|like|love|hop)\w* (?:us )?to (?:book|reserve|stay|eat|leave|arrive|go|be at)\b"
    r"|\b(?:need|needing|want|like|love|take|get|make|create|help me with) "
    rf"(?:(?:it|that) for|(?!my |our |the |that |this |out )(?:\w+ ){{0,2}}{_THING})\b"
)
_CALLING_OFF = re.compile(
    r"(?<!drop )(?<!dropped )\boff\b|\b(?:remov|delet|scrap|scratch|forget|releas|withdr|refund|undo)\w*"
    r"|\b(?:drop (?:it|the|my|our)|giv\w+ up|out of|rid|anymore|any more)\b"
)
_AGAINST = re.compile(
    rf"{_CALLING_OFF.pattern}|\b(?:was|were|price|know|tell|check(?! in| out))\b"
    r"|\b(?:unable|too \w+ to)\b|^(?:\w+ ){0,4}(?:reference|confirmation)(?: number)? (?:for|of)\b"
)
_NEGATIVES = word_set("no nope nah nop not never negative neither abort stop wrong incorrect")
_YES = word_set(
    "yes yeah yea yep yup ya yah aye y ok okay okey k sure fine great good perfect excellent brilliant lovely "
    "wonderful correct right exactly absolutely definitely certainly indeed agree agreed confirm confirmed "
    "proceed ahead book reserve alright accept accepted approve approved okk affirmative works deal please 👍"
)
_BESIDE_YES = word_set(
    "that this it is sounds looks seems all i we you am are do go and so very much thanks thank thankyou appreciated a "
    "carry on thx cheers for me us the with like would love want will be to let sir madam then now just totally fully "
    "quite amazing awesome nice super cool about booking reservation order of course thing can"
)
_ROUTINE = (
    _YES
    | _BESIDE_YES
    | PEOPLE
    | word_set(
        "heading headed bring collect buy ill interested called named reservations provide "
        "a an at on in from by of to until till around after before about near between or too also as well same there "
        "here them one my our its s d ll m re ve im id hi hello hey need needs needed get have take make try prefer "
        "look looking booked table room rooms party group total night nights day days time date stay staying start "
        "starting begin beginning arrive arriving arrival leave leaving depart departing departure destination pick "
        "picked up going travel travelling traveling coming check checking out lunch dinner breakfast morning "
        "afternoon evening oclock food place somewhere cab car ride reference number confirmation give send should "
        "could how if possible no only both work may must early late"
    )
)
_SIGNATURE = re.compile(r"\b(?:(?:under|in) the name(?: of)?|under|name is)(?: \w+){1,2}(?= *(?:[.,!]|$))")


def intent_of(text: str) -> Intent:
    plain = _COURTESY.sub("", spell_out(text))
    clauses = [" ".join(clause.split()) for clause in re.split(r"[.?!;,] |[?!;\n]| - | (?=(?:and|but|so) )", plain)]
    requests = [clause for clause in clauses if _REQUEST.search(clause) and not _EXISTING.search(clause)]
    if _CANCEL.search(plain):
        return Intent.CANCEL
    if _CHANGE.search(plain):
        return Intent.CHANGE
    if _REFUSAL.search(plain):
        is_last = requests and not any(map(_REFUSAL.search, clauses[clauses.index(requests[-1]) :]))
        return Intent.UNSURE if is_last else Intent.REFUSAL
    if requests and any(map(_RETRACTION.fullmatch, clauses[clauses.index(requests[-1]) :])):
        return Intent.REFUSAL
    if requests:
        return Intent.UNSURE if _HEDGE.search(plain) else Intent.REQUEST
    if _EXISTING.search(plain) or any(_ASKS_FACT.search(clause) for clause in clauses):
        return Intent.QUESTION
    is_unsure = _HEDGE.search(plain) or any(_ASKS_WHETHER.search(clause) for clause in clauses)
    return Intent.UNSURE if is_unsure or re.search(r"\b(?:not (?:be )?(?:want|need)|never)", plain) else Intent.PLAIN


def is_willing(text: str) -> bool:
    """Whether the message says yes or that a booking is wanted, and says no to nothing."""
    plain = _RECEIPT.sub("", spell_out(text))
    return bool(_WANTS.search(plain)) and not is_no(plain)


def calls_off(text: str) -> bool:
    return bool(_CALLING_OFF.search(_RECEIPT.sub("", spell_out(text))))


def has_word_against(text: str) -> bool:
    return bool(_AGAINST.search(_RECEIPT.sub("", spell_out(text))))


def is_routine(words: Iterable[str]) -> bool:
    """Whether a message that asks for nothing in so many words has only the words of one that gives its details."""
    unsigned = _SIGNATURE.sub("", " ".join(words))
    return all(word in _ROUTINE or not word.isalpha() for word in unsigned.split())


def has_change_verb(text: str) -> bool:
    return bool(re.search(rf"\b{_CHANGE_VERB}\b", fold(text)))


def books_it(text: str) -> bool:
    """Whether the message says "book it", and not that it wants one more."""
    plain = fold(text)
    is_another = re.search(r"\b(?:another|second|again|too|as well|also book)\b", plain)
    return bool(re.search(r"\b(?:(?:book|reserve) (?:it|that)|it (?:booked|reserved))\b", plain)) and not is_another


def is_correction(text: str) -> bool:
    plain = fold(text)
    return (
        bool(_CORRECTION.search(plain))
        or has_change_verb(text)
        or ("actually" in plain and intent_of(text) is not Intent.REQUEST)
    )


def is_yes(text: str) -> bool:
    """Whether the message agrees and says nothing else. Any word that is not known to be harmless makes it unclear."""
    words = re.findall(r"\w+|[^\s.,!'-]", _COURTESY.sub("ok", spell_out(text)))
    is_question = words[:1] in (["is"], ["are"], ["can"], ["will"], ["would"]) or words[:2] == ["do", "you"]
    agrees = _YES.intersection(words) or " ".join(words) in ("do it", "let us do it", "go for it", "go on", "of course")
    agrees = agrees or words[1:] in (["would", "love", "that"], ["would", "like", "that"])
    return bool(agrees) and not is_question and all(word in _YES or word in _BESIDE_YES for word in words)


def is_no(text: str) -> bool:
    return not _NEGATIVES.isdisjoint(re.findall(r"\w+", _COURTESY.sub("", spell_out(text))))
