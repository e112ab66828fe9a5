"""What an operator does in the console: correct the columns, publish, look over bookings, and review."""

import json
import re
import tomllib

import pytest
from playwright.sync_api import expect

from tests.service.clients.console import (
    BIKES,
    MARKUP,
    PHONE_SCREEN,
    assert_usable,
    choose,
    column,
    correct,
    downloaded,
    publish,
    ready,
    reviewed,
    say,
    view,
    visit,
    with_bikes,
)
from tests.service.processes import Server, new_id
from tests.service.talk import BOOK, CANCEL, CHANGE, YES

__all__ = ["visit"]

KB_KEY = "for the tables"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Its review list and its action log are this file's alone."""
    with Server(tmp_path_factory.mktemp("shop"), "--kb-key", KB_KEY) as running:
        running.http.headers["Authorization"] = f"Bearer {KB_KEY}"
        yield running


@pytest.fixture
def kb(shop):
    name = new_id()
    shop.http.put(f"/kbs/{name}?table=bikes", content=BIKES).raise_for_status()
    yield name
    for entry in entries(shop):
        shop.http.delete(f"/review/{entry['id']}")


def entries(shop):
    return [entry for group in shop.http.get("/review").json()["groups"] for entry in group["entries"]]


def with_key(page):
    page.evaluate("key => sessionStorage.setItem('graphtalk.KB key', key)", KB_KEY)
    page.reload()
    return ready(page)


def test_each_setting_is_shown_corrected_used_and_downloaded(visit, shop):
    page = with_bikes(visit(shop.url))
    expect(page.locator("#holdings")).to_contain_text("Electric yes or no")
    page.get_by_role("link", name="See how the columns were understood").click()
    expect(column(page, "Day rate").get_by_label("Kind")).to_have_value("quantity")
    correct(page, column(page, "Day rate").get_by_label("Unit"), "£")
    correct(page, column(page, "Day rate").get_by_label("People call it"), "daily hire, tariff")
    correct(page, column(page, "Frame size").get_by_label("Kind"), "Text")
    correct(page, column(page, "Our cost").get_by_label("Ignore"), True)
    correct(page, page.get_by_label("One row is called"), "bicycle")
    correct(page, page.get_by_label("Can be booked"), True)
    correct(page, page.get_by_role("group", name="Details").get_by_label("phone"), False)
    for key in ("Style", "Bike"):
        correct(page, page.get_by_label("The column that names a row"), key)
    column(page, "Bike").get_by_label("Ignore").click()
    expect(page.locator("#saved")).to_contain_text('Not saved. "Bike" is ignored')
    expect(column(page, "Bike").get_by_label("Ignore")).not_to_be_checked()
    assert_usable(page)

    file = downloaded(page, page.get_by_role("button", name="Download graphtalk.toml"))
    assert file.suggested_filename == "graphtalk.toml"
    bikes = tomllib.loads(file.path().read_text())["tables"]["bikes"]
    assert (bikes["key"], bikes["label"], bikes["ignored"]) == ("Bike", "bicycle", ["Our cost"])
    assert (bikes["kinds"]["Frame size"], bikes["booking"]) == ("text", ["date", "time", "name"])
    assert (bikes["units"], bikes["labels"]["Day rate"]) == ({"Day rate": "£"}, ["daily hire", "tariff"])
    view(page, "Chat")
    choose(page, "bikes.csv", BIKES.replace(b"Otter,city,48,14", b"Otter,city,48,17"))
    response = say(page, "What is the daily hire of the Otter?")["response"]
    assert "daily hire" in response
    assert "£17" in response
    expect(page.locator(".sources dt")).to_have_text(["Bike", "Style", "Frame size", "Day rate", "Electric"])


def test_publishing_asks_for_the_kb_key_never_shows_an_ignored_cell_and_keeps_what_was_added(visit, shop, kb):
    shop.http.post(f"/kbs/{kb}/config/faq", json={"question": "Are helmets included?", "answer": "Always."})
    shop.http.post(f"/kbs/{kb}/config/labels", json={"table": "bikes", "column": "Day rate", "label": "tariff"})
    shop.http.patch(f"/kbs/{kb}/config", json={"tables": {"bikes": {"ignored": ["Electric"], "booking": ["date"]}}})
    page = with_bikes(visit(shop.url, **PHONE_SCREEN))
    view(page, "Tables")
    correct(page, column(page, "Our cost").get_by_label("Ignore"), True)
    assert_usable(page)
    page.get_by_role("button", name="Publish").click()
    dialog = page.get_by_role("dialog", name="Publish")
    dialog.get_by_label("Name").fill(kb)
    expect(dialog).to_contain_text("This replaces the tables")
    page.route(f"**/kbs/{kb}/config", lambda route: route.abort(), times=1)
    dialog.get_by_role("button", name="Publish").click()
    page.get_by_role("textbox", name="KB key").fill(KB_KEY)
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("Publishing did not finish")
    assert "983" not in shop.http.get(f"/kbs/{kb}").text
    dialog.get_by_role("button", name="Publish").click()
    expect(dialog).to_contain_text("The chat widget is off")
    assert_usable(page)
    assert "983" in shop.http.get(f"/kbs/{kb}").text
    config = tomllib.loads(shop.http.get(f"/kbs/{kb}/config").text)
    bikes = config["tables"]["bikes"]
    assert (config["faq"][0]["answer"], bikes["booking"]) == ("Always.", ["date"])
    assert bikes["ignored"] == ["Electric", "Our cost"]
    assert "tariff" in bikes["labels"]["Day rate"]


