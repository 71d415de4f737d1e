"""Memory that the CPU's kernels take for themselves, which no shape of a result shows."""

from math import prod
from typing import Any

import torch
from torch import Tensor

from book.predictor.capture.costs import size_of
from book.predictor.capture.fake import tensors_in
from book.predictor.capture.internals import convolution_backend

NEED_CONTIGUOUS = ("native_layer_norm", "softmax", "log_softmax", "safe_softmax")


def scratch_bytes(name: str, args: Any, result: Any) -> int:
    """The most that the kernel holds at once, beyond its arguments and results."""
    if name == "convolution":
        x, weight, y = args[0].nbytes, args[1].nbytes, result.nbytes
        if convolution_backend(*args) != "Mkldnn":
            return unfolded_bytes(args[0], args[1], result, args[3], args[6])
        return max(x + weight, y) * args[0].is_contiguous()  # copies in oneDNN's own layout
    if name == "convolution_backward":
        y, x, weight = (tensor.nbytes for tensor in args[:3])
        if convolution_backend(args[1], args[2], None, *args[4:10]) != "Mkldnn":
            return unfolded_bytes(args[1], args[2], args[0], args[4], args[7])
        is_strided = max(args[4]) > 1 and args[9] == 1 and args[10][0]
        return max(x + y + weight, 2 * x * is_strided) * args[1].is_contiguous()
    if name == "native_batch_norm_backward":
        return args[1].nbytes
    if name.startswith("mkldnn_rnn_layer"):  # the gates of every time step, and the weights
        gates = args[0].nbytes // args[0].shape[-1] * len(args[1])
        return gates + (args[1].nbytes + args[2].nbytes) * (2 if "backward" in name else 1)
    if name.split("_backward")[0] in NEED_CONTIGUOUS:
        return sum(t.nbytes for t in tensors_in(args) if not t.is_contiguous())
    if name in ("mm", "addmm"):  # BLAS cannot read an expanded matrix
        return sum(t.nbytes for t in args[-2:] if size_of(t) < t.nbytes)
    return 0


def unfolded_bytes(
    x: Tensor, weight: Tensor, y: Tensor, stride: list[int], transposed: bool
) -> int:
    """Without oneDNN, each output's patch of the input is first written out as a column."""
    if transposed:  # the other way round, and one example at a time
        return x.element_size() * prod(x.shape[2:]) * prod(weight.shape[1:])
    is_pointwise = set(weight.shape[2:]) == set(stride) == {1}
    return 0 if is_pointwise else y.nbytes // y.shape[1] * prod(weight.shape[1:])


def lstm_workspace(x: Tensor, hidden: int) -> Tensor:
    """What oneDNN's LSTM keeps for the backward pass. The meta kernel says that it is empty."""
    steps, batch, width = x.shape

    def padded(row: int) -> int:
        row += -row % 16
        return row + 16 * (row % 256 == 0)

    gates = steps * (padded(4 * hidden) + padded(hidden))
    states = 2 * (steps + 1) * (3 * padded(max(width, hidden)) + 2 * hidden)
    size = batch * (gates + states) * x.element_size()
    return torch.empty(size, dtype=torch.uint8, device="meta")
