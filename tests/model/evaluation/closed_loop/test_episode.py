from datetime import timedelta
from random import Random

import pytest

from graphtalk.dialogue.reply import Action, Reply
from graphtalk.errors import InputError
from graphtalk.text.english import WEEKDAYS
from graphtalk_model.evaluation.closed_loop.agenda_user import AgendaUser
from graphtalk_model.evaluation.closed_loop.booking_desk import BookingDesk
from graphtalk_model.evaluation.closed_loop.episode import play
from graphtalk_model.evaluation.closed_loop.goals import Booking, GoalSampler, Task, kinds_of
from graphtalk_model.evaluation.closed_loop.phrasebook import Phrasebook
from graphtalk_model.evaluation.closed_loop.report import summarise, transcripts
from graphtalk_model.evaluation.closed_loop.world import NOW, World
from tests.model.evaluation.closed_loop.village import LEXICON, SCHEMA, WORLD, booking

CHEAP = {"area": "old town", "pricerange": "cheap"}
STAY = Booking({"people": "2", "date": "Friday", "nights": "3"}, at_once=True)


def reply(text, actions=(), fallback=False):
    return Reply(
        response=text, entities=[], lookups=[], actions=list(actions), confidence=1, fallback=fallback, kb_version=""
    )


def scripted(task, *responses):
    """Plays `task` against fixed responses, the last of which is repeated."""
    script = [response if isinstance(response, Reply) else reply(response) for response in responses]
    user = AgendaUser((task,), WORLD, Phrasebook(WORLD, []), "careful", Random(1))
    return play((task,), set(), user, lambda _: script.pop(0) if script[1:] else script[0], WORLD, LEXICON)


class MindReader(AgendaUser):
    """A user together with an assistant that knows its wishes and is never wrong."""

    def __init__(self, goal, random):
        super().__init__(goal, WORLD, Phrasebook(WORLD, []), "careful", random)
        self.desk = BookingDesk()
        self.desk.expect(WORLD, goal, random)
        self.made = {}

    def speak(self, response, reading):
        self.message = super().speak(response, reading)
        return self.message

    def answer(self, _):
        wishes = self.message.wishes
        facts = WORLD.tables[wishes.table]
        rows = sorted(facts.matching(wishes.constraints) - wishes.rejected)
        if facts.rows and not rows:
            return reply("I am sorry, there are none.")
        cells = facts.rows[rows[0]] if rows else getattr(self.made.get(facts.name), "facts", {})
        if self.message.asked:
            return reply(" ".join(self.fact(facts.slots[name], cells.get(name)) for name in self.message.asked))
        if facts.name in self.made:
            return reply("You are welcome.")
        if wishes.details is None:
            return reply(f"How about {cells[facts.schema.key]}?")
        details = {name: self.detail(name, value) for name, value in wishes.details.items()}
        action = self.desk(Action(table=facts.name, row=rows[0] if rows else None, item=None, details=details))
        if action.status in ("confirmed", "unknown"):
            self.made[facts.name] = action
        return reply(
            f"Booked. The reference is {action.reference}." if action.reference else "I could not book it.", [action]
        )

    @staticmethod
    def fact(column, cell):
        if cell is None:
            return f"I do not know the {column.label}."
        if column.kind == "flag":
            return f"It has {'' if cell == 'yes' else 'no '}{column.label}."
        return f"Its {column.label} is {cell}."

    @staticmethod
    def detail(name, value):
        if name != "date":
            return value
        return (NOW + timedelta((WEEKDAYS.index(value.lower()) - NOW.weekday()) % 7)).date().isoformat()


@pytest.mark.parametrize("domains", [1, 2, 3])
def test_an_assistant_that_is_never_wrong_meets_every_goal(domains):
    episodes = []
    for seed in range(300):
        random = Random(seed)
        goal = GoalSampler(WORLD, domains).sample(random)
        user = MindReader(goal, random)
        episodes.append(play(goal, kinds_of(goal, WORLD), user, user.answer, WORLD, LEXICON))
    assert transcripts(episodes) == ""
    report = summarise(episodes)
    assert (report["success"], report["success_without_repeats"], report["fact_errors"]) == (100, 100, 0)
    assert report["success_by_kind"].keys() >= {
        *("plain", "by_name", "another", "changed", "relaxed", "dropped", "stepwise", "time_range", "table:cab"),
        *("flag_constraint", "flag_question", "several_questions", "booking_refused", "booking_failed"),
        *(["carried"] if domains > 1 else []),
    }


def test_more_domains_than_tables_is_refused():
    with pytest.raises(InputError, match="Lower --domains"):
        GoalSampler(World(SCHEMA, {"ferry": WORLD.tables["ferry"].rows}), 2)


def test_a_wrong_offer_that_does_not_show_is_taken_and_fails():
    episode = scripted(
        Task("inn", CHEAP, CHEAP, questions=("phone",)), "How about The Heron?", "Call 555 0103.", "Bye."
    )
    assert (episode.failure.cause, episode.errors, episode.repeats) == ("wrong row", [], 0)


def test_a_wrong_offer_that_shows_is_corrected():
    episode = scripted(Task("inn", CHEAP, CHEAP), "The Heron is expensive.", "Try Lantern House.", "Bye.")
    assert "cheap" in episode.exchanges[1].text
    assert (episode.failure, episode.repeats) == (None, 1)


def test_another_rows_phone_number_fails_and_is_written_out():
    episode = scripted(Task("inn", CHEAP, CHEAP, questions=("phone",)), "Try Lantern House.", "Call 555 0102.", "Bye.")
    assert episode.failure == ("fact not told rightly", "phone")
    assert 'bot:  Call 555 0102.\n      ! value error: says "555 0102" of Lantern House' in transcripts([episode])


def test_the_user_asks_three_times_and_leaves():
    episode = scripted(Task("inn", CHEAP, CHEAP, questions=("phone",)), "Try Lantern House.", "Anything else?")
    assert episode.failure.cause == "question not answered"
    assert ["phone" in exchange.text for exchange in episode.exchanges] == [False, True, True, True]


def test_the_same_row_again_is_not_another_one():
    assert scripted(Task("inn", CHEAP, CHEAP, "another"), "Try Lantern House.").failure.cause == "offered the same row"


@pytest.mark.parametrize(
    ("action", "text", "cause"),
    [
        (booking(), "Booked, reference K7Q2M9XA.", None),
        (booking(), "It is booked.", "reference not told"),
        (booking(row=1), "Booked, reference K7Q2M9XA.", "wrong row booked"),
        (booking(nights=2), "Booked, reference K7Q2M9XA.", "wrong booking details"),
        (booking(date="2027-01-15"), "Booked, reference K7Q2M9XA.", "wrong booking details"),
    ],
)
def test_a_booking_needs_the_row_the_details_and_the_reference(action, text, cause):
    episode = scripted(Task("inn", CHEAP, CHEAP, booking=STAY), "Try Lantern House.", reply(text, [action]), "Bye.")
    assert (episode.failure and episode.failure.cause) == cause


def test_a_booking_that_nobody_asked_for_fails():
    episode = scripted(Task("inn", CHEAP, CHEAP), "Try Lantern House.", reply("Bye.", [booking()]))
    assert episode.failure.cause == "unwanted booking"
