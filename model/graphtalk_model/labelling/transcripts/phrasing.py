"""Mines a wording from labelled turns. A sentence that gave one value becomes a pattern that takes any other."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from graphtalk.seq2seq.schema import Column, Schema, TableSchema
from graphtalk.text.english import FUNCTION_WORDS, plural, singular
from graphtalk_model.corpora.wording import ColumnWording, TableWording, Wording
from graphtalk_model.labelling.transcripts import bookings, cues
from graphtalk_model.labelling.transcripts.labelling import Labelled
from graphtalk_model.labelling.transcripts.names import FEWEST_USES, FILLERS, frequent
from graphtalk_model.labelling.transcripts.reading import Message
from graphtalk_model.labelling.transcripts.wants import Want, sentence_at

_MOST_PATTERNS = 150
_RESERVED = re.compile(r"[()|$@<>\[\]_]")
_INDEFINITE = re.compile(r"\ban? (?:\w+ )?$")
_STRANGERS = ("Zembla", "Norwick", "Quillon", "Brayford", "Tarvish", "Oskana", "Melbury", "Dunmoor")
_HOUR = ColumnWording(after=("at $", "(at|at|at|for|around|at about) $"), prompt="what time would you like")
_DAY = ColumnWording(after=("on $", "(on|on|for|this|) $"), prompt="what day would you like")
_FIRST_DAY = ColumnWording(
    after=("from $", "(from|starting|on|beginning) $"), prompt="what day would you like to start"
)
_LAST_DAY = ColumnWording(after=("until $", "(until|to|till|ending on) $"), prompt="what is the last day")


def mine_wording(schema: Schema, dialogues: Sequence[Sequence[Labelled]]) -> Wording:
    tables = {}
    for table in schema.tables:
        turns = [turn for dialogue in dialogues for turn in dialogue if turn.exchange.table.name == table.name]
        chats = [[turn.exchange for turn in dialogue] for dialogue in dialogues]
        tables[table.name] = _table(
            table, [turn for turn in turns if not turn.turn.move], bookings.appointment(table, chats)
        )
    typed = (word for dialogue in dialogues for turn in dialogue for word in turn.exchange.user.plain_words)
    return Wording(tables, on_topic=sorted({*typed, *FUNCTION_WORDS} - {""}))


def _table(table: TableSchema, turns: Sequence[Labelled], appointment: str) -> TableWording:
    columns = {column.name: _column(table, column, turns) for column in table.columns + table.details}
    openings = [turn.turn.user for turn in turns if not turn.exchange.prompt.text and not turn.turn.requests[0].edits]
    return TableWording(
        nouns=(table.label, f"({'|'.join([table.label, *table.labels, 'place'])})"),
        openings=_patterns(openings),
        bookings=(appointment or "it", f"({appointment or 'it'}|an appointment|a reservation)"),
        appointment=appointment,
        offer=_offer(table, columns, turns),
        columns=columns,
    )


def _column(table: TableSchema, column: Column, turns: Sequence[Labelled]) -> ColumnWording:
    uses = [
        (turn.exchange.user, want)
        for turn in turns
        for want in turn.given
        if want.column.name == column.name and want.op in ("is", "yes") and not want.needs_prompt
    ]
    if column.kind == "flag":
        wording = _flag(column)
    elif column.kind == "number":
        wording = _number(table, column)
    elif column in table.details:
        dates = [detail for detail in table.details if detail.kind == "date"]
        wording = (
            _HOUR
            if column.kind == "time"
            else _DAY
            if len(dates) == 1
            else (_FIRST_DAY, _LAST_DAY)[dates.index(column)]
        )
    else:
        wording = _text(table, column, uses)
    labels = [label for label in column.labels if not _RESERVED.search(label)]
    return replace(
        wording,
        names=(column.label, f"({'|'.join(labels)})"),
        wishes=_patterns([_swapped(message, want) for message, want in uses if _is_plain(message, want, table)]),
        questions=(*wording.questions, *_patterns(list(_questions(column, turns)))),
        prompt=next(iter(frequent(_prompts(table, column, turns))), wording.prompt),
    )


def _flag(column: Column) -> ColumnWording:
    assert column.says
    yes, no = column.says
    verb, _, rest = yes.partition(" ")
    if verb == "is":
        questions = (f"is (it|it|that|that one|this one|the place|@) {rest}", f"are they {rest}")
    else:
        base = no.removeprefix("does not ")
        questions = (
            f"(does it|do they|does that one|does @|will they) {base}",
            f"(is|are) {rest} (available|ok) there",
        )
    return ColumnWording(
        before=("", rest) if verb == "is" and " for " not in rest else (),
        after=("that $",),
        affirmed=(f"(that|that|which) {yes}", f"(with|with|and|) {rest}"),
        denied=(f"(that|which) {no}",),
        questions=(*questions, f"(can you tell me|do you know|i'd like to know|check) (if|whether) it {yes}"),
    )


def _number(table: TableSchema, column: Column) -> ColumnWording:
    units = [label for label in column.labels if plural(label) in column.labels or singular(label) != label]
    units = [unit for unit in units if not unit.startswith("number of ")]
    if column in table.details:
        unit = column.label.removeprefix("number of ")
        alone = "|" * (column.name == "people")
        after = (f"for $ {unit}", f"for $ ({'|'.join(column.labels[1:])}{alone})", f"$ {unit}")
        return ColumnWording(after=after, prompt=f"how many {unit} is it for")
    if not units or not column.searched:
        label = column.label
        return ColumnWording(
            after=(f"with a {label} of $", f"(with|at) (a {label} of|{label}|the {label}) $"),
            at_least=(f"with a {label} of at least $", f"with (a|) {label} (over|above|of at least|of more than) $"),
            at_most=(f"with a {label} of at most $", f"(with a {label}|with {label}|) (under|below|up to|less than) $"),
        )
    unit, any_unit = plural(singular(units[0])), f"({'|'.join(units)})"
    return ColumnWording(
        before=(f"$ {singular(unit)}", f"$(-| | ){any_unit}"),
        after=(f"with $ {unit}", f"(with|with|that has|having|and|) $ {any_unit}"),
        at_least=(f"with at least $ {unit}", f"with (at least $ {any_unit}|$ {any_unit} or more|$ or more {unit})"),
        at_most=(f"with at most $ {unit}", f"with (at most|no more than|up to) $ {any_unit}"),
        questions=(f"how many {any_unit} (does it have|are there|does @ have|has it got)",),
        prompt=f"how many {unit} would you like",
        statement=f"@ has $ {unit}",
    )


def _text(table: TableSchema, column: Column, uses: Sequence[tuple[Message, Want]]) -> ColumnWording:
    """How a value stands beside the noun is read from the words on either side of its mentions."""
    nouns = {form for label in (*table.labels, "place") for form in (label, plural(label))}
    phrases: Counter[str] = Counter()
    in_front = alone = 0
    for message, want in uses:
        at = want.at
        lead = f"{message.word(at - 2)} the" if message.word(at - 1) == "the" else message.word(at - 1)
        tail = list(
            takewhile(lambda word: word.isalpha() and word not in FILLERS, map(message.word, range(at + 1, at + 4)))
        )
        if not nouns.isdisjoint(tail):
            in_front += 1
        elif lead.partition(" ")[0] in cues.PREPOSITIONS:
            phrases[" ".join([lead, "$", *tail])] += 1
        elif tail:
            phrases[" ".join(["with $", *tail])] += all(word in column.label for word in tail)
        else:
            alone += _INDEFINITE.search(message.before(at)) is not None
    usual = max(FEWEST_USES, len(uses) / 5)
    found = [phrase for phrase, count in phrases.most_common(6) if count >= FEWEST_USES]
    placed = found[0] if found and phrases[found[0]] >= max(usual, in_front) else ""
    return ColumnWording(
        before=("$",) if in_front >= usual and not placed else ("", "$"),
        after=(
            placed or f"with the {column.label} $",
            *found,
            *found[:1],
            f"with (the|) ({'|'.join(column.labels)}) $",
        ),
        is_noun=alone >= max(usual, in_front) and not placed,
        strangers=_STRANGERS if column.searched else (),
        statement=f"@ is {placed}" if placed.startswith(("in ", "near ")) else "",
    )


def _is_plain(message: Message, want: Want, table: TableSchema) -> bool:
    """Whether the sentence of a value says nothing else that the model would have to act on."""
    sentence = sentence_at(message, want.at)
    others = [column for column in table.columns if column.name != want.column.name]
    return (
        sum(bool(unit.links) and unit.word != "one" for unit in sentence.units) <= (want.column.kind != "flag")
        and all(sentence.naming(column) is None for column in others)
        and not any(
            cue.search(sentence.lower)
            for cue in (cues.ABOUT_IT, cues.ANOTHER, cues.BOOK, cues.VISIT, cues.YES, cues.NO)
        )
        and not _RESERVED.search(sentence.text)
    )


def _swapped(message: Message, want: Want) -> str:
    unit = message.units[want.at]
    sentence = sentence_at(message, want.at).text
    typed = re.escape(message.text[unit.start : unit.end])
    return sentence if want.column.kind == "flag" else re.sub(rf"(?<!\w){typed}(?!\w)", "\0", sentence, count=1)


def _questions(column: Column, turns: Sequence[Labelled]) -> Iterator[str]:
    for turn in turns:
        if [edit[:2] for edit in turn.turn.requests[0].edits] == [("ask", column.name)]:
            parts = turn.exchange.user.sentences()
            asking = [part for part in parts if part.naming(column) is not None or cues.QUESTION.search(part.lower)]
            if len(asking) == 1 and not any(unit.links for unit in asking[0].units if unit.word != "one"):
                yield asking[0].text


def _prompts(table: TableSchema, column: Column, turns: Sequence[Labelled]) -> Iterator[str]:
    """The assistant's questions that name a column and no other, and that got its value."""
    for turn in turns:
        if turn.exchange.prompt.text.endswith("?") and [want.column.name for want in turn.given] == [column.name]:
            question = turn.exchange.prompt.sentences()[-1]
            named = [other for other in table.columns + table.details if question.naming(other) is not None]
            text = question.lower.rstrip("? ")
            if named == [column] and all(question.plain_words) and re.fullmatch(r"(?:wh|how|in wh)[a-z ]+", text):
                yield text


