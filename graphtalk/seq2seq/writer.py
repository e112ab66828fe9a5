"""One pass of the model over a batch of scenes: the parser, the encoders and the decoder."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from time import perf_counter

from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device, Graph
from graphtalk.seq2seq.cache import Habits, fingerprint
from graphtalk.seq2seq.explanation import explain
from graphtalk.seq2seq.features import View
from graphtalk.seq2seq.grammar import Grammar
from graphtalk.seq2seq.network import GRAPHS, Network, Runnable
from graphtalk.seq2seq.pointing import Pointer
from graphtalk.seq2seq.search import Search
from graphtalk.seq2seq.settings import Settings
from graphtalk.seq2seq.state import Scene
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
        self.habits = Habits.of(bundle)
        self._settings = settings
        self._lexicon = lexicon
        self._syntax = Syntax(settings.parser, vocabulary.associations)
        graphs = graphs or {name: Graph(bundle.read(f"{name}.onnx"), device) for name in GRAPHS}
        self._network = Network(graphs, self.encoder, device, stepwise=settings.stepwise)

    def write(
        self,
        scenes: Sequence[Scene],
        spent: defaultdict[str, float],
        *,
        grounded: bool = True,
        explanations: Sequence[Explanation | None] = (),
        search: type[Search] = Search,
    ) -> list[Search]:
        """A finished search for each scene. It changes none of them, and adds the seconds of each stage to `spent`."""
        began = perf_counter()
        searches: list[Search] = []
        due: list[tuple[View, Search, str | None, Explanation | None]] = []
        for at, scene in enumerate(scenes):
            view, into = View(scene), explanations[at] if explanations else None
            searches.append(self._begin(search, view, grounded))
            is_plain = search is Search and into is None and not (view.has_words or self._settings.value_words)
            key = fingerprint(view) if is_plain else None
            written = self.habits.recall(key) if key else None
            if not (written and searches[-1].replay(written)):
                due.append((view, searches[-1], key, into))
        spent["decode"] += perf_counter() - began
        if due:
            self._ask(due, spent)
        return searches

    def _ask(self, due: list[tuple[View, Search, str | None, Explanation | None]], spent: dict[str, float]) -> None:
        views, searches, _, explanations = zip(*due, strict=True)
        began = perf_counter()
        self._syntax.complete([utterance for view in views for utterance in view.utterances])
        parsed = perf_counter()
        encoded = self._network.encode(views)
        read = perf_counter()
        self._network.decode(encoded, searches, with_attention=any(into is not None for into in explanations))
        spent["parse"] += parsed - began
        spent["encode"] += read - parsed
        spent["decode"] += perf_counter() - read
        for view, search, key, into in due:
            if key and search.found and search.found.is_greedy:
                self.habits.remember(key, search.found.symbols)
            if into is not None:
                [parse] = self._syntax.parse(view.utterances[:1])
                explain(into, view, parse, search.found, self.encoder.symbols, encoded.offsets[1])

    def _begin(self, search: type[Search], view: View, grounded: bool) -> Search:
        grammar = Grammar(view, Pointer(view, self._lexicon, self.encoder.vocabulary.known), grounded=grounded)
        return search(grammar, self.encoder.symbols, None if self._settings.stepwise else self.habits)
