"""The official `openai` package against the real server."""

import openai
import pytest
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from graphtalk_service.api.routes.openai import MOST_MESSAGES
from tests.service.clients.conftest import KEY
from tests.service.processes import new_id
from tests.service.talk import ASK, BOOK, BOOKING, CANCEL, CHANGE, PHONE, YES, menu

CONVERSATIONS = [
    ["I want a cheap Thai restaurant.", "Is there another one?", PHONE, "What is the meaning of life?", "Its address?"],
    [
        "I need a hotel in the north with parking.",
        "Does it have wifi?",
        "I also need a train from Wrenmouth to Aldermere on Monday.",
        "After 09:00, please.",
        "How much is it?",
    ],
]


def connect(server, key="unused"):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, max_retries=0)


@pytest.fixture(scope="module")
def client(server):
    with connect(server) as connected:
        yield connected


def user(content):
    return {"role": "user", "content": content}


def complete(client, *messages, **options):
    return client.chat.completions.create(**{"model": "town", "messages": messages} | options)


def text_of(completion):
    return completion.choices[0].message.content


def bookings_of(server, customer):
    logged = server.http.get("/actions", params={"limit": 1000}).json()["actions"]
    return [action for action in logged if action["metadata"] == {"customer": customer}]


@pytest.mark.parametrize("texts", CONVERSATIONS)
def test_a_conversation_gets_the_answers_of_the_session_route(client, server, session, texts):
    messages = [{"role": "system", "content": "You are a pirate."}]
    for text in texts:
        completion = complete(client, *messages, user(text), temperature=1.5)
        expected = server.say(session, text)
        assert text_of(completion) == expected["response"]
        assert completion.graphtalk.items() <= expected.items()
        messages += [user(text), completion.choices[0].message]
    ChatCompletion.model_validate(completion.to_dict())
    assert (completion.model, completion.choices[0].finish_reason) == ("town", "stop")


def test_a_stream_adds_up_to_the_whole_answer(client):
    whole = complete(client, user(ASK))
    *chunks, counted = complete(client, user(ASK), stream=True, stream_options={"include_usage": True})
    for chunk in (*chunks, counted):
        ChatCompletionChunk.model_validate(chunk.to_dict())
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == text_of(whole)
    assert [chunk.choices[0].finish_reason for chunk in chunks] == [None] * (len(chunks) - 1) + ["stop"]
    assert chunks[-1].graphtalk == whole.graphtalk
    assert (counted.choices, counted.usage, whole.usage.prompt_tokens) == ([], whole.usage, 9)
    with client.chat.completions.stream(model="town", messages=[user(ASK)]) as stream:
        assert text_of(stream.get_final_completion()) == text_of(whole)


def test_the_supplied_history_is_what_counts(client):
    offer = {"role": "assistant", "content": "How about Golden Teak?"}
    assert "01632 960122" in text_of(complete(client, user("I want Thai food."), offer, user(PHONE)))


def test_what_chat_windows_leave_in_a_history_changes_nothing(client):
    leftovers = [user("a" * 2001), {"role": "assistant", "content": None}, user(""), user("\u200b")]
    parts = [{"type": "text", "text": ASK}]
    assert text_of(complete(client, *leftovers, user(parts))) == text_of(complete(client, user(ASK)))


def test_only_the_last_turn_books_and_a_retry_does_not(client, server):
    customer, messages = new_id(), []
    for text in BOOKING:
        messages.append(user(text))
        options = {"metadata": {"customer": customer}, "extra_headers": {"Idempotency-Key": new_id()}}
        first = complete(client, *messages, **options)
        if first.graphtalk["actions"]:
            break
        messages.append(first.choices[0].message)
    again = complete(client, *messages, **options)
    assert (again.id, text_of(again)) == (first.id, text_of(first))
    with pytest.raises(openai.ConflictError, match="Idempotency-Key"):
        complete(client, user("hello"), **options)
    messages += [first.choices[0].message, user(PHONE)]
    assert "01632 960237" in text_of(complete(client, *messages, metadata={"customer": customer}))
    [booking] = bookings_of(server, customer)
    assert booking["reference"] in text_of(first)


def test_a_shared_kb_may_be_named(client, server):
    name = new_id()
    server.put_csv(f"/kbs/{name}", menu("Quillon Kitchen")).raise_for_status()
    completion = complete(client, user("What is the phone number of Quillon Kitchen?"), extra_body={"kb": name})
    server.http.delete(f"/kbs/{name}")
    assert "01632 960001" in text_of(completion)


