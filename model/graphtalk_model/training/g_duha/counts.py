"""Counts what a simulator must know of its training dialogues: words, goal features, and who says what."""

from collections import Counter
from collections.abc import Iterable, Sequence

from graphtalk.seq2seq.schema import Schema
from graphtalk.simulator.goals import Goal
from graphtalk.simulator.spec import Spec
from graphtalk.simulator.vocabulary import SPECIALS, placeholder, trigrams
from graphtalk.text.times import TimeReading, read_time
from graphtalk.text.tokens import words
from graphtalk_model.training.g_duha.corpus import Corpus, Dialogue

# What fewer dialogues have in common may be one customer's name or number.
FEWEST_DIALOGUES = 4
MOST_TOKENS = 3000
MOST_CUES = 180
MOST_SHAPES = 300
MOST_SAMPLES = 40
# A phrase marks a role, or a word a table, when it was met this often and nearly always there.
EVIDENCE = 30
PURITY = 0.98


def describe(corpus: Corpus) -> Spec:
    train = corpus.train
    features = (
        {name for observed in (False, True) for goal in dialogue.features(observed=observed) for name in goal}
        for dialogue in train
    )
    shapes = Counter(
        (goal.domain, tuple(sorted(goal.inform)), tuple(sorted(goal.request)), goal.book)
        for dialogue in train
        for goal in dialogue.labelled or dialogue.observed
    )
    tokens = _tokens(corpus)
    return Spec(
        schema=corpus.schema,
        tokens=tokens,
        features=sorted(_shared(features)),
        shapes=[
            (Goal(domain, dict.fromkeys(inform), request, book), count)
            for (domain, inform, request, book), count in shapes.most_common(MOST_SHAPES)
        ],
        samples=_samples(corpus.schema, train),
        role_phrases=_role_phrases(train, set(tokens)),
        topic_words=_topic_words(corpus.schema, train, set(tokens)),
        cues=sorted(_shared(set().union(*dialogue.cues) for dialogue in train)[:MOST_CUES]),
    )


def _shared(dialogues: Iterable[set[str]]) -> list[str]:
    """What enough dialogues have, the most widespread first."""
    counts = Counter(item for items in dialogues for item in sorted(items))
    return [item for item, count in counts.most_common() if count >= FEWEST_DIALOGUES]


def _tokens(corpus: Corpus) -> list[str]:
    """A name that the linker missed is left unknown, so that the model cannot state it."""
    slots = [slot for table in corpus.schema.tables for slot in table.columns + table.details]
    names = corpus.proper_nouns - {word for slot in slots for word in words(" ".join((slot.name, *slot.labels)))}
    found = _shared({token for message in dialogue.messages for token in message} for dialogue in corpus.train)
    return [*SPECIALS, *(token for token in found if token not in names)][:MOST_TOKENS]


def _samples(schema: Schema, dialogues: Sequence[Dialogue]) -> dict[str, list[str]]:
    samples = {}
    for table in schema.tables:
        for slot in table.details + (() if table.key else table.columns):
            key = (table.name, slot.name)
            found = _shared({dialogue.values[key]} for dialogue in dialogues if key in dialogue.values)
            found = [value for value in found if slot.kind != "time" or _is_clear(read_time(value))]
            if found and slot.kind != "place":
                samples[placeholder(*key)] = found[:MOST_SAMPLES]
    return samples


def _is_clear(time: TimeReading | None) -> bool:
    return time is not None and time.time is not None and not time.bare


def _role_phrases(dialogues: Sequence[Dialogue], known: set[str]) -> tuple[list[str], list[str]]:
    counts = [
        Counter(
            phrase for dialogue in dialogues for message in dialogue.messages[role::2] for phrase in trigrams(message)
        )
        for role in (0, 1)
    ]
    user, assistant = (
        sorted(
            phrase
            for phrase, count in own.items()
            if count >= max(EVIDENCE, PURITY * (count + other[phrase])) and known.issuperset(phrase.split())
        )
        for own, other in (counts, counts[::-1])
    )
    return user, assistant


def _topic_words(schema: Schema, dialogues: Sequence[Dialogue], known: set[str]) -> dict[str, list[str]]:
    anywhere: Counter[str] = Counter()
    within: dict[str, Counter[str]] = {table.name: Counter() for table in schema.tables}
    for dialogue in dialogues:
        phrases = {phrase for message in dialogue.messages for phrase in (*message, *trigrams(message))}
        said = {phrase for phrase in phrases if "[" not in phrase and known.issuperset(phrase.split())}
        anywhere.update(said)
        for goal in dialogue.labelled or dialogue.observed:
            within[goal.domain].update(said)
    marks = {
        table: {word for word, count in counts.items() if count >= max(EVIDENCE, PURITY * anywhere[word])}
        for table, counts in within.items()
    }
    # A word of two tables that go together marks neither, and nor does any word where there is one table.
    owners = Counter(word for found in marks.values() for word in found)
    return {table: sorted(w for w in found if owners[w] == 1) for table, found in marks.items() if len(marks) > 1}
