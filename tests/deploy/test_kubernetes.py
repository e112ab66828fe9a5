import argparse
import base64
import os
import re
from importlib.metadata import version
from unittest import mock

import kubernetes_validate
import pytest
import yaml

from graphtalk.errors import InputError
from graphtalk_service import command
from tests.deploy.tools import output, tool
from tests.support import ROOT


def render(folder):
    return list(yaml.safe_load_all(output(tool("kubectl"), "kustomize", folder)))


def only(resources, kind):
    (found,) = [resource for resource in resources if resource["kind"] == kind]
    return found


def pod(resources):
    return only(resources, "Deployment")["spec"]["template"]["spec"]


def settings(resources):
    """What the server makes of the pod's environment."""
    secrets = {name: base64.b64decode(value).decode() for name, value in only(resources, "Secret")["data"].items()}
    parser = argparse.ArgumentParser()
    command.configure(parser)
    with mock.patch.dict(os.environ, only(resources, "ConfigMap")["data"] | secrets, clear=True):
        return command.read_settings(parser.parse_args([]))


@pytest.fixture(scope="module", params=["base", "gpu"])
def flavour(request):
    return request.param


@pytest.fixture(scope="module")
def resources(flavour):
    return render(ROOT / "k8s" / flavour)


@pytest.mark.parametrize("kubernetes", ["1.30", "1.37"])
def test_every_built_in_resource_meets_the_strict_schema(resources, kubernetes):
    for resource in resources:
        if resource["kind"] != "ServiceMonitor":
            kubernetes_validate.validate(resource, kubernetes, strict=True)


def test_every_selector_finds_its_target(resources):
    labels = [
        resource["spec"]["template"]["metadata"]["labels"]
        for resource in resources
        if "template" in resource.get("spec", {})
    ]
    for resource in resources:
        if selector := resource.get("spec", {}).get("selector") or resource.get("spec", {}).get("podSelector"):
            assert selector.get("matchLabels", selector) in labels, resource["kind"]
    monitored = only(resources, "ServiceMonitor")["spec"]["selector"]["matchLabels"]
    assert monitored in [resource["metadata"].get("labels") for resource in resources if resource["kind"] == "Service"]


def test_no_server_starts_until_it_is_given_a_key(resources):
    with pytest.raises(InputError, match="GRAPHTALK_API_KEY is blank"):
        settings(resources)


def test_kubernetes_does_not_set_the_variable_of_the_port_flag(resources):
    assert pod(resources)["enableServiceLinks"] is False


def test_only_the_gpu_overlay_asks_for_a_gpu(resources, flavour):
    (container,) = pod(resources)["containers"]
    assert container["image"] == f"graphtalk:{version('graphtalk')}" + "-cuda" * (flavour == "gpu")
    assert ("nvidia.com/gpu" in container["resources"]["limits"]) == (flavour == "gpu")


def test_the_gpu_overlay_runs_and_rolls_on_one_gpu():
    resources = render(ROOT / "k8s/gpu")
    autoscaler = only(resources, "HorizontalPodAutoscaler")["spec"]
    surge = only(resources, "Deployment")["spec"]["strategy"]["rollingUpdate"]["maxSurge"]
    assert (autoscaler["minReplicas"], autoscaler["maxReplicas"], surge) == (1, 1, 0)


def test_the_documented_overlay_gives_the_key_to_the_server_and_its_monitor(tmp_path, flavour):
    (overlay,) = re.findall(r"```yaml\n(# k8s/.*?)```", (ROOT / "docs/operations.md").read_text(), re.DOTALL)
    (tmp_path / "kustomization.yaml").write_text(
        overlay.replace("../base", os.path.relpath(ROOT / "k8s" / flavour, tmp_path))
    )
    (tmp_path / "secrets.env").write_text("GRAPHTALK_API_KEY=sesame\n")
    resources = render(tmp_path)
    served = settings(resources)
    assert (served.api_key, served.store) == ("sesame", "redis://graphtalk-redis:6379")
    assert served.device == {"base": "cpu", "gpu": "cuda"}[flavour]
    secret = only(resources, "Secret")["metadata"]["name"]
    assert {"secretRef": {"name": secret}} in pod(resources)["containers"][0]["envFrom"]
    assert only(resources, "ServiceMonitor")["spec"]["endpoints"][0]["authorization"]["credentials"]["name"] == secret
