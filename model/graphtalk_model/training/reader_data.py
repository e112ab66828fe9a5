"""The reader's data: every corpus as examples, split by source, and mixed afresh for each epoch."""

import json
import random
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from graphtalk.dialogue.context import Phase
from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase
from graphtalk.nlu.labels import DETAILS, Intent, Role
from graphtalk.nlu.vectors import Meanings
from graphtalk.text.tokens import tokenize, words
from graphtalk_model.labelling import intents, multiwoz, restaurants8k, sgd, spider, wikisql
from graphtalk_model.labelling.example import Example
from graphtalk_model.synthesis import variation
from graphtalk_model.synthesis.composition import compose
from graphtalk_model.synthesis.markup import WRITTEN, Business, read_business, read_talk
from graphtalk_model.synthesis.staging import Setting, Staged, with_columns_hidden, with_context

CORPORA: dict[str, Callable[[Path], Iterable[Example]]] = {
    "wikisql": wikisql.examples,
    "spider": spider.examples,
    "sgd": sgd.examples,
    "multiwoz": multiwoz.examples,
    "restaurants8k": restaurants8k.examples,
    "clinc": intents.clinc,
    "multidogo": intents.multidogo,
    "dstc9": intents.dstc9,
}
CREDIT = (
    "Encoder: sentence-transformers/all-MiniLM-L6-v2, Apache-2.0. "
    "WikiSQL: Zhong et al. (2017), BSD-3, with TabFact's tables, Chen et al. (2020), MIT. "
    "Spider: Yu et al. (2018), with Spider-Syn, Gan et al. (2021), CC BY-SA 4.0. "
    "Schema-Guided Dialogue: Rastogi et al. (2020), CC BY-SA 4.0. "
    "MultiWOZ: Budzianowski et al. (2018) and Zang et al. (2020), MIT. "
    "Restaurants-8k: Coope et al. (2020), CC BY 4.0. CLINC150: Larson et al. (2019), CC BY 3.0. "
    "MultiDoGO: Peskov et al. (2019), CDLA-Permissive-1.0. "
    "DSTC9 track 1: Kim et al. (2020), Apache-2.0, with REDE's turns, Jin et al. (2021), MIT. "
    "The rest is model-written."
)
SHARES = {
    "tables": 48,
    "talk": 12,
    "composed": 10,
    "wikisql": 4,
    "spider": 4,
    "sgd": 4,
    "multiwoz": 12,
    "restaurants8k": 2,
    "clinc": 3,
    "multidogo": 0.4,
    "dstc9": 0.6,
}
"""Of an epoch's examples, in percent. The first three are model-written."""

_DEV_SERVICES = ("Hotels_3", "Music_2")
_ONE_IN = 16
"""One source in this many is for dev."""
_COMMON_WORDS = 3
"""A message this short ("yes please") is anyone's, and is not left out for being in a test suite."""
_SHEET_NAMES = ("Sheet1", "data", "products", "list")


