"""Turns labelled human utterances into templates.

A sentence is kept only if its labels account for all of it: once their values are taken out, no word is left that
could add a constraint, a question, a negation or another domain. So a template says what its act means and no more.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from graphtalk.seq2seq.schema import Column, Schema, TableSchema
from graphtalk.text.english import FUNCTION_WORDS, WEEKDAYS
from graphtalk_model.evaluation.closed_loop.acts import CARRIED, Intent
from graphtalk_model.evaluation.closed_loop.phrasebook import ANY_TABLE, Template
from graphtalk_model.evaluation.closed_loop.wording import NUMBERS, canonical, direction, directions_in, names_of

NO_PREFERENCE = ""


@dataclass(frozen=True)
class UserTurn:
    """A human's message, labelled with schema names."""

    text: str
    table: str
    values: Mapping[str, str] = field(default_factory=dict)
    """By slot, the values that it gives, or NO_PREFERENCE."""
    changed: frozenset[str] = frozenset()
    """The slots that had another value before."""
    requested: frozenset[str] = frozenset()
    """The columns that this user is known to want."""
    opens: bool = False
    """It is the dialogue's first message about its table."""


@dataclass(frozen=True)
class HeldOut:
    """A source of phrasings: dialogues that the model was not trained on, and what is known of their words."""

    dialogues: Sequence[Sequence[UserTurn]]
    table_words: Mapping[str, str] = field(default_factory=dict)
    """By table, a pattern for what people call it, beyond the schema's labels."""
    column_words: Mapping[str, str] = field(default_factory=dict)
    synonyms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    telling: frozenset[str] = frozenset()
    """Columns whose value shows which table is meant, as a cuisine does."""
    local_words: str = ""
    """A pattern for words that tie a sentence to the corpus's own town or tables."""


def _pattern(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w{{])(?:{alternatives})(?![\w}}])", re.IGNORECASE)


_SLOT = re.compile(r"\{[^}]*\}")
_LEAD = re.compile(
    r"^\W*(?:(?:yes|yeah|yep|no|nope|not really|sure|ok|okay|great|perfect|well|oh|then)\b(?: please)?[ ,.!]*)*", re.I
)
_BOOK = _pattern(r"book(?:ed|ing)?|reserv(?:e|ed|ations?)|tickets?|seats?")
_REFERENCE = _pattern(r"(?:booking )?(?:reference|confirmation|ref)(?: (?:number|code))?")
_ALSO = _pattern("also|too|as well|now|next")
_INSTEAD = _pattern(r"instead|actually|(?:how|what) about|try|change|rather")
_ASKS = _pattern(r"what|whats|need|give|get|have|tell|provide|know|like|send|how|where|when|which|does|do|is|please")
_WHETHER = _pattern(r"whether|(?:does|do|is) (?:it|they|there|that|the)")
_INDIFFERENT = _pattern(
    r"(?:does ?n.?t|does not) (?:really )?matter|(?:do ?n.?t|do not) (?:really )?(?:care|mind)|not picky"
    r"|(?:no|(?:do ?n.?t|do not) (?:really )?have an?y?) (?:particular )?preference|^any(?! other|.*\?)|not important"
)
_UNACCOUNTED = _pattern(
    r"\w*\d\w*|no|not|\w+n.t|dont|doesnt|without|never|nothing|if|or|but|either|any(?:thing|where)|whatever|whichever"
    r"|same|near\w*|close|between|both|all|other|another|else|different|again|first|last|earl\w+|late\w*|more|less"
    r"|least|most|best|\w+(?:est|day)|those|these|them|they.re|each|list|few|couple|(?:some|one) of"
    r"|favou?rite|that way|numbers|options|choices|sorry"
    r"|today|tonight|tomorrow|morning|afternoon|evening|noon|weekend|week|[ap]\.?m|myself|alone|just me|husband|wife"
    r"|free|around \{\w+|bye|goodbye|mean|meant|said|wait|cancel|yet|such|specific|particular|certain|pairs?"
    r"|thanks?(?: you)? for|mon|tues?|wed|thurs?|fri|sat|sun"
    r"|" + "|".join(NUMBERS[2:] + WEEKDAYS)
)
_ONE = _pattern(r"(?:for|just|only) one|one (?:person|night|ticket|seat|room|star)")
_OTHER_PLACE = _pattern(
    r"(?:from|to|at|leave) (?:the|my|there)|(?:from|leaving|departing) (?!from|at|after|on|by|and|for|out|to)\w+"
)
_UNFINISHED = re.compile(r"\b(?:a|an|the|in|and|serves?|serving|of|with|for|to|about|i|im|is|should|uh|um)\W*$", re.I)
_BARE: dict[Intent, re.Pattern[str]] = {
    "another": _pattern(
        r"(?:is there|do you have|how about|what about|can you \w+(?: me)?) (?:another|a different)|anything else"
    ),
    "recommend": _pattern(r"(?:can|could|would|what do|what would) you (?:\w+ )?(?:recommend|suggest|pick|choose)"),
}
_BYE = re.compile(
    r"(?:(?:thanks?|you|so|very|much|for|your|the|help|that|'?s|is|will|be|all|everything|i|need(?:ed)?|today"
    r"|good ?bye|bye|have|a|nice|great|day)\b\W*)+",
    re.IGNORECASE,
)


