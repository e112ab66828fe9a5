"""The user turns of unlabelled transcripts, labelled by the judge's own reading of their words and of the replies.

It shares nothing with the labelling that training does, so a mistake there is not excused here.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from graphtalk_model.corpora.transcript_files import Transcript
from graphtalk_model.evaluation.closed_loop.clauses import Clause, split_clauses
from graphtalk_model.evaluation.closed_loop.mentions import Lexicon, Mention
from graphtalk_model.evaluation.closed_loop.mining import HeldOut, UserTurn
from graphtalk_model.evaluation.closed_loop.wording import names_of
from graphtalk_model.evaluation.closed_loop.world import Facts, World

_BARE_DAY = re.compile(r"\b(?:the )?\d\d?(?:st|nd|rd|th)(?: of this month)?(?! of)|\btomorrow\b", re.IGNORECASE)


def read_turns(transcripts: Iterable[Transcript], world: World) -> HeldOut:
    lexicon = Lexicon(world)
    dialogues = []
    for transcript in transcripts:
        texts = [text for _, text in transcript.messages]
        read = [list(split_clauses(lexicon.read(text, {}))) for text in texts]
        tables = [table for clauses in read for _, mention in _mentions(clauses) for table in mention.tables]
        if len(set(tables)) < 2 and (tables or len(world.tables) == 1):
            facts = world.tables[tables[0]] if tables else next(iter(world.tables.values()))
            dialogues.append(list(_user_turns(texts, read, facts)))
    return HeldOut(dialogues)


def _user_turns(texts: Sequence[str], read: Sequence[Sequence[Clause]], facts: Facts) -> Iterator[UserTurn]:
    state: dict[str, str] = {}
    has_row = False
    for at in range(0, len(texts), 2):
        reply = read[at + 1] if at + 1 < len(read) else []
        offers = any(mention.kind == "name" for _, mention in _mentions(reply))
        values = _values(texts[at], read[at], facts, is_search=offers or not has_row)
        requested = {name for _, mention in _mentions(reply) for name in mention.columns} if has_row else set()
        changed = frozenset(slot for slot, value in values.items() if state.get(slot, value).lower() != value.lower())
        yield UserTurn(texts[at], facts.name, values, changed, frozenset(requested - values.keys()), opens=at == 0)
        state |= values
        has_row |= offers


def _values(text: str, clauses: Sequence[Clause], facts: Facts, *, is_search: bool) -> dict[str, str]:
    """By slot, each value as it was typed."""
    schema = facts.schema
    details = {column.kind: column.name for column in reversed(schema.details)}
    searched = {column.name for column in facts.searched}
    is_one_day = sum(column.kind == "date" for column in schema.details) == 1
    day = _BARE_DAY.search(text)
    values = {details["date"]: day[0]} if day and is_one_day else {}
    for clause in clauses:
        for at, mention in clause.mentions:
            if mention.kind == "name" and schema.key:
                values[schema.key] = mention.text
            elif mention.kind == "number" and (unit := clause.unit(at, schema)):
                values |= {unit.name: mention.text} if unit.searched or unit in schema.details else {}
            elif mention.kind in ("date", "weekday") and is_one_day:
                values[details["date"]] = mention.text
            elif mention.kind == "time" and "time" in details:
                values[details["time"]] = mention.text
            elif mention.kind == "flag" and is_search and not clause.is_denied(at):
                values |= dict.fromkeys(mention.columns & searched, "yes")
            elif mention.kind == "value" and len(columns := mention.columns & searched) == 1:
                values |= {} if mention.value in names_of(schema) else dict.fromkeys(columns, mention.text)
    return values


def _mentions(clauses: Iterable[Clause]) -> Iterator[tuple[int, Mention]]:
    return (pair for clause in clauses for pair in clause.mentions)
