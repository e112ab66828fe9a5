"""The console's chat, Explain, rows and simulator."""

import io
import json
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from graphtalk_model.corpora.transcript_files import read_transcripts
from graphtalk_service import limits
from tests.service.clients.conftest import KEY
from tests.service.clients.console import (
    MARKUP,
    PHONE_SCREEN,
    assert_usable,
    choose,
    column,
    correct,
    drop,
    ready,
    say,
    type_in,
    view,
    visit,
    with_bikes,
)
from tests.service.clients.relay import Relay
from tests.service.processes import new_id
from tests.service.talk import BOOK, BOOKING, CANCEL, CHANGE, PHONE, YES, menu

__all__ = ["visit"]

OPENER = "I'd like a cheap Thai restaurant in the old town."


def test_a_turn_shows_its_cells_its_lookup_and_what_the_model_saw(visit, server):
    page = ready(visit(server.url))
    say(page, OPENER)
    expect(page.locator(".lookup code")).to_have_count(3)
    expect(page.locator(".lookup")).to_contain_text(re.compile("food = Thai.*2 matches", re.IGNORECASE))
    expect(page.locator(".facts")).to_contain_text(re.compile(r"\d+ ms"))
    answer = say(page, "What is the phone number of Lantern House?")
    expect(page.locator(".bubble.assistant").last).to_have_text(answer["response"])
    value = page.locator(".reply").last.get_by_role("button", name="01632 960220")
    expect(value).to_have_attribute("title", "restaurant, row 7, phone")
    value.click()
    expect(page.locator(".row .chosen")).to_have_text("phone01632 960220")
    expect(page.locator(".row")).to_contain_text("61 Cooper's Row")

    seen = answer["explanation"]
    words, nodes = seen["parse"]["words"], seen["graph"]["nodes"]
    expect(page.locator(".parse .heat text:not(.label)")).to_have_text(words)
    expect(page.locator(".parse .edge")).to_have_count(
        sum(head != at for at, head in enumerate(seen["parse"]["heads"]))
    )
    expect(page.locator(".graph .edge")).to_have_count(len(seen["graph"]["edges"]))
    step = seen["attention"][1]
    page.get_by_role("radio").nth(2).check()
    weighed = "{}: {:.3f}".format
    assert page.locator(".parse title").all_text_contents() == list(map(weighed, words, step["query"]))
    history = page.locator(".words .heat").evaluate_all("marks => marks.map(mark => mark.title)")
    assert history == list(map(weighed, seen["history"], step["history"]))
    graph = [weighed(node["label"], step["kb"].get(node["id"], 0)) for node in nodes]
    assert page.locator(".graph title").all_text_contents() == graph
    assert_usable(page)

    page.get_by_label("Explain turn 1").click()
    expect(page.locator(".parse")).to_contain_text("old town")


def test_the_openers_are_the_schemas_and_are_understood(visit, server):
    openers = ready(visit(server.url)).locator("#openers button").all_text_contents()
    assert openers == server.http.get("/kbs/default/schema").json()["openers"]
    assert not any(server.say(new_id(), text)["fallback"] for text in openers)


def test_a_booking_whose_answer_is_lost_is_retried_and_shown_once(visit, server):
    with Relay(server) as relay:
        page = ready(visit(relay.url))
        for text in BOOKING:
            page.route("**/turn", lambda route: (route.fetch(), route.fulfill(status=502)), times=1)
            type_in(page, text)
            retry = page.get_by_role("button", name="Try again")
            expect(retry).to_be_visible()
            with page.expect_response("**/turn") as sent:
                retry.click()
            if (answer := sent.value.json())["actions"]:
                break
        [action] = server.actions(answer["session_id"])
        expect(page.locator(".booking")).to_contain_text(
            re.compile(f"Booked.*Olive & Ember.*19:30.*{action['reference']}")
        )
    assert server.said(answer["session_id"]) == BOOKING[: answer["turn"]]


def test_a_refused_message_is_given_back_and_a_lost_session_is_told(visit, server):
    page = ready(visit(server.url))
    type_in(page, "a" * 2001)
    expect(page.locator(".reply .error")).to_contain_text("at most 2,000")
    expect(page.get_by_label("Message", exact=True)).to_have_value("a" * 2001)
    server.http.delete(f"/sessions/{say(page, OPENER)['session_id']}")
    type_in(page, PHONE)
    expect(page.locator(".reply").last).to_contain_text("forgotten this conversation")


