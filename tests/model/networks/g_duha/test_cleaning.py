import pytest

from graphtalk.runtime.bundle import Bundle
from graphtalk.simulator.acts import ActReader
from graphtalk.simulator.progress import Progress
from graphtalk.simulator.spec import read_spec
from graphtalk_model.training.g_duha.cleaning import clean


@pytest.mark.parametrize(
    ("text", "light", "strict"),
    [
        ("a train to get there by [train.leaveAt] .", "a train to get there by [train.arriveBy] .", None),
        ("i need a train . leave after [train.departure] .", "i need a train .", None),
        (
            "i need a hotel in [?station] . i love it .",
            "i need a hotel in [?station] . i love it .",
            "i need a hotel in town .",
        ),
        (
            "the hotel does n't need to have wifi .",
            "the hotel does n't need to have wifi .",
            "i would prefer a place that does not have wifi .",
        ),
        ("a hotel with free wifi .", "a hotel with free wifi .", "a hotel that does not have wifi ."),
        ("a taxi at [taxi.leaveAt] .", "a taxi at [taxi.leaveAt] .", "a taxi leaving at [taxi.leaveAt] ."),
        ("a taxi for [taxi.arriveBy] .", "a taxi for [taxi.arriveBy] .", "a taxi arriving by [taxi.arriveBy] ."),
        ("can i get a train after [train.leaveAt] ?", "can i get a train after [train.leaveAt] ?", None),
        ("the hotel does n't need to have parking .", "the hotel does n't need to have parking .", None),
    ],
)
def test_targets_are_mended(text, light, strict):
    start = Progress(ActReader(read_spec(Bundle.open("town-sim")).schema))
    found = [clean(start, [tuple(text.split())], [("hotel", "internet")], strict=way)[0] for way in (False, True)]
    assert [" ".join(tokens) for tokens in found] == [light, strict or light]
