"""Which layers are quantised, and in what format: by a flag, or by the configuration."""

import re
from dataclasses import dataclass, replace
from typing import Any

from book.errors import BookError, unknown
from book.predictor.passes.quantize import FORMATS, INT8, NF4, Format
from book.predictor.workloads.hugging_face.adapters import is_in_a_block, linear_layers

SKIP_LISTS = "modules_to_not_convert", "llm_int8_skip_modules", "ignore", "ignored_layers"


@dataclass(frozen=True)
class Quantization:
    format: Format
    skipped: tuple[str, ...] = ()

    @property
    def is_bitsandbytes(self) -> bool:
        return self.format.kernel != "direct"

    def modules_of(self, model: Any) -> frozenset[str]:
        """The blocks' linear layers, and fused experts, which bitsandbytes leaves as they are.
        Embeddings, norms and the head stay in 16 bits."""
        names = set(linear_layers(model)) if self.format.name != "mxfp4" else set()
        if not self.is_bitsandbytes:
            names |= {name for name, _ in model.named_modules() if name.endswith(".experts")}
        patterns = [re.escape(name.removeprefix("re:").strip("$^")) for name in self.skipped]
        patterns = [p.replace(r"\.\*", ".*").replace(r"\*", ".*") for p in patterns]
        skipped = re.compile(rf"(^|\.)({'|'.join(patterns)})($|\.)")
        return frozenset(n for n in names if is_in_a_block(n) and not skipped.search(n))


def fused_experts(model: Any) -> bool:
    return any(p.dim() == 3 and ".experts." in name for name, p in model.named_parameters())


def quantization_for(
    wanted: str | None, settings: dict[str, Any], is_compiled: bool
) -> Quantization | None:
    if wanted and settings:
        raise BookError("this configuration is already quantised: leave out --quantize")
    if settings:
        skipped = tuple(name for key in SKIP_LISTS for name in settings.get(key) or ())
        return Quantization(format_in(settings), skipped)
    if wanted and wanted not in FORMATS:
        raise unknown("quantisation", wanted, FORMATS)
    if wanted == "int8" and is_compiled:  # the compiler joins the conversion to the product
        return Quantization(replace(INT8, kernel="direct"))
    return Quantization(FORMATS[wanted]) if wanted else None


def format_in(settings: dict[str, Any]) -> Format:
    method = str(settings.get("quant_method", "bitsandbytes")).lower()
    if method == "bitsandbytes" and settings.get("load_in_8bit"):
        return INT8
    if method == "bitsandbytes":
        bits = NF4.bits if settings.get("bnb_4bit_use_double_quant") else 4 + 32 / 64
        return Format(settings.get("bnb_4bit_quant_type", "fp4"), bits, "unpack")
    if method == "mxfp4":
        return Format(method, 4 + 8 / 32)
    if method in ("fp8", "fbgemm_fp8", "eetq"):
        return Format(method, 8)
    if groups := settings.get("config_groups"):  # compressed-tensors
        settings = next(iter(groups.values()))["weights"]
    bits = settings.get("bits") or settings.get("num_bits") or settings.get("w_bit") or 0
    if not 1 <= bits <= 8:
        raise BookError(f"weights quantised by '{method}' are not modelled")
    group = settings.get("group_size") or -1
    scales = 16 + (0 if settings.get("symmetric") else bits)  # and a zero, as wide as a weight
    return Format(method, bits + (scales / group if group > 0 else 0))
