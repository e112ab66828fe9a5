"""The console, in real Chromium. A script error, a breach of the CSP or a request elsewhere fails any test."""

import io
import json
import re

import openpyxl
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from graphtalk_model.corpora.transcript_files import read_transcripts
from graphtalk_service import limits
from tests.service.clients.conftest import KEY
from tests.service.clients.relay import LOST, Relay
from tests.service.processes import new_id
from tests.service.talk import BOOK, BOOKING, CANCEL, CHANGE, PHONE, YES, menu
from tests.support import program

PHONE_SCREEN = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}
OPENER = "I'd like a cheap Thai restaurant in the old town."
MARKUP = "🙂 <img src=x onerror=alert(1)>"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "apt-get install chromium")
    with sync_playwright() as playwright:
        offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture
def visit(browser):
    faults, contexts = [], []

    def opened(url, **device):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda line: line.text.startswith("Failed to load resource") or faults.append(line.text))
        page.on("request", lambda request: request.url.removeprefix("blob:").startswith(url) or faults.append(request))
        page.goto(f"{url}/")
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


def ready(page):
    expect(page.locator("#openers button").first).to_be_visible()
    return page


def type_in(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")


def say(page, text):
    """The server's answer, once it is on the page."""
    with page.expect_response("**/turn") as sent:
        type_in(page, text)
    answer = sent.value.json()
    expect(page.get_by_label(f"Explain turn {answer['turn']}")).to_be_visible()
    return answer


def drop(page, name, content):
    make = """([name, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], name));
        return transfer;
    }"""
    transfer = {"dataTransfer": page.evaluate_handle(make, [name, list(content)])}
    page.dispatch_event("body", "dragover", transfer)
    expect(page.locator("#drop")).to_be_visible()
    page.dispatch_event("#drop", "drop", transfer)


def choose(page, name, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_label("Use a spreadsheet").click()
    chooser.value.set_files({"name": name, "mimeType": "", "buffer": content})


def assert_usable(page):
    assert page.evaluate(
        "[...document.querySelectorAll('html, .view, .scroller')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
    assert found.violations_count == 0, found.generate_report()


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


def test_every_opener_finds_something(visit, server):
    openers = ready(visit(server.url)).locator("#openers button").all_text_contents()
    answers = [server.say(new_id(), text) for text in openers]
    assert [answer["lookups"][-1]["table"] for answer in answers] == ["restaurant", "hotel", "attraction", "train"]
    assert all(answer["lookups"][-1]["matches"] for answer in answers)


def test_a_booking_whose_answer_is_lost_is_retried_and_shown_once(visit, server):
    with Relay(server) as relay:
        page = ready(visit(relay.url))
        for text in BOOKING:
            # The browser itself may try a second time.
            relay.faults += [LOST, 502]
            type_in(page, text)
            retry = page.get_by_role("button", name="Try again")
            expect(retry).to_be_visible()
            relay.faults.clear()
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
    expect(page.locator("#holdings")).to_have_text("<u>menu, 1 row")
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
    expect(page.locator("#row-count")).to_contain_text("The first 200 of")
    page.get_by_role("radio", name="restaurant").check()
    page.get_by_label("Filter rows").fill("THAI")
    expect(page.locator("tbody th")).to_have_text(["7", "16", "26", "36"])
    assert_usable(page)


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


def test_the_key_is_asked_for_until_it_is_right_and_kept_for_the_tab(visit, guarded):
    page = visit(guarded.url)
    field = page.get_by_role("textbox", name="API key")
    field.press("Escape")
    page.get_by_role("button", name="Try again").click()
    field.fill("wrong")
    field.press("Enter")
    expect(page.get_by_text("refused that key")).to_be_visible()
    field.fill(KEY)
    field.press("Enter")
    ready(page).reload()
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
    expect(page.locator("#openers")).to_contain_text("Tell me about Foxglove")
    say(page, "Show me plants under £5")
    expect(page.locator(".lookup code")).to_have_text(re.compile("Price [<≤] 5"))
    say(page, "I want to speak to a human.")
    expect(page.locator(".facts").last).to_contain_text("Needs a person")
