"""All the Python state that a step can reach: attributes, closures, globals, hooks and caches.

One walk notes what each place holds. For a trace, the places are given those contents with
other tensors put in, and afterwards they get back what they had. So the step sees the model as
it was when `explain` was called, and whatever it stores is gone when it ends.
"""

import gc
import io
import operator
import random
import sys
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, partial
from itertools import chain
from types import CellType, CodeType, FrameType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from book.predictor.capture import internals
from book.predictor.capture.draws import LOOKED_UP_LATE
from book.predictor.capture.frames import owner_of
from book.predictor.capture.settings import CACHED, GENERATORS

UNSET = object()
ATOMS = {type(None), bool, int, float, complex, str, bytes, CodeType, FrameType, object}
CONTAINERS = (OrderedDict, dict, list, set, deque)
# Other threads use their objects while we run, so these are never put back.
LIVE = {"logging", "threading", "asyncio", "concurrent", "multiprocessing", "queue", "socket"}
LIVE |= {"IPython", "ipykernel", "_pytest", "tqdm", "wandb", "tensorboard"}
LARGEST_ARRAY = 2**24  # bytes; a larger one is a data set, and too slow to copy for each trace


class Place(NamedTuple):
    read: Callable[[], list[Any]]
    write: Callable[[list[Any]], object]


def items_of(container: Any, kind: Any) -> Place:
    """Through the built-in's own methods: a subclass may forbid changes, or react to them."""

    def read() -> list[Any]:
        is_mapping = issubclass(kind, dict)
        return list(chain(*kind.items(container)) if is_mapping else kind.__iter__(container))

    def write(items: list[Any]) -> None:
        kind.clear(container)
        if issubclass(kind, dict):
            for key, value in zip(items[::2], items[1::2], strict=True):
                kind.__setitem__(container, key, value)
        else:
            (kind.update if kind is set else kind.extend)(container, items)

    return Place(read, write)


def variables(names: Any, get: Any, put: Any, remove: Any) -> Place:
    def read() -> list[Any]:
        values = []
        for name in names:
            try:
                values.append(get(name))
            except (KeyError, AttributeError, ValueError):
                values.append(UNSET)
        return values

    def write(values: list[Any]) -> None:
        for name, value, now in zip(names, values, read(), strict=True):
            if value is not now:
                remove(name) if value is UNSET else put(name, value)

    return Place(read, write)


def attributes(owner: Any, names: Any) -> Place:
    base: Any = object  # as a frozen dataclass refuses `setattr`
    access = base.__getattribute__, base.__setattr__, base.__delattr__
    return variables(names, *(partial(each, owner) for each in access))


def class_attributes(kind: type) -> Place:
    def write(items: list[Any]) -> None:
        wanted = dict(zip(items[::2], items[1::2], strict=True))
        for name in vars(kind).keys() - wanted.keys():
            delattr(kind, name)
        for name, value in wanted.items():
            if vars(kind).get(name, UNSET) is not value:
                setattr(kind, name, value)

    return Place(lambda: list(chain(*vars(kind).items())), write)


class Hidden:
    """A state that is no Python object of the reader's, so that the walk does not enter it."""

    def __init__(self, state: Any) -> None:
        self.state = state


def hidden_state(read: Callable[[], Any], write: Callable[[Any], object]) -> Place:
    return Place(lambda: [Hidden(read())], lambda held: write(held[0].state))


