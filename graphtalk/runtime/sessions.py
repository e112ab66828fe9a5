"""Runs ONNX graphs on the CPU or on a GPU. No other file knows about ONNX Runtime or its providers."""

import contextlib
import ctypes
import io
import os
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphtalk.errors import BundleError, DeviceError, InputError
from graphtalk.runtime.bundle import Bundle

# The official builds send telemetry unless this is set before they are loaded.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime as ort

CUDA = "CUDAExecutionProvider"
# ONNX Runtime keeps arithmetic on shapes on the host by design. These operators are where the time goes.
HEAVY_OPERATORS = frozenset({"MatMul", "FusedMatMul", "Gemm", "FusedGemm", "GRU", "LSTM", "Softmax", "LogSoftmax"})
SMALLEST_BUCKET = 8
INT8 = ".int8.onnx"
# A serialised graph with one step of a one-unit GRU. ONNX Runtime does not miss cuDNN until a kernel calls it.
_PROBE = (
    b'\x08\x08:\x97\x01\nA\n\x01x\n\x01w\n\x01w\x12\x01y"\x03GRU*\x12\n\x0bhidden'
    b"_size\x18\x01\xa0\x01\x02*\x1a\n\x13linear_before_reset\x18"
    b"\x01\xa0\x01\x02\x12\x03gpuZ\x17\n\x01x\x12\x12\n\x10\x08\x01\x12\x0c\n\x02\x08\x01\n\x02\x08\x01\n\x02\x08\x01"
    b"Z\x17\n\x01w\x12\x12\n\x10\x08\x01\x12\x0c\n\x02\x08\x01\n\x02\x08\x03\n\x02\x08\x01b\x1b\n\x01y\x12\x16\n\x14"
    b"\x08\x01\x12\x10\n\x02\x08\x01\n\x02\x08\x01\n\x02\x08\x01\n\x02\x08\x01B\x04\n\x00\x10\x11"
)
_PROBE_FEEDS = {"x": np.ones((1, 1, 1), np.float32), "w": np.ones((1, 3, 1), np.float32)}
# A serialised product of an unsigned and a signed 2 × 2 matrix of bytes.
_INT8_PROBE = (
    b'\x08\x08:^\n\x18\n\x01a\n\x01b\x12\x01y"\rMatMulInteger'
    b"\x12\x03cpuZ\x13\n\x01a\x12\x0e\n\x0c\x08\x02\x12\x08\n\x02\x08\x02\n\x02\x08\x02Z\x13\n\x01"
    b"b\x12\x0e\n\x0c\x08\x03\x12\x08\n\x02\x08\x02\n\x02\x08\x02b\x13\n\x01y\x12\x0e\n\x0c\x08\x06\x12\x08"
    b"\n\x02\x08\x02\n\x02\x08\x02B\x04\n\x00\x10\x11"
)
_INSTALL_CUDA = "docs/operations.md says how to install CUDA and cuDNN; on x86-64 it is pip install '.[cuda]'"

Value = Any
"""A NumPy array, or a tensor that lives on the device and can only be fed to a graph."""


@dataclass(frozen=True)
class Device:
    name: str
    """Either cpu or cuda."""
    reason: str = "requested"
    """Why it was chosen, for the start-up log."""
    rehearsal: bool = False
    """Bind and bucket as on a GPU, so that a machine without one can test that code."""

    @property
    def binds(self) -> bool:
        return self.name != "cpu" or self.rehearsal

    def bucket(self, size: int) -> int:
        """The size to pad an axis to. A GPU plans each new shape afresh, so it is given only powers of two."""
        return max(SMALLEST_BUCKET, 1 << (size - 1).bit_length()) if self.binds else size

    def open(self, model: bytes, options: Any) -> Any:
        """A session on this device's provider."""
        # TF32 keeps ten bits of mantissa, so the GPU's answers would drift from the CPU's.
        providers = [(CUDA, {"use_tf32": "0"})] if self.name == "cuda" else ["CPUExecutionProvider"]
        session = ort.InferenceSession(model, options, providers=providers, enable_fallback=False)
        if self.name == "cuda":
            _check_placement(session)
        return session


def choose_device(request: str = "auto", bundles: Iterable[Bundle] = ()) -> Device:
    """`request` is "cpu", "cuda", or "auto" for CUDA where it works and can take every graph of `bundles`."""
    if request not in ("auto", "cpu", "cuda"):
        raise InputError(f'There is no device "{request}". Choose auto, cpu or cuda.')
    if request == "cpu":
        return Device("cpu")
    obstacle = _driver_obstacle() or _graph_obstacle(bundles)
    if obstacle is None:
        return Device("cuda", "requested" if request == "cuda" else "a usable GPU was found")
    if request == "cuda":
        raise DeviceError(f"CUDA cannot be used: {obstacle}. Mend that, or pass --device cpu.")
    return Device("cpu", obstacle)


