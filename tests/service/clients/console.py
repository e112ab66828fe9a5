"""Drives the console in real Chromium. A script error, a breach of the CSP or a request elsewhere fails any test."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE_SCREEN = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}
MARKUP = "🙂 <img src=x onerror=alert(1)>"
BIKES = """\
Bike,Style,Frame size,Day rate,Electric,Our cost
Kestrel,road,54,28,no,611
Otter,city,48,14,no,237
Café Racer,road,56,32,no,845
Bramble,mountain,44,26,no,529
Heron,city,52,35,yes,983
Packhorse,cargo,50,45,yes,1771
""".encode()
"""A model-written table of bikes for hire."""

expect.set_options(timeout=30_000)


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


def view(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def with_bikes(page):
    choose(ready(page), "bikes.csv", BIKES)
    expect(page.locator(".holding")).to_have_text(["bikes, 6 rows"])
    return page


def column(page, header):
    return page.get_by_role("group", name=header, exact=True)


def correct(page, control, value):
    """Changes a setting in the Tables view, and waits until it is saved."""
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        if isinstance(value, bool):
            control.set_checked(value)
        elif control.evaluate("control => control.tagName") == "SELECT":
            control.select_option(label=value)
        else:
            control.fill(value)
            control.press("Enter")
    expect(page.locator("#saved")).to_contain_text("Saved")


def publish(page, name):
    view(page, "Tables")
    page.get_by_role("button", name="Publish").click()
    dialog = page.get_by_role("dialog", name="Publish")
    dialog.get_by_label("Name").fill(name)
    dialog.get_by_role("button", name="Publish").click()
    expect(dialog).to_contain_text(f"Published as “{name}”")
    return dialog


def reviewed(page, text):
    """The group of this message in the review list, opened."""
    view(page, "Review")
    group = page.locator(".group").filter(has=page.locator("summary", has_text=text))
    group.locator("summary").click()
    return group


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value
