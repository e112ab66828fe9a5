import pytest

from graphtalk.errors import ConflictError
from graphtalk.seq2seq.memory import Memory
from tests.core.world import hear, request

FORMAT_1 = """{"format":1,"kb_version":"old","active":"restaurant","heard":{},
"utterances":[[true,["thai"],{"0":{"restaurant.food":"Thai"}},[0]],[false,["<value>","."],{},null]],
"topics":{"restaurant":{"key":"name","wants":{"food":{"is":"Thai"}},"conditions":[["food","is","Thai"]],"matches":2,
"focus":[7,{"name":"Café Zoë","phone":"0101"}],"earlier":[[8,{"name":"Gone"}]],"passed":[8],"asks":["phone"],
"details":{"people":"2"},"booking":{"id":"a","type":"book","session_id":"s","table":"restaurant","row":7,
"item":{"name":"Café Zoë"},"details":{"people":2},"status":"confirmed","reference":"R","message":null,"facts":{}}}}}"""


def test_a_session_of_format_1_goes_on():
    topic = request(hear("…", Memory.from_bytes(FORMAT_1.encode())), "restaurant").topic
    assert (topic.focus.position, topic.matches, topic.booking.reference, topic.details) == (0, 3, "R", {"people": "2"})


def test_the_graph_joins_each_name_to_its_cells():
    graph = Memory.from_bytes(FORMAT_1.encode()).graph()
    labels = {node["id"]: node["label"] for node in graph["nodes"]}
    assert sorted(labels.values()) == ["0101", "Café Zoë", "Gone"]
    assert [(labels[e["source"]], e["label"], labels[e["target"]]) for e in graph["edges"]] == [
        ("Café Zoë", "phone", "0101")
    ]


@pytest.mark.parametrize("stored", [b'{"format":2}', b'{"format":2,"topics":7}'])
def test_a_newer_session_is_refused(stored):
    with pytest.raises(ConflictError, match="format 2"):
        Memory.from_bytes(stored)
