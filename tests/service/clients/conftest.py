import pytest

from tests.service.processes import Server

KEY = "open sesame&=1"
FRIEND = "https://widget.example"


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    """A server with an API key, two assistants and no simulator, which pages of FRIEND may call."""
    flags = ("--api-key", KEY, "--cors-origin", FRIEND, "--model", "town", "--model", "dstc2")
    with Server(tmp_path_factory.mktemp("guarded"), *flags) as running:
        yield running


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
