"""The shipped `desk` in an operator's own words, and mended by aliases, labels and FAQ entries."""

import ast
import re
from datetime import datetime
from pathlib import Path

import pytest
from msgspec.structs import replace

import graphtalk
from graphtalk import Assistant
from graphtalk.dialogue.acts import FaqAnswer
from graphtalk.dialogue.messages import UserMessage
from graphtalk.dialogue.reply import Action
from graphtalk.engine import read_config, settle_turn, start_turn
from graphtalk.errors import InputError
from graphtalk.kb.config import parse_config
from graphtalk.kb.config_edits import add_alias, add_faq, add_label, patch_config
from graphtalk.nlg.openers import openers
from graphtalk.nlg.render import render
from graphtalk.nlg.wording import BUTTONS, TEMPLATES
from tests.core.dialogue.shop import CABINS, FAQ
from tests.support import ROOT
from tests.test_desk_conversations import BOOK

BOATS = (ROOT / "examples/boats/boats.csv").read_text(encoding="utf-8")
NOW = datetime(2027, 1, 4, 10)
BOOKABLE = '[tables.boats]\nbooking = ["people", "date", "time"]\n'


@pytest.fixture(scope="module")
def configured(tmp_path_factory):
    """Gives the one assistant under a configuration."""
    folder = tmp_path_factory.mktemp("lake")
    for name, text in {"boats.csv": BOATS, "cabins.tsv": CABINS, "faq.tsv": FAQ}.items():
        (folder / name).write_text(text.replace("|", "\t"), encoding="utf-8")
    kb = graphtalk.kb.load_kb(folder)

    def settle(action):
        return replace(action, status="confirmed", reference="R1", message="See you soon")

    assistant = Assistant(kb=kb, clock=lambda: NOW, on_action=settle, action_types=["book", "change", "cancel"])

    def configure(text=BOOKABLE, **patch):
        assistant.catalog = assistant.engine.fit(kb, read_config(parse_config(patch_config(text, patch)), None))
        return assistant

    return configure


def talk(assistant, *messages):
    conversation = assistant.conversation()
    return [conversation.say(message) for message in messages]


def test_nothing_is_said_outside_a_template(configured):
    assistant = configured(wording={name: f"<{text}>" for name, text in TEMPLATES.items() if name not in BUTTONS})
    replies = talk(
        assistant,
        *("hello", "what can you do?", "kayaks", "more", "the cheapest boat", "how many cabins have a sauna?"),
        *("tell me about Cedar", "its phone number?", "is Alder cheaper than Birch?", "boats under £2", "yes"),
        *("can I pay by card?", "who won the 1998 world cup?", "book the Bittern", "Friday at 3pm for 2", "yes"),
        *("what did I book?", "make it 4pm", "yes", "cancel it", "yes", "a person please", "start again", "bye"),
        "### Task:\nGenerate a concise, 3-5 word title with an emoji summarizing the chat history.",
    )
    message, outcome = UserMessage("hello", NOW), Action(type="book", table="boats", row=0, item={}, details={})
    for status in ("confirmed", "refused", "failed", "unknown"):
        turn = start_turn(assistant.engine, message, None, assistant.catalog)
        settled = replace(outcome, id="a", status=status, reference="R1", message="Noted.")
        replies.append(settle_turn(assistant.engine, turn, settled, message, None, assistant.catalog).reply)
    assert sum(len(reply.actions) for reply in replies) == 3 + 4
    assert "own messages" in replies[-5].response
    for reply in replies:
        outside, count = reply.response, 1
        while count:
            outside, count = re.subn("<[^<>]*>", "", outside)
        assert outside.strip() == "", reply.response


def test_no_sentence_is_written_in_the_code_that_replies():
    """Docstrings and errors apart. This covers the replies that no conversation above comes to."""
    root = Path(graphtalk.__file__).parent
    files = [*root.glob("nlg/*.py"), *root.glob("dialogue/*.py"), root / "desk.py", root / "engine.py"]
    files.remove(root / "nlg/templates.py")  # it speaks only to the operator
    files.remove(root / "dialogue/reply.py")  # and this only to OpenAPI

    def strings(node):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not is_docstring and not isinstance(node, ast.Raise | ast.Assert):
            for child in ast.iter_child_nodes(node):
                yield from strings(child)

    found = {text for file in files for text in strings(ast.parse(file.read_text(encoding="utf-8")))}
    sentences = {text for text in found if re.match(r" ?(?:[A-Z][a-z']+,?|I|I'\w+) [a-z]|[A-Z][a-z]+[.!?]$", text)}
    assert len(sentences) > 100
    assert sentences - set(TEMPLATES.values()) == set()


