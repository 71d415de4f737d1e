"""Keep a traced step away from the reader's files: what it writes goes to a scratch folder."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from book.predictor.capture.patching import Patches, patched

WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Overlay(threading.local):
    """A path that was written is found in `root` from then on, and any other where it is."""

    def __init__(self, root: Path, own_folders: tuple[Path, ...] = ()) -> None:
        self.root, self.is_busy = root, False
        self.untouched = (str(root), "/dev/", "/proc/", *map(str, own_folders))

    def place(self, path: Any, is_written: bool, is_kept: bool = False) -> Any:
        """`is_kept`: the write starts from what the file holds, as when it appends."""
        if self.is_busy or not isinstance(path, str | bytes | os.PathLike):
            return path
        real = os.path.abspath(os.fsdecode(path))
        if real.startswith(self.untouched):
            return path
        copy = self.root / real.replace(":", "").lstrip(os.sep)
        self.is_busy = True
        try:
            if is_written:
                copy.parent.mkdir(parents=True, exist_ok=True)
                if is_kept and os.path.isfile(real) and not copy.exists():
                    shutil.copyfile(real, copy)
            is_ours = (
                is_written or copy.is_file() or (copy.exists() and not os.path.exists(real))
            )
            return str(copy) if is_ours else path
        finally:
            self.is_busy = False

    def patches(self) -> Patches:
        def open_file(call: Any, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
            is_written = not set(mode).isdisjoint("wxa+")
            return call(self.place(file, is_written, "w" not in mode), mode, *args, **kwargs)

        def open_descriptor(call: Any, path: Any, flags: int, *args: Any, **kwargs: Any) -> Any:
            if kwargs.get("dir_fd") is None:
                path = self.place(path, bool(flags & WRITES), not flags & os.O_TRUNC)
            return call(path, flags, *args, **kwargs)

        def look(call: Any, path: Any = ".", *args: Any, **kwargs: Any) -> Any:
            is_relative = kwargs.get("dir_fd") is not None
            return call(path if is_relative else self.place(path, False), *args, **kwargs)

        def make_folder(call: Any, path: Any, *args: Any, **kwargs: Any) -> None:
            is_new = not (self.is_busy or os.path.exists(path))
            return call(self.place(path, is_new), *args, **kwargs)

        def change(call: Any, path: Any, *args: Any, **kwargs: Any) -> None:
            """Only what the step made itself is removed or changed."""
            if isinstance(path, int):
                return call(path, *args, **kwargs)
            if kwargs.get("dir_fd") is not None:  # inside `rmtree`, which has been let through
                return call(path, *args, **kwargs)
            if os.path.abspath(place := self.place(path, False)).startswith(self.untouched):
                call(place, *args, **kwargs)

        def move(call: Any, source: Any, target: Any, **kwargs: Any) -> None:
            place = self.place(source, False)
            if os.path.abspath(place).startswith(self.untouched):
                call(place, self.place(target, True), **kwargs)
            elif os.path.isfile(source):
                shutil.copyfile(source, target)

        def link(call: Any, source: Any, target: Any, *args: Any, **kwargs: Any) -> None:
            start = os.path.dirname(target) if call.__name__ == "symlink" else ""
            ends = os.path.abspath(os.path.join(start, source)), os.path.abspath(target)
            if all(os.fsdecode(end).startswith(self.untouched) for end in ends):
                call(source, target, *args, **kwargs)
            elif os.path.isfile(ends[0]):  # a copy, or a later write would go through the link
                shutil.copyfile(ends[0], target)

        def save(_: Any, obj: Any, f: Any, *args: Any, **kwargs: Any) -> None:
            """Its tensors have no data, so the file stays empty."""
            if isinstance(f, str | os.PathLike):
                Path(f).write_bytes(b"")

        def each(patch: Any, names: str) -> Patches:
            return dict.fromkeys(names.split(), patch)

        return {
            **each(open_file, "builtins.open io.open"),
            **each(look, "os.stat os.lstat os.listdir os.scandir"),
            **each(change, "os.remove os.unlink os.rmdir os.chmod os.utime os.truncate"),
            **each(change, "shutil.rmtree"),
            **each(move, "os.rename os.replace"),
            **each(link, "os.link os.symlink"),
            "os.open": open_descriptor,
            "os.mkdir": make_folder,
            "torch.save": save,
        }


@contextmanager
def files_kept() -> Iterator[None]:
    with TemporaryDirectory() as scratch, patched(Overlay(Path(scratch)).patches()):
        yield
