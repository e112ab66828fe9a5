"""Everything that is learnt from a team's files before any model is trained."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.cooccurrence import PPMI
from graphtalk.seq2seq.schema import Schema
from graphtalk_model.corpora.dialogue import Corpus, Dialogue
from graphtalk_model.corpora.transcript_files import Transcript, read_transcripts
from graphtalk_model.labelling.transcripts import other_languages
from graphtalk_model.labelling.transcripts.corrections import Corrections, TableCorrections, read_corrections
from graphtalk_model.labelling.transcripts.headers import all_labels, columns_of, identifier
from graphtalk_model.labelling.transcripts.inference import infer_schema
from graphtalk_model.labelling.transcripts.labelling import Labelled, label
from graphtalk_model.labelling.transcripts.phrasing import mine_wording
from graphtalk_model.labelling.transcripts.privacy import Scrubber
from graphtalk_model.labelling.transcripts.reading import Reader

FEWEST_DIALOGUES = 20
MOST_DIALOGUES = 3000
DEV_EVERY = 10
_MOST_ROWS = 3000
_READING: dict[str, object] = {"window": 2, "rereads": False}
_COACHED = {
    "epochs": 6,
    "shuffles": 6,
    "synthetic": 900,
    "link_noise": 0.003,
    "settings": _READING | {"threshold": 0.5},
}
_IMITATED = {"epochs": 20, "phrase_count": 3, "settings": _READING | {"parser": PPMI}}
_BOTH = {"dropout": 0.1, "batch_size": 64, "learning_rate": 2e-3, "averaging": 0.98}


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

    @property
    def credit(self) -> str:
        return f"Trained on {self.source.name}."

    def corpus(self) -> Corpus:
        dialogues = {split: list(map(self._dialogue, found)) for split, found in self.labelled.items()}
        wording = mine_wording(self.schema, self.labelled["train"]) if self.is_english else None
        config = _BOTH | (_COACHED if self.is_english else _IMITATED)
        return Corpus(self.schema, self._taught_tables(), self.credit, dialogues.__getitem__, config, wording, self.kb)

    def _dialogue(self, labelled: Sequence[Labelled]) -> Dialogue:
        return [each.turn for each in labelled] if self.is_english else other_languages.imitable(labelled)

    def _taught_tables(self) -> KnowledgeBase:
        """Under the schema's names. Of a large table, the rows that were discussed and a sample of the others."""
        discussed = {id(each.exchange.offered) for found in self.labelled.values() for d in found for each in d}
        tables, rng = {}, random.Random(0)
        for name, index in self.reader.catalog.tables.items():
            rows = [row for row in index.rows if id(row) in discussed or rng.random() * len(index.rows) < _MOST_ROWS]
            tables[name] = Table(list(index.headers), rows)
        return KnowledgeBase(tables)


def study(source: Path, kb: KnowledgeBase, schema_file: Path | None = None, extra: Sequence[Path] = ()) -> Study:
    """`extra` transcripts are added to the training split. Neither they nor the dev split decide the schema."""
    corrections = read_corrections(schema_file, kb) if schema_file else Corrections()
    everything = read_transcripts(source)
    if len(everything) < FEWEST_DIALOGUES:
        raise InputError(
            f"{source} has {len(everything)} dialogues. Give at least {FEWEST_DIALOGUES}, and better a few hundred."
        )
    own = _sample(everything)
    train = [transcript for number, transcript in enumerate(own, 1) if number % DEV_EVERY]
    is_english = other_languages.is_english(train)
    if not is_english:
        corrections = _numbers_as_text(corrections, kb)
    schema = infer_schema(kb, train, corrections, is_english=is_english)
    if not is_english:
        schema = replace(schema, tables=schema.tables[:1])
    added = _sample([transcript for file in extra for transcript in read_transcripts(file)])
    transcripts = {"train": train + added, "dev": own[DEV_EVERY - 1 :: DEV_EVERY]}
    reader = Reader(Catalog(schema, kb), own + added)
    names = [name for table in schema.tables for name in all_labels(table)]
    scrubber = Scrubber(reader, own + added, names)
    scrubbed = {split: list(map(scrubber.scrub, found)) for split, found in transcripts.items()}
    labelled = {split: [label(reader.read(transcript)) for transcript in found] for split, found in scrubbed.items()}
    return Study(source, kb, schema, is_english, len(everything), transcripts, scrubbed, labelled, reader)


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
