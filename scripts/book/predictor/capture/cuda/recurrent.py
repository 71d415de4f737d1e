"""cuDNN runs all the steps and layers of an LSTM, a GRU or a plain RNN in one call."""

from math import prod
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from book.predictor.capture.costs import allows_tf32
from book.predictor.capture.cuda.autocast import cast
from book.predictor.capture.fake import tensors_in
from book.predictor.capture.internals import private_op
from book.predictor.capture.kernel import kernel
from book.predictor.capture.recorder import DTYPES
from book.predictor.trace import Cost


def record(name: str, flops: int, reads: list[Tensor], writes: list[Tensor]) -> None:
    dtype, moved = DTYPES[reads[0].dtype], sum(t.nbytes for t in reads + writes)
    tf32 = dtype == "float32" and allows_tf32("recurrent")
    cost = Cost("recurrent", flops, moved, dtype, "backward" in name, allows_tf32=tf32)
    kernel(name, cost, reads, writes)


class Recurrent(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: int, width: int, keeps: bool, *given: Tensor) -> Any:
        x, hidden, weights = given[0], given[1 : 1 + states], given[1 + states :]
        tokens, layers, size = prod(x.shape[:-1]), len(hidden[0]), hidden[-1].shape[-1]
        results = [x.new_empty(*x.shape[:-1], width), *(h.new_empty(h.shape) for h in hidden)]
        # For each token and layer: the gates, the output and one more state.
        reserve = x.new_empty(tokens * (len(weights[0]) + 2 * size) * layers * keeps)
        context.workspace = tokens * len(weights[0])
        context.flops = 2 * tokens * sum(w.numel() for w in weights if w.dim() == 2)
        context.save_for_backward(reserve, results[0], *given)
        writes = [*results, reserve, x.new_empty(context.workspace)]
        record("cudnn_rnn", context.flops, list(given), writes)
        return tuple(results)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        given, wanted = context.saved_tensors[2:], context.needs_input_grad[3:]
        made = [t.new_empty(t.shape) if w else None for t, w in zip(given, wanted, strict=True)]
        writes = [*tensors_in(made), given[0].new_empty(context.workspace)]
        record(
            "cudnn_rnn_backward",
            2 * context.flops,
            [*gradients, *context.saved_tensors],
            writes,
        )
        return None, None, None, *made


def layers(x: Tensor, *arguments: Any) -> Any:
    """For a padded batch, or for a packed one, whose sizes come before the states."""
    is_packed = len(arguments) == 8 and isinstance(arguments[2], list)
    hidden, weights, _, _, _, _, is_bidirectional, *batch_first = arguments[is_packed:]
    hidden = tensors_in(hidden)
    is_turned = batch_first == [True]
    given = [(x.transpose(0, 1) if is_turned else x).contiguous(), *hidden, *weights]
    if torch.is_autocast_enabled("cuda"):
        given = [cast(torch.get_autocast_dtype("cuda"), tensor) for tensor in given]
    keeps = torch.is_grad_enabled() and any(tensor.requires_grad for tensor in given)
    width = hidden[0].shape[-1] * (1 + is_bidirectional)
    y, *states = Recurrent.apply(len(hidden), width, keeps, *given)
    return y.transpose(0, 1) if is_turned else y, *states


def lstm_cell(x: Tensor, hidden: Any, w_ih: Tensor, w_hh: Tensor, *biases: Any) -> Any:
    gates = F.linear(x, w_ih), F.linear(hidden[0], w_hh)
    return private_op("thnn_fused_lstm_cell")(*gates, hidden[1], *biases)[:2]


def gru_cell(x: Tensor, hidden: Tensor, w_ih: Tensor, w_hh: Tensor, *biases: Any) -> Any:
    gates = F.linear(x, w_ih), F.linear(hidden, w_hh)
    return private_op("thnn_fused_gru_cell")(*gates, hidden, *biases)[0]
