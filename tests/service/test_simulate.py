from concurrent.futures import ThreadPoolExecutor

import pytest

from graphtalk import Client
from graphtalk_service.api.routes.simulate import Simulation
from tests.service.processes import Server, new_id

GOALS = [
    {"domain": "train", "inform": {"day": "friday", "destination": None}, "request": ["price"], "book": False},
    {"domain": "hotel", "inform": ["area"], "request": ["phone"], "book": True},
]


def simulate(server, **fields):
    return server.http.post("/simulate", json={"goals": GOALS} | fields)


def test_the_answer_is_as_documented_and_its_seed_gives_it_again(server):
    answer = simulate(server, first_utterance="I need a train on Friday.", n=3).json()
    dialogues = Simulation.model_validate(answer).dialogues
    assert [dialogue.messages[0].state for dialogue in dialogues] == [{"train": {"day": "friday"}}] * 3
    again = simulate(server, first_utterance="I need a train on Friday.", seed=answer["seed"]).json()
    assert again["dialogues"] == answer["dialogues"][:1]


def test_desk_answers_in_the_simulators_place_and_no_booking_leaves(tmp_path, operator):
    posted = sum(map(len, operator.posts.values()))
    with (
        Server(tmp_path, "--action-url", operator.url) as server,
        Client(server.url, timeout=120) as client,
    ):
        [dialogue] = client.simulate(GOALS[1:], assistant="desk", seed=1, max_messages=30).dialogues
        assert client.actions().actions == []
    assert dialogue["coverage"] == 1
    assert any("I've booked" in message["content"] for message in dialogue["messages"])
    assert len(dialogue["test"]["bookings"]) == 1
    assert sum(map(len, operator.posts.values())) == posted


def test_values_come_from_the_named_kb(server):
    name, table = new_id(), "name,area,phone\nQuillon Inn,Dockside,01632 960777\n"
    server.http.put(f"/kbs/{name}?table=hotel", content=table, headers={"Content-Type": "text/csv"}).raise_for_status()
    goals = [{"domain": "hotel", "inform": ["area"], "request": ["phone"]}]
    answer = simulate(server, goals=goals, kb=name, seed=1).json()
    server.http.delete(f"/kbs/{name}")
    text = " ".join(message["content"] for message in answer["dialogues"][0]["messages"])
    assert "Dockside" in text
    assert "01632 960777" in text


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"goals": [{"domain": "spa"}]}, 422, "restaurant, hotel, attraction, train, taxi"),
        ({"goals": [{"domain": "hotel", "request": ["sauna"]}]}, 422, "postcode"),
        ({"goals": [{"domain": "hotel", "inform": {"area": "Atlantis"}}]}, 422, "Atlantis"),
        ({"goals": [{"domain": "hotel", "inform": {"people": "lots"}}]}, 422, "a whole number"),
        ({"first_utterance": "I need a train on Monday."}, 422, "Make them agree"),
        ({"assistant": "nobody"}, 404, "nobody"),
        ({"n": 201}, 422, "200"),
        ({"max_messages": 41}, 422, "40"),
        ({"first_utterance": " "}, 422, "blank"),
        ({"model": "town"}, 404, "town-sim"),
        ({"kb": "nowhere"}, 404, "nowhere"),
    ],
)
def test_refusals_name_the_cause(server, fields, status, cause):
    answer = simulate(server, **fields)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


def test_turns_are_answered_while_a_simulation_runs(server, session):
    simulate(server, max_messages=2)
    server.say(session, "hello")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(simulate, server, n=16)
        for _ in range(3):
            server.say(session, "a cheap restaurant please")
        assert not running.done()
        assert len(running.result().json()["dialogues"]) == 16
