"""The arithmetic and the memory traffic of one operation, from the shapes that it was given."""

from math import log2, prod
from typing import Any

import torch
from torch import Tensor

from book.predictor.capture.fake import tensors_in
from book.predictor.capture.internals import Op, schema_of
from book.predictor.routing import idle_experts
from book.predictor.trace import Cost

# Kind, FLOP for each element of the largest tensor, and the operations. One FLOP is one
# addition, multiplication, comparison or call of a function such as exp.
PER_ELEMENT = [
    ("fill", 0, "zeros ones full zero fill arange linspace eye scalar_tensor"),
    ("copy", 0, "copy to_copy clone cat stack repeat roll flip tril triu constant_pad_nd"),
    ("copy", 0, "reflection_pad1d reflection_pad2d replication_pad1d replication_pad2d"),
    ("copy", 0, "slice_backward select_backward as_strided_backward unfold_backward"),
    ("copy", 0, "pixel_shuffle pixel_unshuffle im2col col2im upsample_nearest1d"),
    ("copy", 0, "upsample_nearest2d upsample_nearest3d pack_padded_sequence"),
    ("lookup", 0, "embedding index index_select gather repeat_interleave nll_loss_forward"),
    ("copy", 0, "reflection_pad3d replication_pad3d upsample_nearest_exact2d diag_embed"),
    ("copy", 0, "slice_scatter select_scatter diagonal_backward channel_shuffle"),
    ("lookup", 0, "nll_loss2d_forward embedding_bag embedding_bag_forward_only take"),
    ("lookup", 0, "masked_select"),
    ("scatter", 1, "index_put index_put_impl index_add index_copy scatter scatter_add"),
    ("scatter", 1, "masked_scatter embedding_dense_backward nll_loss_backward"),
    ("scatter", 1, "nll_loss2d_backward embedding_bag_backward embedding_bag_dense_backward"),
    ("scatter", 1, "scatter_reduce index_reduce index_fill put bincount"),
    ("elementwise", 1, "masked_fill where floor_divide hardtanh leaky_relu prelu_kernel abs"),
    ("elementwise", 3, "native_dropout hardswish hardsigmoid mse_loss smooth_l1_loss"),
    ("elementwise", 3, "huber_loss addcmul addcdiv lerp"),
    ("elementwise", 8, "upsample_linear1d upsample_bilinear2d grid_sampler_2d"),
    ("elementwise", 32, "upsample_trilinear3d upsample_bicubic2d upsample_bicubic2d_aa"),
    ("elementwise", 8, "upsample_bilinear2d_aa thnn_fused_lstm_cell thnn_fused_gru_cell"),
    ("elementwise", 2, "amp_foreach_non_finite_check_and_unscale amp_update_scale isin"),
    ("elementwise", 4, "fused_sgd"),
    ("elementwise", 14, "fused_adam fused_adamw"),
    ("elementwise", 14, "bitsandbytes::optimizer_update_8bit_blockwise"),
    ("elementwise", 14, "bitsandbytes::optimizer_update_32bit"),
    ("function", 1, "exp expm1 log log1p log2 tanh sigmoid erf sin cos"),
    ("function", 2, "gelu silu mish elu softplus glu log_sigmoid_forward log_sigmoid polar"),
    ("function", 4, "binary_cross_entropy binary_cross_entropy_with_logits"),
    ("random", 1, "bernoulli rand randn randint randperm normal uniform exponential"),
    ("reduction", 1, "sum mean prod max min amax amin argmax argmin all any cumsum nonzero"),
    ("reduction", 3, "var std var_mean norm linalg_vector_norm logsumexp topk histc"),
    ("reduction", 1, "cumprod cummax aminmax count_nonzero nansum searchsorted bucketize"),
    ("reduction", 10, "sort median unique2 unique_consecutive multinomial ctc_loss"),
    ("softmax", 5, "softmax log_softmax safe_softmax"),
    ("layer_norm", 7, "native_layer_norm native_group_norm weight_norm_interface"),
    ("layer_norm", 4, "fused_rms_norm"),
    ("batch_norm", 7, "native_batch_norm native_batch_norm_legit"),
    ("pool", 1, "max_pool2d_with_indices max_pool3d_with_indices adaptive_max_pool2d"),
    ("pool", 1, "avg_pool2d avg_pool3d adaptive_avg_pool2d adaptive_avg_pool3d"),
]
RULES = {name: (kind, flops) for kind, flops, names in PER_ELEMENT for name in names.split()}
VIEW = Cost("view")


def size_of(tensor: Tensor) -> int:
    """In bytes. An expanded tensor is smaller than its shape."""
    if 0 not in (strides := tensor.stride()) or not tensor.numel():
        return tensor.numel() * tensor.itemsize
    return (
        prod(n for n, step in zip(tensor.shape, strides, strict=True) if step) * tensor.itemsize
    )