def test_a_dropped_file_is_talked_to_and_its_cells_stay_text(visit, server):
    page = ready(visit(server.url))
    sheet = f"Name,Cuisine,Telephone,Address,<b>constructor</b>\nQuillon Kitchen,Thai,4711,{MARKUP},<i>x</i>\n"
    drop(page, "<u>menu.csv", sheet.encode())
    expect(page.locator(".holding")).to_have_text(["<u>menu, 1 row"])
    expect(page.locator("#openers")).to_contain_text("Quillon Kitchen")
    answer = say(page, "What are the address and phone number of Quillon Kitchen?")
    quoted = [entity["text"] for entity in answer["entities"]]
    assert {MARKUP, "4711"} <= set(quoted)
    expect(page.locator(".reply .value")).to_have_text(quoted)
    page.locator(".reply .value", has_text="4711").click()
    expect(page.locator(".row .chosen")).to_have_text("Telephone4711")
    say(page, MARKUP)
    expect(page.locator(".bubble.user").last).to_have_text(MARKUP)
    page.get_by_role("link", name="Tables").click()
    expect(page.locator("td")).to_have_text(["Quillon Kitchen", "Thai", "4711", MARKUP, "<i>x</i>"])
    expect(page.locator("main img, main i, main u")).to_have_count(0)
    page.get_by_role("link", name="Chat").click()
    page.get_by_role("button", name="New chat").click()
    assert "4711" in say(page, "What is the phone number of Quillon Kitchen?")["response"]
    expect(page.locator(".turn")).to_have_count(1)
    page.locator("#kb").select_option("default")
    expect(page.locator("#holdings")).to_contain_text("restaurant, 40 rows")


def test_a_refused_file_says_why_and_the_chat_goes_on(visit, server):
    page = ready(visit(server.url))
    say(page, OPENER)
    for content, cause in [
        (b"food,phone\nThai,1\n", 'restaurant.csv was not used. restaurant has no "name" column'),
        (b"", "The file is empty"),
        (b"a" * (limits.SESSION_KB_BYTES + 1), f"over {limits.SESSION_KB_BYTES >> 20} MiB"),
    ]:
        choose(page, "restaurant.csv", content)
        expect(page.locator("#notice")).to_contain_text(cause)
        expect(page.locator("#notice")).not_to_contain_text(re.compile("--|PUT|body"))
    assert say(page, PHONE)["turn"] == 2
    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    for line in menu("Quillon Kitchen").splitlines():
        workbook.active.append(line.split(","))
    workbook.save(saved)
    choose(page, "Menu.xlsx", saved.getvalue())
    expect(page.locator("#kb option:checked")).to_have_text("Menu.xlsx")
    expect(page.locator("#notice")).to_contain_text('has no "address" column')


def test_tables_are_browsed_and_filtered(visit, server):
    page = ready(visit(server.url, color_scheme="dark"))
    page.get_by_role("link", name="Tables").click()
    page.get_by_role("radio", name="train").check()
    expect(page.locator("#rows .count")).to_contain_text("1 to 200 of")
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#rows tbody th").first).to_have_text("200")
    page.get_by_role("button", name="Previous").click()
    expect(page.locator("#rows tbody th").first).to_have_text("0")
    page.get_by_role("radio", name="restaurant").check()
    page.get_by_label("Filter rows").fill("THAI")
    expect(page.locator("tbody th")).to_have_text(["7", "16", "26", "36"])
    assert_usable(page)
    long = "It goes on and on. " * 30 + "The end."
    drop(page, "restaurant.csv", menu("Café Quillon", phone=long).encode())
    expect(page.locator(".holding")).to_have_text(["restaurant, 2 rows"])
    view(page, "Tables")
    expect(page.locator("#rows .count")).to_have_text("2 rows")
    page.get_by_label("Filter rows").fill("cafe")
    expect(page.locator("#rows tbody th")).to_have_text(["0"])
    assert page.locator("td > div", has_text="The end.").evaluate(
        "cell => cell.scrollWidth <= cell.clientWidth && cell.clientHeight > 60"
    )