class Graph:
    """One ONNX model, ready to run."""

    def __init__(self, model: bytes, device: Device, weights: Mapping[str, NDArray[Any]] | None = None) -> None:
        """`weights` are those that the graph names and does not hold."""
        self.device = device
        try:
            options = _session_options(device)
            values = {name: ort.OrtValue.ortvalue_from_numpy(array) for name, array in (weights or {}).items()}
            if values:
                options.add_session_config_entry("session.x64quantprecision", str(int(_int8_saturates())))
                options.add_external_initializers(list(values), list(values.values()))
            self._session = device.open(model, options)
        except DeviceError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no narrower base class
            if device.name == "cpu":
                raise BundleError(f"An ONNX graph failed to load on cpu: {error}. Export it again.") from error
            Graph(model, Device("cpu"), weights)  # the graph is to blame only if it fails there too
            raise DeviceError(f"A graph that loads on the CPU failed on CUDA: {error} ({_INSTALL_CUDA})") from error
        self.inputs: list[str] = [node.name for node in self._session.get_inputs()]
        self.outputs: list[str] = [node.name for node in self._session.get_outputs()]
        self._binds = device.binds

    def run(
        self, feeds: Mapping[str, Value], outputs: Sequence[str] | None = None, keep: Collection[str] = ()
    ) -> dict[str, Value]:
        """Compute `outputs`, or all of them. Those in `keep` stay on the device; the rest are arrays.

        Feeds that the graph does not take are ignored, since export drops the inputs that a model never reads.
        """
        names = outputs or self.outputs
        taken = {name: feeds[name] for name in self.inputs}
        if self._binds:
            return self._run_bound(taken, names, keep)
        return dict(zip(names, self._session.run(names, taken), strict=True))

    def put(self, array: NDArray[Any]) -> Value:
        """Move an array that many runs will read to the device. Do not change it afterwards."""
        if not self._binds:
            return array
        return ort.OrtValue.ortvalue_from_numpy(array.copy(order="C"), self.device.name)

    def _run_bound(self, feeds: Mapping[str, Value], names: Sequence[str], keep: Collection[str]) -> dict[str, Value]:
        # A binding that is used twice writes over its earlier outputs, which the caller may still hold.
        binding = self._session.io_binding()
        for name, value in feeds.items():
            if isinstance(value, ort.OrtValue):
                binding.bind_ortvalue_input(name, value)
            else:
                binding.bind_cpu_input(name, value if value.flags.c_contiguous else value.copy(order="C"))
        for name in names:
            binding.bind_output(name, self.device.name if name in keep else "cpu")
        self._session.run_with_iobinding(binding)
        values = zip(names, binding.get_outputs(), strict=True)
        return {name: value if name in keep else value.numpy() for name, value in values}


def network_files(name: str) -> tuple[str, str, str]:
    """The weights, the graph that computes in 32 bits, and the CPU's graph, which multiplies in 8."""
    return f"{name}.npz", f"{name}.onnx", f"{name}{INT8}"


def open_network(bundle: Bundle, name: str, device: Device) -> Graph:
    """The graph that suits the device. Format 1 has one for all devices, which holds its own weights."""
    weights, in_floats, in_integers = network_files(name)
    if weights not in bundle.manifest.files:
        return Graph(bundle.read(in_floats), device)
    return Graph(bundle.read(in_floats if device.binds else in_integers), device, bundle.read_arrays(weights))


def _session_options(device: Device) -> Any:
    options = ort.SessionOptions()
    # The default pool is sized for the host, not the container, and these graphs are too small to share out.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # A memory plan is kept for every shape ever seen, which grows without end when lengths vary.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    if device.name != "cpu":
        options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    return options


@cache
def _int8_saturates() -> bool:
    """x86 without VNNI adds 8-bit products in 16 bits. ONNX Runtime's remedy halves the speed even where there is."""
    feeds = {"a": np.full((2, 2), 255, np.uint8), "b": np.full((2, 2), 127, np.int8)}
    return bool((Graph(_INT8_PROBE, Device("cpu")).run(feeds)["y"] != 2 * 255 * 127).any())


def _check_placement(session: Any) -> None:
    """ONNX Runtime falls back to the CPU without a word, for a whole session or for single nodes."""
    if CUDA not in session.get_providers():
        raise DeviceError("ONNX Runtime could not start its CUDA provider")
    if stranded := sorted(HEAVY_OPERATORS & operators_off(CUDA, session)):
        raise DeviceError(
            f"ONNX Runtime placed {', '.join(stranded)} on the CPU instead of the GPU. "
            "Export the model again, or pass --device cpu."
        )


def operators_off(provider: str, session: Any) -> set[str]:
    """The kinds of node that `session` runs on any other provider."""
    parts = session.get_provider_graph_assignment_info()
    return {node.op_type for part in parts if part.ep_name != provider for node in part.get_nodes()}


def _driver_obstacle() -> str | None:
    """Why there is no GPU to try, if there is none. The GPU wheel lists its provider even with no GPU."""
    if CUDA not in ort.get_available_providers():
        return "this ONNX Runtime has no CUDA provider (onnxruntime-gpu has)"
    # Asking the driver first spares a CPU-only machine from loading hundreds of megabytes of kernels.
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "no NVIDIA driver is installed"
    if status := driver.cuInit(0):
        return f"the NVIDIA driver finds no usable GPU (CUDA error {status})"
    with contextlib.redirect_stdout(io.StringIO()):
        ort.preload_dlls()
    return None


def _graph_obstacle(bundles: Iterable[Bundle]) -> str | None:
    """Why the GPU cannot run the probe, or load one of the bundles' graphs."""
    gpu = Device("cuda")
    try:
        Graph(_PROBE, gpu).run(_PROBE_FEEDS)
    except Exception as error:
        return f"{error.__cause__ or error} ({_INSTALL_CUDA})"
    for bundle in bundles:
        for name in (name for name in bundle.manifest.files if name.endswith(".onnx") and not name.endswith(INT8)):
            try:
                open_network(bundle, name.removesuffix(".onnx"), gpu)
            except DeviceError as error:
                return f"{name} of {bundle.manifest.name}: {str(error).rstrip('.')}"
    return None
