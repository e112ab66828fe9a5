"""The outside programs that check the deployment files."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT, program

_HINTS = {
    "docker-compose": "Docker Compose 2.24 or newer, as from conda-forge's docker-compose",
    "hadolint": "make install, on Linux",
    "kubectl": "kubectl 1.27 or newer, as from conda-forge's kubernetes-client",
    "prometheus": "apt-get install prometheus",
    "promtool": "apt-get install prometheus",
}


def tool(name):
    return shutil.which(name, path=Path(sys.executable).parent) or program(name, _HINTS[name])


def compose():
    docker = shutil.which("docker")
    if docker and subprocess.run([docker, "compose", "version"], capture_output=True).returncode == 0:
        return [docker, "compose"]
    return [tool("docker-compose")]


def own_environment():
    """Without the developer's settings, or a path into the checkout."""
    unwanted = ("GRAPHTALK_", "REDIS_URL", "PYTHONPATH", "VIRTUAL_ENV")
    return {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}


def output(*command, cwd=ROOT, env=None):
    done = subprocess.run(command, cwd=cwd, env=own_environment() | (env or {}), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
