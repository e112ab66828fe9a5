"""What the words of an English message say for or against an action. No network is involved."""

import re
from collections.abc import Collection
from enum import Enum, auto

from graphtalk.dialogue.reply import ActionType
from graphtalk.text.english import spell_out, word_set
from graphtalk.text.spelling import Lexicon
from graphtalk.text.tokens import fold


class Reservation(Enum):
    """Something in a message that keeps it from being consent."""

    MAYBE = auto()
    NO = auto()
    QUESTION = auto()
    CORRECTION = auto()


_BOOK = r"(?:book|reserve|confirm|schedule|arrange|proceed|go ahead)"
_VERBS: dict[ActionType, str] = {
    "book": "book|reserve",
    "check": "book|reserve",
    "change": "change|move|switch|update|reschedule",
    "cancel": "cancel|delete|remove|scrap|drop",
}
_POLITE = re.compile(
    r"\bif (?:possible|you (?:can|could|would|please|do not mind)|that is (?:ok|okay|possible|alright))\b(?=[,.!?]|$)"
)
_MEANS_YES = re.compile(
    r"\b(?:no (?:problems?|probs?|worries|doubt|objections?|complaints?|changes?(?: needed)?(?=[,.!]|$))|not a problem"
    r"|without (?:a )?doubt|(?:i )?(?:do not see )?why not(?=[,.!?]|$)\??|(?:i |we )?can not wait(?=[,.!]|$)"
    r"|could not (?:be better|agree more)|nothing (?:else|to (?:change|add))|100 ?(?:%|percent))"
)
_REASON_TO_CANCEL = re.compile(
    r"\b(?:(?:can|will|could) (?:not|no longer) (?:make it|come|go|attend|be there)|sorry|afraid|unfortunately"
    r"|(?:do not|will not|no longer) (?:be )?(?:need|want)(?:ing)? (?:it|that|the \w+))\b(?! (?:to|cancel))"
)
_CLAUSE = r"(?:^|[,.!;] ?|\b(?:yes|yeah|yep|ok|okay|sure|fine|great|and|so) )"
_RESERVATIONS = {
    Reservation.MAYBE: re.compile(
        r"\b(?:maybe|perhaps|possibly|probably|might|unsure|undecided|dunno|idk|hm+|u+m+|e+rm+|if|unless|provided"
        r"|uncertain|possibility|either|torn|(?:may|could) be|pause"
        r"|providing|assuming|depend\w*|as long as|wait|hold|hang on|thinking|consider\w*|guess|suppose|yet|before"
        r"|(?:a|one|1) (?:sec|second|moment|mo|min|minute)|not (?:\w+ )?(?:sure|certain|know|say|tell|decided?)|no idea"
        r"|let (?:me|us) (?:just )?(?:think|check|ask|see|talk)|(?:to|will) (?:think|check|ask|see about|decide|talk)"
        r"|(?:i|we) will confirm|(?:get|come|call) back|let you know|(?:a|to) think|think (?:about|it over)|sleep on"
        r"|(?:once|until|till|when|after|as soon as) (?:i|we|he|she|they|(?:my|our) \w+) (?:\w+ )?"
        r"(?:tell|say|agree|approve|confirm|hear|know|decide|ask|check|speak|spoke|talk)\w*|subject to"
        r"|(?:book|confirm|decide|it|that) later|just (?:asking|checking|looking|browsing|curious))\b|🤔"
    ),
    Reservation.NO: re.compile(
        r"\b(?:no+|nope?|nah+|naw|nay|not|never|nevermind|neither|negative|false|untrue|wrong|incorrect|mistake|stop"
        r"|abort|cancel\w*|decline|refuse|reject|deny|disagree|forget|scrap|scratch|skip|undo|pass|unfortunately"
        r"|halt|quit|abandon|terminate|discontinue|refrain|inaccurate|erroneous"
        r"|leave (?:it|that)|(?:another|some other|next) time|second thoughts?|changed (?:my|our) minds?|elsewhere"
        r"|too (?:\w+ )?(?:late|early|much|far|expensive|pricey|dear))\b|[👎❌🚫]"
        r"|^(?:i am|we are) (?:all )?(?:good|fine|ok|okay|alright)\b(?! (?:with|to))"
    ),
    Reservation.QUESTION: re.compile(
        rf"\?|{_CLAUSE}(?:(?:what|when|where|which|who|why|how)\b(?! (?:an?|you|lovely|nice|kind)\b)|you sure"
        r"|(?:is|are|was|does|did|has|have|can|could|will|would|should) (?:it|that|there|they|this|i|we|you|the|all)\b"
        r"|do (?:they|you|i|we)\b)|\b(?:tell (?:me|us)|let (?:me|us) know|(?:want|like|need) to know|find out)\b"
    ),
    Reservation.CORRECTION: re.compile(
        r"\b(?:but|though|however|except|instead|rather|actually|meant|prefer|sorry|oops|only|different|another|other"
        r"|make (?:it|that)(?= (?!so|happen|please)\w)|change|move|switch|swap|add|plus|extra|more|fewer|less"
        r"|earlier|cheaper|(?<!you )later|should be)\b"
    ),
}
_LEAVES_IT = re.compile(
    r"\b(?:i|we) (?:will|can|(?:am|are) going to) (?:just )?(?:book|reserve|cancel|change|do|sort|arrange)\b"
    r"(?:(?: it| that)? (?:tomorrow|tonight|next \w+)(?=[,.!]|$)"
    r"|[^.?!]*(?<!for)(?<!and)(?<!just) (?:myself|ourselves|online|by phone|in person)\b)"
)
"""The user means to do it themselves, or on another day."""
_REPORTS_A_BOOKING = re.compile(r"(?:^|[.!,] )(?:i|we) (?:(?:have|had|already|just) )*(?:booked|reserved)\b")
_KEEPS = re.compile(rf"\b(?:keep|as (?:it )?(?:is|was)|original|rebook|{_VERBS['book']})\b")
_REFUSES_TO_BOOK = re.compile(
    r"(?<!why )\b(?:not|never|no need)(?: (?:to|you|want|wish|need|going|ready|trying|asking|actually|really|please))*"
    rf" {_BOOK}\b(?!.*\b{_BOOK}\b)"
)
_REQUEST = re.compile(
    r"\b(?:(?:can|could|would|will|may) (?:you|i|we|they) (?:also |please |just |be able to )*"
    r"(?:(?:see|check) if|book|reserve|buy|make|get|have|arrange|try|do|set|find|help|give|provide|send"
    r"|recommend|suggest|ask you to)"
    r"|if you (?:would|could) (?:book|reserve)|if (?:i|we) could (?=book[^.?!]* would be (?:great|perfect))"
    r"|(?:would it be|is it) possible to (?:book|reserve|make|get)|would you mind (?:booking|reserving|making)"
    r"|(?:how|what) about|why do not we|are you able to)\b([^.?!]*)\??"
)
_ASKS_FOR_RECEIPT = re.compile(
    r"\b(?:do not forget(?: to \w+(?: me| us)?)?|what is|what will be|let (?:me|us) know|tell (?:me|us)"
    r"|(?:want|like|need) to know|(?:can|could|may|would|will) (?:i|we|you) (?:also |please )*"
    r"(?:get|have|give|send|tell|provide)(?: me| us)?(?: with)?) (?:the |my |our |an? |its |what (?=kind|type))"
    r"(?:booking |reservation )?(?:reference|confirmation|contact number|car type|(?:kind|type) of car)\b"
    r"(?:(?:[ ,#]|\b(?:number|code|too|as well|please|also|and|the|an?|for (?:that|it|me|the booking)|contact|car|type"
    r"|(?:after|once|when) (?:you (?:have )?(?:book|booked|do|made)|it is (?:booked|done)|booked|booking|completed)"
    r"|it|reservations?)\b)*\?)?"
)
"""For what a booking will give: "and tell me the reference"."""
_NO_DOUBT = re.compile(
    r"^(?:(?:oh|no),? )?(?:wait|on second thoughts?|i (?:have )?changed my mind)[,.!]? "
    r"(?=(?:i|we) (?:do )?(?:need|want|would like) (?:a|to book)\b|(?:can you|please) book\b)"
    r"|\bnever been\b(?: \w+ before\b)?|\bas before\b|\byou know what\?|\bno later than\b"
    r"|\b(?:do|would) not want to (?:miss|be late)\b"
    r"|\bbefore (?=[0-9]|(?:my|our) (?:\w+ )?(?:reservation|booking|table)\b(?! is))"
    r"|(?<=[.,] )(?:would|is|will) (?:that|this) (?:be )?(?:possible|ok|okay|alright)\?"
    r"|(?<=[.,] )can you (?:help(?: me)?(?: with that)?|do (?:that|this))(?: for me)?\?"
)
"""Words that elsewhere hedge or ask, and here do not."""
_FALLBACK = re.compile(
    r"(?i)\b(?:failing that|if not|if (?:that|this|it|the booking|the reservation)(?: (?:time|day|date))?"
    r"(?:['’]?s| is| does)?(?:(?: not|n['’]?t) (?:work|available|possible)| fails| unavailable| full))\b,? (?:then )?"
    r"(?:(?:please |you can |we can )?(?:try|book|make it)\b|how about|what about|(?:for |at )?[0-9])"
    r"(?:[^.?!]|\.(?=[0-9]))*[.?!]?"
)
_NO_PREFERENCE = re.compile(
    r"^(?:no|nope|not really)(?:,? thanks|,? thank you)?(?:[,.!] (?=\w)| (?=it does not matter))"
    r"|\bno particular\b|\bnot (?:looking for anything in particular|picky|fussy)\b"
    r"|\b(?:no|do not have (?:a|any)) (?:\w+ )?preferences?\b"
    r"|\b(?:(?:does|should) not (?:really )?matter|do not (?:really )?(?:care|mind)(?: which)?"
    r"|either(?= one| is| of| would| will))\b(?:,? but (?=i (?:will )?need\b))?"
)
_LEAVES_THE_CHOICE = re.compile(
    r"\b(?:(?:any|either|one) of (?:them|those|these)|(?:any|either)(?: one| place)? (?:is|will|would|works|sounds)"
    r"|^no preference(?=[,.!])|whichever|whatever you|surprise me|you (?:can )?(?:pick|choose)"
    r"|(?:pick|choose|recommend|suggest) (?:(?:an? \w+ )?one|any)"
    r"|book (?:me |us )?one(?= for| and| please|[,.!]|$)|your (?:choice|favou?rite)|do not (?:care|mind) which)\b"
)
_REPLACES = re.compile(
    r"\b(?:instead|make (?:it|that)|i meant|reschedule|(?:move|change|switch|push) (?:it|that|my|our))\b"
)

