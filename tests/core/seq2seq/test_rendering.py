import pytest

from graphtalk.seq2seq.rendering import Quote, render


@pytest.mark.parametrize(
    ("before", "value", "after", "text"),
    [
        ("in the", "Old Quay", "of town", "In the Old Quay."),
        ("in the", "north", "of town", "In the north of town."),
        ("in the", "King's Meadow", "", "In King's Meadow."),
        ("in the", "the docks", "", "In the docks."),
        ("it 's a", "Érable", "place", "It's an Érable place."),
        ("serves", "seafood", "food", "Serves seafood."),
        ("", "iPho & Co.", ". i like it", "iPho & Co. I like it."),
    ],
)
def test_words_give_way_to_a_value_which_is_never_respelt(before, value, after, text):
    quote = Quote(value, "kb", "restaurant", "area", 0, "area")
    response, [entity] = render([*before.split(), quote, *after.split()])
    assert (response, response[entity.start : entity.end]) == (text, value)
