"""One pass of the model over a batch of states: the parser, the encoders and the decoder."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from time import perf_counter

from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device, Graph
from graphtalk.seq2seq.cache import DecodingCache, fingerprint
from graphtalk.seq2seq.explanation import explain
from graphtalk.seq2seq.features import Features
from graphtalk.seq2seq.grammar import Grammar
from graphtalk.seq2seq.network import GRAPHS, Network, Runnable
from graphtalk.seq2seq.pointing import Pointer
from graphtalk.seq2seq.search import Search
from graphtalk.seq2seq.settings import Settings
from graphtalk.seq2seq.state import TurnState
from graphtalk.seq2seq.syntax import Syntax
from graphtalk.seq2seq.vocabulary import Encoder, Vocabulary
from graphtalk.text.spelling import Lexicon

Explanation = dict[str, object]


class Writer:
    def __init__(
        self,
        bundle: Bundle,
        settings: Settings,
        vocabulary: Vocabulary,
        lexicon: Lexicon,
        device: Device,
        graphs: Mapping[str, Runnable] | None,
    ) -> None:
        self.encoder = Encoder(vocabulary, value_words=settings.value_words)
        self.cache = DecodingCache.of(bundle)
        self._settings = settings
        self._lexicon = lexicon
        self._syntax = Syntax(settings.parser, vocabulary.associations)
        graphs = graphs or {name: Graph(bundle.read(f"{name}.onnx"), device) for name in GRAPHS}
        self._network = Network(graphs, self.encoder, device, stepwise=settings.stepwise)

    def write(
        self,
        states: Sequence[TurnState],
        spent: defaultdict[str, float],
        *,
        grounded: bool = True,
        explanations: Sequence[Explanation | None] = (),
        search: type[Search] = Search,
    ) -> list[Search]:
        """A finished search for each state. It changes none of them, and adds the seconds of each stage to `spent`."""
        began = perf_counter()
        searches: list[Search] = []
        due: list[tuple[Features, Search, str | None, Explanation | None]] = []
        for at, state in enumerate(states):
            features, into = Features(state), explanations[at] if explanations else None
            searches.append(self._begin(search, features, grounded))
            is_plain = search is Search and into is None and not (features.has_words or self._settings.value_words)
            key = fingerprint(features) if is_plain else None
            written = self.cache.recall(key) if key else None
            if not (written and searches[-1].replay(written)):
                due.append((features, searches[-1], key, into))
        spent["decode"] += perf_counter() - began
        if due:
            self._ask(due, spent)
        return searches

    def _ask(self, due: list[tuple[Features, Search, str | None, Explanation | None]], spent: dict[str, float]) -> None:
        inputs, searches, _, explanations = zip(*due, strict=True)
        began = perf_counter()
        self._syntax.complete([utterance for features in inputs for utterance in features.utterances])
        parsed = perf_counter()
        encoded = self._network.encode(inputs)
        read = perf_counter()
        self._network.decode(encoded, searches, with_attention=any(into is not None for into in explanations))
        spent["parse"] += parsed - began
        spent["encode"] += read - parsed
        spent["decode"] += perf_counter() - read
        for features, search, key, into in due:
            if key and search.found and search.found.is_greedy:
                self.cache.remember(key, search.found.symbols)
            if into is not None:
                [parse] = self._syntax.parse(features.utterances[:1])
                explain(into, features, parse, search.found, self.encoder.symbols, encoded.offsets[1])

    def _begin(self, search: type[Search], features: Features, grounded: bool) -> Search:
        grammar = Grammar(features, Pointer(features, self._lexicon, self.encoder.vocabulary.known), grounded=grounded)
        return search(grammar, self.encoder.symbols, None if self._settings.stepwise else self.cache)