def cost_of(op: Op, args: Any, kwargs: dict[str, Any], result: Any) -> Cost:
    schema = schema_of(op)
    if schema.is_view:
        return VIEW
    name = schema.name.rstrip("_").removeprefix("new_").removesuffix("_like")
    if name in ("empty", "empty_strided"):
        return VIEW
    read = tensors_in((*args, *kwargs.values()))
    in_place = tensors_in(schema.written(args, kwargs))
    written = in_place or tensors_in(result)
    if not written and not read:
        return VIEW
    dtype = str((read or written)[0].dtype).removeprefix("torch.")
    is_gradient = "backward" in name
    if product := product_of(name, args, written):
        kind, flops, skipped = product
        moved = sum(map(size_of, read + written))
        if "grouped_mm" in name:
            idle = idle_experts(args[0].shape, args[1].shape)
            moved -= size_of(args[1]) // args[1].shape[0] * idle
        flops *= 4 if "complex" in dtype else 1
        tf32 = dtype == "float32" and allows_tf32(kind)
        return Cost(kind, flops, moved, dtype, is_gradient, skipped=skipped, allows_tf32=tf32)

    kind, per_element = rule_for(op, name, args)
    elements = max(tensor.numel() for tensor in read + written)
    is_list = "foreach_" in name or name.startswith(("fused_adam", "fused_sgd"))
    if is_list:
        elements = sum(tensor.numel() for tensor in tensors_in(args[0]))
    if name in ("embedding_bag", "embedding_bag_forward_only"):  # it adds up every row named
        elements = args[1].numel() * args[0].shape[1]
        moved = elements * args[0].itemsize + sum(map(size_of, read[1:] + written[:1]))
        return Cost(kind, elements, moved, dtype)
    if is_list and name.startswith("fused_"):  # it says that it writes the gradients too
        written = tensors_in((args[0], args[2:]))
    elif kind in ("fill", "random"):
        read = []
    elif name == "copy":
        read = read[1:]
    elif name.startswith("nll_loss"):  # one entry of each row
        read = [t for t in read if t.numel() < elements]
    elif kind == "lookup":  # only the rows that are asked for
        read = read[1:] + written
    elif kind == "scatter" and in_place:  # only the places that are named
        read, written, elements = read[1:], read[-1:], read[-1].numel()
    shapes = {(t.shape, t.stride()) for t in read + written if t.dim()}
    is_strided = kind in ("elementwise", "copy") and len(shapes) > 1 and not is_list
    moved = sum(map(size_of, {id(t): t for t in read}.values())) + sum(map(size_of, written))
    calls = len(args[0]) if is_list else 1
    return Cost(
        kind, per_element * elements, moved, dtype, is_gradient, is_strided, calls=calls
    )


def allows_tf32(kind: str) -> bool:
    backends: Any = torch.backends
    setting = {"convolution": backends.cudnn.conv, "recurrent": backends.cudnn.rnn}
    return setting.get(kind, backends.cuda.matmul).fp32_precision == "tf32"


def rule_for(op: Op, name: str, args: Any) -> tuple[str, int]:
    forward = name.removeprefix("foreach_").split("_backward")[0]
    if name in ("tanh_backward", "sigmoid_backward"):  # they reuse the forward result
        return "elementwise", 3
    if name == "pow" and not (isinstance(args[1], float | int) and args[1] in (2, 3, 0.5, -1)):
        return "function", 4
    if name.startswith("fft_"):  # 5 n log n for complex numbers, and half of that for real
        points = prod(args[0].shape[dim] for dim in args[1])
        return "reduction", round((5 if name == "fft_c2c" else 2.5) * log2(max(2, points)))
    if name == "linalg_solve_triangular":  # linear attention does it for each chunk
        return "solve", args[0].shape[-1]
    if rule := RULES.get(name) or RULES.get(forward):
        return rule
    is_pointwise = torch.Tag.pointwise in op.tags or name.startswith("foreach_")
    return ("elementwise", 1) if is_pointwise else ("unknown", 0)


def product_of(name: str, args: Any, results: list[Tensor]) -> tuple[str, int, float] | None:
    """Kind, FLOP and skipped share of an operation that is made of matrix products."""
    if name in (
        "mm",
        "addmm",
        "mv",
        "addmv",
        "dot",
        "vdot",
        "bmm",
        "baddbmm",
        "int_mm",
        "scaled_mm",
    ):
        left = args[1] if "add" in name else args[0]
        kind = "batched" if "bmm" in name else "product"
        return kind, 2 * results[0].numel() * left.shape[-1], 0
    if name == "euclidean_dist":
        return "product", 2 * results[0].numel() * args[0].shape[-1], 0
    if name == "addbmm":
        return "batched", 2 * args[1].numel() * args[2].shape[-1], 0
    if "grouped_mm" in name:  # the groups share out the rows, so each row meets one expert
        return "batched", 2 * args[0].numel() * args[1].shape[-1], 0
    if name == "convolution":
        return convolution(args[0], args[1], results[0], transposed=args[6], passes=1)
    if name == "convolution_backward":  # once for the input's gradient, once for the weight's
        return convolution(args[1], args[2], args[0], args[7], passes=sum(args[10][:2]))
    if name.startswith("scaled_dot_product"):
        return attention(args, is_gradient="backward" in name)
    if name.startswith("mkldnn_rnn_layer"):
        tokens, weights = prod(args[0].shape[:2]), args[1].numel() + args[2].numel()
        return "recurrent", 2 * tokens * weights * (2 if "backward" in name else 1), 0
    return None


def convolution(
    x: Tensor, weight: Tensor, y: Tensor, transposed: bool, passes: int
) -> tuple[str, int, float]:
    kind = "depthwise" if weight.shape[1] == 1 and x.shape[1] > 1 else "convolution"
    return kind, passes * 2 * (x if transposed else y).numel() * prod(weight.shape[1:]), 0


def attention(args: Any, is_gradient: bool) -> tuple[str, int, float]:
    """Two products forward. Backward there are five, since the scores are computed again."""
    q, k, v = args[1:4] if is_gradient else args[:3]
    widths = 3 * q.shape[-1] + 2 * v.shape[-1] if is_gradient else q.shape[-1] + v.shape[-1]
    flags = [i for i, argument in enumerate(args) if isinstance(argument, float)]
    is_causal = bool(flags) and any(a is True for a in args[flags[0] :])  # follows the dropout
    return "attention", 2 * prod(q.shape[:-1]) * k.shape[-2] * widths, 0.5 * is_causal
