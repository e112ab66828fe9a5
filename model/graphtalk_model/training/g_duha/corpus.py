"""Delexicalised dialogues with their goals, from MultiWOZ or from a team's own transcripts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.linking import Linker
from graphtalk.seq2seq.schema import Schema
from graphtalk.simulator import phrases
from graphtalk.simulator.acts import ActReader, Slot
from graphtalk.simulator.delexicalizer import Context, Delexicalizer, Hints
from graphtalk.simulator.goals import Goal, feature_names
from graphtalk.simulator.progress import DONT_CARE, Progress
from graphtalk.simulator.vocabulary import REFERENCE, USER, Tokens
from graphtalk.text.english import EVERYDAY_WORDS
from graphtalk.text.spelling import Lexicon
from graphtalk.text.tokens import tokenize
from graphtalk_model.corpora.transcript_files import Transcript
from graphtalk_model.training.g_duha.cleaning import clean

# A word that is typed this often is taken for a row's name only where it is capitalised.
COMMON = 20
DEV_EVERY = 10
REFUSING_EVERY = 3


@dataclass(frozen=True)
class Dialogue:
    id: str
    messages: list[Tokens]
    labelled: list[Goal]
    """The goals that the user was given. Empty where the corpus has none."""
    observed: list[Goal]
    """The goals that the text shows."""
    setbacks: set[str]
    """The tables in which a search or a booking failed, or the user changed a value."""
    values: dict[Slot, str]
    targets: tuple[list[Tokens], list[Tokens]]
    """The messages as they are taught: with the labelled goals, and with the observed."""
    cues: list[set[str]]
    """What each message does, of those taught with the observed goals."""

    def features(self, *, observed: bool) -> list[list[str]]:
        if observed or not self.labelled:
            return [feature_names(goal, observed=True, setback=goal.domain in self.setbacks) for goal in self.observed]
        return [feature_names(goal, observed=False) for goal in self.labelled]


@dataclass(frozen=True)
class Corpus:
    schema: Schema
    kb: KnowledgeBase
    train: list[Dialogue]
    dev: list[Dialogue]
    proper_nouns: frozenset[str]
    credit: str


class Annotator:
    """Delexicalises dialogues, and reads their goals from the links."""

    def __init__(self, schema: Schema, kb: KnowledgeBase, lexicon: Lexicon) -> None:
        catalog = Catalog(schema, kb)
        self._reader = ActReader(schema)
        self._delexicalizer = Delexicalizer(catalog, Linker(schema, catalog.tables, every_column=True), lexicon)

    def dialogue(
        self,
        name: str,
        texts: Sequence[str],
        goals: Sequence[Goal] = (),
        hints: Hints | None = None,
        news: Sequence[Hints] = (),
    ) -> Dialogue:
        """`texts` begin with the user. Labels are optional: `news` has what each exchange adds to the state."""
        tables = [goal.domain for goal in goals] or list(self._reader.tables)
        context = Context(tables, hints or {}, tables[0] if len(tables) == 1 else None)
        messages, changed = [], set()
        wishes: dict[Slot, str] = {}
        values: dict[Slot, str] = {}
        for at, text in enumerate(texts):
            message = self._delexicalizer.read(at % 2, text, context, news[at // 2] if news else None)
            messages.append(message.tokens)
            values |= message.values
            if at % 2 == USER:
                changed |= {
                    slot[0] for slot, value in message.values.items() if wishes.setdefault(slot, value) != value
                }
        return self.annotate(name, messages, goals, changed, values)

    def annotate(
        self, name: str, messages: list[Tokens], goals: Sequence[Goal], changed: set[str], values: dict[Slot, str]
    ) -> Dialogue:
        """`changed` are the tables in which the user changed a value."""
        tables = [goal.domain for goal in goals] or list(self._reader.tables)
        progress = Progress(self._reader, tables[0] if len(tables) == 1 else None)
        # Few users refuse a yes/no slot, so some of those who want one are taught as refusing it.
        refused = ("no", "yes") if crc32(name.encode()) % REFUSING_EVERY == 0 else ("no",)
        unwanted = [(goal.domain, slot) for goal in goals for slot, value in goal.inform.items() if value in refused]
        light, strict = (clean(progress, messages, unwanted, strict=strict) for strict in (False, True))
        cues, setbacks = [], set(changed)
        for at, tokens in enumerate(strict):
            before, progress = progress, progress.after(at % 2, tokens)
            cues.append(before.cues(at % 2, progress.topic, progress.acts))
            if at % 2 != USER and progress.topic and phrases.SETBACK.search(" ".join(messages[at])):
                setbacks.add(progress.topic)
        observed = [self._observed(table, progress) for table in tables if table in progress.entered]
        return Dialogue(
            name, messages, list(goals), observed or [Goal(tables[0])], setbacks, values, (light, strict), cues
        )

    def _observed(self, name: str, progress: Progress) -> Goal:
        table = self._reader.tables[name]
        wished = [slot for slot in table.columns if slot.searched or slot.name == table.key] + list(table.details)
        told = {slot: value for slot, value in progress.told.items() if value != DONT_CARE}
        inform = {slot.name: told[name, slot.name] for slot in wished if (name, slot.name) in told}
        answered = [column.name for column in table.columns if (name, column.name) in progress.given]
        request = [
            slot for slot in answered if not table.key or ((name, slot) in progress.asked and slot not in inform)
        ]
        confirmed = (name, REFERENCE) in progress.given or (
            bool(table.details) and all((name, slot.name) in progress.given for slot in table.details)
        )
        return Goal(name, inform, tuple(request), bool(table.key) and confirmed)


class Usage:
    """How a corpus writes its words."""

    def __init__(self, texts: Iterable[str]) -> None:
        counts: Counter[str] = Counter()
        capitalised: Counter[str] = Counter()
        inside: Counter[str] = Counter()
        for text in texts:
            tokens = tokenize(text)
            counts.update(token.word for token in tokens)
            for before, token in pairwise(tokens):
                inside[token.word] += before.word.isalpha()
                capitalised[token.word] += before.word.isalpha() and text[token.start].isupper()
        self.proper_nouns = frozenset(w for w in counts if capitalised[w] > inside[w] / 3) - EVERYDAY_WORDS
        common = [word for word, count in counts.most_common() if count >= COMMON and word.isalpha()]
        # Every word is known, since mending typos would take most of the linker's time.
        self.lexicon = Lexicon([word for word in common if word not in self.proper_nouns], counts)


def from_transcripts(transcripts: Sequence[Transcript], schema: Schema, kb: KnowledgeBase, credit: str) -> Corpus:
    """Unlabelled dialogues, of which every tenth is held out."""
    if len(transcripts) < DEV_EVERY:
        raise InputError(
            f"There are only {len(transcripts)} dialogues. Give at least {DEV_EVERY}, and better hundreds."
        )
    texts = {transcript.id: [text for _, text in transcript.messages] for transcript in transcripts}
    usage = Usage(text for messages in texts.values() for text in messages)
    annotator = Annotator(schema, kb, usage.lexicon)
    dialogues = [annotator.dialogue(name, messages) for name, messages in texts.items()]
    train = [dialogue for number, dialogue in enumerate(dialogues) if number % DEV_EVERY]
    return Corpus(schema, kb, train, dialogues[::DEV_EVERY], usage.proper_nouns, credit)
