"""The world in which traced code runs: tensors have no data, and the target seems real."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import nn

from book.predictor.capture import internals, rules
from book.predictor.capture.calls import Calls
from book.predictor.capture.cuda.autocast import NARROWED
from book.predictor.capture.cuda.runtime import forget_the_card, runtime
from book.predictor.capture.draws import drawing
from book.predictor.capture.frames import owner_of, running
from book.predictor.capture.patching import Patches, patched
from book.predictor.capture.recorder import ACTIVE, Recorder


@contextmanager
def recording(
    recorder: Recorder, name_of: Callable[[nn.Module], str | None], is_script: bool = False
) -> Iterator[None]:
    def call_module(call: Any, module: nn.Module, /, *args: Any, **kwargs: Any) -> Any:
        """Not by hooks, which would keep torch's transformer layers off their fast path."""
        if (name := name_of(module)) is None:
            return call(module, *args, **kwargs)
        recorder.modules.append(name)
        try:
            return call(module, *args, **kwargs)
        finally:
            recorder.modules.pop()

    def call_compiled(call: Any, callback: Any) -> Any:
        """The code runs eagerly, and its operations are marked for the pass that fuses."""
        wrapper = next(f for f in running() if owner_of(f.f_code.co_filename) != "relay")
        if options := getattr(wrapper.f_locals.get("self"), "compiler_config", None):
            recorder.compiled_code = wrapper.f_code
            recorder.cuda_graphs |= bool(options.get("triton.cudagraphs"))
        return call(callback)

    calls = Calls(recorder, is_script)
    patches: Patches = {
        internals.MODULE_CALL: call_module,
        internals.COMPILED_CALL: call_compiled,
        "torch.overrides.has_torch_function": lambda *_: False,  # as the fast path asks
        **drawing(recorder.instead_of),
    }
    rules.install()
    forget_the_card()
    with ExitStack() as stack:
        stack.callback(ACTIVE.reset, ACTIVE.set(recorder))
        stack.callback(NARROWED.clear)
        stack.callback(forget_the_card)
        stack.enter_context(torch.compiler.set_stance("force_eager"))
        stack.enter_context(
            patched(patches | (runtime(calls) if recorder.machine.is_gpu else {}))
        )
        for context in (internals.intercepting(), calls, recorder):
            stack.enter_context(context)
        yield
