"""The modules that a script calls, with the names that they have in their models."""

from collections import Counter
from weakref import WeakKeyDictionary, ref

from torch import nn
from torch.nn.modules.module import register_module_module_registration_hook


class Models:
    def __init__(self) -> None:
        self.roots: WeakKeyDictionary[nn.Module, str] = WeakKeyDictionary()
        self.counts: Counter[str] = Counter()
        self.names: dict[int, str] = {}
        self.classes: dict[str, str] = {}
        self.known: dict[int, ref[nn.Module]] = {}  # an id may be used again
        self.parents: dict[int, ref[nn.Module]] = {}
        # Lightning calls a model's layers, and never the model.
        register_module_module_registration_hook(self.note_parent)

    def note_parent(self, parent: nn.Module, _: str, child: nn.Module) -> None:
        self.parents[id(child)] = ref(parent)

    def root_of(self, module: nn.Module) -> nn.Module:
        for _ in range(100):
            parent = self.parents.get(id(module), lambda: None)()
            if parent is None or not any(child is module for child in parent.children()):
                break
            module = parent
        return module

    def name_of(self, module: nn.Module) -> str:
        if self.known.get(id(module), lambda: None)() is not module:
            root = self.root_of(module)
            kind = type(getattr(root, "_orig_mod", root)).__name__
            if root not in self.roots:
                self.counts[kind] += 1
                self.roots[root] = f"{kind}_{self.counts[kind]}".removesuffix("_1")
            for name, each in root.named_modules(prefix=self.roots[root]):
                name = name.replace("._orig_mod", "")
                self.names[id(each)], self.known[id(each)] = name, ref(each)
                self.classes[name] = type(each).__name__
        return self.names[id(module)]

    def with_weights(self) -> list[nn.Module]:
        """A part may have been called while the model around it was being built."""
        roots = [root for root in self.roots if self.root_of(root) is root]
        return [root for root in roots if next(root.parameters(), None) is not None]
