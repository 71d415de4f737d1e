import gzip
import hashlib
import shutil
import socket
from functools import partial

import pytest

from book.cli import main
from helpers import datasets
from helpers.datasets import IDX_FILES, DataError, read_dataset
from helpers.device import Skip
from helpers.images import load_images
from support import NOWHERE, ROOT

SAMPLE = ROOT / "snippets" / "sample"
IMAGES, LABELS, _, TEST_LABELS = IDX_FILES


def plain(file, dataset="mnist"):
    return gzip.decompress((SAMPLE / dataset / f"{file}.gz").read_bytes())


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("BOOK_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def mirror(mirror, monkeypatch):
    """The sample's checksums stand in for those of the full data."""
    for name in datasets.SHA256:
        sums = [hashlib.sha256(plain(file, name)).hexdigest() for file in IDX_FILES]
        monkeypatch.setitem(datasets.SHA256, name, sums)
    return mirror


@pytest.mark.parametrize(
    ("layout", "zipped"),
    [
        ("mnist/{dashed}", False),
        ("mnist/{dashed}", True),
        ("mnist/{dashed}.gz", False),
        ("mnist/{dotted}", False),
        ("mnist/{dotted}.bin", True),
        ("MNIST/raw/{dashed}.gz", True),
        ("mnist/{dashed}/{dotted}", False),
    ],
)
def test_files_load_as_people_have_them(data, layout, zipped):
    for file in IDX_FILES:
        path = data / layout.format(dashed=file, dotted=file.replace("-idx", ".idx"))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(plain(file), 1) if zipped else plain(file))
    train, test = load_images("mnist", "cpu")
    assert (train.images.shape, test.images.shape) == ((5000, 784), (1000, 784))
    assert (train.labels[:3].tolist(), test.labels[:3].tolist()) == ([5, 0, 4], [7, 2, 1])
    assert (train.images.min(), train.images.max()) == (0, 1)


BAD_FILES = {
    "truncated or damaged gzip": (IMAGES, lambda: gzip.compress(plain(IMAGES), 1)[:9000]),
    "is truncated": (IMAGES, lambda: plain(IMAGES)[:9000]),
    "inside its header": (IMAGES, lambda: b""),
    "is too long": (LABELS, lambda: plain(LABELS) + b"x"),
    "is a web page": (IMAGES, lambda: b"\n<!DOCTYPE html><title>403</title>"),
    "holds labels": (IMAGES, lambda: plain(LABELS)),
    "holds images": (LABELS, lambda: plain(IMAGES)),
    "1000 labels, as if swapped": (LABELS, lambda: plain(TEST_LABELS)),
    "is not mnist's": (TEST_LABELS, lambda: b"\0\0\x08\x01\0\0\x27\x10" + bytes(10_000)),
}


@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_file_gets_one_sentence_with_its_name_and_the_remedy(data, fault):
    file, content = BAD_FILES[fault]
    shutil.copytree(SAMPLE, data)
    (data / "mnist" / f"{file}.gz").write_bytes(content())
    with pytest.raises(DataError, match=rf"{file}\.gz .*{fault}.*: delete .*\.$") as error:
        read_dataset("mnist")
    assert "\n" not in str(error.value)


def test_book_data_downloads_with_progress(data, mirror, small, capsys):
    small.edit_snippet(
        "helpers/datasets",
        "\nclass DataError",
        f"\nSHA256 = {datasets.SHA256}\nclass DataError",
    )
    assert main(["data"]) == 0
    printed = capsys.readouterr()
    assert "fashion-mnist: 5000 training and 1000 test images" in printed.out
    assert f"{IMAGES}.gz: 0.8 of 0.8 MB" in printed.err
    assert sorted(p.name for p in (data / "mnist").iterdir()) == sorted(
        f"{f}.gz" for f in IDX_FILES
    )


@pytest.mark.parametrize(
    "content", [b"<html>", plain(IMAGES)[:99], plain(IMAGES, "fashion-mnist")], ids=len
)
def test_a_bad_download_is_never_kept(data, mirror, content):
    (mirror / "mnist" / f"{IMAGES}.gz").write_bytes(content)
    with pytest.raises(DataError, match="by hand"):
        read_dataset("mnist")
    assert not list(data.rglob("*"))


def test_a_dead_or_silent_mirror_gives_way_to_the_next(data, mirror, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        good = f"{datasets.os.environ['BOOK_MIRROR']}mnist"
        mirrors = [NOWHERE, f"http://127.0.0.1:{silent.getsockname()[1]}", good]
        monkeypatch.setitem(datasets.MIRRORS, "mnist", mirrors)
        monkeypatch.delenv("BOOK_MIRROR")
        monkeypatch.setattr(datasets, "fetch", partial(datasets.fetch, patience=2))
        assert gzip.decompress(datasets.download("mnist", LABELS).read_bytes()) == plain(LABELS)


def test_offline_an_experiment_is_skipped_with_the_remedy(data):
    with pytest.raises(Skip, match="fetch it by hand and put it in"):
        load_images("mnist", "cpu")