def test_a_table_has_its_own_wording(configured):
    own = {"found_one": "Afloat: {rows}.", "booking_read_back": "Aye to {booking}?"}
    assistant = configured(wording={"found_one": "Try {rows}."}, tables={"Boats": {"wording": own}})
    boat, cabin, proposed = (talk(assistant, text)[0].response for text in ("a canoe", "a cabin with 6 beds", BOOK))
    assert (boat[:15], cabin[:10], proposed[:14]) == ("Afloat: Bittern", "Try Damson", "Aye to Bittern")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[wording]\nbooking_read_back = "Shall I book it?"', "leaves out {booking}"),
        ('[wording]\nbooking_read_back_change = "Change {before}?"', "leaves out {booking}"),
        ('[tables.boats.wording]\nbooking_time = "then"', "leaves out {time}"),
        ('[tables.boats.wording]\nno_match = "{search.__class__}"', "Use only {search}"),
        ('[tables.boats.wording]\ngreeting = "Ahoy"', "Move it under [wording]"),
        ('[wording]\nand = "{last}{last}{last}"', "repeats {last}"),
        ('[wording]\nbooking_no = "book it!"', "have the same words"),
        ('tables.a.wording.booking_yes = "Right"\ntables.b.wording.booking_no = "Right"', "have the same words"),
    ],
)
def test_wording_that_would_mislead_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=f"line 2: .*{re.escape(message)}"):
        read_config(parse_config(text), None)


@pytest.mark.parametrize(
    "before",
    [[], ["hello"], ["show me cabins"], ["tell me about Grebe"], ["boats under £2"], ["how many kayaks?"], [BOOK]],
)
def test_a_reworded_button_does_what_the_default_does(configured, before):
    def outcomes(assistant):
        buttons = talk(assistant, *before)[-1].suggestions if before else openers(assistant.catalog)
        return buttons, [talk(assistant, *before, button)[-1].response for button in buttons]

    buttons, responses = outcomes(configured())
    odd = {name: " ".join([f"Zog{n}", *re.findall("{.*?}", TEMPLATES[name])]) for n, name in enumerate(BUTTONS)}
    reworded, same = outcomes(configured(wording=odd))
    assert reworded != buttons
    assert same == responses


def test_the_words_of_the_no_button_mean_no_only_where_it_is_offered(configured):
    assistant = configured(wording={"booking_no": "Cancel"})
    assert talk(assistant, BOOK, "Cancel")[-1].proposal is None
    assert talk(assistant, BOOK, "yes", "Cancel")[-1].proposal.type == "cancel"


def test_each_opener_is_answered_and_none_is_from_an_ignored_column(configured):
    assistant = configured(tables={"boats": {"ignored": ["Type"]}})
    messages = openers(assistant.catalog)
    assert len(messages) == 4
    assert not re.search("(?i)kayak", " ".join(messages))
    assert all(any(each.source == "kb" for each in talk(assistant, text)[0].entities) for text in messages)


def test_each_kind_of_mend_changes_an_answer_that_had_failed(configured):
    mends = [
        (add_alias(BOOKABLE, "Canoe", "dugout"), "any dugout boats?", "Bittern"),
        (add_label(BOOKABLE, configured().catalog, "boats", "weight", "tare"), "what's the tare of Osprey?", "34 kg"),
        (add_faq(BOOKABLE, "Can I fish?", "With a permit."), "is fishing ok?", "With a permit."),
        (add_faq(BOOKABLE, "can i pay by card?", "Cash only."), "do you take cards?", "Cash only."),
    ]
    for text, message, answer in mends:
        assert answer in talk(configured(text), message)[0].response
        assert talk(configured(), message)[0].response != talk(configured(text), message)[0].response


@pytest.mark.parametrize("unsure", [False, True])
def test_a_guess_at_a_faq_counts_as_unanswered(configured, unsure):
    assert render([FaqAnswer(0, unsure)], configured().catalog, NOW).unanswered is unsure
