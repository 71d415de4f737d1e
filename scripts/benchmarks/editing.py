"""How long `book serve` takes from a saved edit until a browser has the new page."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

from book.files import read_text, write_file
from book.project import Project

PAGE = "en/chapter/11-training-step"
PATIENCE_SECONDS = 300


def wait_for(url: str, text: str) -> None:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            if text.encode() in opener.open(url, timeout=PATIENCE_SECONDS).read():
                return
        except urllib.error.URLError:
            pass  # not listening yet
        time.sleep(0.05)
    raise TimeoutError(f"{url} never showed '{text}'")


def copy_book(project: Project, copy: Path) -> None:
    for folder in ("docs", "snippets"):
        shutil.copytree(project.root / folder, copy / folder)
    shutil.copy(project.root / "mkdocs.yml", copy)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


def seconds_to_see_edits(project: Project, copy: Path, edits: int = 5) -> list[float]:
    copy_book(project, copy)
    port = free_port()
    url, source = f"http://127.0.0.1:{port}/{PAGE}/", copy / "docs" / f"{PAGE}.md"
    command = [sys.executable, "-m", "book", "serve", "--port", str(port)]
    seconds = []
    with subprocess.Popen(command, cwd=copy, stdout=subprocess.DEVNULL) as server:
        try:
            wait_for(url, "</html>")
            for number in range(edits):
                time.sleep(1)
                write_file(source, f"{read_text(source)}\nThis is edit {number}.\n")
                start = time.perf_counter()
                wait_for(url, f"This is edit {number}.")
                seconds.append(time.perf_counter() - start)
        finally:
            server.terminate()
    return seconds
