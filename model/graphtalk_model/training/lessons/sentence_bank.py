"""The assistant's sentences that recur in a corpus and hold no fact but their tags, by the job that they do."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.linking import Linker, Unit
from graphtalk.seq2seq.schema import TableSchema
from graphtalk.seq2seq.symbols import FULL_STOPS, Symbol
from graphtalk.text.english import NEGATIONS, SUCCESSES
from graphtalk.text.spelling import Lexicon
from graphtalk.text.tokens import squash, words
from graphtalk_model.corpora.dialogue import Dialogue
from graphtalk_model.training.lessons.tagging import sentences

Sentence = tuple[Symbol, ...]

_FEWEST_USES = 4
_CHOICES = 3
_BOOKING = frozenset({"book", "booking", "reservation", "reserve", "reservations"})
# These tie a sentence to what came before it, or claim something of the other rows.
_UNSAFE = NEGATIONS | SUCCESSES | {"yes", "only", "also", "other", "another", "both", "sorry", "not", "n't", "free"}
_UNSAFE |= {"sure", "then", "those", "them", "either", "options", "many", "what", "which", "when", "too", "closest"}


class SentenceBank:
    def __init__(self, dialogues: Iterable[Dialogue], catalog: Catalog, lexicon: Lexicon) -> None:
        self._jobs: defaultdict[tuple[str, str], Counter[Sentence]] = defaultdict(Counter)
        linker = Linker(catalog.schema, catalog.tables, every_column=True)
        self._flag_words = {
            word
            for table in catalog.schema.tables
            for column in table.columns
            if column.kind == "flag"
            for label in (column.name, *column.labels)
            for word in words(label)
        }
        for dialogue in dialogues:
            for turn in dialogue:
                table = catalog.schema.table(turn.requests[-1].table) if turn.requests else None
                if turn.assistant and (table or turn.move == "leave"):
                    for units in sentences(linker.link(turn.assistant, lexicon)):
                        self._add(units, turn.assistant, table)
        self._frequent = {
            job: [(sentence, count) for sentence, count in counts.most_common() if count >= _FEWEST_USES]
            for job, counts in self._jobs.items()
        }

    def choose(
        self, table: str, job: str, rng: random.Random, suits: Callable[[frozenset[str]], bool] = lambda _: True
    ) -> Sentence | None:
        """One of the most frequent sentences whose columns `suits` accepts."""
        found = [pair for pair in self._frequent.get((table, job), ()) if suits(columns_in(pair[0]))][:_CHOICES]
        return rng.choices([sentence for sentence, _ in found], [count**2 for _, count in found])[0] if found else None

    def _add(self, units: Sequence[Unit], text: str, table: TableSchema | None) -> None:
        sentence = _delexicalised(units, text, table)
        if not sentence or sentence[-1].name not in FULL_STOPS or len(sentence) < 3:
            return
        said = {symbol.name for symbol in sentence if symbol.kind == "text"}
        if said & (_UNSAFE | self._flag_words) or not all(
            word.replace("'", "").isalpha() or word in ",.?!" for word in said
        ):
            return
        columns, is_question = columns_in(sentence), sentence[-1].name == "?"
        if table is None:
            if not is_question and said & {"day", "bye", "goodbye"}:
                self._jobs["", "farewell"][sentence] += 1
        elif said & _BOOKING:
            if is_question and not columns and not said & {"or", "information", "else"}:
                self._jobs[table.name, "propose"][sentence] += 1
        elif columns:
            is_offer = table.key in columns and all(
                c.searched for c in table.columns if c.name in columns - {table.key}
            )
            if is_offer or not is_question:
                self._jobs[table.name, "offer" if is_offer else "tell"][sentence] += 1
        elif is_question and "else" in said:
            self._jobs["", "else"][sentence] += 1


def columns_in(sentence: Sentence) -> frozenset[str]:
    return frozenset(symbol.name for symbol in sentence if symbol.kind == "cell")


def _delexicalised(units: Sequence[Unit], text: str, table: TableSchema | None) -> Sentence | None:
    """None where a value is not one of the table's, is said twice, or is not spelt as the table spells it."""
    symbols: list[Symbol] = []
    for unit in units:
        if not unit.links:
            symbols.append(Symbol("text", unit.word))
            continue
        column = (
            next((c for c in table.columns if c.kind == "text" and table.link_type(c) in unit.links), None)
            if table
            else None
        )
        if table is None or column is None or Symbol("cell", column.name) in symbols:
            return None
        if column.name == table.key and symbols[-1:] == [Symbol("text", "the")]:
            symbols.pop()
        elif column.searched and squash(text[unit.start : unit.end]) != squash(unit.links[table.link_type(column)]):
            return None
        symbols.append(Symbol("cell", column.name))
    tags = [symbol.name for symbol in symbols if symbol.kind == "cell"]
    # The grammar takes cells from the row last named.
    return None if table and table.key in tags[1:] else tuple(symbols)