_FIRM = word_set(
    "yes yess yeah yea yeh yep yup ya yah aye y sure correct exactly absolutely definitely certainly indeed agree "
    "agreed confirm confirmed proceed accept accepted approve approved affirmative deal please pls plz 👍 ✅ 👌"
)
_MILD = word_set(
    "ok okay okey oki k kk alright fine great good perfect excellent brilliant lovely wonderful fantastic amazing "
    "awesome super right works"
)
_FIRM_PHRASES = re.compile(r"\b(?:go (?:ahead|for it|on)|do (?:it|that)|of course|spot on|that will do)\b")
_THANKS = word_set("thanks thank thankyou thx ty ta cheers")
_BESIDE_YES = _THANKS | word_set(
    "appreciated that this it is sounds looks seems all i we you are do and so very much "
    "for me us the with like would love "
    "be to let sir madam then now totally fully quite booking reservation thing"
)
_SPELLINGS = Lexicon(sorted(_FIRM | _MILD))
_LONG_WORD = 9


def reservation_in(
    text: str, kind: ActionType, among: Collection[Reservation] = tuple(Reservation)
) -> Reservation | None:
    """What speaks against an action of this kind. "Cancel it" does, unless it is a cancellation."""
    plain = _as_answer(text, kind)
    if kind != "book" and _KEEPS.search(plain) and not (kind == "change" and re.search(_VERBS["book"], plain)):
        return Reservation.NO
    if Reservation.MAYBE in among and _LEAVES_IT.search(_expanded(text)):
        return Reservation.MAYBE
    return next(
        (
            reservation
            for reservation, pattern in _RESERVATIONS.items()
            if reservation in among and pattern.search(plain)
        ),
        None,
    )


