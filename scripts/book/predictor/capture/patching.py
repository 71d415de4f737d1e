"""Replace functions for one thread, for the length of a block."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, wraps
from pkgutil import resolve_name
from typing import Any

# From a dotted name to a function, which is given the original before the call's arguments;
# or to a class, which all threads see.
Patches = dict[str, Callable[..., Any]]
home_of = cache(resolve_name)


@contextmanager
def patched(patches: Patches, in_all_threads: bool = False) -> Iterator[None]:
    threads = {threading.get_ident()}

    def wrap(original: Any, replacement: Any) -> Any:
        @wraps(original)
        def either(*args: Any, **kwargs: Any) -> Any:
            if threading.get_ident() in threads or (in_all_threads and threads):
                return replacement(original, *args, **kwargs)
            return original(*args, **kwargs)

        return replacement if isinstance(replacement, type) else either

    with ExitStack() as undo:
        undo.callback(threads.clear)  # a module that was imported meanwhile may keep a patch
        for path, replacement in patches.items():
            home, _, name = path.rpartition(".")
            owner = home_of(home)
            if name in vars(owner):
                undo.callback(setattr, owner, name, vars(owner)[name])
            else:  # it is inherited
                undo.callback(delattr, owner, name)
            setattr(owner, name, wrap(getattr(owner, name), replacement))
        yield