class ReaderData:
    def __init__(
        self, data: Path | None, suites: Path | None, meanings: Meanings, without: tuple[str, ...] = ()
    ) -> None:
        """With no `data`, only the model-written files are read.

        What `suites` uses is left out, and so are the sources whose names begin as one of `without`.
        """
        self._meanings = meanings
        self.businesses, corpora = _written()
        corpora |= _public(data) if data else {}
        sources, messages = _used_by(suites) if suites else (set(), set())
        self.train: dict[str, list[Example]] = defaultdict(list)
        self.dev: dict[str, list[Example]] = defaultdict(list)
        for name, examples in corpora.items():
            for example in (example for example in examples if not example.source.startswith(without)):
                if example.source not in sources and _key(example.text) not in messages and tokenize(example.text):
                    (self.dev if is_dev(name, example.source) else self.train)[name].append(example)
        self._hosts = [business for business in self.businesses.values() if not is_dev("tables", business.source)]
        self._towns = list({id(e.kb): e.kb for e in self.train.get("multiwoz", ()) if e.kb}.values())
        self._strangers = [
            name for business in self._hosts for name in _names(business.kb, business.table, business.key)
        ]
        self._details = defaultdict(list)
        for example in self.train["talk"] + self.train["tables"] + self.train.get("restaurants8k", [])[::4]:
            for span in example.spans:
                if span.role in DETAILS:
                    said = example.text[span.start : span.end]
                    self._details[variation.detail_class(span.role, said)].append(said)
        self._setting = cache(self._new_setting)

    def encode_cells(self) -> None:
        """Fill the cache of meanings in bulk, which is much faster than table by table."""
        kbs = {example.kb for examples in self.train.values() for example in examples if example.kb}
        cells = {cell for kb in kbs for table in kb.tables.values() for row in table.rows[:30] for cell in row.values()}
        self._meanings.of_words(list({word for cell in cells for word in words(cell[:80])}))

    def epoch(self, size: int, seed: int, shares: Mapping[str, float] = SHARES) -> list[Staged]:
        chance = random.Random(seed)
        whole = sum(shares[name] for name in (*self.train, "composed"))
        composed = [self._composed(chance) for _ in range(round(size * shares["composed"] / whole))]
        return composed + [
            self._varied(name, example, chance)
            for name, examples in self.train.items()
            for example in _draw(examples, round(size * shares[name] / whole), chance)
        ]

    def dev_set(self, name: str, most: int) -> list[Staged]:
        """Messages as they were written."""
        chance = random.Random(0)
        examples = chance.sample(self.dev[name], min(most, len(self.dev[name])))
        return [self._staged(example, chance, is_varied=False) for example in examples]

    def _new_setting(self, kb: KnowledgeBase, rename: str | None) -> Setting:
        return Setting.of(kb, self._meanings, rename)

    def _varied(self, corpus: str, example: Example, chance: random.Random) -> Staged:
        if corpus == "tables":
            business = self.businesses[example.source]
            example = self._combined(example, business, chance)
            example = variation.with_other_values(example, business, chance)
            names = _names(business.kb, business.table, business.key)
            example = variation.with_other_names(example, names, self._strangers, chance)
        if corpus in ("tables", "talk", "multiwoz"):
            example = variation.with_other_details(example, self._details, chance)
        staged = self._staged(example, chance, is_varied=True)
        if corpus in ("tables", "talk", "clinc"):
            staged = with_columns_hidden(staged, chance)
        return replace(staged, example=variation.as_typed(staged.example, chance))

    def _composed(self, chance: random.Random) -> Staged:
        business, other = chance.choices(self._hosts, k=2)
        setting = self._setting(business.kb, None)
        index, stranger = (next(iter(self._setting(it.kb, None).catalog.tables.values())) for it in (business, other))
        example = compose(business, index, [column.label for column in stranger.schema.columns], self._meanings, chance)
        names = _names(business.kb, business.table, business.key)
        example = variation.with_other_names(example, names, self._strangers, chance)
        return Staged(with_context(variation.as_typed(example, chance), [setting], chance), [setting])

    def _combined(self, example: Example, business: Business, chance: random.Random) -> Example:
        if example.intent in (Intent.FIND, Intent.LIST, Intent.COUNT) and chance.random() < 0.15:
            others = [e for e in business.examples if e.intent is Intent.FIND and len(e.text) < 50]
        elif example.intent is Intent.TELL and example.asked and chance.random() < 0.15:
            others = [e for e in business.examples if e.intent is Intent.TELL and e.asked and not e.spans]
        else:
            others = []
        return variation.joined(example, chance.choice(others), chance) if others else example

    def _staged(self, example: Example, chance: random.Random, *, is_varied: bool) -> Staged:
        if example.kb is None:
            example = self._hosted(example, chance)
        assert example.kb is not None
        is_written = example.source in self.businesses
        is_renamed = is_varied and is_written and chance.random() < 0.15
        own = self._setting(example.kb, _SHEET_NAMES[len(example.source) % len(_SHEET_NAMES)] if is_renamed else None)
        settings = [own]
        if is_varied and is_written and not is_renamed and chance.random() < 0.2:
            other = self._setting(chance.choice(self._hosts).kb, None)
            settings += [] if other.catalog.tables.keys() & own.catalog.tables.keys() else [other]
        return Staged(with_context(own.adopt(example), settings, chance), settings)

    def _hosted(self, example: Example, chance: random.Random) -> Example:
        """Talk that fits any table gets one."""
        if self._towns and chance.random() < 0.25:
            kb, table, key = chance.choice(self._towns), chance.choice(("restaurant", "restaurant", "hotel")), "name"
        else:
            business = chance.choice(self._hosts)
            kb, table, key = business.kb, business.table, business.key
        example = variation.with_other_names(example, _names(kb, table, key), self._strangers, chance)
        is_about_it = any(span.role is Role.ROW for span in example.spans) or (
            example.context is not None and example.context.phase is not Phase.START
        )
        return replace(example, kb=kb, table=table if is_about_it else None)


def _public(data: Path) -> dict[str, list[Example]]:
    try:
        return {name: list(read(data)) for name, read in CORPORA.items()}
    except FileNotFoundError as error:
        raise InputError(
            f"{error.filename} does not exist. Run `graphtalk data fetch desk`, or give --data the corpora's folder."
        ) from error


def _written() -> tuple[dict[str, Business], dict[str, list[Example]]]:
    faults: list[str] = []
    businesses = {file.stem: read_business(file, faults) for file in sorted(WRITTEN.glob("tables/*.txt"))}
    talk = [example for file in sorted(WRITTEN.glob("talk/*.txt")) for example in read_talk(file, faults)]
    if faults:
        raise InputError("\n".join(faults))
    tables = [replace(example, source=name) for name, business in businesses.items() for example in _said_to(business)]
    return businesses, {"tables": tables, "talk": [replace(example, source=example.text) for example in talk]}


def _said_to(business: Business) -> Iterator[Example]:
    yield from business.examples
    for entry in business.faqs:
        for text in (entry.question, *entry.phrasings):
            yield Example(text, Intent.FAQ, business.kb, business.table)


def _names(kb: KnowledgeBase, table: str, key: str) -> list[str]:
    return [row[key] for row in kb.tables[table].rows if key in row]


def _draw(examples: list[Example], count: int, chance: random.Random) -> list[Example]:
    return examples * (count // len(examples)) + chance.sample(examples, count % len(examples))


def is_dev(corpus: str, source: str) -> bool:
    return source in _DEV_SERVICES if corpus == "sgd" else zlib.crc32(source.encode()) % _ONE_IN == 0


def _key(text: str) -> str:
    return " ".join(word for word in words(text) if word.isalnum())


def _used_by(suites: Path) -> tuple[set[str], set[str]]:
    """The sources that the folder's .txt files list, and the messages of its conversations."""
    sources = {name for file in suites.rglob("*.txt") for name in file.read_text(encoding="utf-8").split()}
    cases = (json.loads(line) for file in suites.rglob("*.jsonl") for line in file.read_bytes().splitlines())
    keys = {_key(turn["user"]) for case in cases for turn in case["turns"]}
    return sources, {key for key in keys if len(key.split()) > _COMMON_WORDS}