def names_in(code: CodeType) -> set[str]:
    inner = (names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


@cache
def slots_of(kind: type) -> list[str]:
    declared = [vars(base) for base in kind.__mro__ if "__slots__" in vars(base)]
    return [n for each in declared for n, v in each.items() if type(v) is MemberDescriptorType]


class Snapshot:
    def __init__(self, model: nn.Module) -> None:
        self.places: list[tuple[Place, list[Any]]] = []
        self.empty: list[Any] = []  # most containers, as a module has a dozen tables of hooks
        # The process's generators are not entered, as that would undo a trace's fixed seeds.
        self.seen: dict[int, Any] = {id(each): each for each in GENERATORS}
        self.modules: list[nn.Module] = []
        # Of an installed library, only the files that define the model's layers are followed.
        homes = {type(module).__module__ for module in model.modules()}
        self.homes = {name for name in homes if not name.startswith(("torch.", "book."))}

    def is_followed(self, module: Any) -> bool:
        file = getattr(sys.modules.get(module), "__file__", None)
        is_built_in = str(module).partition(".")[0] in sys.stdlib_module_names
        if not file:  # a notebook, or a file that was run without being imported
            return not is_built_in and not str(module).startswith(("torch.", "pybind"))
        return module in self.homes or owner_of(file) == "reader"

    def walk(self, root: Any) -> list[Tensor]:
        """The tensors that it reaches, and that no earlier walk did."""
        tensors, pending = [], [root]
        while pending:
            thing = pending.pop()
            if type(thing) in ATOMS or type(thing) is Hidden or id(thing) in self.seen:
                continue
            self.seen[id(thing)] = thing
            kind = type(thing)
            if issubclass(kind, Tensor):
                tensors.append(thing)
                pending += [*chain(*internals.hooks_of(thing)), *vars(thing).values()]
            elif kind in CONTAINERS and not thing:
                self.empty.append(thing)
                pending += [vars(thing)] if kind is OrderedDict else []
            elif str(kind.__module__).partition(".")[0] not in LIVE:
                places, others = self.inside(thing, kind)
                pending += reversed(others)
                for place in places:
                    self.places.append((place, contents := place.read()))
                    pending += reversed(contents)
        return tensors

    def inside(self, thing: Any, kind: Any) -> tuple[list[Place], list[Any]]:
        """Its places, and what else it refers to."""
        if kind is FunctionType:
            others = [thing.__closure__, thing.__defaults__, thing.__kwdefaults__, vars(thing)]
            scope = thing.__globals__
            is_readers = owner_of(thing.__code__.co_filename) == "reader" and (
                not str(scope.get("__name__")).startswith("torch.")
            )
            if not (is_readers or scope.get("__name__") in self.homes):
                return [], others
            names = sorted(names_in(thing.__code__))
            reached = [scope.get(name) for name in names]
            modules = [
                m for m in reached if type(m) is ModuleType and self.is_followed(m.__name__)
            ]
            return [
                variables(names, each.__getitem__, each.__setitem__, each.__delitem__)
                for each in (scope, *map(vars, modules))
            ], others
        if issubclass(kind, type):
            is_followed = self.is_followed(thing.__module__)
            return (
                ([class_attributes(thing)], list(thing.__bases__)) if is_followed else ([], [])
            )
        if issubclass(kind, ModuleType | io.IOBase):
            return [], []
        if kind is CellType:
            return [attributes(thing, ["cell_contents"])], []
        if kind is CACHED:
            return [], [thing.__wrapped__]
        if state := self.state_of(thing, kind):
            return [state], []
        if issubclass(kind, nn.Module):
            self.modules.append(thing)
        places = [attributes(thing, slots_of(kind))] if slots_of(kind) else []
        bases = [b for b in CONTAINERS if issubclass(kind, b)]
        places += [items_of(thing, base) for base in bases[:1]]
        if kind in (dict, list, set):
            return places, []
        others = [kind]
        with suppress(AttributeError):
            others.append(object.__getattribute__(thing, "__dict__"))
        return places, (list(thing) if kind is tuple else gc.get_referents(thing)) + others

    def state_of(self, thing: Any, kind: type) -> Place | None:
        if kind is np.ndarray and thing.flags.writeable and thing.nbytes <= LARGEST_ARRAY:
            return hidden_state(thing.copy, partial(np.copyto, thing))
        if kind in (torch.Generator, np.random.RandomState):
            return hidden_state(thing.get_state, thing.set_state)
        if kind is random.Random:
            return hidden_state(thing.getstate, thing.setstate)
        if issubclass(kind, np.random.BitGenerator):
            return hidden_state(lambda: thing.state, partial(setattr, thing, "state"))
        return None

    @contextmanager
    def installed(self, convert: Callable[[Tensor], Tensor]) -> Iterator[None]:
        made: dict[int, Any] = {}

        def replaced(thing: Any) -> Any:
            kind = type(thing)
            if kind in ATOMS or kind in CONTAINERS:
                return thing
            if issubclass(kind, Tensor):
                return convert(thing)
            if issubclass(kind, tuple) and (kind is tuple or hasattr(kind, "_fields")):
                items = list(map(replaced, thing))
                return thing if are_same(items, thing) else tuple.__new__(kind, items)
            if kind is CACHED:
                fresh = lru_cache(**thing.cache_parameters())
                return made.setdefault(id(thing), fresh(thing.__wrapped__))
            if issubclass(kind, io.IOBase) and not thing.closed and thing.writable():
                return io.StringIO() if issubclass(kind, io.TextIOBase) else io.BytesIO()
            return LOOKED_UP_LATE.get(id(thing), thing)

        filled = filter(None, self.empty)  # since the walk
        places = self.places + [(items_of(each, type(each)), []) for each in filled]
        present = [place.read() for place, _ in places]
        try:
            for (place, contents), now in zip(places, present, strict=True):
                if not are_same(wanted := list(map(replaced, contents)), now):
                    place.write(wanted)
            yield
        finally:
            for container in filter(None, self.empty):
                container.clear()
            for (place, _), before in zip(places, present, strict=True):
                if not are_same(place.read(), before):
                    place.write(before)


def are_same(left: Any, right: Any) -> bool:
    return len(left) == len(right) and all(map(operator.is_, left, right))
