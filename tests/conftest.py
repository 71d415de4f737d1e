import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from filelock import FileLock

from book.cli import main
from book.project import REFERENCE_MACHINE
from book.records.published import PublishedRecords
from book.results.gathering import draw_results
from small_book import SmallBook
from support import INDEX, NOWHERE, PROJECT, ROOT, book

pytest_plugins = ["browser_fixtures"]


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One folder for all the processes of a parallel run."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session", autouse=True)
def offline(shared_folder):
    """No test downloads, or touches the user's own cache and data."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BOOK_MIRROR", NOWHERE)
        patch.setenv("BOOK_DATA", str(ROOT / "snippets" / "sample"))
        patch.setenv("BOOK_CACHE", str(shared_folder / "cache"))
        patch.setenv("OMP_NUM_THREADS", "1")  # tests run side by side
        patch.setenv("ORT_DISABLE_TELEMETRY", "1")
        patch.delenv("BOOK_REPO", raising=False)
        yield


@pytest.fixture(scope="session")
def site(shared_folder, offline):
    """The whole book, built once from the reference records, as it is published."""
    if built := os.environ.get("BOOK_TEST_SITE"):
        return Path(built)
    out = shared_folder / "site"
    with FileLock(shared_folder / "site.lock"):
        if not out.exists():
            done = book("build", "--machine", "cpu-2core", "--out", out, BOOK_REPO="owner/book")
            assert done.returncode == 0, done.stdout
    return out


@pytest.fixture
def small(tmp_path, monkeypatch):
    made = SmallBook(tmp_path / "sách của tôi")
    monkeypatch.chdir(made.root)
    monkeypatch.setenv("BOOK_CACHE", str(tmp_path / "bộ nhớ đệm"))
    return made


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Serves a copy of the sample, and names an empty folder for the data."""
    folder = shutil.copytree(ROOT / "snippets" / "sample", tmp_path / "mirror")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("BOOK_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("BOOK_DATA", str(tmp_path / "data"))
        yield folder
        server.shutdown()


@pytest.fixture
def run(capsys):
    """Run `book` in this process, check its exit status, and return what it printed."""

    def run_book(*arguments, status=0):
        code = main([str(argument) for argument in arguments])
        printed = "".join(capsys.readouterr())
        assert code == status, printed
        return printed

    return run_book


@pytest.fixture(scope="session")
def results_of(offline):
    """Every machine's published results for those snippets, without building the site."""
    records = PublishedRecords(PROJECT).read_all([INDEX[name] for name in INDEX.ids])

    def drawn(*names):
        snippets = [INDEX[name] for name in names or INDEX.ids]
        return draw_results(PROJECT, snippets, REFERENCE_MACHINE, records).check()

    return drawn


@pytest.fixture(scope="session")
def results(site, results_of):  # the site's build has drawn them
    return results_of()
