"""Cuts a response into clauses, and tells from their wording what sort of thing each one says."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.text.english import plural
from graphtalk_model.evaluation.closed_loop.mentions import Mention, Piece
from graphtalk_model.evaluation.closed_loop.wording import Direction, directions_in, names_of

_THINGS = "option|place|match|result|choice|entry|listing|location|venue|spot|establishment|one|possibility"
_PLURALS = "|".join(map(plural, _THINGS.split("|"))) + "|<plural>"
_NOT = r"(?:n't|not|unable to|cannot|never)"
_VERB_FIRST = (
    r"(?:would|will|shall|should|can|could|may|might|do|does|did|is|are|was|were|how about|what about)"
    r" (?:you|i|we|that|this|it|there|they|the|a|an|any|one|either|<\w+>)\b"
)
_WH = r"(?:(?:and|for|on|in|at|from|to|so|also) )?(?:what|which|where|when|how)\b"

_ASKS = re.compile(
    rf"^(?:{_VERB_FIRST}|{_WH})|\b(?:let me know|tell me|need to know|please (?:provide|specify|give|confirm))\b"
    r"|\b(?:i|we) (?:will |'ll |just |still |also )*need\b"
)
_CONDITIONAL = re.compile(r"\b(?:if|once|before|until|can|could|would|will be able|shall|to be|to get|to have|like)\b")
_BOOKED = re.compile(
    r"(?<!fully )(?<!all )\b(?:booked|reserved)\b(?! (?:up|solid))|\ball booked\b(?! up)"
    r"|\b(?:booking|reservation|appointment|request)\b.*\b(?:success(?:ful)?|completed?|confirmed|made|went through)"
    r"|\b(?:made|confirmed|was able to (?:book|reserve|make|get))\b.*\b(?:booking|reservation|appointment|table|room)"
    r"|\bwas able to (?:book|reserve)|\bwill (?:pick you up|be picking you up)"
)
_TROUBLE = re.compile(
    rf"\bunsuccessful|\bnothing (?:\w+ ){{1,2}}booked|\b(?:fully booked|booked (?:up|solid))"
    rf"|{_NOT} (?:\w+ ){{0,3}}(?:book|booked|reserve|reserved)\b"
    rf"|\b(?:booking|reservation)\b.*(?:{_NOT}|\b(?:failed|refused|declined|rejected|unavailable))"
    rf"|(?:{_NOT}|\bproblem|\berror|\btrouble|\bwrong)\b.*\b(?:booking|reservation|confirm|confirmation)\b"
    r"|\bmay not have gone through"
    rf"|(?:\bno|{_NOT} (?:\w+ ){{0,2}}) ?(?:tables?|rooms?|seats?|availability|vacanc\w+)\b"
)
_NO_NEED = re.compile(r"\b(?:need|require\w*|necessary|without|until|yet|wo n't|will not|take)\b")
_NOT_KNOWN = re.compile(
    rf"{_NOT} (?:\w+ ){{0,2}}(?:have|know|list|listed|available|provided|sure|show|see)\b|\bunknown|\bunavailable"
    r"|\bno (?:\w+ ){0,3}(?:information|listed|record)"
)
_EXISTS = re.compile(
    r"\bthere (?:is|are|'s)\b|\b(?:i|we) (?:\w+ )?(?:have|'ve got|found|see)\b|\b(?:how|what) about\b"
    r"|\b(?:first|earliest|next|last|latest|closest|another|other|some|most|several|many)\b"
)
_CHAT = re.compile(r"\b(?:thank|thanks|welcome|enjoy|help|assist|look|looking|search|narrow|want|wanted|prefer)\b")
_SPLITS = re.compile(
    rf"(?:but|however|though|although|while)\b|, (?:{_VERB_FIRST}|{_WH}(?! is| has))|(?:,|and) (?:i|we) "
)
_AFFIRMS_AGAIN = re.compile(
    r"\b(?:and|,) (?:it |they )?(?:has|have|is|are|offers?|does|do)\b(?! n)|^no ,"
    r"|(?:(?:\band|,) it|\band) (?!lacks)\w+s\b(?! n)"
)
_BARE_ANSWER = re.compile(
    r"(?:(?:unfortunately|sorry|i 'm sorry) (?:, )?)?(yes|no)? ?,? ?"
    r"(?:(?:it|they|<name>) (?:\w+ly |sure )?(?:does|do|is|are|has|have)( n't| not)?)?(?: , \w+)?"
)


@dataclass(frozen=True)
class Clause:
    pieces: Sequence[Piece]
    question_mark: bool = False

    @cached_property
    def text(self) -> str:
        """Its words, with "<kind>" for each mention."""
        return _masked(self.pieces)

    @cached_property
    def mentions(self) -> list[tuple[int, Mention]]:
        return [(at, piece) for at, piece in enumerate(self.pieces) if isinstance(piece, Mention)]

    def in_reading_order(self) -> list[tuple[int, Mention]]:
        """Each name before what is said of it: the first name first, and "X for A and Y for B" as A, X, B, Y."""
        names = [at for at, mention in self.mentions if mention.kind == "name"]
        places = {at: at - 2.5 if self.before(at).endswith("> for") else at for at in names[1:]}
        places |= dict.fromkeys(names[:1], -1)
        return sorted(self.mentions, key=lambda pair: places.get(pair[0], pair[0]))

    def is_about(self, at: int) -> bool:
        """Whether the name is what the clause tells of: "X is cheap", "the phone number for X is"."""
        return bool(re.match(r"(?:is|has)\b|[:(]", self.after(at))) or self.before(at) == "for"

    def before(self, at: int) -> str:
        return _masked(self.pieces[:at])

    def after(self, at: int) -> str:
        return _masked(self.pieces[at + 1 :])

    @property
    def is_question(self) -> bool:
        states = re.match(r"(?:it|its|they|their|the|there|that|<name>)\b", self.text)
        return bool(_ASKS.search(self.text) or (self.question_mark and not states))

    @property
    def is_chat(self) -> bool:
        """It is courtesy, or repeats what the user wants."""
        return bool(_CHAT.search(self.text)) and not _EXISTS.search(self.text)

    @property
    def says_trouble(self) -> bool:
        return not self.is_question and bool(_TROUBLE.search(self.text)) and not _NO_NEED.search(self.text)

    @property
    def says_booked(self) -> bool:
        found = _BOOKED.search(self.text)
        if not found or self.is_question or self.says_trouble:
            return False
        lead = self.text[: found.end()]
        return not (_CONDITIONAL.search(lead) or re.search(rf"{_NOT}|\bno(?:thing)?\b", lead))

    @property
    def says_not_known(self) -> bool:
        return bool(_NOT_KNOWN.search(self.text))

    @property
    def says_all(self) -> bool:
        return bool(re.search(r"\b(?:all|both|each)\b(?! (?:<flag>|set|right|booked))", self.text))

    @property
    def says_several(self) -> bool:
        return bool(
            re.search(r"\b(?:are|have|found) (?:several|many|quite a few|a few|lots|plenty|a number)", self.text)
        )

    @property
    def says_others(self) -> bool:
        return bool(re.search(r"\b(?:other|others|else|more|another|additional|further)\b", self.text))

    @property
    def refers_to_wishes(self) -> bool:
        return bool(re.search(r"\b(?:match\w*|meet\w*|fit\w*|such|those|these|them|criteria|that area)\b", self.text))

    @property
    def leaves_aside(self) -> bool:
        """It widens the search that the clause before it spoke of."""
        return self.text.startswith("leaving aside")

    @property
    def is_search(self) -> bool:
        """It spells out what was searched for."""
        return bool(re.match(r"(?:sorry , )?i (?:found|can look for)\b", self.text))

    @property
    def quotes_a_wish(self) -> bool:
        return "have anything about “" in self.text

    @property
    def lists_answers(self) -> bool:
        """It gives the answers that the question before it may have."""
        return self.text.startswith("it can be ")

    @property
    def bare_answer(self) -> bool | None:
        """True for "Yes, it does", False for "No.", and None for anything longer."""
        found = _BARE_ANSWER.fullmatch(self.text)
        return (
            None
            if not found or not re.search(r"yes|no|do|is|are|ha", self.text)
            else not (found[2] or found[1] == "no")
        )

    def is_general(self, table: TableSchema) -> bool:
        """It speaks of some rows or other, and not of the one at hand."""
        plurals = "|".join([_PLURALS, *map(plural, names_of(table))])
        return bool(_EXISTS.search(self.text) or re.search(rf"(?:^| )(?:{plurals})(?: |$)", self.text) or self.says_all)

    def says_is_a(self, noun: str) -> bool:
        """ "It is a cheap hotel" gives a type, where "the hotel is cheap" only points at the row."""
        pattern = rf"(?:<name>|\bit|\btype(?: \w+ <name>)?) (?:is|'s) (?:an? (?:\S+ ){{0,4}}?)?{re.escape(noun)}\b"
        return bool(re.search(pattern, self.text))

    def says_none(self, table: TableSchema) -> bool:
        if self.is_question or re.search(r"^(?:and |so )?if\b|\bbooked\b|\bnothing (?:else|more)$", self.text):
            return False
        nouns = _nouns(table)
        return bool(
            re.search(
                rf"\b(?:none|nothing)\b|\bno (?!<flag>|problem|worries|,)(?:\S+ ){{0,5}}?(?:{nouns})(?: |$)", self.text
            )
            or re.search(
                r"\b(?:there (?:is|are|'s)|(?:i|we) (?:have|found|see)) (?:\w+ly )?no (?:<number> \S+ )?<value>",
                self.text,
            )
            or re.search(
                rf"\b(?:i|we|there|sorry|unfortunately)\b.*{_NOT} (?:\w+ ){{0,3}}(?:anything|any(?! <flag>| info)"
                rf"|(?:an?|another) (?:\S+ ){{0,3}}?(?:{nouns}|<value>))(?: |$)",
                self.text,
            )
        )

    def count(self, table: TableSchema) -> int | None:
        """The position of a number that counts rows."""
        for at, mention in self.mentions:
            if mention.kind != "number" or self.is_question or self.unit(at, table):
                continue
            before, after = self.before(at), self.after(at)
            noun = re.match(
                rf"(?:of (?:them|those|these)|(?:(?!of |for |at )\S+ ){{0,5}}?(?:{_nouns(table)})(?: |$))", after
            )
            verb = re.search(
                r"(?:there (?:are|is|'s)|\b(?:i|we) (?:\w+ )?(?:have|got|found|see)|down to|total of|that leaves)$",
                before,
            )
            if mention.text.lower() != "one":
                share = re.match(r"(?:are|is|have|has|serve|offer)\b", after)
                if verb or share or (noun and not re.search(r"\b(?:for|at)$", before)):
                    return at
            elif (
                re.search(r"\b(?:only|just|exactly)\b(?: \w+)?$", before)
                or self.leaves_aside
                or (before == "i found" and ":" in after)
            ):
                return at
        return None

    def unit(self, at: int, table: TableSchema) -> Column | None:
        """The number column or detail that is named beside a number: "4 stars", "a rating of 4"."""
        before, after = self.before(at), self.after(at).removeprefix("- ")
        for column in table.columns + table.details:
            for name in names_of(column) if column.kind == "number" else ():
                if f"{after} ".startswith(f"{name} ") or re.search(rf"\b{re.escape(name)} (?:of|is)$", before):
                    return column
        return None

    def subject(self, at: int, table: TableSchema) -> Column | None:
        """The column that a value is given as: "the phone number is"."""
        before = self.before(at)
        named = [
            (len(name), column)
            for column in table.columns
            for name in names_of(column)
            if re.search(rf"\b{re.escape(name)} (?:(?:of|for|at) (?:the )?<name> )?(?:is|:|is :)$", before)
        ]
        return max(named, key=lambda pair: pair[0])[1] if named else None

    def end(self, at: int) -> Direction | None:
        """Whether the words before a place or time speak of setting out or of arriving."""
        before = self.before(at)
        mention = self.pieces[at]
        if isinstance(mention, Mention) and mention.kind == "time":
            before = re.sub(r"\b(?:to|for|from|into|going|head\w*)\b", "", before)
        elif re.search(r"<value> (?:,|or)$", before):
            return self.end(at - 2)
        else:
            before = " ".join(before.rpartition(">")[2].split()[-3:])
        cues = directions_in(before)
        return cues[-1] if cues else None

    def side(self, at: int) -> Literal["later", "earlier"] | None:
        """Which side of a time is meant, as in "at 09:00 or later"."""
        found = re.match(r"or (later|earlier)\b", self.after(at))
        return None if not found else "later" if found[1] == "later" else "earlier"

    def is_denied(self, at: int) -> bool:
        """Whether a value or flag is said not to hold: "no parking", "parking is not included"."""
        lead = _AFFIRMS_AGAIN.split(self.before(at))[-1]
        return bool(
            re.search(rf"(?:{_NOT}|\b(?:no|without|nor|neither|lacks?))(?: |$)(?:(?!<name>)\S+ ?){{0,5}}$", lead)
            or re.match(r"(?:(?:and|or) <flag> )?(?:is|are) (?:n't|not|unavailable)", self.after(at))
        )

    def names(self, thing: Column | TableSchema, beside: Sequence[Column] = ()) -> bool:
        """A longer name of a column `beside` it comes first: "the departure time" does not name the departure."""
        text = self.text
        for longer in (name for other in beside if other != thing for name in names_of(other) if " " in name):
            text = text if longer in names_of(thing) else text.replace(longer, "")
        flags = {name for _, mention in self.mentions if beside and mention.kind == "flag" for name in mention.columns}
        return thing.name in flags or any(
            re.search(rf"(?<![<\w]){re.escape(name)}s?\b", text) for name in names_of(thing)
        )


def split_clauses(pieces: Sequence[Piece]) -> Iterator[Clause]:
    start = 0
    for at, piece in enumerate([*pieces, "."]):
        if piece in (".", "!", "?", ";"):
            if at > start:
                yield Clause(pieces[start:at], piece == "?")
            start = at + 1
        elif at > start + 1 and isinstance(piece, str) and _SPLITS.match(_masked(pieces[at : at + 5]) + " "):
            yield Clause(pieces[start:at])
            start = at + 1


def _masked(pieces: Sequence[Piece]) -> str:
    return " ".join(piece if isinstance(piece, str) else f"<{piece.kind}>" for piece in pieces)


def _nouns(table: TableSchema) -> str:
    own = [re.escape(form) for name in names_of(table) for form in (name, plural(name))]
    return "|".join([_PLURALS, _THINGS, *own])
