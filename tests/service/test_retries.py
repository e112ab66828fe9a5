"""One idempotency key is one action, whatever is killed, replaced or lost between its attempts."""

import contextlib
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import httpx
import pytest

from graphtalk import Client
from tests.service.operator import Operator
from tests.service.processes import Redis, Server, new_id, wait_until
from tests.service.talk import BOOK, YES, menu, problem, quoted

HOLD = {"hold": True}


@dataclass
class Customer:
    route: str
    model: str
    name: str = field(default_factory=new_id)
    history: list = field(default_factory=list)

    def send(self, server, text, key=None):
        """The turn's actions, or None if it was not answered."""
        metadata = HOLD | {"customer": self.name}
        messages = [*self.history, {"role": "user", "content": text}]
        path, body = {
            "session": (f"/sessions/{self.name}/turn", {"text": text, "model": self.model}),
            "rasa": ("/webhooks/rest/webhook", {"sender": self.name, "message": text}),
            "openai": ("/v1/chat/completions", {"messages": messages, "model": self.model}),
        }[self.route]
        with contextlib.suppress(httpx.TransportError):
            headers = {"Idempotency-Key": key} if key else {}
            response = server.http.post(path, json=body | {"metadata": metadata}, headers=headers)
            assert response.status_code in (200, 409, 503), response.text
            if response.is_success:
                answer = response.json()
                if self.route == "openai" and not key and not self.history:
                    self.history = [*messages, answer["choices"][0]["message"]]
                turn = answer[-1].get("custom", {}) if self.route == "rasa" else answer.get("graphtalk", answer)
                return turn.get("actions", [])
        return None

    def lead(self, server):
        """Up to the message that books."""
        if self.model == "desk":
            wait_until(lambda: self.send(server, BOOK) is not None, "the read-back")

    def book(self, server):
        return self.send(server, YES if self.model == "desk" else BOOK, self.name)

    def insist(self, server):
        return wait_until(lambda: (actions := self.book(server)) is not None and [actions], "an answer")[0]

    def posts(self, operator):
        every = [post for posts in list(operator.posts.values()) for post in posts]
        return [post for post in every if post["metadata"].get("customer") == self.name]


def upload(server, phone):
    return server.put_csv("/kbs/default", menu("Lantern House", str(phone)))


@pytest.mark.parametrize(("model", "seed"), [("town", 1), ("desk", 2)])
def test_one_key_is_one_action_through_kills_retries_uploads_and_deletions(tmp_path, model, seed):
    chance = random.Random(seed)
    with contextlib.ExitStack() as stack:
        redis, operator = stack.enter_context(Redis(tmp_path, "--save", "")), stack.enter_context(Operator())
        flags = ("--model", model, "--store", redis.url, "--store-timeout", 0.5)
        flags += ("--action-url", operator.url, "--action-timeout", 2)
        servers = [stack.enter_context(Server(tmp_path, *flags)) for _ in range(3)]
        clients = stack.enter_context(ThreadPoolExecutor(100))
        assert all(server.http for server in servers)
        wait_until(lambda: upload(servers[0], 1).is_success, "the upload")
        customers, attempts = [], []
        faults = [*["kill", "empty"] * 2, *["retry", "upload", "delete"] * 3]
        chance.shuffle(faults)

        for fault in faults:
            # Each fault finds a booking in flight on each route, and the older ones in any state.
            newcomers = [Customer(route, model) for route in ("session", "rasa", "openai")]
            for customer in newcomers:
                customer.lead(servers[0])
            attempts += [clients.submit(customer.book, servers[0]) for customer in newcomers]
            for customer, attempt in zip(newcomers, attempts[-3:], strict=True):
                wait_until(lambda: customer.posts(operator) or attempt.done(), "the post")  # noqa: B023
            customers += newcomers
            match fault:
                case "kill":
                    servers.pop(0).kill()
                case "empty":
                    redis.kill()
                    redis.start()
                case "upload":
                    upload(servers[-1], chance.randrange(10**6))
                case "delete":
                    for customer in customers:
                        for post in customer.posts(operator)[:1] if chance.random() < 0.7 else ():
                            servers[-1].http.delete(f"/sessions/{post['session_id']}")
                case "retry":
                    attempts += [clients.submit(customer.book, chance.choice(servers)) for customer in customers]
            for customer in chance.sample(customers, 2):
                for post in customer.posts(operator):
                    operator.release(post["session_id"])

        def finish(customer):
            told = customer.insist(servers[0])
            customer.lead(servers[0])  # a customer who starts again, through a client that still has the old key
            return told + customer.insist(servers[0]), customer.posts(operator)

        for told, posts in clients.map(finish, customers):
            assert len({action["id"] for action in told} | {post["headers"]["Idempotency-Key"] for post in posts}) == 1
        for attempt in attempts:
            attempt.result()
        assert sum(bool(customer.posts(operator)) for customer in customers) > len(customers) / 2


