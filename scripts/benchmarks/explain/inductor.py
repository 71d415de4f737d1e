"""The kernels that `passes.fuse` predicts, against those that Inductor schedules on the CPU."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor, nn
from torch._functorch import config as autograd_config
from torch._inductor import config
from torch._inductor.utils import get_code

from book.explain import explain
from book.predictor.passes.fuse import POINTWISE, REDUCING, as_compiled
from book.predictor.trace import LOSS

CPU = {"device": "cpu", "flops": 1e11, "bandwidth": 1e10}


class Kernels(NamedTuple):
    number: int
    bytes: int


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


class First(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return self[0](inputs_embeds=x, use_cache=False)[0]


def mlp() -> tuple[nn.Module, Tensor]:
    blocks = (
        Residual(nn.LayerNorm(128), nn.Linear(128, 512), nn.GELU(), nn.Linear(512, 128))
        for _ in range(3)
    )
    return nn.Sequential(*blocks), torch.randn(1024, 128)


def convolutional() -> tuple[nn.Module, Tensor]:
    def layers() -> list[nn.Module]:
        return [nn.Conv2d(32, 32, 3, padding=1, bias=False), nn.BatchNorm2d(32), nn.ReLU()]

    model = nn.Sequential(*(Residual(*layers(), *layers()) for _ in range(2)))
    x = torch.randn(8, 32, 32, 32).to(memory_format=torch.channels_last)
    return model.to(memory_format=torch.channels_last), x  # type: ignore[call-overload]


def llama() -> tuple[nn.Module, Tensor]:
    sizes = {"hidden_size": 128, "intermediate_size": 384, "num_attention_heads": 4}
    model = transformers.LlamaModel(
        transformers.LlamaConfig(vocab_size=8, num_hidden_layers=2, **sizes)
    )
    return First(model), torch.randn(8, 128, 128)


NETWORKS: dict[str, Callable[[], tuple[nn.Module, Tensor]]] = {
    "MLP": mlp,
    "ResNet": convolutional,
    "Llama": llama,
}


def scheduled(model: nn.Module, x: Tensor, training: bool) -> Kernels:
    """Inductor's own loops after fusing, and its own count of their bytes. No C++ is built."""
    sizes: list[int] = []

    def note(nodes: list[Any]) -> list[Any]:
        loops = (n for n in nodes if not n.is_extern() and "Nop" not in type(n).__name__)
        sizes.extend(node.get_read_write_buffers_sizes() for node in loops)
        return nodes

    def step() -> None:
        with torch.set_grad_enabled(training):
            torch.compile(model)(x)

    with (
        config.patch(_post_fusion_custom_pass=note, fx_graph_cache=False),
        autograd_config.patch(
            force_non_lazy_backward_lowering=True, enable_autograd_cache=False
        ),
    ):
        get_code(step)
    return Kernels(len(sizes), sum(sizes))


def predicted(model: nn.Module, x: Tensor, training: bool) -> tuple[Kernels, Kernels]:
    """Without the products: eager, and fused."""
    eager = explain(
        model, x, (lambda y: y.square().sum()) if training else None, machine=CPU
    ).trace
    kinds = POINTWISE | REDUCING | {"fused"}
    sizes = (
        [
            op.cost.bytes
            for op in trace.operations
            if op.cost.kind in kinds and op.module != LOSS
        ]
        for trace in (eager, as_compiled(eager))
    )
    before, after = (Kernels(len(each), sum(each)) for each in sizes)
    return before, after


def record_of() -> Iterator[dict[str, Any]]:
    for name, make in NETWORKS.items():
        for training in (False, True):
            model, x = make()
            eager, fused = predicted(model.train(training), x, training)
            counts = {"eager": eager, "fused": fused, "inductor": scheduled(model, x, training)}
            yield {"network": name, "training": training} | counts
