import os
import re

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from graphtalk.errors import BundleError, DeviceError, InputError
from graphtalk.runtime import sessions
from graphtalk.runtime.bundle import Manifest, write_bundle
from graphtalk.runtime.sessions import Device, Graph, choose_device

FOUND = choose_device("auto")
needs_gpu = pytest.mark.skipif(FOUND.name != "cuda", reason=FOUND.reason)
needs_no_gpu = pytest.mark.skipif(FOUND.name == "cuda", reason="this machine has a GPU")
WEIGHTS = np.random.default_rng(0).normal(size=(5, 5)).astype(np.float32)


def recurrence():
    """next = tanh(state @ WEIGHTS + context), and its square."""
    nodes = [
        helper.make_node("MatMul", ["state", "weights"], ["mixed"]),
        helper.make_node("Add", ["mixed", "context"], ["sum"]),
        helper.make_node("Tanh", ["sum"], ["next"]),
        helper.make_node("Mul", ["next", "next"], ["square"]),
    ]
    values = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", 5])
        for name in ("state", "context", "next", "square")
    ]
    graph = helper.make_graph(nodes, "step", values[:2], values[2:], [numpy_helper.from_array(WEIGHTS, "weights")])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8).SerializeToString()


@pytest.fixture(
    params=[
        pytest.param(Device("cpu"), id="cpu"),
        pytest.param(Device("cpu", rehearsal=True), id="rehearsal"),
        pytest.param(Device("cuda"), id="cuda", marks=needs_gpu),
    ]
)
def graph(request):
    return Graph(recurrence(), request.param)


def test_a_kept_state_is_fed_back_and_earlier_outputs_stay_intact(graph):
    context = np.linspace(-1, 1, 15, dtype=np.float32).reshape(5, 3).T
    expected = np.zeros((3, 5), np.float32)
    feeds = {"state": expected, "context": graph.put(context), "unread": context}
    steps = []
    for _ in range(4):
        outputs = graph.run(feeds, keep=["next"])
        assert isinstance(outputs["next"], np.ndarray) != graph.device.binds
        feeds["state"] = outputs["next"]
        steps.append(outputs["square"])
    for square in steps:
        expected = np.tanh(expected @ WEIGHTS + context)
        np.testing.assert_allclose(square, expected**2, atol=1e-4)


def test_only_the_outputs_asked_for_come_back_from_strided_feeds(graph):
    strided = np.arange(20, dtype=np.float32).reshape(2, 10)[:, ::2] / 20
    outputs = graph.run({"state": 0 * strided, "context": strided}, ["next"])
    assert list(outputs) == ["next"]
    np.testing.assert_allclose(outputs["next"], np.tanh(strided), atol=1e-5)


def test_only_a_gpu_rounds_sizes_up():
    sizes = [1, 8, 9, 33, 64]
    assert [Device("cpu").bucket(size) for size in sizes] == sizes
    assert [Device("cuda").bucket(size) for size in sizes] == [8, 8, 16, 64, 64]


def test_a_damaged_graph_and_an_unknown_device_are_refused():
    with pytest.raises(BundleError, match="failed to load on cpu"):
        Graph(b"not a graph", Device("cpu"))
    with pytest.raises(InputError, match="auto, cpu or cuda"):
        choose_device("tpu")


def test_the_probe_for_a_gpu_is_a_valid_graph():
    state = Graph(sessions._PROBE, Device("cpu")).run(sessions._PROBE_FEEDS)["y"]
    assert state.item() == pytest.approx((1 - 1 / (1 + np.exp(-1))) * np.tanh(1), abs=1e-5)


@pytest.fixture
def gpu_without(monkeypatch):
    """The CPU provider stands in for a GPU that fails on one operator, as a graph loads or as it runs."""

    def install(operator, stage):
        def fail(*_):
            raise RuntimeError("libcudnn.so.9: cannot open shared object file")

        def open_session(model, options, providers, **_):
            session = real(model, options, providers=["CPUExecutionProvider"])
            if providers[0][0] == sessions.CUDA and operator.encode() in model:
                session.run_with_iobinding = fail if stage == "run" else fail()
            return session

        real = sessions.ort.InferenceSession
        monkeypatch.setattr(sessions.ort, "InferenceSession", open_session)
        monkeypatch.setattr(sessions, "_driver_obstacle", lambda: None)
        monkeypatch.setattr(sessions, "_check_placement", lambda session: None)

    return install


def bundle_of(folder, graph):
    return write_bundle(folder, Manifest(kind="assistant", name="toy", credit="", training={}), {"step.onnx": graph})


@pytest.mark.parametrize(
    ("operator", "stage", "cause"),
    [("GRU", "load", "libcudnn"), ("GRU", "run", "libcudnn"), ("Tanh", "load", "step.onnx of toy: .*libcudnn")],
)
def test_a_gpu_that_cannot_take_the_model_is_passed_over_or_blamed(gpu_without, tmp_path, operator, stage, cause):
    gpu_without(operator, stage)
    bundles = [bundle_of(tmp_path, recurrence())]
    device = choose_device("auto", bundles)
    assert device.name == "cpu" and re.search(cause, device.reason)
    with pytest.raises(DeviceError, match=cause):
        choose_device("cuda", bundles)


def test_a_gpu_is_chosen_if_it_lacks_nothing_that_the_model_uses_and_not_blamed_for_damage(gpu_without, tmp_path):
    gpu_without("LSTM", "load")
    assert choose_device("auto", [bundle_of(tmp_path, recurrence())]).name == "cuda"
    with pytest.raises(BundleError, match="Export it again"):
        choose_device("auto", [bundle_of(tmp_path, b"not a graph")])


def test_placement_is_read_from_the_session():
    session = Device("cpu").open(recurrence(), sessions._session_options(Device("cuda")))
    assert sessions.operators_off("CPUExecutionProvider", session) == set()
    assert sessions.operators_off(sessions.CUDA, session) & sessions.HEAVY_OPERATORS


def test_telemetry_is_off():
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@needs_no_gpu
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_without_a_gpu_auto_says_why_and_cuda_never_falls_back():
    with pytest.raises(DeviceError, match="--device cpu") as refusal:
        choose_device("cuda")
    assert FOUND.reason in str(refusal.value)
    with pytest.raises(DeviceError, match=r"(?i)cuda"):
        Graph(recurrence(), Device("cuda"))


@needs_gpu
def test_a_kept_value_lives_on_the_gpu():
    zeros = np.zeros((1, 5), np.float32)
    outputs = Graph(recurrence(), choose_device("cuda")).run({"state": zeros, "context": zeros}, keep=["next"])
    assert outputs["next"].device_name() == "cuda"
