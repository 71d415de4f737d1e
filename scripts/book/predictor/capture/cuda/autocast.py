"""CUDA's autocast, for tensors that C++ takes to be on the CPU. The lists are those of ATen's
autocast_mode.h, and a test holds them to what CUDA's own dispatch does."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from book.predictor.capture import internals
from book.predictor.capture.fake import map_tensors, tensors_in
from book.predictor.capture.internals import Op
from book.predictor.capture.recorder import ACTIVE

LISTS = {
    "narrow": """convolution conv1d conv2d conv3d conv_tbc conv_transpose1d conv_transpose2d
        conv_transpose3d prelu addmm addmv addr matmul einsum mm mv linalg_vecdot linear addbmm
        baddbmm bmm chain_matmul linalg_multi_dot thnn_fused_lstm_cell thnn_fused_gru_cell
        lstm_cell gru_cell rnn_tanh_cell rnn_relu_cell scaled_dot_product_flash_attention
        scaled_dot_product_attention cudnn_convolution cudnn_convolution_transpose""",
    "float32": """acos asin cosh erfinv exp expm1 log log10 log2 log1p reciprocal rsqrt sinh tan
        pow softplus layer_norm native_layer_norm rms_norm group_norm frobenius_norm
        nuclear_norm cosine_similarity poisson_nll_loss cosine_embedding_loss nll_loss
        nll_loss2d hinge_embedding_loss kl_div l1_loss smooth_l1_loss huber_loss mse_loss
        margin_ranking_loss multilabel_margin_loss soft_margin_loss triplet_margin_loss
        multi_margin_loss binary_cross_entropy_with_logits dist pdist cdist renorm logsumexp
        upsample_nearest1d upsample_nearest2d upsample_nearest3d upsample_nearest_exact1d
        upsample_nearest_exact2d upsample_nearest_exact3d upsample_linear1d upsample_bilinear2d
        upsample_bilinear2d_aa upsample_trilinear3d upsample_bicubic2d upsample_bicubic2d_aa""",
    "float32 result": """prod softmax log_softmax cumprod cumsum linalg_vector_norm
        linalg_matrix_norm sum norm""",
    "widest": """addcdiv addcmul atan2 bilinear cross dot vdot grid_sampler index_put tensordot
        scatter_add""",
    "refused": "binary_cross_entropy",
}
POLICIES = {
    op: policy
    for policy, names in LISTS.items()
    for name in names.split()
    for op in internals.overloads(name)
    if internals.has_kernel(op, "AutocastCUDA")
}
# A weight is narrowed once, and its copy lives until the outermost `autocast` block ends.
NARROWED: dict[int, tuple[Tensor, Tensor]] = {}


def is_eligible(tensor: Tensor) -> bool:
    if not tensor.is_floating_point() or tensor.dtype == torch.float64:
        return False
    entry = not internals.is_transformed(tensor) and ACTIVE.get().ledger.find(tensor)
    return not (entry and entry.on_host and not tensor.dim())


def cast(dtype: torch.dtype, tensor: Tensor) -> Tensor:
    if tensor.dtype == dtype or not is_eligible(tensor):
        return tensor
    is_weight = tensor.dtype == torch.float32 and tensor.requires_grad and tensor.is_leaf
    if (
        not (is_weight and torch.is_autocast_cache_enabled())
        or torch.is_inference_mode_enabled()
    ):
        return tensor.to(dtype)
    if id(tensor) not in NARROWED:
        with torch.enable_grad():  # a later call in the block may need its gradient
            NARROWED[id(tensor)] = tensor, tensor.to(dtype)
    return NARROWED[id(tensor)][1]


def autocast(op: Op, run: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    policy = POLICIES.get(op)
    if not (policy and torch.is_autocast_enabled("cuda")) or ACTIVE.get().on_host:
        return run(*args, **kwargs)
    dtype = torch.get_autocast_dtype("cuda")
    if policy == "refused":
        raise RuntimeError(
            "binary_cross_entropy and BCELoss raise under autocast on CUDA: leave out the "
            "sigmoid, and use binary_cross_entropy_with_logits or BCEWithLogitsLoss"
        )
    if policy == "float32 result":
        named = internals.by_name(op, args, kwargs)
        if is_eligible(args[0]) and named.get("dtype") is None:
            named["dtype"], args = torch.float32, args[:1]
            kwargs = {name: value for name, value in named.items() if name != "self"}
            run = run if internals.name_of(op) != "norm" else norm_with_dtype
    else:
        is_wide = any(t.dtype == torch.float32 for t in tensors_in(args) if is_eligible(t))
        if policy == "float32" or (policy == "widest" and is_wide):
            dtype = torch.float32
        args, kwargs = map_tensors(partial(cast, dtype), (args, kwargs))
    torch.set_autocast_enabled("cuda", False)  # for the operations that this one calls
    try:
        return run(*args, **kwargs)
    finally:
        torch.set_autocast_enabled("cuda", True)


def norm_with_dtype(x: Tensor, p: Any, dtype: Any, dim: Any = (), keepdim: bool = False) -> Any:
    return internals.aten.norm.ScalarOpt_dim_dtype(x, p, dim, keepdim, dtype=dtype)
