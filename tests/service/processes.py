"""Real `graphtalk serve` and redis-server processes, on free loopback ports."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
import uuid

import httpx
import redis

from tests.support import program

PATIENCE = 90


def wait_until(condition, what):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def new_id():
    return uuid.uuid4().hex


def clean_environment(folder):
    """Nothing of the developer's own store or settings reaches a server under test."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("GRAPHTALK_", "REDIS_URL"))}
    return kept | {"XDG_STATE_HOME": str(folder), "TMPDIR": str(folder), "NO_PROXY": "127.0.0.1"}


class Process:
    """Leads a process group of its own, so that a signal can reach its workers too."""

    def launch(self, command, log, env=None):
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                command, stdout=output, stderr=output, cwd=log.parent, env=env, start_new_session=True
            )

    def kill(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    @contextlib.contextmanager
    def frozen(self):
        os.killpg(self.process.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.killpg(self.process.pid, signal.SIGCONT)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


class Server(Process):
    """Starts at once and is waited for at first use, so that several load side by side."""

    def __init__(self, folder, *flags, env=None):
        self.log = folder / f"server-{new_id()}.log"
        self._http = None
        # A busy test machine must not read as a hung Redis.
        env = clean_environment(folder) | {"GRAPHTALK_PORT": "0", "GRAPHTALK_STORE_TIMEOUT": "5"} | (env or {})
        self.launch([sys.executable, "-m", "graphtalk", "serve", *map(str, flags)], self.log, env)
        self._workers = int(flags[flags.index("--workers") + 1]) if "--workers" in flags else 1

    @property
    def http(self):
        if self._http is None:
            url = wait_until(self._listening, "the server to start")
            # A new connection for each request spreads them over the workers. The header asks for that, since a pool
            # that keeps no idle connection may close one that another thread has just taken.
            limits, closing = httpx.Limits(max_connections=None), {"Connection": "close"}
            self._http = httpx.Client(base_url=url, timeout=PATIENCE, limits=limits, headers=closing, trust_env=False)
            wait_until(self._answers, "the server to answer")
        return self._http

    @property
    def url(self):
        return str(self.http.base_url)

    @property
    def port(self):
        return self.http.base_url.port

    def logged(self):
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1] if line.startswith("{")]

    def turn(self, session, text, key=None, **fields):
        headers = {"Idempotency-Key": key} if key else {}
        return self.http.post(f"/sessions/{session}/turn", json={"text": text, **fields}, headers=headers)

    def say(self, session, text, key=None, **fields):
        response = self.turn(session, text, key, **fields)
        assert response.status_code == 200, response.text
        return response.json()

    def said(self, session):
        """The user's messages, as the session has them."""
        response = self.http.get(f"/sessions/{session}")
        assert response.status_code in (200, 404), response.text
        return [message["content"] for message in response.json().get("messages", [])[::2]]

    def actions(self, session, **filters):
        return self.http.get("/actions", params={"session_id": session, **filters}).json()["actions"]

    def put_csv(self, path, text, **headers):
        headers = {"Content-Type": "text/csv", **headers}
        return self.http.put(path, params={"table": "restaurant"}, content=text, headers=headers)

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        from prometheus_client.parser import text_string_to_metric_families

        families = text_string_to_metric_families(self.http.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())

    def _listening(self):
        assert self.process.poll() is None, self.log.read_text()
        urls = [line["url"] for line in self.logged() if "url" in line]
        return len(urls) >= self._workers and urls[0]

    def _answers(self):
        with contextlib.suppress(httpx.ConnectError):
            return self._http.get("/healthz").is_success


class Redis(Process):
    def __init__(self, folder, *options, sentinel=None):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis(host="127.0.0.1", port=self.port, retry=None, protocol=2)
        self._folder = folder / f"redis-{new_id()}"
        self._folder.mkdir()
        self._command = [program("redis-server", "apt-get install redis-server")]
        if sentinel:
            (self._folder / "sentinel.conf").write_text(sentinel)
            self._command += ["sentinel.conf", "--sentinel"]
        self._command += ["--port", str(self.port), "--bind", "127.0.0.1", *map(str, options)]
        self.start()

    def start(self):
        self.launch(self._command, self._folder / "log")
        wait_until(self._answers, "Redis to start")

    def _answers(self):
        assert self.process.poll() is None, (self._folder / "log").read_text()
        try:
            return self.client.ping()
        except redis.AuthenticationError:
            return True
        except redis.ConnectionError:
            return False


@contextlib.contextmanager
def redis_cluster(folder):
    """Three masters, with a third of the slots each."""
    with contextlib.ExitStack() as stack:
        nodes = []
        for third in range(3):
            bus = free_port()
            options = ("--cluster-enabled", "yes", "--cluster-port", bus, "--appendonly", "yes")
            nodes.append(node := stack.enter_context(Redis(folder, *options)))
            slots = range(16384 * third // 3, 16384 * (third + 1) // 3)
            node.client.execute_command("CLUSTER", "ADDSLOTS", *slots)
            node.client.execute_command("CLUSTER", "SET-CONFIG-EPOCH", third + 1)
            for other in nodes[:-1]:
                other.client.execute_command("CLUSTER", "MEET", "127.0.0.1", node.port, bus)
        for node in nodes:
            wait_until(lambda node=node: node.client.cluster("info")["cluster_state"] == "ok", "the cluster to form")
        yield nodes