def test_goals_become_dialogues_and_a_transcript_file(visit, server):
    page = ready(visit(server.url))
    page.get_by_role("link", name="Simulate").click()
    page.get_by_label("Domain").select_option("hotel")
    goal = page.get_by_role("group", name="Goal")
    goal.get_by_role("textbox", name="area").fill("north")
    goal.get_by_role("group", name="The user gives").get_by_role("checkbox", name="pricerange").uncheck()
    goal.get_by_role("group", name="The user asks for").get_by_label("phone").check()
    goal.get_by_label("Make a booking").check()
    page.get_by_role("button", name="Add a goal").click()
    page.get_by_label("Domain").last.select_option("hotel")
    page.get_by_label("Dialogues").fill("2")
    page.get_by_label("Seed").fill("5")
    page.get_by_role("button", name="Simulate").click()
    expect(page.locator("#simulation-status")).to_contain_text("two goals for hotel")
    page.get_by_role("button", name="Remove").last.click()
    page.get_by_role("button", name="Simulate").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    goals = [{"domain": "hotel", "inform": {"area": "north"}, "request": ["phone"], "book": True}]
    expected = server.http.post("/simulate", json={"goals": goals, "n": 2, "seed": 5}).json()["dialogues"]
    assert download.value.suggested_filename == "dialogues-5.jsonl"
    assert list(map(json.loads, download.value.path().read_text().splitlines())) == expected
    assert len(read_transcripts(download.value.path())) == 2
    said = [message["content"] for dialogue in expected for message in dialogue["messages"]]
    expect(page.locator(".dialogue .bubble")).to_have_text(said)
    assert_usable(page)
    page.get_by_label("Dialogues").fill("201")
    page.get_by_role("button", name="Simulate").click()
    expect(page.locator("#simulation-status .error")).to_contain_text("200")
    expect(page.locator(".dialogue, #download:visible")).to_have_count(0)
    drop(page, "restaurant.csv", menu("Quillon Kitchen").encode())
    expect(page.locator(".holding")).to_have_text(["restaurant, 2 rows"])
    view(page, "Simulate")
    expect(page.locator("#simulated-kb")).to_contain_text("restaurant.csv, is not used here")


def test_the_key_is_asked_for_until_it_is_right_and_kept_for_the_tab(visit, guarded):
    page = visit(guarded.url)
    field = page.get_by_role("textbox", name="API key")
    field.press("Escape")
    expect(page.get_by_role("button", name="Try again")).to_be_visible()
    page.get_by_role("button", name="New chat").click()
    field.fill("wrong")
    field.press("Enter")
    expect(page.get_by_text("refused that key")).to_be_visible()
    field.fill(KEY)
    field.press("Enter")
    expect(ready(page).locator("#notice")).to_be_empty()
    page.reload()
    ready(page).locator("#model").select_option("dstc2")
    session = say(page, OPENER)["session_id"]
    described = guarded.http.get(f"/sessions/{session}", headers={"Authorization": f"Bearer {KEY}"})
    assert described.json()["model"] == "dstc2"
    page.get_by_role("link", name="Simulate").click()
    expect(page.get_by_text("This server has no simulator")).to_be_visible()


def test_the_keyboard_alone_reaches_an_explanation_and_comes_back(visit, server):
    page = ready(visit(server.url))
    expect(page.get_by_label("Message", exact=True)).to_be_focused()
    for key in ("Shift+Tab", "Shift+Tab", "Enter"):
        page.keyboard.press(key)
    explain = page.get_by_label("Explain turn 1")
    expect(explain).to_be_visible()
    for key in ("Shift+Tab", "Shift+Tab", "Enter", "Tab", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.get_by_role("radio").nth(1)).to_be_checked()
    page.keyboard.press("Escape")
    expect(explain).to_be_focused()


def test_a_phone_shows_one_pane_at_a_time_in_either_theme(visit, server):
    page = ready(visit(server.url, color_scheme="dark", **PHONE_SCREEN))
    page.locator("#openers button").first.tap()
    expect(page.get_by_label("Explain turn 1")).to_be_in_viewport()
    expect(page.locator("#inspector")).to_be_hidden()
    assert_usable(page)
    page.get_by_label("Explain turn 1").tap()
    expect(page.locator("#composer")).to_be_hidden()
    assert_usable(page)
    page.get_by_role("button", name="Back").tap()
    expect(page.locator("#composer")).to_be_in_viewport()
    page.get_by_label("Explain turn 1").tap()
    page.go_back()
    expect(page.locator("#composer")).to_be_visible()
    expect(page.locator(".turn")).to_have_count(1)
    expect(page.locator("body")).not_to_have_css("background-color", "rgb(255, 255, 255)")
    page.get_by_label("Switch between light and dark").tap()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_the_files_are_open_under_a_strict_policy_and_nothing_else_is(guarded):
    for path in ("/", "/console/main.js", "/console/icon.svg"):
        response = guarded.http.get(path)
        policy = response.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy
        assert guarded.http.get(path, headers={"If-None-Match": response.headers["etag"]}).status_code == 304
    assert guarded.http.get("/console/goals").status_code == 401
    assert guarded.http.get("/console/absent.js").status_code == 404


