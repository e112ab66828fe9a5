"""Everything that is learnt from a team's files before any model is trained."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.kb.catalog import Catalog as DeskCatalog
from graphtalk.kb.config import Config
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.cooccurrence import PPMI
from graphtalk.seq2seq.schema import Schema
from graphtalk.text.tokens import words
from graphtalk_model.corpora.dialogue import Corpus
from graphtalk_model.corpora.transcript_files import Transcript, read_transcripts
from graphtalk_model.labelling.transcripts import other_languages
from graphtalk_model.labelling.transcripts.corrections import (
    Corrections,
    TableCorrections,
    desk_corrections,
    read_corrections,
)
from graphtalk_model.labelling.transcripts.headers import all_labels, columns_of, identifier, spelt_out
from graphtalk_model.labelling.transcripts.inference import infer_schema
from graphtalk_model.labelling.transcripts.labelling import Labelled, label
from graphtalk_model.labelling.transcripts.names import table_labels
from graphtalk_model.labelling.transcripts.privacy import Scrubber, personal_words
from graphtalk_model.labelling.transcripts.reading import Chat, Reader

FEWEST_DIALOGUES = 20
"""For a model that starts from nothing."""
MOST_DIALOGUES = 3000
DEV_EVERY = 10
_MOST_ROWS = 3000
_IMITATED = {
    **{"epochs": 20, "phrase_count": 3, "settings": {"window": 2, "rereads": False, "parser": PPMI}},
    **{"dropout": 0.1, "batch_size": 64, "learning_rate": 2e-3, "averaging": 0.98},
}


@dataclass(frozen=True)
class Study:
    source: Path
    kb: KnowledgeBase
    schema: Schema
    is_english: bool
    total: int
    """How many dialogues the file has."""
    transcripts: dict[str, list[Transcript]]
    """By split, as they were typed."""
    scrubbed: dict[str, list[Transcript]]
    labelled: dict[str, list[list[Labelled]]]
    reader: Reader
    scrubber: Scrubber
    personal: set[str]
    """Words that may be someone's name."""

    @property
    def credit(self) -> str:
        return f"Trained on {self.source.name}."

    def chats(self, split: str) -> list[Chat]:
        return [[each.exchange for each in dialogue] for dialogue in self.labelled[split]]

    def corpus(self) -> Corpus:
        """To be imitated, in a language that `desk` does not read."""
        dialogues = {split: list(map(other_languages.imitable, found)) for split, found in self.labelled.items()}
        return Corpus(
            self.schema, self._taught_tables(), self.credit, dialogues.__getitem__, _IMITATED, carried=self.kb
        )

    def _taught_tables(self) -> KnowledgeBase:
        """Under the schema's names. Of a large table, the rows that were discussed and a sample of the others."""
        discussed = {id(each.exchange.offered) for found in self.labelled.values() for d in found for each in d}
        tables, rng = {}, random.Random(0)
        for name, index in self.reader.catalog.tables.items():
            rows = [row for row in index.rows if id(row) in discussed or rng.random() * len(index.rows) < _MOST_ROWS]
            tables[name] = Table(list(index.headers), rows)
        return KnowledgeBase(tables)


def study(
    source: Path,
    kb: KnowledgeBase,
    config: Config | None = None,
    extra: Sequence[Path] = (),
    *,
    desk_config: Config | None = None,
) -> Study:
    """`extra` transcripts are added to the training split. Neither they nor the dev split decide the schema.

    With `desk_config`, English transcripts are studied for `desk`, under that configuration, however few they are.
    """
    everything = read_transcripts(source)
    own = _sample(everything)
    is_english = other_languages.is_english(own)
    if desk_config is not None and is_english:
        every = max(2, min(len(own), 3), min(len(own) // 10, DEV_EVERY))
        catalog = DeskCatalog(kb, desk_config)
        corrections = desk_corrections(catalog, kb, keeps_keys=len(own) < FEWEST_DIALOGUES)
        tables = KnowledgeBase({name: kb.tables[name] for name in catalog.sources.values()})
        if not tables.tables:
            raise InputError("The knowledge base is only a FAQ, which needs no training. Give it to `graphtalk serve`.")
    elif len(own) < FEWEST_DIALOGUES:
        raise InputError(
            f"{source} has {len(own)} dialogues. A simulator, or an assistant that is not in English, needs at least "
            f"{FEWEST_DIALOGUES}, and better a few hundred."
        )
    else:
        every, tables, corrections = DEV_EVERY, kb, read_corrections(config or Config(), kb)
    train = [transcript for number, transcript in enumerate(own, 1) if number % every]
    if not is_english:
        corrections = _numbers_as_text(corrections, kb)
    personal = personal_words(own)
    schema = _without(personal, infer_schema(tables, train, corrections, is_english=is_english), corrections, kb)
    if not is_english:
        schema = replace(schema, tables=schema.tables[:1])
    if desk_config is None or not is_english:
        _check_searched(schema)
    added = _sample([transcript for file in extra for transcript in read_transcripts(file)])
    personal |= personal_words(own + added) if added else set()
    transcripts = {"train": train + added, "dev": own[every - 1 :: every]}
    reader = Reader(Catalog(schema, kb), own + added)
    names = [name for table in schema.tables for name in all_labels(table)]
    scrubber = Scrubber(reader, own + added, names)
    scrubbed = {split: list(map(scrubber.scrub, found)) for split, found in transcripts.items()}
    labelled = {split: [label(reader.read(transcript)) for transcript in found] for split, found in scrubbed.items()}
    total = len(everything)
    return Study(source, kb, schema, is_english, total, transcripts, scrubbed, labelled, reader, scrubber, personal)


def _without(personal: set[str], schema: Schema, corrections: Corrections, kb: KnowledgeBase) -> Schema:
    """`schema`, less each name that was learnt from the transcripts and may be a person's."""
    own = [*kb.tables, *(header for table in kb.tables.values() for header in table.columns), *corrections.wordings()]
    personal = personal - {word for name in own for word in spelt_out(name)}

    def kept(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(name for name in names if personal.isdisjoint(words(name)))

    tables = (
        replace(
            table,
            labels=kept(table.labels) or table_labels(table, []),
            columns=tuple(replace(c, labels=kept(c.labels) or c.labels[:1]) for c in table.columns),
        )
        for table in schema.tables
    )
    aliases = {value: kept(found) for value, found in schema.aliases.items() if kept(found)}
    return replace(schema, tables=tuple(tables), aliases=aliases)


def _check_searched(schema: Schema) -> None:
    for table in schema.tables:
        if not any(column.searched for column in table.columns):
            others = ", ".join(column.name for column in table.columns if column.name != table.key)
            raise InputError(
                f"No column of {table.name} is one that users search by: none of their messages gives a value of "
                f"{others or 'a second column'} that the next row has. List the columns under `searched` in a "
                "--schema file."
            )


def _sample(transcripts: list[Transcript]) -> list[Transcript]:
    return random.Random(0).sample(transcripts, MOST_DIALOGUES) if len(transcripts) > MOST_DIALOGUES else transcripts


def _numbers_as_text(corrections: Corrections, kb: KnowledgeBase) -> Corrections:
    """An imitated response has tags for text cells only."""
    tables: dict[str, TableCorrections] = {}
    for source, table in kb.tables.items():
        given = corrections.table(identifier(source))
        numbers = [c.name for c in columns_of(table) if c.kind != "flag" and c.name != given.rank_by]
        tables[identifier(source)] = replace(given, kinds={**dict.fromkeys(numbers, "text"), **given.kinds})
    return replace(corrections, tables=tables)
