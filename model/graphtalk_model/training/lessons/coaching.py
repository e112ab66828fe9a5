"""Teaches what users say as a corpus has it, and responses that are repaired to be true."""

import random
from collections.abc import Generator, Iterable, Iterator, Sequence
from datetime import date, timedelta

from msgspec import structs

from graphtalk.dialogue.reply import Action, Status
from graphtalk.seq2seq.booking import due
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.features import Features
from graphtalk.seq2seq.grammar import Grammar, Progress
from graphtalk.seq2seq.memory import Memory
from graphtalk.seq2seq.pointing import Pointer
from graphtalk.seq2seq.rendering import Piece, as_utterance
from graphtalk.seq2seq.settings import Settings
from graphtalk.seq2seq.state import TurnState
from graphtalk.seq2seq.symbols import Symbol
from graphtalk.text.spelling import Lexicon
from graphtalk_model.corpora.dialogue import Corpus, Dialogue, Turn
from graphtalk_model.training.lessons.customer import Customer
from graphtalk_model.training.lessons.lesson import Lesson, request_symbols
from graphtalk_model.training.lessons.noise import as_typed, varied_catalogs
from graphtalk_model.training.lessons.sentence_bank import SentenceBank
from graphtalk_model.training.lessons.speaker import Speaker, Speech

FIRST_DAY = date(2027, 1, 4)
_MOST_BANKED = 4000  # dialogues; more would not change which sentences are the most frequent
_PLAIN_SPEECH_KEPT = 0.35  # responses are far easier to learn than requests


class Coaching:
    def __init__(
        self, corpus: Corpus, catalog: Catalog, settings: Settings, common: Sequence[str], known: Iterable[str]
    ) -> None:
        assert corpus.wording is not None
        training = corpus.read("train")
        self._catalog = catalog
        self._settings = settings
        self._customer = Customer(corpus.schema, corpus.wording, training)
        self.common = list(dict.fromkeys([*common, *self._customer.words()]))
        self._lexicon = Lexicon(self.common, known)
        self._speaker = Speaker(
            corpus.schema, corpus.wording, SentenceBank(training[:_MOST_BANKED], catalog, self._lexicon)
        )
        self._varied = varied_catalogs(corpus.schema, corpus.kb, corpus.wording)

    def lessons(self, dialogue: Dialogue, rng: random.Random) -> Iterator[Lesson]:
        """The history holds the corpus's own responses, since those are what its users were answering."""
        memory = Memory()
        for turn in dialogue:
            state = TurnState(memory.copy(), self._catalog, self._settings, FIRST_DAY)
            lessons = self._turn(state, turn._replace(user=as_typed(turn.user, rng)), rng)
            yield from (lesson for lesson in lessons if turn.move != "unclear")
            if turn.move != "off-topic":
                state.overhear(self._catalog.linker.link(turn.assistant or ".", self._lexicon, FIRST_DAY))
                memory = state.memory

    def synthetic_lessons(self, rng: random.Random) -> Iterator[Lesson]:
        catalog, today = rng.choice(self._varied), FIRST_DAY + timedelta(rng.randrange(7))
        memory, speech = Memory(), Speech([])
        for _ in range(rng.randint(3, 12)):
            state = TurnState(memory.copy(), catalog, self._settings, today)
            turn = self._customer.turn(state, speech, rng)
            answer = yield from self._turn(state, turn._replace(user=as_typed(turn.user, rng)), rng)
            if answer:
                memory, speech = state.memory, answer

    def _turn(self, state: TurnState, turn: Turn, rng: random.Random) -> Generator[Lesson, None, Speech | None]:
        state.hear(turn.user, state.catalog.linker.link(turn.user, self._lexicon, state.today))
        if turn.move == "off-topic":
            yield Lesson(Features(state), [Symbol("fallback")])
            return None
        pieces: list[Piece] = []
        speech = Speech([])
        if not turn.requests:
            speech = self._speaker.small_talk(turn.move, rng)
            pieces += yield from self._say(state, [*speech.symbols, Symbol("end")], is_taught=True)
        for number, request in enumerate(turn.requests, 1):
            is_last = number == len(turn.requests)
            request = request if is_last else request._replace(edits=(*request.edits, Symbol("also")))
            yield Lesson(Features(state), request_symbols(request))
            state.run(request)
            if action := due(state):
                yield Lesson(Features(state), [Symbol("book")])
                state.settle(_outcome(state, action, turn.outcome, rng))
            speech = self._speaker.report(state, rng, is_last=is_last)
            is_rare = len(turn.requests) > 1 or len(state.topic.asks) > 1 or bool(state.actions)
            is_taught = is_rare or rng.random() < _PLAIN_SPEECH_KEPT
            ending = Symbol("end" if is_last else "more")
            pieces += yield from self._say(state, [*speech.symbols, ending], is_taught=is_taught)
        state.close(as_utterance(pieces, value_words=self._settings.value_words))
        return speech

    def _say(
        self, state: TurnState, symbols: list[Symbol], *, is_taught: bool
    ) -> Generator[Lesson, None, Sequence[Piece]]:
        """A target goes through the grammar that will hold the model, so none is taught that it could not write."""
        features = Features(state)
        grammar, progress = Grammar(features, Pointer(features, self._lexicon, [])), Progress()
        target = []
        for symbol in symbols:
            options = grammar.options(progress, symbol)
            if not options:
                is_taught = False
                continue
            progress = grammar.extend(progress, symbol, options[0])
            target.append(symbol._replace(value=options[0].value) if self._settings.value_words else symbol)
        if is_taught:
            yield Lesson(features, target)
        state.spoke(progress.row, progress.told)
        return progress.pieces


def _outcome(state: TurnState, action: Action, status: Status, rng: random.Random) -> Action:
    """An operator may give a reference, a message and facts, or none of them."""
    is_confirmed = status == "confirmed"
    columns = state.table.columns if state.table and not state.table.key and is_confirmed else ()
    share = rng.choice((0, 0.5, 1, 1))
    return structs.replace(
        action,
        status=status,
        reference="reference" if is_confirmed and rng.random() < 0.95 else None,
        message="message" if rng.random() < (0.15 if is_confirmed else 0.4) else None,
        facts={column.name: column.name for column in columns if rng.random() < share},
    )
