"""Builds the vocabulary from the training lessons alone."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from graphtalk.seq2seq.cooccurrence import COUNTED, associate
from graphtalk.seq2seq.symbols import FULL_STOPS, POINTED_EDITS, START, Symbol
from graphtalk.seq2seq.vocabulary import Vocabulary, link_features
from graphtalk.text.tokens import fold
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.training.lessons.lesson import Lesson

_FEWEST_USES = 2


@dataclass
class Survey:
    words: Counter[str] = field(default_factory=Counter)
    features: set[str] = field(default_factory=lambda: {"user", "assistant"})
    targets: Counter[tuple[str, ...]] = field(default_factory=Counter)
    values: set[tuple[str, str]] = field(default_factory=set)
    utterances: set[tuple[str, ...]] = field(default_factory=set)

    def read(self, lessons: Iterable[Lesson], config: Config) -> "Survey":
        for features, target in lessons:
            if not features.state.passes:
                for utterance in (features.utterances[0], *features.utterances[1:][-1:]):
                    self.words.update(utterance.words)
                    if config.settings.parser in COUNTED:
                        self.utterances.add(tuple(utterance.words))
                    self.features.update(name for at in utterance.links for name in link_features(utterance, at))
            self.features.update(features.status, *(node.features for node in features.nodes))
            if config.settings.value_words:
                self.words.update(fold(node.value) for node in features.nodes if node.value)
            self.targets[tuple(runs(target, with_values=not config.pointer))] += 1
            table = (
                features.state.catalog.schema.table(target[0].name)
                if target[0].kind == "find"
                else features.state.table
            )
            table = table or features.state.catalog.schema.tables[0]
            for symbol in target if config.known_values else ():
                column = table.slot(symbol.name) if symbol.value else None
                if column and (column.searched or column.name == table.key):
                    self.values.add((table.link_type(column), symbol.value))
        return self

    def merge(self, other: "Survey") -> "Survey":
        self.words += other.words
        self.features |= other.features
        self.targets += other.targets
        self.values |= other.values
        self.utterances |= other.utterances
        return self

    def vocabulary(self, config: Config, common: list[str], pretrained: Iterable[str]) -> Vocabulary:
        frequent = sorted((-count, word) for word, count in self.words.items() if count >= _FEWEST_USES)
        trained = list(dict.fromkeys(["", "<unknown>", *(word for _, word in frequent)]))
        counts: Counter[str] = Counter()
        for target, count in self.targets.items():
            for run in target:
                counts[run] += count
        phrases = {run for run, count in counts.items() if 0 < config.phrase_count <= count}
        outputs = {token for run in counts for token in split_runs([run], phrases)}
        return Vocabulary(
            words=list(dict.fromkeys([*trained, *pretrained])),
            trained=len(trained),
            common=common,
            features=["", *sorted(self.features - {""})],
            outputs=[START, *sorted(outputs)],
            known=sorted(self.values),
            associations=associate(self.utterances, config.settings.parser),
        )


def runs(target: Sequence[Symbol], *, with_values: bool) -> Iterator[str]:
    """The tags of `target`, and the runs of words between them. A run ends with its sentence."""
    words: list[str] = []
    for symbol in target:
        if symbol.kind == "text":
            words.append(symbol.name)
        if words and (symbol.kind != "text" or symbol.name[-1] in FULL_STOPS):
            yield " ".join(words)
            words = []
        if symbol.kind != "text":
            yield symbol.token(with_value=with_values and (symbol.kind in POINTED_EDITS or symbol.kind in _QUOTES))


def split_runs(found: Iterable[str], phrases: Collection[str]) -> Iterator[str]:
    for run in found:
        yield from [run] if run in phrases or Symbol.parse(run).kind != "text" else run.split()


_QUOTES = ("cell", "want")
