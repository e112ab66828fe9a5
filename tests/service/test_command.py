import argparse
import logging
import os
import socket
from unittest import mock

import pytest

from graphtalk.errors import InputError
from graphtalk_service import command
from graphtalk_service.server import warn_if_exposed
from graphtalk_service.settings import Settings
from tests.service.processes import PATIENCE, Server
from tests.support import ROOT


def read(*flags, **environment):
    parser = argparse.ArgumentParser()
    command.configure(parser)
    with mock.patch.dict(os.environ, environment, clear=True):
        return command.read_settings(parser.parse_args(flags))


def test_a_flag_outranks_its_variable_and_an_empty_variable_is_unset():
    settings = read("--port", "1", GRAPHTALK_PORT="2", GRAPHTALK_MODEL="a, b", GRAPHTALK_API_KEY="", REDIS_URL="r")
    assert (settings.port, settings.model, settings.api_key, settings.store) == (1, ("a", "b"), None, "r")
    assert read(GRAPHTALK_STORE="s", REDIS_URL="r").store == "s"


def test_a_value_is_text_and_never_json_and_only_a_variable_is_split():
    settings = read("--map", "Price, net=price", "--fallback", "null", "--device", "CPU", GRAPHTALK_MODEL="[a],1")
    assert (settings.map, settings.fallback, settings.device) == (("Price, net=price",), "null", "cpu")
    assert settings.model == ("[a]", "1")


def test_a_bad_variable_is_named_and_a_secret_is_not_repeated():
    with pytest.raises(InputError, match=r'GRAPHTALK_WORKERS is "300".* 256'):
        read(GRAPHTALK_WORKERS="300")
    with pytest.raises(InputError, match="GRAPHTALK_API_KEY") as refused:
        read(GRAPHTALK_API_KEY="sésame")
    assert "sésame" not in str(refused.value)


def test_the_port_that_kubernetes_sets_for_a_service_named_graphtalk_is_ignored():
    assert read(GRAPHTALK_PORT="tcp://192.0.2.1:80").port == 8000


@pytest.mark.parametrize("name", Settings.model_fields)
def test_every_setting_has_a_flag_a_variable_and_a_line_in_the_manual(name):
    special = {"device": "cpu", "log_level": "error", "timezone": "Asia/Tokyo", "action_types": "book,cancel"}
    special["trusted_proxy"] = "10.0.0.0/8"
    value = special.get(name, "https://shop.example" if name.endswith(("url", "origin")) else "7")
    flag = "--" + name.replace("_", "-")
    assert read(flag, value) == read(**{f"GRAPHTALK_{name.upper()}": value}) != read()
    assert f"`{flag}" in (ROOT / "docs/operations.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--port", "70000"),
        ("--workers", "0"),
        ("--store-timeout", "nan"),
        ("--device", "tpu"),
        ("--timezone", "Mars/Olympus"),
        ("--timezone", "../etc"),
        ("--action-url", "shop.example/book"),
        ("--action-url", "http://shop.example:port"),
        ("--action-types", "book,refund"),
        ("--api-key", ""),
        ("--api-key", "clé"),
        ("--action-types", ""),
        ("--fallback", " "),
        ("--public-origin", "https://shop.example/chat"),
        ("--public-origin", "https://*.shop.example"),
        ("--trusted-proxy", "*"),
        ("--trusted-proxy", "0.0.0.0/0"),
    ],
)
def test_a_bad_value_is_refused_by_name(flag, value):
    with pytest.raises(InputError, match=flag):
        read(flag, value)


def test_a_mistake_at_start_gives_one_message_and_status_2(tmp_path):
    (tmp_path / "restaurant.csv").write_text("Dish,food\nsoup,Thai\n")
    (tmp_path / "worded.toml").write_text('[wording]\ngreting = "Hello."\n')
    with socket.create_server(("127.0.0.1", 0)) as taken:
        mistakes = {
            "Choose another --host or --port": ("--port", taken.getsockname()[1]),
            "nor a shipped model": ("--model", "nope", "--workers", 2),
            "--map Dish=name": ("--kb", "restaurant.csv", "--model", "town"),
            "worded.toml, line 2": ("--config", "worded.toml"),
            "Pass another --store": ("--store", f"sqlite://{tmp_path}/restaurant.csv"),
        }
        for remedy, flags in mistakes.items():
            with Server(tmp_path, *flags) as refused:
                assert refused.process.wait(PATIENCE) == 2
                [message] = refused.log.read_text().splitlines()
                assert remedy in message


@pytest.mark.parametrize(
    ("address", "key", "warned"),
    [
        ("0.0.0.0", None, True),
        ("::", None, True),
        ("0.0.0.0", "k", False),
        ("127.0.0.1", None, False),
        ("::1", None, False),
    ],
)
def test_listening_beyond_loopback_without_a_key_gives_a_warning(caplog, address, key, warned):
    with caplog.at_level(logging.WARNING):
        warn_if_exposed(address, Settings(api_key=key))
    assert ("--api-key" in caplog.text) == warned