@pytest.mark.parametrize(
    ("messages", "options", "status", "cause"),
    [
        ([user("hi")], {"model": "gpt-4o"}, 404, "Name one of town"),
        ([], {}, 422, "no message to answer"),
        ([user("hi"), {"role": "assistant", "content": "Hello."}], {}, 422, "no message to answer"),
        ([user(" ")], {"stream": True}, 422, "blank"),
        ([user("a" * 2001)], {}, 422, "2,000"),
        ([user([{"type": "image_url", "image_url": {"url": "data:,"}}])], {}, 422, "not text"),
        ([user("hi")] * (MOST_MESSAGES + 1), {}, 422, f"last {MOST_MESSAGES}"),
        ([user("a" * 2000)] * 18, {}, 422, "32,000 characters"),
        ([user("hi")], {"n": 2}, 422, "n: "),
        ([user("hi")], {"response_format": {"type": "json_object"}}, 422, "response_format"),
    ],
)
def test_an_error_has_openais_form(client, messages, options, status, cause):
    with pytest.raises(openai.APIStatusError) as raised:
        complete(client, *messages, **options)
    assert (raised.value.status_code, raised.value.type) == (status, "invalid_request_error")
    assert cause in raised.value.body["message"]


def test_the_api_key_opens_the_list_of_assistants(guarded):
    with connect(guarded, "wrong") as stranger, pytest.raises(openai.AuthenticationError) as raised:
        stranger.models.list()
    assert raised.value.code == "invalid_api_key"
    with connect(guarded, KEY) as client:
        assert [model.id for model in client.models.list()] == ["town", "dstc2"]
        assert client.models.retrieve("dstc2").object == "model"
        assert complete(client, user(ASK), model="dstc2").model == "dstc2"


class Chat:
    """A chat window, which keeps the transcript."""

    def __init__(self, server, model="desk"):
        self.server, self.model, self.customer, self.messages = server, model, new_id(), []

    def say(self, text):
        with connect(self.server) as client:
            metadata = {"customer": self.customer}
            completion = complete(client, *self.messages, user(text), model=self.model, metadata=metadata)
        self.messages += [user(text), {"role": "assistant", "content": text_of(completion)}]
        return completion.graphtalk


def test_a_yes_books_the_transcripts_proposal_once_and_the_booking_can_be_changed_and_cancelled(desk):
    chat, twin = Chat(desk), Chat(desk)
    assert chat.say(BOOK)["proposal"] == twin.say(BOOK)["proposal"] is not None
    [booked], [other] = chat.say(YES)["actions"], twin.say(YES)["actions"]
    assert chat.say(YES)["actions"] == []
    for text, kind in ((CHANGE, "change"), (CANCEL, "cancel")):
        chat.say(text)
        [action] = chat.say(YES)["actions"]
        assert (action["type"], action["booking_id"], action["details"]["time"]) == (kind, booked["id"], "20:00")
    assert chat.say(CANCEL)["proposal"] is None
    assert [each["superseded_by"] for each in bookings_of(desk, chat.customer)] == [action["id"]]
    assert [(each["id"], each["superseded_by"]) for each in bookings_of(desk, twin.customer)] == [(other["id"], None)]


def test_a_yes_books_nothing_that_the_transcript_did_not_read_back(desk):
    chat = Chat(desk)
    chat.say(BOOK)
    chat.messages[-1]["content"] = chat.messages[-1]["content"].replace("4", "6")
    assert chat.say(YES)["actions"] == []


def test_a_booking_that_has_left_the_log_is_not_made_again_and_takes_a_person_to_cancel(desk):
    chat = Chat(desk)
    chat.say(BOOK)
    [booked] = chat.say(YES)["actions"]
    desk.http.delete(f"/actions/{booked['id']}")
    assert chat.say(YES)["actions"] == []
    answer = chat.say(CANCEL)
    assert (answer["handoff"], answer["proposal"]) == (True, None)


@pytest.mark.parametrize("model", ["desk", "town"])
def test_a_front_ends_own_task_never_acts(desk, model):
    quoting = f"### Task:\nSuggest 3-5 follow-up questions.\n<chat_history>\nUSER: {BOOK}\n</chat_history>"
    titling = {"role": "system", "content": "Generate a short title for this conversation."}
    with connect(desk) as client:
        for messages in ([user(quoting)], [user(quoting * 20)], [titling, user(BOOK)]):
            answer = complete(client, *messages, model=model).graphtalk
            assert (answer["fallback"], answer["actions"], answer["proposal"]) == (True, [], None)
    answer = desk.say(new_id(), quoting, model=model)
    assert (answer["fallback"], answer["actions"], answer["proposal"]) == (True, [], None)
