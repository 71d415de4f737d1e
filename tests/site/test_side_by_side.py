import os
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from book.errors import BookError
from book.site import side_by_side as module
from book.site.side_by_side import side_by_side

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture(autouse=True)
def forking(monkeypatch):
    monkeypatch.setattr(module, "can_fork", lambda: True)  # pytest may have threads


def fail():
    raise BookError("no such page")


def test_results_come_in_order_from_other_processes():
    here, there = side_by_side([os.getpid, os.getpid])
    assert here == os.getpid() != there


@pytest.mark.parametrize(
    ("job", "message"), [(fail, "no such page"), (lambda: os._exit(1), "ended before")]
)
def test_a_failure_over_there_is_raised_here(job, message):
    with pytest.raises(BookError, match=message):
        side_by_side([os.getpid, job])


def test_a_failure_here_ends_the_other_job_and_clears_up_after_it(tmp_path):
    note = tmp_path / "note"

    def linger():
        (tmp_path / "draft").write_text(f"{os.getpid()} {tempfile.mkdtemp()}")
        (tmp_path / "draft").rename(note)
        time.sleep(300)

    def fail_later():
        while not note.exists():
            time.sleep(0.01)
        fail()

    with pytest.raises(BookError):
        side_by_side([fail_later, linger])
    pid, folder = note.read_text().split(" ", 1)
    assert not psutil.pid_exists(int(pid)) and not Path(folder).exists()
