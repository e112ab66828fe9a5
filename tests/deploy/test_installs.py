"""Installs graphtalk outside the checkout, with no torch. The Dockerfile's own commands are run without Docker."""

import contextlib
import json
import platform
import re
import shutil
import sys
import tomllib
from importlib.metadata import requires
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement

from tests.deploy.tools import output, own_environment, tool
from tests.service.processes import Process, free_port, wait_until
from tests.support import ROOT, program

DOCKERFILE = (ROOT / "docker/Dockerfile").read_text().replace("\\\n", "")
_, BUILD_STAGE, FINAL_STAGE = DOCKERFILE.split("\nFROM ")


def instruction(stage, name):
    (arguments,) = re.findall(rf"^{name} +(?:--\S+ +)*(.*)", stage, re.MULTILINE)
    return arguments


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """The folder that the build stage leaves, made from what .dockerignore lets in."""
    context, prefix = tmp_path_factory.mktemp("context"), tmp_path_factory.mktemp("image")
    for name in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, context / name)
    commands = instruction(BUILD_STAGE, "RUN").replace("/opt/graphtalk", str(prefix))
    path = f"{Path(sys.executable).parent}:{own_environment()['PATH']}"
    # Compiling every dependency ahead of time would take most of a minute. pip reads this variable inverted.
    output("sh", "-c", commands, cwd=context, env={"PATH": path, "PIP_NO_COMPILE": "0"})
    shutil.rmtree(context)
    yield prefix
    shutil.rmtree(prefix)


@contextlib.contextmanager
def container(image, home, **settings):
    """Runs the image's start command with only the image's environment, until its health check passes."""
    variables = instruction(FINAL_STAGE, "ENV").replace("/opt/graphtalk", str(image)).replace("$PATH", "/usr/bin")
    env = dict(pair.split("=") for pair in variables.split())
    env |= {"HOME": str(home), "GRAPHTALK_HOST": "127.0.0.1", "GRAPHTALK_PORT": str(free_port()), **settings}
    server = Process()
    start = json.loads(instruction(FINAL_STAGE, "ENTRYPOINT")) + json.loads(instruction(FINAL_STAGE, "CMD"))
    server.launch(start, home / "log", env)
    with (
        server,
        httpx.Client(base_url=f"http://127.0.0.1:{env['GRAPHTALK_PORT']}", trust_env=False, timeout=60) as http,
    ):

        def answers():
            assert server.process.poll() is None, (home / "log").read_text()
            with contextlib.suppress(httpx.ConnectError):
                return http.get("/readyz").is_success

        wait_until(answers, "the server to start")
        output(*json.loads(instruction(FINAL_STAGE, "HEALTHCHECK").removeprefix("CMD ")), cwd=home, env=env)
        yield http
        server.process.terminate()
        assert server.process.wait(60) == 0


def check_serving(http):
    answer = http.post(
        "/sessions/a/turn", json={"text": "I want a cheap restaurant in the centre that serves thai food"}
    )
    assert answer.raise_for_status().json()["lookups"][0]["where"]["pricerange"] == "cheap"
    assert http.get("/").is_success


def test_hadolint_finds_nothing():
    assert output(tool("hadolint"), "--failure-threshold", "style", "docker/Dockerfile") == ""


def test_the_image_does_not_run_as_root():
    assert int(instruction(FINAL_STAGE, "USER")) > 0


def test_the_image_has_no_torch_and_one_onnx_runtime(image):
    installed = [package["name"] for package in json.loads(output(image / "bin/pip", "list", "--format", "json"))]
    assert "torch" not in installed
    assert sum(name.startswith("onnx") for name in installed) == 1


def test_the_image_has_every_shipped_model_whole(image, tmp_path):
    script = (
        "from graphtalk.runtime.bundle import Bundle, shipped_models; import tokenizers\n"
        "print(*(Bundle.open(name).manifest.name for name in shipped_models()))"
    )
    assert output(image / "bin/python", "-c", script, cwd=tmp_path).split() == ["desk", "dstc2", "town", "town-sim"]


def test_the_image_looks_for_the_driver_where_gke_mounts_it():
    assert "/usr/local/nvidia/lib64" in re.search(r"LD_LIBRARY_PATH=(\S+)", FINAL_STAGE)[1].split(":")


def test_every_library_of_the_cuda_extra_is_pinned():
    if platform.machine() != "x86_64" or sys.platform != "linux":
        pytest.skip("The GPU build of ONNX Runtime is not installed here.")
    wanted = [found for found in map(Requirement, requires("onnxruntime-gpu")) if found.name.startswith("nvidia-")]
    pins = dict(re.findall(r"^(\S+)==(\S+)", (ROOT / "constraints-cuda.txt").read_text(), re.MULTILINE))
    assert wanted and all(pins[library.name] in library.specifier for library in wanted)
    assert "--constraint constraints-cuda.txt" in BUILD_STAGE


@pytest.mark.parametrize(
    ("system", "machine", "build"),
    [
        ("linux", "x86_64", "onnxruntime-gpu"),
        ("linux", "aarch64", "onnxruntime"),
        ("darwin", "arm64", "onnxruntime"),
        ("darwin", "x86_64", "onnxruntime"),
        ("win32", "AMD64", "onnxruntime-gpu"),
        ("win32", "ARM64", "onnxruntime"),
    ],
)
def test_each_platform_gets_one_build_of_onnx_runtime_even_with_the_cuda_extra(system, machine, build):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = map(Requirement, project["dependencies"] + project["optional-dependencies"]["cuda"])
    here = {"sys_platform": system, "platform_machine": machine}
    assert {found.name for found in wanted if "onnxruntime" in found.name and found.marker.evaluate(here)} == {build}


def test_the_wheel_serves_as_the_image_starts_it(image, tmp_path):
    with container(image, tmp_path) as http:
        check_serving(http)


def test_an_install_from_a_git_url_serves(image, tmp_path):
    program("git", "apt-get install git")
    if not (ROOT / ".git").exists():
        pytest.skip("This is not a git checkout.")
    site = tmp_path / "site"
    output(image / "bin/pip", "install", "--no-deps", "--target", site, f"git+{ROOT.as_uri()}", cwd=tmp_path)
    # It shadows the wheel's copy, and shares its dependencies.
    where = "import graphtalk_service as package; print(package.__file__)"
    assert output(image / "bin/python", "-c", where, cwd=tmp_path, env={"PYTHONPATH": str(site)}).startswith(str(site))
    with container(image, tmp_path, PYTHONPATH=str(site)) as http:
        check_serving(http)
