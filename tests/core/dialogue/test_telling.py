import pytest

from graphtalk.dialogue.commands import Agree, Check, Contrast, Current, More, Named, Ordinal, Tell
from graphtalk.query.filters import Op, Order
from tests.core.dialogue.shop import CABINS, Talk, catalog_of, find, where


def price(row):
    return Tell("cabins", (row,), ("Price",))


def test_ordinals_follow_the_list_through_questions_about_it():
    talk = Talk()
    talk.say(find(listing=True))
    assert talk.say(price(Ordinal(1))) == "The price for Birch is £120."
    assert talk.rows(price(Ordinal(-1))) == ["Elder"]
    talk.say(More())
    assert talk.rows(price(Ordinal(0))) == ["Luigi's"]
    assert talk.rows(price(Ordinal(2))) == ["Cedar"]


def test_after_one_row_ordinals_count_through_all_that_were_shown():
    talk = Talk()
    talk.say(find())
    talk.say(More())
    assert talk.rows(price(Ordinal(0))) == ["Alder"]
    assert talk.rows(price(Ordinal(3))) == ["Damson"]


def test_a_place_beyond_the_list_gets_a_question_whose_answer_resumes_the_request():
    talk = Talk()
    talk.say(find(where("Area", "Soho")))
    assert talk.say(price(Ordinal(4))) == "Which do you mean: Cedar or Damson?"
    assert talk.say(Tell("cabins", (Ordinal(1),))) == "The price for Damson is £200."


def test_a_question_after_a_list_is_answered_for_each_row():
    talk = Talk()
    talk.say(find(where("Area", "Soho")))
    assert talk.say(price(Current())) == "The price is £60 for Cedar and £200 for Damson."


def test_a_row_is_found_again_after_its_table_changes_and_missed_when_it_goes():
    talk = Talk()
    talk.say(price(talk.named("Cedar")))
    header, *rows = CABINS.replace("£60", "£65").splitlines()
    talk.catalog = catalog_of(cabins="\n".join([header, *rows[1:]]))
    assert talk.say(price(Current())) == "The price for Cedar is £65."
    talk.catalog = catalog_of(cabins="\n".join([header, *rows[3:]]))
    assert talk.say(price(Current())) == "Sorry, that one is no longer listed."


@pytest.mark.parametrize(
    ("name", "condition", "answer"),
    [
        ("Alder", where("Sauna", "yes"), "Yes, Alder has a sauna."),
        ("Alder", where("Dogs Allowed", "yes"), "No, Alder does not allow dogs."),
        ("Luigi's", where("Price", 90, Op.BELOW), "No, the price for Luigi's is £95."),
        ("Damson", where("Sauna", "yes"), "Sorry, I don't know whether Damson has a sauna."),
    ],
)
def test_a_check_answers_yes_or_no_from_the_cell(name, condition, answer):
    talk = Talk()
    assert talk.say(Check("cabins", talk.named(name), (condition,))) == answer


def test_an_empty_cell_and_an_unheld_question_are_told_without_falling_back():
    talk = Talk()
    empty = talk.reply(Tell("cabins", (talk.named("Cedar"),), ("Phone",)))
    unheld = talk.reply(Tell("cabins", (Current(),), unheld=True))
    assert empty.response == "Sorry, I don't have the phone number for Cedar."
    assert unheld.response == "Sorry, I don't have that information for Cedar."
    assert not empty.fallback and not unheld.fallback


def test_a_similar_name_is_only_suggested_until_the_user_agrees():
    talk = Talk()
    reply = talk.say(price(Named("Birch Lodge", (), similar=(1,))))
    assert reply == "Sorry, I don't have a cabin called “Birch Lodge”. Did you mean Birch?"
    assert talk.say(Agree()) == "The price for Birch is £120."


def test_a_word_that_several_names_have_suggests_none_of_them():
    linker = catalog_of(phones="Name|Price\nKernix Pro|£1\nSkarven Pro|£2\nGolden Teak|£3").linker
    assert [linker.rows_named("phones", name) for name in ("Voltaris Pro", "Golden Oak")] == [([], []), ([], [2])]


def test_it_does_not_mean_an_earlier_row_after_an_unknown_name():
    talk = Talk()
    talk.say(price(talk.named("Alder")))
    talk.say(price(Named("Zebra", ())))
    assert talk.say(price(Current())) == "Which cabin do you mean?"


def test_a_comparison_leads_with_the_winner():
    talk = Talk()
    rows = (talk.named("Birch"), talk.named("Alder"))
    reply = talk.say(Contrast("cabins", rows, order=Order("Weight (kg)", descending=False)))
    assert reply == "Alder has the lower weight: 900 kg, against 1400 kg for Birch."
    assert talk.rows(price(Current())) == ["Alder"]


def test_a_comparison_that_is_a_yes_no_question_is_about_the_first_row_or_the_current_one():
    talk, cheaper = Talk(), Order("Price", descending=False)
    birch, alder = talk.named("Birch"), talk.named("Alder")
    facts = "Alder has the lower price: £80, against £120 for Birch."
    assert talk.say(Contrast("cabins", (birch, alder), order=cheaper, yes_no=True)) == f"No, {facts}"
    assert talk.say(Contrast("cabins", (birch,), order=cheaper, yes_no=True)) == f"Yes, {facts}"
    tie = talk.say(Contrast("cabins", (birch, talk.named("Gorse")), order=cheaper, yes_no=True))
    assert tie == "No, it is a tie: £120 for Birch and £120 for Gorse."


def test_rows_with_the_same_answer_share_a_sentence():
    talk = Talk()
    rows = tuple(map(talk.named, ("Alder", "Cedar", "Birch")))
    assert talk.say(Tell("cabins", rows, ("Sauna",))) == "Alder and Cedar have a sauna. Birch has no sauna."
    rows = tuple(map(talk.named, ("Birch", "Gorse", "Alder")))
    assert talk.say(Tell("cabins", rows, ("Price",))) == "The price is £120 for Birch and Gorse, and £80 for Alder."


def test_a_general_comparison_tells_only_what_differs():
    talk = Talk()
    reply = talk.say(Contrast("cabins", (talk.named("Birch"), talk.named("Gorse"))))
    assert "Lakeside" in reply and "£120" not in reply