def _offer(table: TableSchema, columns: dict[str, ColumnWording], turns: Sequence[Labelled]) -> tuple[str, ...]:
    """A row with all that it was searched by, and the cells that the assistant usually adds unasked."""
    offers = [turn.exchange.told for turn in turns if turn.exchange.offered]
    before, noun, after, extras = [], table.label, [], []
    for column in sorted(table.columns, key=lambda column: not column.needed):
        wording, tag = columns[column.name], f"[{column.name}]"
        if column.kind == "flag" or column.name == table.key:
            continue
        if not column.searched:
            is_usual = sum(column.name in told for told in offers) > len(offers) / 2
            extras += [f"the {column.label} is {tag}"] if is_usual else []
        elif wording.is_noun and noun == table.label:
            noun = tag
        elif wording.before[:1] == ("$",):
            before.append(tag)
        else:
            after.append(wording.after[0].replace("$", tag))
    after.sort(key=lambda phrase: phrase.startswith("with "))
    first = next((at for at, phrase in enumerate(after) if phrase.startswith("with ")), len(after))
    after[first + 1 :] = [phrase.replace("with", "and", 1) for phrase in after[first + 1 :]]
    described = " ".join([*before, noun, *after])
    return (f"[{table.key}] is a {described} ." + (f" {' and '.join(extras)} ." if extras else ""),)


def _patterns(sentences: Sequence[str]) -> tuple[str, ...]:
    kept = (sentence.rstrip(".?! ").replace("\0", "$") for sentence in sentences if not _RESERVED.search(sentence))
    return tuple(dict.fromkeys(filter(None, kept)))[:_MOST_PATTERNS]
