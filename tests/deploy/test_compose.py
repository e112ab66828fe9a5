import json
import os
from importlib.metadata import version
from pathlib import Path

from tests.deploy.tools import compose, output
from tests.service.processes import Redis


def configuration(*files, env=None):
    flags = [part for file in files for part in ("-f", file)]
    return json.loads(output(*compose(), "--env-file", os.devnull, *flags, "config", "--format", "json", env=env))


def test_the_stack_is_published_on_loopback_alone_and_mounts_files_that_exist():
    services = configuration("compose.yaml")["services"]
    assert set(services) == {"graphtalk", "redis", "prometheus", "grafana"}
    assert services["graphtalk"]["image"] == f"graphtalk:{version('graphtalk')}"
    assert "ports" not in services["redis"]
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    volumes = [volume for service in services.values() for volume in service.get("volumes", [])]
    assert {Path(volume["source"]).is_file() for volume in volumes if volume["type"] == "bind"} == {True}


def test_the_key_reaches_the_server_and_prometheus():
    stack = configuration("compose.yaml", env={"GRAPHTALK_API_KEY": "sesame"})
    assert stack["services"]["graphtalk"]["environment"]["GRAPHTALK_API_KEY"] == "sesame"
    assert stack["configs"]["api-key"]["content"] == "sesame"


def test_the_gpu_override_builds_with_cuda_and_insists_on_it():
    service = configuration("compose.yaml", "compose.gpu.yaml")["services"]["graphtalk"]
    assert service["build"]["args"] == {"EXTRAS": "[cuda]"}
    assert service["environment"]["GRAPHTALK_DEVICE"] == "cuda"
    assert service["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]


def test_redis_as_configured_keeps_a_write_through_a_kill(tmp_path):
    _, *options = configuration("compose.yaml")["services"]["redis"]["command"]
    with Redis(tmp_path, *options) as redis:
        redis.client.set("turn", "answered")
        redis.kill()
        redis.start()
        assert redis.client.get("turn") == b"answered"
