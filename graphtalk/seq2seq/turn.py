"""One turn on its way through the passes of the model."""

from collections.abc import Sequence
from typing import Any

from msgspec import structs

from graphtalk.dialogue.reply import Action, Entity, Lookup, Reply
from graphtalk.seq2seq.booking import due
from graphtalk.seq2seq.grammar import Progress
from graphtalk.seq2seq.guard import Guard, Say
from graphtalk.seq2seq.memory import Memory
from graphtalk.seq2seq.rendering import Piece, Quote, as_utterance, render
from graphtalk.seq2seq.state import TurnState
from graphtalk.seq2seq.symbols import FULL_STOPS, Request

_MOST_PASSES = 9
# For when an action has run and the model finds no true way to say so.
_OUTCOMES = {
    "confirmed": "your booking is confirmed",
    "refused": "the booking was refused",
    "failed": "the booking failed",
    "unknown": "it is not known whether the booking went through",
}


class PendingTurn:
    """Ends with a `reply` and a new `memory`. On the way it may wait for its `action` to be settled."""

    def __init__(self, state: TurnState, before: Memory, guard: Guard, fallback: str, *, explain: bool) -> None:
        self.state = state
        self.memory = before
        self.action: Action | None = None
        self.reply: Reply | None = None
        self.confidence = 0.0
        self.pieces: list[Piece] = []
        self.explanation: dict[str, Any] | None = {} if explain else None
        self._fallback = fallback
        self._guard = guard
        if decided := guard.before_model():
            self._follow(decided)

    @property
    def is_waiting(self) -> bool:
        """Whether it needs another pass of the model."""
        return self.reply is None and self.action is None

    def settle(self, action: Action) -> None:
        """Take the outcome of `self.action`."""
        if self.action is None or action.status == "pending":
            raise ValueError("Only a pending action can be settled, and only with an outcome.")
        self.action = None
        self.state.settle(action)

    def take(self, progress: Progress | None) -> None:
        """Carry out a pass. None is a pass that the model could not, or would not, write."""
        state, guard = self.state, self._guard
        has_no_request = not state.passes and not (progress and progress.table)
        if has_no_request and (decided := guard.without_request(is_understood=progress is not None)):
            self._follow(decided)
        elif progress is None or len(state.passes) >= _MOST_PASSES:
            self._give_up()
        elif progress.table:
            self._run(Request(progress.table.name, progress.edits))
        elif progress.ending == "book":
            action = due(state)
            if action and (said := guard.before_booking(action)):
                self._say(said)
            else:
                self.action = action
        else:
            if self.pieces and self.pieces[-1] not in FULL_STOPS:
                self.pieces.append(".")
            self.pieces += progress.pieces
            state.spoke(progress.row, progress.told)
            if progress.ending == "end":
                self._finish(self.pieces, fallback=False)

    def _follow(self, decided: Say | Request | Action) -> None:
        """Do what a rule has decided in the model's place."""
        self.confidence = 1.0
        match decided:
            case Say():
                self._say(decided)
            case Request():
                self._run(decided)
            case Action():
                self.action = decided

    def _run(self, request: Request) -> None:
        if said := self._guard.run(request):
            self._say(said)

    def _say(self, said: Say) -> None:
        self._finish([*self.pieces, *said.pieces], fallback=False)
        assert self.reply is not None
        suggestions = ["Yes", "No"] if said.proposal else []
        self.reply = structs.replace(self.reply, proposal=said.proposal, handoff=said.handoff, suggestions=suggestions)

    def _give_up(self) -> None:
        state = self.state
        if "outcome" in state.events:
            action = state.actions[-1]
            pieces: list[Piece] = [*self.pieces, *_OUTCOMES[action.status].split(), "."]
            if action.status == "confirmed" and action.reference:
                quote = Quote(action.reference, "action", action.table, None, None, "reference")
                pieces += ["the", "reference", "is", quote, "."]
            if action.message:
                pieces.append(Quote(action.message, "action", action.table, None, None, "message"))
            self._finish(pieces, fallback=True)
        elif self.pieces:
            self._finish(self.pieces, fallback=False)
        else:
            self._answer(self._fallback, [], fallback=True, lookups=[])

    def _finish(self, pieces: Sequence[Piece], *, fallback: bool) -> None:
        state, pieces = self.state, self._guard.reword(pieces)
        state.close(as_utterance(pieces, value_words=state.settings.value_words))
        self.memory = state.memory
        self._answer(*render(pieces, state.settings.local_words), fallback=fallback, lookups=state.lookups)

    def _answer(self, text: str, entities: list[Entity], *, fallback: bool, lookups: list[Lookup]) -> None:
        self.reply = Reply(
            response=text,
            entities=entities,
            lookups=lookups,
            actions=self.state.actions,
            confidence=round(self.confidence, 2),
            fallback=fallback,
            kb_version=self.state.catalog.version,
            explanation=self.explanation,
        )
