import pytest
from playwright.sync_api import sync_playwright

from tests.service.processes import Server
from tests.support import program

KEY = "open sesame&=1"
FRIEND = "https://widget.example"


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    """A server with an API key, two assistants and no simulator, which pages of FRIEND may call."""
    flags = ("--api-key", KEY, "--cors-origin", FRIEND, "--model", "town", "--model", "dstc2")
    with Server(tmp_path_factory.mktemp("guarded"), *flags) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "apt-get install chromium")
    with sync_playwright() as playwright:
        offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
