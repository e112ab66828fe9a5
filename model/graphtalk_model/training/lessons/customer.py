"""A synthetic user, who supplies what transcripts lack: other orders of events, terse messages, and digressions.

Each turn is a move that suits the state, said in a real user's words from the training split or in written patterns.
"""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, replace

from graphtalk.seq2seq.schema import Schema
from graphtalk.seq2seq.state import TurnState
from graphtalk.seq2seq.symbols import Request
from graphtalk_model.corpora.dialogue import Dialogue, Move, Turn
from graphtalk_model.corpora.wording import Wording, expand
from graphtalk_model.training.lessons import phrases
from graphtalk_model.training.lessons.moves import Moves, Said
from graphtalk_model.training.lessons.speaker import Speech

_SMALL_TALK: dict[Move, Sequence[str]] = {
    "greet": phrases.GREET,
    "help": phrases.HELP,
    "thank": phrases.THANK,
    "leave": phrases.LEAVE,
    "decline": phrases.DO_NOT_BOOK,
}
_AGREES = re.compile(r"\W*(yes|yeah|sure|ok|okay)\b", re.IGNORECASE)
_GIBBERISH = "abcdefghijklmnopqrstuvwxyzsdfgjk   🙂#"


class Customer:
    def __init__(self, schema: Schema, wording: Wording, dialogues: Iterable[Dialogue]) -> None:
        self._schema = schema
        self._wordings = {table.name: wording.table(table) for table in schema.tables}
        self._off_topic = wording.off_topic
        self._on_topic = {*wording.on_topic, *self.words()} if wording.on_topic else set()
        self._real: defaultdict[tuple[str, bool], list[Turn]] = defaultdict(list)  # by table, and whether it opens it
        for dialogue in dialogues:
            seen: list[str] = []
            for turn in dialogue:
                if len(turn.requests) == 1 and turn.stands_alone and not turn.move:
                    table = turn.requests[0].table
                    if table not in seen or seen[-1] == table:
                        self._real[table, table not in seen].append(turn)
                seen += [request.table for request in turn.requests]

    def words(self) -> list[str]:
        """The words of the written patterns, which are as ordinary as the corpus's own."""
        patterns = [value for name, value in vars(phrases).items() if name.isupper() and name != "OFF_TOPIC"]
        for table in self._wordings.values():
            patterns += [table.nouns, table.openings, table.bookings]
            patterns += [astuple(replace(column, strangers=())) for column in table.columns.values()]
        return sorted(set(re.findall(r"\b[a-z]{2,}", repr(patterns))))

    def turn(self, state: TurnState, last: Speech, rng: random.Random) -> Turn:
        outcome = rng.choices(("confirmed", "refused", "failed", "unknown"), (12, 4, 2, 2))[0]
        for _ in range(20):
            if turn := self._try(state, last, rng):
                return turn._replace(outcome=outcome)  # type: ignore[arg-type]
        return self._small_talk("help", rng)

    def _try(self, state: TurnState, last: Speech, rng: random.Random) -> Turn | None:
        table, draw = state.table, rng.random()
        if draw < 0.07:
            digression = self._digression(rng)
            is_on_topic = self._on_topic and self._on_topic.issuperset(re.findall("[a-z]+", digression) or [""])
            return None if is_on_topic else Turn(digression, move="off-topic")
        if draw < (0.11 if table else 0.16):
            return self._small_talk(
                rng.choice(list(_SMALL_TALK) if table else ["greet", "greet", "help", "leave"]), rng
            )
        if last.question in ("book", "more", "else", "retry", "preferences") and draw < 0.16:
            return Turn(expand(phrases.NO, rng), move="leave" if last.question == "else" else "decline")
        if last.question == "else" and draw < 0.18:
            return Turn(expand(phrases.YES[:1], rng).split(",")[0], move="help")
        is_stuck = table is None or (table.key is not None and not state.index)
        if table is None or is_stuck or rng.random() < (0.45 if last.question == "else" else 0.1):
            return self._decorated(self._opening(state, rng), rng, is_first=table is None)
        moves = Moves(state, table, self._wordings, rng)
        real = self._real[table.name, False]
        if real and rng.random() < 0.22:
            turn = rng.choice(real)
            return turn if not _AGREES.match(turn.user) or last.question != "book" else None
        move: Callable[[], Said | None] = moves.pick(last)
        said = move()
        if (
            said
            and last.question in ("book", "more")
            and rng.random() < 0.1
            and all(e.kind == "ask" for e in said.edits)
        ):
            said = said._replace(text=f"{expand(phrases.NO, rng)}{rng.choice(',. ')} {said.text}")
        if said and said.edits and rng.random() < 0.07 and said.edits[0].kind in ("ask", "reserve"):
            then = self._opening(state, rng)
            if then and then.requests[0].table != said.table:
                requests = [Request(said.table, tuple(said.edits)), *then.requests]
                return Turn(f"{said.text}{rng.choice(('? ', '. ', '? also ', ' and '))}{then.user}", requests)
        return self._decorated(_as_turn(said), rng, is_first=False)

    def _opening(self, state: TurnState, rng: random.Random) -> Turn | None:
        table = rng.choice(self._schema.tables)
        if table.name == state.memory.active and rng.random() < 0.7:
            return None
        moves = Moves(state, table, self._wordings, rng)
        if table.name in state.memory.topics and table.name != state.memory.active and rng.random() < 0.6:
            return _as_turn(moves.come_back())
        real = self._real[table.name, True]
        return rng.choice(real) if real and rng.random() < 0.3 else _as_turn(moves.open())

    def _decorated(self, turn: Turn | None, rng: random.Random, *, is_first: bool) -> Turn | None:
        if turn is None or turn.assistant is not None:
            return turn
        text = turn.user
        if rng.random() < 0.15:
            lead = expand(phrases.GREET, rng) + rng.choice(",.! ") if is_first else expand(phrases.LEAD_IN, rng)
            text = f"{lead} {text}"
        if rng.random() < 0.08:
            text += f"{rng.choice(('', ','))} {expand(phrases.TRAILER, rng)}"
        return turn._replace(user=text + rng.choice(("", "", ".", "?", "?", "!")))

    def _small_talk(self, move: Move, rng: random.Random) -> Turn:
        return Turn(expand(_SMALL_TALK[move], rng) + rng.choice(("", ".", "!")), move=move)

    def _digression(self, rng: random.Random) -> str:
        draw = rng.random()
        if draw < 0.08:
            return "".join(rng.choices(_GIBBERISH, k=rng.randint(1, 24))).strip() or "🙂"
        if draw < 0.55 and self._off_topic:
            return rng.choice(self._off_topic)
        lead = f"{expand(phrases.LEAD_IN, rng)} " if rng.random() < 0.1 else ""
        return lead + expand(phrases.OFF_TOPIC, rng) + rng.choice(("", "?", "."))


def _as_turn(said: Said | None) -> Turn | None:
    return Turn(said.text, [Request(said.table, tuple(said.edits))]) if said and said.text.strip() else None