def is_plain_request(text: str) -> bool:
    """Whether a request holds no doubt, refusal or question, beyond a polite one: "can I have a table for two?"."""
    plain = _expanded(without_fallback(text))
    for harmless in (_NO_DOUBT, _NO_PREFERENCE, _ASKS_FOR_RECEIPT):
        plain = harmless.sub("", plain)
    plain = _REQUEST.sub(r"yes\1", plain).replace("please?", "please")
    if _REPORTS_A_BOOKING.search(plain):
        return False
    doubts = (Reservation.MAYBE, Reservation.NO, Reservation.QUESTION)
    return reservation_in(plain, "book", doubts) is None and not re.search(r"\b(?:but|except)\b", plain)


def without_fallback(text: str) -> str:
    """Less a second choice: "at 7, and if that doesn't work, try 8"."""
    return _FALLBACK.sub("", text)


def says_to_book(text: str) -> bool:
    return bool(re.search(rf"\b(?:{_VERBS['book']})\b", fold(text)))


def leaves_the_choice(text: str) -> bool:
    """As "any of them will do" does."""
    return bool(_LEAVES_THE_CHOICE.search(_expanded(text)))


def asks_for_advice(text: str) -> bool:
    """As "what do you recommend?" and "it doesn't matter" do."""
    return leaves_the_choice(text) or bool(re.search(r"\b(?:recommend|suggest|does not matter)", _expanded(text)))


