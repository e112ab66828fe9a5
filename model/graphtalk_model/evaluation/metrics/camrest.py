"""Match and Success on CamRest676, by the rules of the GCN-SeA paper's evaluator."""

from collections.abc import Sequence
from statistics import fmean

from graphtalk.kb import Row
from graphtalk_model.corpora.camrest import Conversation, State

_COUNTED = ("phone", "address", "postcode")


def task_rates(
    conversations: Sequence[Conversation], responses: Sequence[Sequence[str]], rows: Sequence[Row]
) -> dict[str, float]:
    """Percentages. `responses` are by dialogue, with tags such as <v.name>.

    The paper's Success sees only the phone, address and postcode, and so fails any goal that asks for something
    else, whatever is said. `success_any_slot` sees every tag.
    """
    outcomes = []
    for conversation, said in zip(conversations, responses, strict=True):
        match = _match(conversation, said, rows)
        given = {slot for slot in conversation.requests if any(f"<v.{slot}>" in response for response in said)}
        answered = given == set(conversation.requests)
        outcomes.append((match, match * (answered and given <= set(_COUNTED)), match * answered))
    names = ("match", "success", "success_any_slot")
    return {name: 100 * fmean(column) for name, column in zip(names, zip(*outcomes, strict=True), strict=True)}


def _match(conversation: Conversation, said: Sequence[str], rows: Sequence[Row]) -> float:
    """The evaluator takes a name for a random row that meets the true state. This is the chance that it is right."""
    chances: dict[int, float] = {}
    for response, state in zip(said, conversation.states, strict=True):
        if "<v.name>" in response and (venues := _meeting(rows, state)):
            drawn = 1 - sum(chances.get(venue, 0.0) for venue in venues)  # a row that still fits is kept
            chances = {venue: chances.get(venue, 0.0) + drawn / len(venues) for venue in venues}
    return sum(chances.get(venue, 0.0) for venue in _meeting(rows, conversation.goal))


def _meeting(rows: Sequence[Row], state: State) -> list[int]:
    return [at for at, row in enumerate(rows) if state.items() <= row.items()]
