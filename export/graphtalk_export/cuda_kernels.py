"""Checks a graph against the kernels that ONNX Runtime documents for its CUDA provider.

A node without one runs on the CPU, with a copy each way. The runtime cannot list its kernels on a machine without CUDA,
so the table follows docs/OperatorKernels.md of microsoft/onnxruntime at commit 008eeb96, for this opset and for the
four types that the models use.
"""

import onnx
from onnx import TensorProto

OPSET = 17

_FLOAT, _INT32, _INT64, _BOOL = TensorProto.FLOAT, TensorProto.INT32, TensorProto.INT64, TensorProto.BOOL
_OPERATORS_BY_TYPES = {
    (_FLOAT,): """ArgMax ArgMin Ceil Conv Cos Einsum Elu Erf Exp Floor GRU Gemm HardSigmoid IsInf IsNaN LSTM
        LayerNormalization LeakyRelu Log LogSoftmax MatMul MaxPool PRelu Reciprocal ReduceLogSum ReduceLogSumExp
        ReduceSumSquare Relu Round Selu Sigmoid Sin Softmax Softplus Softsign Sqrt Tanh""",
    (_BOOL,): "And Not Or Xor",
    (_FLOAT, _BOOL): "Pad",
    (_FLOAT, _INT32): "ReduceL1 ReduceL2 ReduceMean ReduceProd",
    (_FLOAT, _INT64): "Clip",
    (_INT32, _INT64): "OneHot",
    (_FLOAT, _INT64, _BOOL): "GatherND",
    (_FLOAT, _INT32, _INT64): """Abs Add CumSum Div EyeLike Greater GreaterOrEqual Less LessOrEqual Max Min Mod Mul Neg
        Pow Range ReduceMax ReduceMin ReduceSum Sign Sub Tile TopK Where""",
    (_FLOAT, _INT32, _INT64, _BOOL): """Cast Compress Concat ConstantOfShape Equal Expand Flatten Gather GatherElements
        Identity NonZero Reshape ReverseSequence ScatterElements ScatterND Shape Size Slice Split Squeeze Transpose
        Trilu Unsqueeze""",
}
KERNELS = {operator: types for types, operators in _OPERATORS_BY_TYPES.items() for operator in operators.split()}


def without_cuda_kernel(model: onnx.ModelProto) -> list[str]:
    """Describe each kind of node that would leave the GPU. Control flow counts, as the host reads its condition."""
    graph = onnx.shape_inference.infer_shapes(model).graph
    types = {value.name: value.type.tensor_type.elem_type for value in (*graph.input, *graph.value_info, *graph.output)}
    types |= {weight.name: weight.data_type for weight in graph.initializer}
    # What depends on weights alone is folded away on load, and arithmetic on shapes belongs on the host.
    hosted = {"", *(weight.name for weight in graph.initializer)}
    faults = set()
    for node in graph.node:
        if node.op_type in ("Shape", "Size") or hosted.issuperset(node.input):
            hosted.update(node.output)
        elif fault := _fault(node, types):
            faults.add(fault)
    return sorted(faults)


def _fault(node: onnx.NodeProto, types: dict[str, int]) -> str | None:
    if node.domain or node.op_type not in KERNELS:
        return str(node.op_type)
    if node.op_type == "GRU" and not any(a.name == "linear_before_reset" and a.i == 1 for a in node.attribute):
        return "GRU without linear_before_reset"
    operand = types.get(node.input[1 if node.op_type == "Where" else 0])
    if operand and operand not in KERNELS[node.op_type]:
        return f"{node.op_type} on {TensorProto.DataType.Name(operand).lower()}"
    return None
