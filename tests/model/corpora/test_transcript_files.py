import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphtalk.errors import InputError
from graphtalk_model.corpora.transcript_files import Transcript, read_transcripts
from tests.core.kb.saving import SEEDED, delimited, habits, laid_out, workbook
from tests.support import shared_data

HELLO = [("user", "Hi"), ("assistant", "Hello")]
MESSAGES = [{"role": role, "content": text} for role, text in HELLO]

texts = st.lists(st.sampled_from(["Café", "a, b;", '"ok"', "it’s", "7", "?", "N/A", "Y"]), min_size=1, max_size=3)
dialogues = st.lists(st.lists(texts, min_size=2, max_size=5), min_size=1, max_size=3)
names = st.sampled_from(
    [("user", "assistant"), ("Customer", "Agent 7"), ("CLIENT", "Customer Service"), ("human", "gpt")]
)
headers = st.sampled_from([("conversation", "speaker", "text"), ("Chat ID", "Sender", "Message")])


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("transcripts")

    def read(data, name="chats.jsonl"):
        if isinstance(data, list):
            data = "\n".join(map(json.dumps, data))
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return read_transcripts(folder / name)

    return read


@SEEDED
@given(dialogues=dialogues, names=names, header=headers, habits=habits, greets=st.booleans())
def test_every_way_to_save_a_chat_gives_the_same_transcripts(read, dialogues, names, header, habits, greets):
    expected, grid, lines = [], [header], []
    for number, runs in enumerate(dialogues):
        name = f"c{number}"
        expected.append(Transcript(name, [(HELLO[at % 2][0], " ".join(run)) for at, run in enumerate(runs)]))
        said = [("system", "Be brief"), *[(names[1], "Welcome")] * greets]
        said += [(names[at % 2], text) for at, run in enumerate(runs) for text in run]
        grid += [(name, *message) for message in said]
        lines.append({"id": name, "messages": [{"role": role, "content": text} for role, text in said]})

    assert read(lines) == expected
    assert read(json.dumps({"data": lines}, indent=1), "chats.json") == expected
    assert read(json.dumps([dict(zip(header, cells, strict=True)) for cells in grid[1:]]), "flat.json") == expected
    assert read(delimited(grid, **habits), "chats.csv") == expected
    assert read(workbook(About=[["Our chats"]], Chats=laid_out(grid, **habits)), "chats.xlsx") == expected


def test_of_content_given_as_parts_only_the_text_is_kept(read):
    parts = [{"type": "text", "text": "Look,"}, {"type": "image_url", "image_url": {"url": "x"}}, "a\nperm"]
    messages = [
        {"role": "user", "content": parts},
        {"role": "assistant", "tool_calls": [{}]},
        {"role": "tool", "content": {"rows": [1]}},
        {"author": {"role": "assistant"}, "content": {"parts": ["Nice"]}},
    ]
    assert read([{"messages": messages}]) == [Transcript("1", [("user", "Look, a perm"), ("assistant", "Nice")])]


@pytest.mark.parametrize("speakers", [("USER", "SYSTEM"), ("customer", "Priya"), ("Tom", "bot")])
def test_where_only_one_side_is_named_the_rest_are_the_other(read, speakers):
    messages = [{"speaker": speaker, "text": text} for speaker, (_, text) in zip(speakers, HELLO, strict=True)]
    assert read([{"turns": messages}])[0].messages == HELLO


def test_a_repeated_id_is_another_dialogue_and_one_with_no_answer_is_left_out(read):
    lines = [{"id": 7, "messages": MESSAGES}, {"id": 8, "messages": MESSAGES[:1]}, {"id": 7, "messages": MESSAGES}]
    assert read(lines) == [Transcript("7", HELLO), Transcript("7#2", HELLO)]


@pytest.mark.parametrize(
    "text",
    [
        "conversation,speaker,text\na,user,Hi\nb,user,Hi\na,agent,Hello\nb,agent,Hello",
        "conversation,speaker,text\na,user,Hi\n,agent,Hello\nb,user,Hi\n,agent,Hello",
        "id,chat_id,author,role,text,turn\n1,a,Al,agent,Hello,10\n2,a,Jo,user,Hi,9\n3,b,Jo,user,Hi,1\n4,b,Al,agent,Hello,1",
        "chat,from,body,sent at\na,bot,Hello,2027-01-08 09:01\na,user,Hi,2027-01-08 09:00\nb,user,Hi,\nb,bot,Hello,",
    ],
    ids=["interleaved", "id given once", "numbered", "newest first"],
)
def test_rows_are_gathered_into_dialogues_in_order(read, text):
    assert read(text, "chats.csv") == [Transcript("a", HELLO), Transcript("b", HELLO)]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", "", "holds no dialogue"),
        ("a.csv", "chat,text\n1,Hi", 'no "speaker" column'),
        ("a.csv", "chat,speaker,text,text\n1,user,Hi,Ho", '"text" twice'),
        ("a.csv", "chat,speaker,text\n1,Ann,Hi\n1,Bob,Hello", 'line 2: it is not clear which side "Ann"'),
        ("a.csv", "chat,speaker,text\n1,user,Hi\n1,bot,Hello\n1,Bob,Hi", 'line 4: it is not clear which side "Bob"'),
        ("a.csv", "chat,speaker,text\n1,user,Hi\n1,,Hello", 'line 3: "Hello" has no speaker'),
        ("a.csv", "chat,speaker,text\n,user,Hi", "line 2: the message belongs to no dialogue"),
        ("a.csv", "chat,speaker,text\n1,user,Hi\n1,bot,Hello\n1,user,Well, bye", 'line 4: "bye" lies beyond'),
        ("a.jsonl", [{"messages": MESSAGES}, {"prompt": "Hi"}], "line 2: this is no dialogue"),
        ("a.jsonl", [{"messages": MESSAGES}, {"messages": ["Hi"]}], "line 2, message 1: a message must be an object"),
        (
            "a.jsonl",
            [{"messages": [{"role": "user", "words": "Hi"}]}],
            'line 1, message 1: the message has no "content"',
        ),
        ("a.jsonl", [{"messages": [{"role": "user", "content": True}]}], "neither text nor a list of parts"),
        ("a.jsonl", '{"messages": []}\n{"messages": [', "line 2: not valid JSON"),
    ],
)
def test_a_refusal_names_the_file_the_line_and_the_cause(read, name, data, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(data, name)
    assert name in str(refusal.value)


def test_a_clean_file_is_read_word_for_word():
    path = shared_data("sgd/salons/train.jsonl")
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    assert read_transcripts(path) == [
        Transcript(line["id"], [(said["role"], " ".join(said["content"].split())) for said in line["messages"]])
        for line in lines
    ]