def mine(source: HeldOut, schema: Schema) -> list[Template]:
    miner = _Miner(source, schema)
    return [template for dialogue in source.dialogues for template in miner.templates(dialogue)]


class _Miner:
    def __init__(self, source: HeldOut, schema: Schema) -> None:
        self._source = source
        self._schema = schema
        turns = [turn for dialogue in source.dialogues for turn in dialogue]
        self._tables = {table.name: _called(table, source.table_words.get(table.name)) for table in schema.tables}
        self._columns = {
            column.name: _called(column, source.column_words.get(column.name))
            for table in schema.tables
            for column in table.columns + table.details
        }
        counts = Counter(word for turn in turns for word in set(re.findall(r"[a-z]+", turn.text.lower())))
        # A word that one person alone uses may well be a misspelt value or a name.
        self._rare = {word for word, count in counts.items() if count == 1} if len(turns) > 1000 else set()
        # So may one that is mostly met in the names of rows.
        keys = {table.key for table in schema.tables}
        names = [value for turn in turns for slot, value in turn.values.items() if slot in keys]
        in_names = Counter(word for name in names for word in name.lower().split())
        self._rare |= {word for word, count in in_names.items() if counts[word] <= 3 * count and len(turns) > 1000}
        self._uses = Counter(pair for turn in turns for pair in turn.values.items())
        values = {value.lower() for turn in turns for value in turn.values.values() if len(value) > 3}
        values |= {synonym for synonyms in source.synonyms.values() for synonym in synonyms}
        values -= {name for table in schema.tables for name in names_of(table)}
        forms = [re.escape(value) + "(?:e?s|ly)?" for value in sorted(values)]
        self._values = _pattern("|".join([*forms, source.local_words or "(?!)"]))

    def templates(self, dialogue: Sequence[UserTurn]) -> Iterator[Template]:
        for position, turn in enumerate(dialogue):
            table = self._schema.table(turn.table)
            if table is None or "{" in turn.text or not all(map(table.slot, turn.values)):
                continue
            if position == len(dialogue) - 1 and not turn.values:
                text = _LEAD.sub("", turn.text.strip())
                if _BYE.fullmatch(text) and re.search(r"bye|all|everything", text, re.IGNORECASE):
                    yield Template("bye", ANY_TABLE, frozenset(), text)
            for sentence in re.split(r"(?<=[.?!])\s+", turn.text.strip()):
                text = " ".join(_LEAD.sub("", sentence).split())
                if text and not _UNFINISHED.search(text) and (template := self._template(text, turn, table)):
                    yield template

    def _template(self, text: str, turn: UserTurn, table: TableSchema) -> Template | None:
        slots: set[str] = set()
        synonyms: dict[str, str] = {}
        for slot, value in sorted(turn.values.items(), key=lambda item: -len(item[1])):
            column = table.slot(slot)
            if column and value and (taken := self._take(text, table, column, value, synonyms)):
                text, name = taken
                slots.add(name)
        given = {slot.removesuffix(CARRIED) for slot in slots}
        # A name that is typed otherwise than in its label leaves some of its words behind.
        missed = {word for slot, value in turn.values.items() if slot not in given for word in value.split()}
        if (missed - FUNCTION_WORDS - set(names_of(table))).intersection(re.findall(r"\w+", text.lower())):
            return None
        # A carried slot's own words ("same area as") are part of it.
        rest = re.sub(r"(?:same [\w ]+ as|near|close to) (?=\{[^}]*@\})", "", text, flags=re.IGNORECASE)
        rest, wants_reference = _REFERENCE.subn(" ", rest)
        named, rest = self._columns_named(rest, table)
        flags = {name for name in named if turn.values.get(name) == "yes"}
        if not _WHETHER.search(rest):
            slots, given = slots | flags, given | flags
        intent, extra, rest = self._intent(rest, turn, table, given, named - given)
        if (
            intent is None
            or not self._accounted_for(rest, table)
            or (wants_reference and not (intent == "book" and slots))
        ):
            return None
        if intent in ("inform", "change") and _ALSO.search(rest) and self._tables[table.name].search(rest):
            return None
        portable = (
            not slots and intent not in ("find", "also_find", "book") and not self._tables[table.name].search(text)
        )
        return Template(intent, ANY_TABLE if portable else table.name, frozenset(slots | extra), text, synonyms)

    def _take(
        self, text: str, table: TableSchema, column: Column, value: str, synonyms: dict[str, str]
    ) -> tuple[str, str] | None:
        """Put a slot where `value` stands in `text`, if it stands there once and in that slot's role."""
        if column.kind == "flag" or canonical(value) in names_of(table):
            return None
        rivals = [other.name for other in table.columns if other.kind == "text" and not direction(other)]
        if any(self._uses[name, value] > self._uses[column.name, value] for name in rivals):
            return None
        others = self._source.synonyms.get(value, ())
        forms = [value, value.removeprefix("0"), *others]
        forms += [NUMBERS[int(value)]] if value.isdigit() and 1 < int(value) < len(NUMBERS) else []
        article = "(?:the )?" if column.kind == "place" or column.name == table.key else ""
        slot = column.name
        found = list(_pattern(f"{article}(?:{'|'.join(map(re.escape, filter(None, forms)))})(?![:'])").finditer(text))
        if not found:
            slot += CARRIED
            found = self._references(text, table, column)
        if len(found) != 1 or not _in_role(text[: found[0].start()].lower(), table, column):
            return None
        units = [other for other in table.columns + table.details if other.kind == "number" and other is not column]
        after = text[found[0].end() :].lstrip(" -")
        if column.kind == "number" and any(self._columns[unit.name].match(after) for unit in units):
            return None
        if found[0][0].lower() in others:
            synonyms[canonical(value)] = found[0][0]
        return f"{text[: found[0].start()]}{{{slot}}}{text[found[0].end() :]}", slot

    def _references(self, text: str, table: TableSchema, column: Column) -> list[re.Match[str]]:
        """Where `text` gives a column by pointing at another table's row."""
        others = "|".join(other.label for other in self._schema.tables if other is not table)
        found = list(_pattern(f"(?:the|my) (?:{others or '(?!)'})(?!')").finditer(text))
        if column.kind == "place":
            return [place for place in found if _in_role(text[: place.start()].lower(), table, column)]
        own_words = self._columns[column.name]
        lead = rf"same {own_words.pattern}(?: of town)? as $" + (
            "|(?:near|close to) $" if own_words.search("area") else ""
        )
        return [place for place in found if re.search(lead, text[: place.start()], re.IGNORECASE)]

    def _columns_named(self, text: str, table: TableSchema) -> tuple[set[str], str]:
        """The columns that `text` names, and the text without those names. The longest name wins."""
        named = set()
        columns = table.columns + table.details
        while found := [(match, column) for column in columns if (match := self._columns[column.name].search(text))]:
            match, column = max(found, key=lambda pair: len(pair[0][0]))
            named.add(column.name)
            text = f"{text[: match.start()]}{{}}{text[match.end() :]}"
        return named, text

    def _intent(
        self, text: str, turn: UserTurn, table: TableSchema, given: set[str], named: set[str]
    ) -> tuple[Intent | None, set[str], str]:
        """The sentence's intent, the columns that it only names, and the words still to be accounted for."""
        details = given & {column.name for column in table.details} if table.key else set()
        books = bool(table.key and _BOOK.search(text))
        shows_table = given & {table.key, *self._source.telling} and not re.search(r"\bit\b", text, re.IGNORECASE)
        names_table = bool(self._tables[table.name].search(text) or shows_table)
        intent: Intent | None = None
        if not given and not books and _INDIFFERENT.search(text):
            free = {column.name for column in table.columns if column.searched and not turn.values.get(column.name)}
            return "any" if named <= free else None, named, _INDIFFERENT.sub("", text)
        if named - {table.key} if given else named:
            asks = bool(_ASKS.search(text)) or not re.search(r"\w", re.sub(r"\band\b", "", text))
            if any(column.kind == "flag" and column.name in named for column in table.columns):
                asks = bool(_WHETHER.search(text))
            is_question = asks and not given and not books and not turn.opens and named <= turn.requested
            is_question &= not re.search(r"\bto \{\}", text)  # "I'd like to rent it" does not ask for the rent
            return "ask" if is_question and not re.search(r"\ban? \w", text, re.IGNORECASE) else None, named, text
        if books or details:
            if given == details and not turn.opens and (details or not turn.values):
                intent = "change" if details & turn.changed else "book" if books else "inform"
        elif turn.opens:
            if (names_table or (given and len(self._tables) == 1)) and not _INSTEAD.search(text):
                intent = "also_find" if _ALSO.search(text) else "find"
        elif given and table.key not in given and not re.search(r"\bis (?:it|that)\b", text, re.IGNORECASE):
            intent = "change" if given & turn.changed else "inform"
        elif not given:
            for bare, pattern in _BARE.items():
                if pattern.search(text) and not turn.values and len(text.split()) <= 8:
                    return bare, set(), pattern.sub("", text)
        if intent in ("inform", "book") and _INSTEAD.search(text):
            intent = None
        return intent, set(), text

    def _accounted_for(self, text: str, table: TableSchema) -> bool:
        text = self._tables[table.name].sub(" ", _SLOT.sub("{}", text))
        patterns: Iterable[re.Pattern[str]] = (_UNACCOUNTED, _ONE, self._values, *self._tables.values())
        return (
            not any(pattern.search(text) for pattern in (*patterns, *self._columns.values()))
            and not (table.key is None and _OTHER_PLACE.search(text))
            and self._rare.isdisjoint(re.findall(r"[a-z]+", text.lower()))
            and not re.search(r"(?<=\w )(?!I\b)[A-Z]", text)
        )


def _called(thing: Column | TableSchema, pattern: str | None) -> re.Pattern[str]:
    """A source's own pattern is exact for its corpus, so it replaces the schema's labels."""
    return _pattern(pattern or "|".join(re.escape(name) + "s?" for name in sorted(names_of(thing), key=len)[::-1]))


def _in_role(before: str, table: TableSchema, column: Column) -> bool:
    """Whether the words before a value give it the role that its label does. Labels often swap the two ends."""
    end = direction(column)
    if column.kind != "time":
        return end is None or directions_in(" ".join(before.split()[-3:]))[-1:] == [end]
    cues = directions_in(re.sub(r"\b(?:to|for|from|into|going)\b", "", before))
    if end == "to":
        return cues[-1:] == ["to"] and before.endswith(("by ", "before "))
    exact = column in table.details and before.endswith("at ")
    return (exact or before.endswith("after ")) and cues[-1:] == [end] if end else not before.endswith("after ")
