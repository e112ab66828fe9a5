"""From a spreadsheet to a mended answer on another site, with nothing but a browser."""

import functools
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.service.clients.console import column, correct, publish, reviewed, view, visit, with_bikes
from tests.service.processes import Server

__all__ = ["visit"]

QUESTION = "Will it rain tomorrow?"
ANSWER = "We cannot say, but every bike comes with mudguards and a cape."


@pytest.fixture
def site(tmp_path):
    """The origin of a shop's website, which serves `tmp_path`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{web.server_port}"
        web.shutdown()


@pytest.fixture
def service(tmp_path_factory, site):
    with Server(tmp_path_factory.mktemp("service"), "--public-origin", site, "--api-key", "s3cret") as running:
        yield running


def reply_to(page, act):
    """The widget's answer, once it is on the page."""
    with page.expect_response(
        lambda response: response.url.endswith("/turn") and response.request.method == "POST"
    ) as sent:
        act()
    answer = sent.value.json()
    expect(page.get_by_role("log")).to_contain_text(answer["response"])
    return answer


def ask(page, text):
    page.get_by_role("textbox", name="Message").fill(text)
    return reply_to(page, page.get_by_role("button", name="Send").click)


def agree(page):
    return reply_to(page, page.get_by_role("button", name="Yes", exact=True).click)


def test_upload_correct_publish_book_cancel_fall_back_and_mend(browser, visit, service, site, tmp_path):
    console = visit(service.url)
    console.get_by_role("textbox", name="API key").fill("s3cret")
    console.keyboard.press("Enter")
    view(with_bikes(console), "Tables")
    correct(console, column(console, "Day rate").get_by_label("Unit"), "£")
    correct(console, column(console, "Our cost").get_by_label("Ignore"), True)
    correct(console, console.get_by_label("Can be booked"), True)
    dialog = publish(console, "default")
    tag = dialog.locator("#script-tag").text_content()
    dialog.get_by_role("button", name="Close").click()

    (tmp_path / "index.html").write_text(f"<!doctype html><title>Bike hire</title><h1>Bike hire</h1>{tag}")
    with browser.new_context() as context:
        visitor = context.new_page()
        visitor.goto(site)
        visitor.get_by_role("button", name="Open chat").click()
        assert "Otter" in ask(visitor, "Do you have a bike under £20?")["response"]
        told = ask(visitor, "Tell me about the Otter")["response"]
        assert "£14" in told
        assert "237" not in told

        ask(visitor, "I'd like to book it for tomorrow at 10am.")
        ask(visitor, "Ada Quill")
        ask(visitor, "01632 960111")
        booked = agree(visitor)["response"]
        view(console, "Bookings")
        booking = console.locator("#bookings tbody tr")
        expect(booking).to_contain_text(re.compile("Booked.*Otter.*10:00.*Ada Quill"))
        assert booking.locator("th").text_content() in booked

        ask(visitor, "Please cancel my booking.")
        agree(visitor)
        console.get_by_role("button", name="Refresh").click()
        expect(booking).to_contain_text("Cancelled")

        assert ask(visitor, QUESTION)["fallback"]
        group = reviewed(console, QUESTION)
        group.get_by_label("Add a FAQ").check()
        group.get_by_role("textbox", name="Answer", exact=True).fill(ANSWER)
        group.get_by_role("button", name="Add").click()
        expect(group.locator(".outcome .bubble")).to_have_text(ANSWER)
        group.get_by_role("button", name="Dismiss").click()
        console.get_by_role("button", name="Refresh").click()
        expect(console.get_by_text("Nothing to review")).to_be_visible()

        assert ask(visitor, QUESTION)["response"] == ANSWER
        view(console, "Bookings")
        expect(booking).to_have_count(1)
