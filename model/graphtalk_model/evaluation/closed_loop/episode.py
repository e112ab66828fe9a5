"""Plays one conversation between a user and an assistant, and judges it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from graphtalk.dialogue.reply import Reply
from graphtalk_model.evaluation.closed_loop.acts import FactError, Reading, User
from graphtalk_model.evaluation.closed_loop.goals import Goal
from graphtalk_model.evaluation.closed_loop.judge import Judge
from graphtalk_model.evaluation.closed_loop.mentions import Lexicon
from graphtalk_model.evaluation.closed_loop.verdict import Failure, unmet_wishes, wrong_bookings
from graphtalk_model.evaluation.closed_loop.world import NOW, World

TURNS_PER_TASK = 15


@dataclass(frozen=True)
class Exchange:
    text: str
    reply: Reply
    errors: list[FactError]


@dataclass
class Episode:
    goal: Goal
    kinds: set[str]
    exchanges: list[Exchange] = field(default_factory=list)
    failure: Failure | None = None
    repeats: int = 0

    @property
    def errors(self) -> list[FactError]:
        return [error for exchange in self.exchanges for error in exchange.errors]


def play(
    goal: Goal, kinds: set[str], user: User, say: Callable[[str], Reply], world: World, lexicon: Lexicon
) -> Episode:
    episode = Episode(goal, kinds)
    judge = Judge(world, lexicon)
    message = user.speak(None, Reading())
    while message and len(episode.exchanges) < TURNS_PER_TASK * len(goal):
        reply = say(message.text)
        reading = judge.read(message, reply.response, reply.actions)
        reading.fallback = reply.fallback
        episode.exchanges.append(Exchange(message.text, reply, reading.errors))
        message = user.speak(reply.response, reading)
    left = "turn limit" if message else user.gave_up
    # Of the table at which the user left, leaving is the cause. A fault in an earlier one may have led to it.
    done = list(judge.record.wishes)[: -1 if left else None]
    episode.repeats = user.repeats
    episode.failure = (
        wrong_bookings(judge.record, world, NOW.date())
        or unmet_wishes(judge.record, world, done)
        or (Failure(left, "the user left") if left else None)
    )
    return episode
