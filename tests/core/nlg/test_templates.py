import re
from pathlib import Path

import pytest

from graphtalk.dialogue.commands import Chat, ChatKind, Named, Tell
from graphtalk.errors import InputError
from graphtalk.nlg.text import Value, flatten
from graphtalk.nlg.wording import TEMPLATES, wording_for
from tests.core.dialogue.shop import Talk, catalog_of, find, where


def test_an_operator_replaces_templates_and_values_keep_their_cells():
    talk = Talk(catalog_of('[wording]\ngreeting = "Hej!"\nfound_one = "Try {rows}!"'))
    assert talk.say(Chat(ChatKind.GREET)) == "Hej!"
    reply = talk.reply(find(where("Beds", 6)))
    assert reply.response == "Try Damson (£200)!"
    assert [(each.column, each.row) for each in reply.entities] == [("Cabin", 3), ("Price", 3)]


@pytest.mark.parametrize(
    ("name", "template", "remedy"),
    [
        ("greting", "Hi", 'Did you mean "greeting"'),
        ("no_match", "No {rows}", "Use only {search}"),
        ("no_match", "{search.text}", "Use only {search}"),
        ("no_match", "{search:>9}", "Write a field as {name}"),
        ("goodbye", "Bye {", "Write a field as {name}"),
        ("goodbye", "Bye {}", "It takes no fields"),
        ("goodbye", " ", "remove the line"),
    ],
)
def test_a_bad_template_is_refused_with_the_remedy(name, template, remedy):
    with pytest.raises(InputError, match=re.escape(remedy)):
        wording_for({name: template})


def test_the_users_words_are_never_read_as_a_template():
    assert "“{rows}”" in Talk().say(Tell("cabins", (Named("{rows}", ()),)))


def test_a_value_that_ends_a_sentence_gets_no_second_full_stop():
    response, entities = flatten(("It is ", Value("Acme Ltd.", "kb"), ". So is ", Value("B", "kb"), "."))
    assert response == "It is Acme Ltd. So is B."
    assert [response[each.start : each.end] for each in entities] == ["Acme Ltd.", "B"]


def test_the_manual_lists_every_template():
    manual = (Path(__file__).parents[3] / "docs/wording.md").read_text()
    assert [name for name in TEMPLATES if f"`{name}`" not in manual] == []
