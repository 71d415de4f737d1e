import gzip
import shutil

import pytest
import torch

from book.measure.data_sets import DataSets
from book.project import Project
from helpers.images import load_images
from shared.read_mnist import read_mnist
from support import NOWHERE, ROOT

SAMPLE = ROOT / "snippets" / "sample"
IMAGES = "mnist/t10k-images-idx3-ubyte.gz"
GOOD = (SAMPLE / IMAGES).read_bytes()


@pytest.mark.parametrize("dataset", ["mnist", "fashion-mnist"])
def test_it_reads_what_the_experiments_read(dataset):
    for part, split in zip(["train", "t10k"], load_images(dataset, "cpu"), strict=True):
        torch.testing.assert_close(read_mnist(part, dataset), list(split), rtol=0, atol=0)


@pytest.mark.parametrize("variable", ["XDG_CACHE_HOME", "LOCALAPPDATA"])
def test_it_finds_what_book_data_downloaded_beside_the_cache(tmp_path, monkeypatch, variable):
    for name in ("BOOK_DATA", "BOOK_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, str(tmp_path))
    assert Project(ROOT).cache == tmp_path / "framework-book/cache"
    assert DataSets(Project(ROOT)).folder == tmp_path / "framework-book/data"
    shutil.copytree(SAMPLE / "mnist", tmp_path / "framework-book/data/mnist")
    assert len(read_mnist("t10k")[1]) == 1000


def test_it_downloads_once(mirror, monkeypatch):
    assert read_mnist("t10k")[1][:3].tolist() == [7, 2, 1]
    monkeypatch.setenv("BOOK_MIRROR", NOWHERE)
    assert read_mnist("t10k")[0].shape == (1000, 784)
    with pytest.raises(SystemExit, match=r"^This needs .*train-images.*refused.*\.$"):
        read_mnist("train")


@pytest.mark.parametrize(
    "content",
    [b"", b"<!DOCTYPE html>", GOOD[:9000], gzip.compress(gzip.decompress(GOOD)[:9000])],
    ids=["empty", "web page", "cut gzip", "cut content"],
)
def test_a_bad_download_is_named_and_not_kept(mirror, tmp_path, content):
    (mirror / IMAGES).write_bytes(content)
    with pytest.raises(SystemExit, match=r"^This needs .*t10k-images.*\.$"):
        read_mnist("t10k")
    assert not (tmp_path / "data").exists()