def test_another_file_is_published_over_a_configured_one(visit, shop, kb):
    shop.http.patch(f"/kbs/{kb}/config", json={"tables": {"bikes": {"booking": ["date"]}}}).raise_for_status()
    page = with_key(visit(shop.url))
    choose(page, "plants.csv", b"Name,Colour\nFoxglove,Purple\nMarigold,Orange\n")
    expect(page.locator(".holding")).to_have_text(["plants, 2 rows"])
    expect(publish(page, kb).locator("#publish-effect")).to_contain_text("This file has no bikes")
    assert "bikes" not in shop.http.get(f"/kbs/{kb}/config").text
    assert "Purple" in shop.say(new_id(), "What colour is the Foxglove?", kb=kb)["response"]


def test_bookings_are_listed_as_they_stand(visit, shop):
    references = []
    for later in ([], [CHANGE, YES], [CHANGE, YES, CANCEL, YES]):
        session = new_id()
        answers = [shop.say(session, text) for text in (BOOK, YES, *later)]
        references.append(answers[1]["actions"][0]["reference"])
    page = ready(visit(shop.url))
    view(page, "Bookings")
    booked, changed, cancelled = (page.locator("#bookings tr", has_text=reference) for reference in references)
    expect(page.locator("#bookings tbody tr").first).to_contain_text(references[-1])
    expect(booked).to_contain_text("BookedLantern House")
    expect(changed.locator("td").first).to_have_text("Changed")
    expect(changed.locator("td").nth(2)).to_contain_text(re.compile("20:00.*Was.*19:00"))
    expect(cancelled.locator("td").first).to_have_text("Cancelled")
    assert_usable(page)


def test_an_alias_and_a_label_are_tried_without_a_booking_or_a_new_entry(visit, shop, kb):
    shop.http.patch(f"/kbs/{kb}/config", json={"confirm": False, "tables": {"bikes": {"booking": ["date"]}}})
    shop.http.patch(f"/kbs/{kb}/config", json={"tables": {"bikes": {"ignored": ["Electric"]}}})
    session = new_id()
    assert shop.say(session, "Book the Otter for tomorrow.", kb=kb)["actions"]
    for text in ("Do you have a bakfiets bike?", "What is the zork of the Heron?"):
        turn = shop.say(session, text)["turn"]
        shop.http.post(f"/sessions/{session}/feedback", json={"turn": turn, "helpful": False}).raise_for_status()
    before = entries(shop), shop.http.get("/actions?type=all").json()
    page = with_key(visit(shop.url))

    group = reviewed(page, "bakfiets")
    expect(group).to_contain_text("Book the Otter")
    group.get_by_label("Add an alias").check()
    group.get_by_label("When people say").fill("bakfiets")
    values = group.locator("datalist option").all_text_contents()
    assert ("cargo" in values, "yes" in values) == (True, False)
    group.get_by_label("They mean the value").fill("freighter")
    group.get_by_role("button", name="Add").click()
    expect(group.locator(".outcome .error")).to_contain_text("freighter")
    group.get_by_label("They mean the value").fill("cargo")
    group.get_by_role("button", name="Add").click()
    expect(group.locator(".outcome .bubble")).to_contain_text("Packhorse")

    group = reviewed(page, "zork")
    group.get_by_label("Add a column’s label").check()
    group.get_by_label("They mean the column").select_option(label="Frame size (bikes)")
    group.get_by_label("When people say").fill("zork")
    group.get_by_role("button", name="Add").click()
    expect(group.locator(".outcome .bubble")).to_contain_text("52")
    assert (entries(shop), shop.http.get("/actions?type=all").json()) == before
    assert_usable(page)


def test_a_chats_own_turn_is_marked_mended_saved_as_a_test_and_dismissed(visit, shop, kb):
    page = with_bikes(visit(shop.url, **PHONE_SCREEN))
    question = "Are helmets included?"
    say(page, question)
    page.get_by_role("button", name="Mark as wrong").click()
    expect(page.get_by_role("button", name="Marked as wrong")).to_be_visible()
    group = reviewed(page, question)
    expect(group.locator("summary")).to_contain_text("Marked as wrong")
    group.get_by_label("Add a FAQ").check()
    group.get_by_role("textbox", name="Answer", exact=True).fill(MARKUP)
    group.get_by_role("button", name="Add").click()
    expect(group.locator(".outcome .bubble")).to_have_text(MARKUP)
    assert_usable(page)
    group.get_by_label("the answer must say").fill("helmet & lock")
    test = json.loads(downloaded(page, group.get_by_role("button", name="Save as a test")).path().read_text())
    assert [(turn["user"], turn["says"]) for turn in test["turns"]] == [(question, ["helmet & lock"])]
    group.get_by_role("button", name="Dismiss").click()
    expect(group).to_have_count(0)
    assert question not in [entry["text"] for entry in entries(shop)]
    view(page, "Chat")
    page.get_by_role("button", name="New chat").click()
    assert say(page, question)["response"] == MARKUP
