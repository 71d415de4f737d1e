"""Find, download and check MNIST and Fashion-MNIST."""

import hashlib
import http.client
import os
import sys
import time
import urllib.request
from pathlib import Path

import numpy as np

from helpers.folders import user_folder
from helpers.idx import parse_idx, unzipped

MIRRORS = {
    "mnist": [
        "https://ossci-datasets.s3.amazonaws.com/mnist",
        "https://storage.googleapis.com/cvdf-datasets/mnist",
    ],
    "fashion-mnist": [
        "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion",
    ],
}
IDX_FILES = [
    "train-images-idx3-ubyte",
    "train-labels-idx1-ubyte",
    "t10k-images-idx3-ubyte",
    "t10k-labels-idx1-ubyte",
]
# Of the decompressed content, in the order above: mirrors compress the same bytes differently.
SHA256 = {
    "mnist": [
        "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
        "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
        "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
        "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
    ],
    "fashion-mnist": [
        "c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888",
        "bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9",
        "5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b",
        "0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34",
    ],
}
IMAGES_READ: dict[str, int] = {}  # so that a record can say whether it used the full data


class DataError(Exception):
    """One sentence that names the file and the remedy."""


class DownloadError(DataError):
    """No mirror delivered the file."""


def data_folder() -> Path:
    return user_folder("data")


def find_file(root: Path, dataset: str, file: str) -> Path | None:
    """Also finds MNIST/raw/train-images.idx3-ubyte and the like."""
    for folder in sorted(root.glob("*")):
        if folder.name.lower().replace("-", "").replace("_", "") == dataset.replace("-", ""):
            for path in sorted(folder.rglob("*")):
                if (
                    path.name.lower().replace(".idx", "-idx").startswith(file[:-6])
                    and path.is_file()
                ):
                    return path
    return None


def fetch(url: str, patience: float = 15, limit: float = 600) -> bytes:
    """Gives up after `patience` seconds of silence, or `limit` seconds in all."""
    content, deadline = bytearray(), time.monotonic() + limit
    with urllib.request.urlopen(url, timeout=patience) as response:
        size = int(response.headers.get("Content-Length") or 0)
        while chunk := response.read1(1 << 18):
            content += chunk
            if time.monotonic() > deadline or len(content) > 1e8:
                raise TimeoutError("the download does not end")
            if len(content) == size or len(content) >> 20 > (len(content) - len(chunk)) >> 20:
                total = f" of {size / 1e6:.1f}" if size else ""
                print(f"\r{url}: {len(content) / 1e6:.1f}{total} MB", end="", file=sys.stderr)
    print(file=sys.stderr)
    return bytes(content)


def download(dataset: str, file: str) -> Path:
    path = data_folder() / dataset / f"{file}.gz"
    mirror = os.environ.get("BOOK_MIRROR", "").rstrip("/")
    failures = []
    for base in [f"{mirror}/{dataset}"] if mirror else MIRRORS[dataset]:
        try:
            content = fetch(f"{base}/{file}.gz")
            plain = unzipped(content)
            parse_idx(plain, 3 if "images" in file else 1)
            if hashlib.sha256(plain).hexdigest() != SHA256[dataset][IDX_FILES.index(file)]:
                raise ValueError("has the wrong SHA-256")
        except (OSError, ValueError, http.client.HTTPException) as error:
            failures.append(f"{base}/{file}.gz: {error}")
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{os.getpid()}.partial")
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        return path
    raise DownloadError(
        f"Could not download {file}.gz ({'; '.join(failures)}): "
        f"fetch it by hand and put it in {path.parent}."
    )


def read_checked(path: Path, dataset: str, file: str) -> np.ndarray:
    try:
        content = unzipped(path.read_bytes())
        array = parse_idx(content, 3 if "images" in file else 1)
        if len(array) == 0 or array.shape[1:] not in [(), (28, 28)]:
            raise ValueError(f"has the shape {array.shape}, which no part of {dataset} has")
        expected = SHA256[dataset][IDX_FILES.index(file)]
        # A subset has no known checksum; a file of a full size must be the right one.
        if len(array) in (60_000, 10_000) and hashlib.sha256(content).hexdigest() != expected:
            raise ValueError(
                f"is not {dataset}'s {file} (damaged, or swapped with another file)"
            )
    except ValueError as fault:
        raise DataError(
            f"{path} {fault}: delete it and download it again (`book data`)."
        ) from None
    return array


def dataset_files(dataset: str) -> list[Path]:
    """The four files, downloaded if need be. A build names its sample, and never downloads."""
    found = [find_file(data_folder(), dataset, file) for file in IDX_FILES]
    if not all(found) and (sample := os.environ.get("BOOK_SAMPLE")):
        found = [find_file(Path(sample), dataset, file) for file in IDX_FILES]
    return [
        path or download(dataset, file) for path, file in zip(found, IDX_FILES, strict=True)
    ]


def note_data_set(dataset: str, images: int) -> None:
    IMAGES_READ[dataset] = images


def read_dataset(dataset: str) -> list[np.ndarray]:
    """Training images, training labels, test images and test labels, as uint8 arrays."""
    paths = dataset_files(dataset)
    arrays = [
        read_checked(path, dataset, file) for path, file in zip(paths, IDX_FILES, strict=True)
    ]
    for first in (0, 2):
        images, labels = arrays[first : first + 2]
        if len(images) != len(labels):
            raise DataError(
                f"{paths[first]} has {len(images)} images but {paths[first + 1]} has "
                f"{len(labels)} labels, as if swapped: delete both and run `book data`."
            )
    note_data_set(dataset, len(arrays[0]))
    return arrays
