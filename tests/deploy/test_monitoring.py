import contextlib
import json
import math
import re
import shutil

import httpx
import pytest
import yaml

from tests.deploy.tools import output, tool
from tests.service.processes import Process, Server, free_port, new_id, wait_until
from tests.support import ROOT

KEY = "sesame"
REQUEST = "I want a cheap restaurant in the centre that serves thai food"
PANELS = json.loads((ROOT / "docker/grafana/dashboard.json").read_text())["panels"]


class Prometheus(Process):
    """The shipped configuration, pointed at a server of the test's own and scraping faster."""

    def __init__(self, folder, target):
        text = (folder / "prometheus.yml").read_text()
        (folder / "prometheus.yml").write_text(text.replace("graphtalk:8000", target).replace("15s", "1s"))
        address = f"127.0.0.1:{free_port()}"
        self._http = httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=30)
        # Debian's build defaults to the machine's own configuration and data.
        flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
        self.launch([tool("prometheus"), *flags], folder / "log")

    def values(self, query):
        with contextlib.suppress(httpx.ConnectError):
            response = self._http.get("/api/v1/query", params={"query": query.replace("$__rate_interval", "5m")})
            if response.status_code != 503:
                return [float(series["value"][1]) for series in response.raise_for_status().json()["data"]["result"]]
        return []


@pytest.fixture
def configuration(tmp_path):
    folder = shutil.copytree(ROOT / "docker/prometheus", tmp_path / "prometheus")
    (folder / "api-key").write_text(KEY)
    return folder


def test_promtool_accepts_the_configuration(configuration):
    assert "7 rules found" in output(tool("promtool"), "check", "config", configuration / "prometheus.yml")


def test_alerts_are_silent_in_health_and_each_fires_on_its_fault():
    assert "SUCCESS" in output(tool("promtool"), "test", "rules", ROOT / "tests/deploy/alerts_test.yml")


def test_prometheus_sums_two_workers_and_every_panel_has_data(configuration, tmp_path):
    tool("prometheus")
    with (
        Server(tmp_path, "--workers", 2, "--api-key", KEY) as server,
        Prometheus(configuration, f"127.0.0.1:{server.port}") as prometheus,
    ):
        server.http.headers["Authorization"] = f"Bearer {KEY}"
        # A rate needs a scrape of each series before it grows, and one after.
        for turns in (10, 20):
            for _ in range(10):
                server.say(new_id(), REQUEST)
            counted = f"sum(graphtalk_turn_duration_seconds_count) == {turns}"
            wait_until(lambda counted=counted: prometheus.values(counted), "a scrape of every turn")

        assert prometheus.values("graphtalk_queue_limit") == [2 * 128]
        for panel in PANELS:
            for target in panel["targets"]:
                assert any(map(math.isfinite, prometheus.values(target["expr"]))), panel["title"]
        (group,) = yaml.safe_load((configuration / "alerts.yml").read_text())["groups"]
        for metric in {name for rule in group["rules"] for name in re.findall(r"graphtalk_\w+", rule["expr"])}:
            assert prometheus.values(metric), metric