@pytest.fixture(scope="module")
def pair(tmp_path_factory, operator):
    """Two replicas on a Redis of their own, which keeps nothing when it restarts."""
    folder = tmp_path_factory.mktemp("pair")
    with Redis(folder, "--save", "") as redis:
        flags = ("--model", "town", "--store", redis.url, "--action-url", operator.url)
        flags += ("--action-timeout", 6, "--store-timeout", 2)
        with Server(folder, *flags) as first, Server(folder, *flags) as second:
            yield first, second, redis


@pytest.mark.parametrize("route", ["session", "rasa", "openai"])
def test_a_retry_is_told_of_its_booking_after_its_session_and_its_row_have_changed(pair, operator, route):
    first, second, _ = pair
    customer = Customer(route, "town")
    upload(first, 1)
    with ThreadPoolExecutor(2) as clients:
        interrupted = clients.submit(customer.book, first)
        [posted] = wait_until(lambda: customer.posts(operator), "the post")
        assert second.http.delete(f"/sessions/{posted['session_id']}").status_code == 204
        upload(second, 2)
        retry = clients.submit(customer.book, second)
        operator.release(posted["session_id"])

    [action] = retry.result()
    assert (interrupted.result(), action["id"], action["reference"]) == (None, posted["id"], "OP-4711")
    assert (customer.book(first), len(customer.posts(operator))) == ([action], 1)


def test_an_outcome_that_a_full_redis_could_not_take_is_told_once_there_is_room(pair, operator):
    first, second, redis = pair
    customer = Customer("session", "town")
    with ThreadPoolExecutor(1) as client:
        booking = client.submit(customer.book, first)
        wait_until(lambda: customer.posts(operator), "the post")
        redis.client.config_set("maxmemory", 1)
        operator.release(customer.name)
    assert booking.result() is None
    redis.client.config_set("maxmemory", 0)

    assert [action["status"] for action in customer.insist(second)] == ["confirmed"]
    assert len(customer.posts(operator)) == 1


def test_an_uploaded_default_outlives_a_redis_that_comes_back_empty_but_not_its_deletion(pair):
    first, second, redis = pair

    def phone(server):
        return quoted(server.say(new_id(), "What is the phone number of Lantern House?"), "phone")

    upload(first, "01632 960555")
    assert phone(second) == ["01632 960555"]
    with first.frozen(), second.frozen():
        redis.kill()
        redis.start()
    wait_until(lambda: all(server.http.get("/readyz").is_success for server in (first, second)), "Redis")
    assert phone(first) == phone(second) == ["01632 960555"]
    wait_until(lambda: redis.client.hexists("graphtalk:{kbs}:tables", "default"), "the tables to be restored")

    assert first.http.delete("/kbs/default").status_code == 204
    assert phone(first) == phone(second) == ["01632 960220"]
    problem(second.http.delete("/kbs/default"), 409)
    assert "fictional sample" in first.log.read_text()


def test_an_unknown_action_is_counted_until_it_is_settled_and_then_told_truly(pair, operator, session):
    first, second, _ = pair
    [action] = first.say(session, BOOK, "key", metadata={"drop": True})["actions"]
    wait_until(lambda: second.metric("graphtalk_actions_in_doubt") == 1, "the count")

    path, found = f"/actions/{action['id']}", {"status": "confirmed", "reference": "T-17"}
    problem(second.http.patch(path, json={"status": "pending"}), 422)
    problem(second.http.patch("/actions/absent", json=found), 404)
    settled = second.http.patch(path, json=found).json()
    assert [settled] == first.actions(session, status="confirmed") == [first.http.patch(path, json=found).json()]
    assert "is confirmed" in problem(first.http.patch(path, json={"status": "failed"}), 409)
    wait_until(lambda: second.metric("graphtalk_actions_in_doubt") == 0, "the count")

    again = first.say(session, BOOK, "key", metadata={"drop": True})
    assert (again["actions"], "T-17" in again["response"]) == ([action | found], True)
    assert first.http.get(f"/sessions/{session}").json()["actions"] == [action | found]
    assert (first.say(session, BOOK)["actions"], len(operator.posts[session])) == ([], 1)


def test_a_booking_that_is_settled_as_failed_can_be_asked_for_again(pair, session, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    first, *_ = pair
    [action] = first.say(session, BOOK, metadata={"drop": True})["actions"]
    assert first.say(session, BOOK)["actions"] == []
    with Client(first.url) as client:
        assert client.settle_action(action["id"], "failed").status == "failed"
    assert [again["status"] for again in first.say(session, BOOK)["actions"]] == ["confirmed"]
