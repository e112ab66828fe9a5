import copy
import re
import subprocess
import sys

import pytest

from graphtalk.errors import InputError
from graphtalk.runtime.sessions import Device
from graphtalk.simulator import Goal, Options
from graphtalk.simulator.network import Network, open_graphs
from graphtalk.simulator.sampling import GoalSampler

GOALS = [
    {"domain": "train", "inform": {"day": "friday", "destination": None}, "request": ["price"]},
    {"domain": "hotel", "inform": ["area"], "request": ["phone"], "book": True},
]


@pytest.fixture(scope="module")
def sampled(simulator, town):
    sampler = GoalSampler(simulator.spec, town)
    goals = [sampler.sample(3, number) for number in range(40)]
    return goals, simulator.simulate(goals, town, Options(), seed=3)


def test_dialogues_finish_and_keep_to_their_domains(sampled):
    good = 0
    for dialogue in sampled[1]:
        entered = set(re.findall(r"\[(\w+)\.", " ".join(message.delexicalized for message in dialogue.messages)))
        good += dialogue.ended == "finished" and entered == {goal.domain for goal in dialogue.goals}
        assert not any(re.search(r"[\[<]| -s\b", message.content) for message in dialogue.messages)
    assert good >= 37
    assert sum(dialogue.coverage == 1 for dialogue in sampled[1]) >= 37
    assert not any(dialogue.errors for dialogue in sampled[1])
    assert {len(dialogue.goals) for dialogue in sampled[1]} == {1, 2, 3}


def test_the_assistant_speaks_of_one_row_that_meets_the_goal(sampled, town):
    checked = 0
    for dialogue in sampled[1]:
        text = " ".join(message.content for message in dialogue.messages)
        for goal in dialogue.goals:
            if goal.domain in ("hotel", "restaurant") and "taxi" not in text.lower():
                rows = town.tables[goal.domain].rows
                named = [row for row in rows if row["name"] in text or row["phone"] in text]
                assert len(named) <= 1
                for row in named:
                    checked += 1
                    assert all(row[slot] == value for slot, value in goal.inform.items() if slot in row)
    assert checked > 10


def test_the_state_holds_the_goals_values_once_the_user_has_said_them(sampled):
    for dialogue in sampled[1]:
        wishes, said = {goal.domain: goal.inform for goal in dialogue.goals}, ""
        for message in dialogue.messages[::2]:
            said += message.content.lower()
            for domain, slots in message.state.items():
                stated = {slot: value for slot, value in slots.items() if value != "dontcare"}
                assert stated.items() <= wishes[domain].items()
                assert all(value.lower()[:-1] in said for value in stated.values() if value not in ("yes", "no"))
        assert dialogue.messages[-2].state
        assert all(message.state is None for message in dialogue.messages[1::2])


def test_a_dialogue_is_the_same_whatever_else_is_in_the_batch(simulator, town, sampled):
    goals, dialogues = sampled
    for first, last in ((0, 1), (17, 18), (30, 35)):
        assert simulator.simulate(goals[first:last], town, Options(), seed=3, first=first) == dialogues[first:last]
    assert simulator.simulate(goals[:1], town, Options(), seed=4)[0].messages != dialogues[0].messages


def test_temperature_zero_leaves_nothing_to_chance(simulator, town):
    goals = simulator.check([{"domain": "hotel", "inform": {"name": "Larkspur Lodge"}, "request": ["phone"]}])
    [first], [second] = (simulator.simulate([goals], town, Options(temperature=0), seed=seed) for seed in (1, 2))
    assert first.messages == second.messages
    assert "Larkspur Lodge" in " ".join(message.content for message in first.messages)


def test_a_first_utterance_is_kept_and_its_values_join_the_goal(simulator, town):
    opening = "I need a TRAIN to Aldermere on Friday."
    [dialogue] = simulator.simulate([simulator.check(GOALS)], town, Options(first_utterance=opening), seed=1)
    assert dialogue.messages[0].content == opening
    assert dialogue.messages[0].state == {"train": {"destination": "Aldermere", "day": "friday"}}


