import pytest
from msgspec import structs

from graphtalk.seq2seq.booking import due
from graphtalk.seq2seq.rendering import render
from graphtalk.seq2seq.settings import Settings
from tests.core.world import hear, offered, request, write

RESTATING = Settings(restates=True, ahead=4, behind=2)


def said(state, *tokens):
    progress = write(state, *tokens, "<end>")
    return render(progress.pieces)[0] if progress else None


def found(*edits, table="restaurant"):
    return request(hear("…"), table, *edits)


def settled(status, **fields):
    state = found("<is:name=Café Zoë>", "<is:people=1>", "<is:date=2027-01-08>", "<is:time=19:30>")
    state.settle(structs.replace(due(state), status=status, **fields))
    return state


def test_values_come_from_the_row_that_was_named_as_the_table_spells_them():
    progress = write(found("<is:pricerange=expensive>"), "<cell:name>", "is a", "<cell:pricerange>", "place", "<end>")
    text, entities = render(progress.pieces)
    assert text == "The Junction is an expensive place."
    assert [(text[e.start : e.end], e.source, e.column, e.row) for e in entities] == [
        ("The Junction", "kb", "name", 2),
        ("expensive", "kb", "pricerange", 2),
    ]


def test_a_tag_with_nothing_behind_it_is_refused():
    assert said(hear("hello"), "<cell:name>") is None
    assert said(found("<is:food=greek>"), "<cell:name>") is None
    assert said(found("<is:food=greek>"), "<count>") is None
    assert said(found("<is:food=thai>"), "<cell:phone>") is None
    assert said(found("<is:pricerange=expensive>"), "<cell:name>", "<cell:phone>") is None


def test_a_flag_can_be_told_only_as_it_is():
    state = found("<is:name=Alder Lodge>", table="hotel")
    assert said(state, "<cell:name>", "<has:parking>", "but", "<lacks:internet>") == (
        "Alder Lodge has parking but does not have internet."
    )
    assert said(state, "<cell:name>", "<lacks:parking>") is None
    assert said(state, "<cell:name>", "<has:internet>") is None


def test_nothing_matches_is_said_only_after_an_empty_lookup():
    assert said(found("<is:food=thai>"), "<none>", "there is none") is None
    assert said(found("<is:food=thai>"), "there is no such place") is None
    assert said(found("<is:food=greek>"), "<none>", "no", "<want:food>", "place") == "No greek place."


def test_rows_are_not_said_to_exist_after_an_empty_lookup():
    assert said(found("<is:food=greek>"), "there are places serving", "<want:food>") is None
    assert said(found("<is:food=thai>"), "there are places serving", "<want:food>") == "There are places serving Thai."


def test_a_denial_that_leaves_out_a_constraint_is_qualified():
    state = found("<is:food=thai>", "<is:pricerange=expensive>")
    assert said(state, "<none>", "no", "<want:food>", "place .") == "No Thai place matching your request."


def test_booked_is_said_only_of_a_confirmed_action():
    assert said(found("<is:food=thai>"), "it is booked") is None
    assert said(found("<is:food=thai>"), "<confirmed>", "it is booked") is None
    assert said(settled("refused"), "<confirmed>", "it is booked") is None
    tokens = "<confirmed>", "booked for", "<detail:people>", "people on", "<detail:date>", ":", "<reference>"
    assert said(settled("confirmed", reference="R-1"), *tokens) == "Booked for 1 person on Friday 8 January: R-1."


@pytest.mark.parametrize("status", ["confirmed", "refused", "failed", "unknown"])
def test_a_response_cannot_end_without_the_outcome_and_the_operators_message(status):
    state = settled(status, message="<b>Ask for Jo.</b>")
    assert said(state, "goodbye", "<message>") is None
    assert said(state, f"<{status}>", "well") is None
    assert said(state, f"<{status}>", "well ,", "<message>") == "Well, <b>Ask for Jo.</b>."


def test_the_model_cannot_book_unasked():
    assert write(found("<is:food=thai>"), "<book>") is None


def test_a_word_that_the_table_lacks_can_be_looked_up():
    assert write(hear("for Sushi"), "<find:restaurant>", "<is:food>", "<run>").edits[0].value == "Sushi"


def test_a_restated_lookup_takes_up_all_that_the_user_said():
    progress = write(hear("cheap thai", settings=RESTATING), "<find:restaurant>", "<is:food>", "<run>")
    assert {(edit.name, edit.value) for edit in progress.edits} == {("food", "Thai"), ("pricerange", "cheap")}


def test_a_name_that_the_user_gave_must_be_looked_up():
    state = hear("saffron yard", settings=RESTATING)
    assert said(state, "which area ?") is None
    assert [edit.value for edit in write(state, "<find:restaurant>", "<run>").edits] == ["Saffron Yard"]


def test_nothing_is_said_from_a_lookup_that_the_user_has_moved_on_from():
    state = request(hear("thai", settings=RESTATING), "restaurant", "<is:food=thai>")
    offered(state)
    assert said(hear("its phone", state.memory, settings=RESTATING), "<cell:phone>") == "0102."
    assert said(hear("sri lankan", state.memory, settings=RESTATING), "<cell:phone>") is None