def test_desk_shows_its_commands_a_proposal_with_buttons_and_each_type_of_action(visit, desk):
    page = ready(visit(desk.url))
    answer = say(page, BOOK)
    expect(page.locator(".commands li")).to_have_text(answer["explanation"]["commands"])
    expect(page.locator(".parse")).to_contain_text("tomorrow")
    expect(page.locator(".proposal")).to_contain_text(re.compile("Booking awaits a yes.*Lantern House.*19:00"))
    buttons = page.get_by_role("group", name="Suggestions").get_by_role("button")
    expect(buttons).to_have_text(answer["suggestions"])
    assert_usable(page)
    buttons.first.click()
    expect(page.locator(".booking")).to_contain_text("Booked")
    expect(page.locator(".turn").first.locator(".suggestions")).to_have_count(0)
    for text, told in ((CHANGE, "Changed"), (CANCEL, "Cancelled")):
        say(page, text)
        say(page, YES)
        expect(page.locator(".booking").last).to_contain_text(told)


def test_desk_takes_any_file_and_shows_a_range_and_a_hand_over(visit, desk):
    page = ready(visit(desk.url))
    choose(page, "plants.csv", "Name,Colour,Price\nFoxglove,Purple,£6\nMarigold,Orange,£3\n".encode())
    expect(page.locator("#openers")).to_contain_text(re.compile("Foxglove|Marigold"))
    say(page, "Show me plants under £5")
    expect(page.locator(".lookup code")).to_have_text(re.compile("Price [<≤] 5"))
    say(page, "I want to speak to a human.")
    expect(page.locator(".facts").last).to_contain_text("Needs a person")


def test_a_reload_keeps_the_chat_and_an_expiry_keeps_the_file_and_its_corrections(visit, desk):
    page = with_bikes(visit(desk.url))
    view(page, "Tables")
    correct(page, column(page, "Our cost").get_by_label("Ignore"), True)
    correct(page, page.get_by_label("Can be booked"), True)
    view(page, "Chat")
    say(page, "Book the Otter for tomorrow at 10am. My name is Ada Quill and my phone number is 01632 960111.")
    page.reload()
    expect(page.locator(".proposal")).to_contain_text("Otter")
    answer = say(page, YES)
    page.reload()
    expect(page.locator(".booking")).to_contain_text(answer["actions"][0]["reference"])
    expect(page.locator("#kb option:checked")).to_have_text("bikes.csv")
    for reloads in (False, True):
        desk.http.delete(f"/sessions/{answer['session_id']}")
        if reloads:
            page.reload()
        with page.expect_response("**/turn") as sent:
            type_in(page, "Tell me about the Heron")
        answer = sent.value.json()
        assert "35" in answer["response"]
        assert "983" not in answer["response"]
        expect(page.locator(".reply").last).to_contain_text("forgotten this conversation")
    expect(page.locator(".booking")).to_have_count(1)


def test_messages_sent_in_an_outage_all_arrive_in_order(visit, desk):
    page = ready(visit(desk.url))
    page.route("**/sessions/**", lambda route: route.abort())
    for text in (OPENER, PHONE):
        type_in(page, text)
        expect(page.get_by_role("button", name="Try again")).to_be_visible()
    expect(page.locator(".reply").last).to_contain_text("sent after the one above")
    page.unroute("**/sessions/**")
    with page.expect_response("**/turn") as sent:
        page.get_by_role("button", name="Try again").click()
    expect(page.get_by_label("Explain turn 2")).to_be_visible()
    assert desk.said(sent.value.json()["session_id"]) == [OPENER, PHONE]


def test_a_hung_request_times_out_and_holds_up_no_new_chat(visit, desk):
    page = ready(visit(desk.url))
    page.clock.install()
    hung = []
    page.route("**/turn", lambda route: hung.append(route), times=2)
    with page.expect_request("**/turn"):
        type_in(page, OPENER)
    page.clock.fast_forward(61_000)
    expect(page.locator(".reply")).to_contain_text("took too long")
    with page.expect_request("**/turn"):
        page.get_by_role("button", name="Try again").click()
    page.get_by_role("button", name="New chat").click()
    assert say(page, BOOK)["turn"] == 1
    expect(page.locator(".turn")).to_have_count(1)


@pytest.mark.parametrize("name", ["desk", "server"])
def test_explain_words_the_search_and_what_was_carried_over(visit, request, name):
    page = ready(visit(request.getfixturevalue(name).url))
    inspection = page.locator("#inspection")
    say(page, "I'd like a Thai restaurant.")
    say(page, "A cheap one, please.")
    expect(page.locator(".search li", has_text="food")).to_contain_text("carried over")
    expect(page.locator(".search li", has_text="pricerange")).to_contain_text(re.compile("from (“cheap”|this message)"))
    expect(page.locator(".search p")).to_contain_text("2 matches in restaurant. The answer gives Lantern House")
    expect(inspection).not_to_contain_text(re.compile("<[a-z]|phase "))
    assert say(page, "What is the weather on Mars?")["fallback"]
    expect(inspection).to_contain_text("Not understoodSearchNothing was searched for.")
    expect(inspection.locator(".search, .tokens")).to_have_count(0)