@pytest.mark.parametrize(
    ("inform", "opening", "cause"),
    [
        ({"area": "north"}, "A hotel in the south, please.", "area as 'north', and the first utterance says 'south'"),
        ({"parking": True}, "A hotel without parking.", "says 'no'"),
        ({"parking": True}, "A hotel. I don't care about parking.", "does not matter"),
        ({"people": 2}, "Book a hotel for three people.", "people as '2'"),
    ],
)
def test_a_first_utterance_that_contradicts_its_goal_is_refused(simulator, town, inform, opening, cause):
    with pytest.raises(InputError, match=cause):
        simulator.task(simulator.check([{"domain": "hotel", "inform": inform}]), town, 0, 0, opening)


def test_a_first_utterance_gives_values_to_each_goal_that_it_speaks_of(simulator, town):
    options = Options(first_utterance="I need a train on Friday and a hotel in the north.")
    [dialogue] = simulator.simulate([simulator.check(GOALS)], town, options, seed=1)
    assert dialogue.messages[0].state == {"train": {"day": "friday"}, "hotel": {"area": "north"}}
    assert (dialogue.coverage, dialogue.errors) == (1, [])


def test_a_first_utterance_may_spell_a_value_otherwise(simulator, town):
    goals = simulator.check([{"domain": "restaurant", "inform": {"area": "center", "people": 2, "time": "19:00"}}])
    assert simulator.task(goals, town, 0, 0, "A restaurant in the centre for two people at 7 pm.").opening


def test_each_place_gets_its_own_facts(simulator, town):
    goals = [
        {"domain": "restaurant", "inform": {"name": "Lantern House"}, "request": ["phone"]},
        {"domain": "hotel", "inform": {"name": "Larkspur Lodge"}, "request": ["address", "phone"], "book": True},
    ]
    for dialogue in simulator.simulate([simulator.check(goals)] * 10, town, Options(), seed=7):
        latest, told = None, set()
        for message in dialogue.messages:
            latest = next((name for name in ("Lantern House", "Larkspur Lodge") if name in message.content), latest)
            told |= {(latest, fact) for fact in re.findall(r"01632 \d+|61 Fernbank", message.content)}
        assert told == {
            ("Lantern House", "01632 960220"),
            ("Larkspur Lodge", "01632 960490"),
            ("Larkspur Lodge", "61 Fernbank"),
        }


def test_a_bundle_that_takes_no_cues_still_follows_goals(simulator, town):
    older = copy.copy(simulator)
    graphs = {name: graph for name, graph in open_graphs(simulator.bundle, Device("cpu")).items() if name != "cue"}
    older.network = Network(graphs, simulator.network.vocabulary)
    [dialogue] = older.simulate([simulator.check(GOALS[:1])], town, Options(), seed=1)
    assert (dialogue.ended, dialogue.coverage, dialogue.errors) == ("finished", 1, [])


def test_max_messages_cuts_a_dialogue_short(simulator, town):
    [dialogue] = simulator.simulate([simulator.check(GOALS)], town, Options(max_messages=3, lexicalize=False), seed=1)
    assert [message.role for message in dialogue.messages] == ["user", "assistant", "user"]
    assert dialogue.ended == "max_messages"
    assert dialogue.coverage < 1
    assert all(message.content == message.delexicalized for message in dialogue.messages)


def test_goals_are_read_in_any_spelling(simulator):
    written = {"domain": "Hotel", "inform": {"Price Range": " cheap ", "wifi": False, "day": None, "people": 2}}
    inform = {"pricerange": "cheap", "internet": "no", "date": None, "people": "2"}
    assert simulator.check([written]) == [Goal("hotel", inform, (), True)]


@pytest.mark.parametrize(
    ("goals", "cause"),
    [
        ([], "no goals"),
        ([{"domain": "spa"}], "known ones are restaurant, hotel, attraction, train, taxi"),
        ([{"domain": "hotel", "inform": ["sauna"]}], "no slot 'sauna' to inform.*area"),
        ([{"domain": "train", "request": ["phone"]}], "no slot 'phone' to request.*duration"),
        ([{"domain": "attraction", "book": True}], "cannot be booked"),
        ([{"domain": "taxi"}, {"domain": "taxi"}], "two goals"),
        ([{"domain": "hotel", "requests": []}], "unknown field `requests`"),
        ([{"domain": "hotel", "inform": {"people": "\ud800"}}], "cannot be read"),
    ],
)
def test_bad_goals_are_refused_with_the_cause(simulator, goals, cause):
    with pytest.raises(InputError, match=cause):
        simulator.check(goals)


def test_the_command_needs_no_torch():
    script = "import sys, graphtalk.cli as c; c.main(['simulate', '-n', '1']); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.count(b"\n") == 1
