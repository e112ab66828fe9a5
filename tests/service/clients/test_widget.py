"""The widget in real Chromium, on a page of another origin that has a strict CSP and overbearing styles."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.service.processes import Server, wait_until
from tests.service.talk import BOOK, CANCEL

PHONE_SCREEN = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}
QUESTION, NUMBER = "What is the phone number of Lantern House?", "01632 960220"
MARKUP = "<img src=x onerror=alert(1)>"
PAGE = """<!doctype html><html lang="en"><title>Shop</title><meta name="viewport" content="width=device-width">
<link rel="stylesheet" href="/site.css"><link rel="icon" href="/icon">
<main><h1>Shop</h1></main><script src="{server}/widget.js" data-title="Ask the town" {more} defer></script>"""
STYLES = """html { font-size: 5px; }
* { color: #600 !important; letter-spacing: 4px !important; text-transform: uppercase !important; }
body > :not(main), button, dialog { display: none !important; opacity: 0.1 !important; }"""

expect.set_options(timeout=30_000)


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server.assistant.url
        page = PAGE.format(server=server, more='data-kb="staff"' if self.path == "/staff" else "")
        policy = f"default-src 'none'; script-src {server}; connect-src {server}; style-src 'self'; img-src 'self'"
        self.send_response(200)
        self.send_header("Content-Type", "text/css" if self.path == "/site.css" else "text/html")
        self.send_header("Content-Security-Policy", f"{policy}; form-action 'none'; require-trusted-types-for 'script'")
        self.end_headers()
        self.wfile.write((STYLES if self.path == "/site.css" else page).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as running:
        running.url = f"http://127.0.0.1:{running.server_port}"
        flags = ("--api-key", "s3cret", "--public-origin", running.url, "--public-turns", 1000)
        with Server(tmp_path_factory.mktemp("widget"), *flags) as running.assistant:
            running.assistant.http.headers["Authorization"] = "Bearer s3cret"
            threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
            yield running
            running.shutdown()


@pytest.fixture
def visit(browser, site):
    """A script error or a breach of the CSP fails the test."""
    faults, contexts = [], []

    def opened(path="/", script="", **device):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda line: line.text.startswith("Failed to load resource") or faults.append(line.text))
        page.add_init_script(script)
        page.goto(site.url + path)
        button(page, "Open chat").click()
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def box(page):
    return page.get_by_role("textbox", name="Message")


def type_in(page, text):
    box(page).fill(text)
    box(page).press("Enter")


def answered(page, count):
    expect(button(page, "Unhelpful")).to_have_count(count)


def said(page):
    return page.locator(".user .bubble")


def session_of(page):
    return page.evaluate("JSON.parse(Object.values(localStorage)[0]).id")


def assert_accessible(page):
    found = Axe().run(page, context="graphtalk-chat")
    assert found.violations_count == 0, found.generate_report()


def test_a_visitor_books_across_a_reload_and_cancels_with_the_cards(visit, site):
    page = visit()
    type_in(page, BOOK)
    card = page.get_by_role("group", name="Make this booking?")
    expect(card).to_contain_text("Lantern House")
    box(page).fill("half a thought")
    page.reload()
    expect(said(page)).to_have_text([BOOK])
    expect(box(page)).to_have_value("half a thought")
    expect(card).to_contain_text("19:00")
    assert_accessible(page)
    button(page, "Yes").click()
    answered(page, 2)
    [booking] = site.assistant.actions(session_of(page))
    expect(page.get_by_role("log")).to_contain_text(booking["reference"])
    for turns, (answer, cancellations) in enumerate([("No", 0), ("Yes", 1)], 2):
        type_in(page, CANCEL)
        page.get_by_role("group", name="Cancel this booking?").get_by_role("button", name=answer).click()
        answered(page, 2 * turns)
        assert len(site.assistant.actions(session_of(page), type="cancel")) == cancellations


def test_the_greeting_and_the_cards_buttons_are_in_the_owners_words(visit, site):
    wording = {"greeting": "Ahoy from the town!", "booking_yes": "Aye", "booking_no": "Nay"}
    site.assistant.http.patch("/kbs/default/config", json={"wording": wording}).raise_for_status()
    try:
        page = visit(**PHONE_SCREEN)
        first = page.locator(".assistant .bubble").first
        expect(first).to_have_text("Ahoy from the town!")
        type_in(page, BOOK)
        answered(page, 1)
        page.reload()
        expect(first).to_have_text("Ahoy from the town!")
        expect(page.get_by_role("region", name="History")).to_be_focused()
        expect(page.locator(".card button")).to_have_text(["Aye", "Nay"])
        button(page, "Aye").tap()
        answered(page, 2)
        assert len(site.assistant.actions(session_of(page))) == 1
    finally:
        site.assistant.http.delete("/kbs/default/config")


def test_the_keyboard_does_it_all_and_the_page_changes_nothing(visit):
    page = visit(script="addEventListener('keydown', () => (window.heard = true))")
    opener = page.get_by_role("group", name="Suggestions").get_by_role("button").last
    text = opener.text_content()
    expect(box(page)).to_be_focused()
    page.keyboard.type("a")
    assert page.evaluate("window.heard") is None
    page.keyboard.press("Escape")
    expect(button(page, "Open chat")).to_be_focused()
    with page.expect_request_finished():  # opening asks the server again, and its answer must not take the focus
        page.keyboard.press("Enter")
        page.keyboard.press("Shift+Tab")
    expect(opener).to_be_focused()
    page.keyboard.press("Enter")
    answered(page, 1)
    expect(said(page)).to_have_text([text])
    expect(box(page)).to_be_focused()
    expect(page.get_by_role("log")).to_have_attribute("aria-live", "polite")
    for name, value in {"font-size": "16px", "letter-spacing": "normal", "text-transform": "none"}.items():
        expect(said(page)).to_have_css(name, value)


def test_on_a_phone_it_fills_the_screen_and_text_stays_text(visit):
    page = visit(**PHONE_SCREEN)
    assert page.get_by_role("dialog", name="Ask the town").bounding_box() == {"x": 0, "y": 0, **page.viewport_size}
    box(page).fill(MARKUP + "w" * 200)
    button(page, "Send").tap()
    answered(page, 1)
    expect(said(page)).to_have_text([MARKUP + "w" * 200])
    assert page.get_by_role("region", name="History").evaluate("part => part.scrollWidth") == 360
    assert_accessible(page)
    button(page, "Close chat").tap()
    expect(button(page, "Open chat")).to_be_focused()


def test_a_thumbs_down_reaches_the_review_list_and_a_hand_over_the_page(visit, site):
    page = visit(script="addEventListener('graphtalk:handoff', (event) => (window.over = event.detail.session_id))")
    type_in(page, "I want to speak to a human.")
    type_in(page, QUESTION)
    answered(page, 2)
    assert page.evaluate("window.over") == session_of(page)
    button(page, "Unhelpful").last.click()
    expect(page.get_by_role("status")).to_contain_text("Thank you")
    [group] = site.assistant.http.get("/review?reason=thumbs_down").json()["groups"]
    assert [(entry["text"], entry["turn"]) for entry in group["entries"]] == [(QUESTION, 2)]
    page.reload()
    expect(button(page, "Unhelpful").last).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize("reloads", [False, True])
def test_messages_sent_in_an_outage_arrive_once_and_in_order(visit, site, reloads):
    page = visit()
    type_in(page, BOOK)
    answered(page, 1)
    page.route("**/turn", lambda route: (route.fetch(), route.abort()))  # the server answers, and nobody hears
    button(page, "Yes").click()
    expect(page.get_by_role("status")).to_contain_text("will be sent")
    type_in(page, QUESTION)
    if reloads:
        page.reload()
        expect(button(page, "Try again")).to_be_visible()
    page.unroute_all(behavior="wait")
    answered(page, 3)
    expect(said(page)).to_have_text([BOOK, "Yes", QUESTION])
    expect(page.get_by_role("status")).to_be_empty()
    assert site.assistant.said(session_of(page)) == [BOOK, "Yes", QUESTION]
    assert len(site.assistant.actions(session_of(page))) == 1


def test_a_hung_request_does_not_hold_up_a_new_chat(visit):
    page, hung = visit(), []
    page.route("**/turn", lambda route: hung.append(route), times=1)
    type_in(page, "hello")
    wait_until(lambda: page.wait_for_timeout(10) or hung, "the request")
    button(page, "New chat").click()
    type_in(page, QUESTION)
    answered(page, 1)
    expect(said(page)).to_have_text([QUESTION])


def test_a_request_that_is_never_answered_is_sent_again(visit):
    page, hung = visit(), []
    page.clock.install()
    page.route("**/turn", lambda route: hung.append(route), times=1)
    type_in(page, QUESTION)
    wait_until(lambda: page.wait_for_timeout(10) or hung, "the request")
    with page.expect_request("**/turn") as again:
        page.clock.fast_forward(20_000)
    assert again.value.headers["idempotency-key"] == hung[0].request.headers["idempotency-key"]
    expect(page.get_by_role("log")).to_contain_text(NUMBER)


def test_an_expired_session_is_told_and_the_message_begins_a_new_one(visit, site):
    page = visit()
    type_in(page, "hello")
    answered(page, 1)
    site.assistant.http.delete(f"/sessions/{session_of(page)}").raise_for_status()
    type_in(page, QUESTION)
    expect(page.get_by_role("log")).to_contain_text(NUMBER)
    expect(page.get_by_role("log")).to_contain_text("expired")
    assert site.assistant.said(session_of(page)) == [QUESTION]
    site.assistant.http.delete(f"/sessions/{session_of(page)}").raise_for_status()
    page.reload()
    expect(page.get_by_role("log")).to_contain_text("expired")
    expect(said(page)).to_have_count(0)


def test_another_tab_goes_on_with_the_same_chat(visit, site):
    page = visit()
    type_in(page, "hello")
    answered(page, 1)
    other = page.context.new_page()
    other.goto(site.url)
    button(other, "Open chat").click()
    type_in(other, QUESTION)
    answered(other, 2)
    type_in(page, "Thanks.")
    expect(said(page)).to_have_text(["hello", QUESTION, "Thanks."])


def test_a_refused_message_goes_back_to_the_box_even_with_no_storage(visit):
    blocked = "for (const area of ['localStorage', 'sessionStorage']) Object.defineProperty(window, area, {get: fail})"
    page = visit("/staff", f"const fail = () => {{ throw new Error('blocked') }}; {blocked}")
    type_in(page, QUESTION)
    expect(box(page)).to_have_value(QUESTION)
    expect(page.get_by_role("status")).to_contain_text("isn't available")
    expect(said(page)).to_have_count(0)