def is_plain_yes(text: str, kind: ActionType) -> bool:
    """Whether the message agrees, and holds no word that could mean anything else."""
    said = [_respelt(word) for word in _words(_as_answer(text, kind))]
    is_known = all(word in _FIRM or word in _MILD or word in _BESIDE_YES for word in said)
    return is_known and not (_FIRM | _MILD).isdisjoint(said) and reservation_in(text, kind) is None


def opens_with_yes(text: str) -> bool:
    """As "yes, for three" does. "Please" may open any request."""
    first = _words(_expanded(text))[:1]
    return not ((_FIRM | _MILD) - {"please", "pls", "plz"}).isdisjoint(first)


def only_acknowledges(text: str, kind: ActionType) -> bool:
    """Whether it may be no more than thanks for an answer: "ok thanks", "right, good to know"."""
    plain = _as_answer(text, kind)
    said = _words(plain)
    is_grateful = not _THANKS.isdisjoint(said) or re.search(r"\b(?:to know|i see|got it|noted|understood)\b", plain)
    return bool(is_grateful) and _FIRM.isdisjoint(said)


def refuses_to_book(text: str) -> bool:
    return bool(_REFUSES_TO_BOOK.search(_expanded(text)))


def replaces(text: str) -> bool:
    """Whether what it asks for is to take the place of something else."""
    return bool(_REPLACES.search(fold(text)))


def _as_answer(text: str, kind: ActionType) -> str:
    """With "yes" in place of each phrase that asks for this kind of action, or that agrees in negative words."""
    verbs = _VERBS[kind]
    plain = _MEANS_YES.sub("yes", _POLITE.sub("", _expanded(text)))
    if kind == "cancel":
        plain = _REASON_TO_CANCEL.sub("", plain)
    request = rf"\b(?:can|could|would|will|may) (you|i|we) (?:please |just )*(?:{verbs}|confirm|go ahead)\b"
    plain = re.sub(rf"{request}([^.?!]*)\??", _request_as_yes, plain)
    return _FIRM_PHRASES.sub("yes", re.sub(rf"\b(?:{verbs})\b(?! (?:later|my mind))", "yes", plain))


def _request_as_yes(request: re.Match[str]) -> str:
    """ "Can I book it, please?" agrees. "Can I book online?" asks what is possible, and stays a question."""
    subject, rest = request.groups()
    only_agrees = subject == "you" or (_FIRM | _BESIDE_YES).issuperset(_words(rest))
    return f"yes{rest}" if only_agrees else f"{request[0]}?"


def _respelt(word: str) -> str:
    """A word of agreement that is drawn out, "okkk", or that is long and has one slip, "definately"."""
    shortened = re.sub(r"(.)\1+$", r"\1", word)
    if shortened in _FIRM or shortened in _MILD:
        return shortened
    return _SPELLINGS.mend([word], (), ())[0] if len(word) >= _LONG_WORD else word


def _expanded(text: str) -> str:
    return spell_out(" ".join(text.split()))


def _words(plain: str) -> list[str]:
    return re.findall(r"\w+|[^\s.,!'\ufe0f-]", plain)
