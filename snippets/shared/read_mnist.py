"""MNIST for short programs, which do without the book's loader."""

import gzip
import os
import struct
from urllib.request import urlopen

import torch
from torch import Tensor

from helpers.folders import user_folder


def read_idx_file(name: str, dataset: str, site: str) -> Tensor:
    path, mirror = user_folder("data") / dataset / name, os.environ.get("BOOK_MIRROR")
    url = f"{mirror.rstrip('/')}/{dataset}/{name}" if mirror else f"{site}/{name}"
    try:
        packed = path.read_bytes() if path.exists() else urlopen(url, timeout=15).read()
        content = bytearray(gzip.decompress(packed))
        shape = struct.unpack_from(">3I" if "images" in name else ">I", content, 4)
        values = torch.frombuffer(content, dtype=torch.uint8)[4 + 4 * len(shape) :].view(shape)
        if not path.exists():  # only a download that could be read is kept
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(packed)
    except Exception as error:
        raise SystemExit(f"This needs a good copy of {url} at {path} ({error}).") from None
    return values


def read_mnist(part: str, dataset: str = "mnist", site: str = "") -> list[Tensor]:
    """The "train" or "t10k" (test) images, as rows of 784 values in [0, 1], and labels."""
    site = site or "https://ossci-datasets.s3.amazonaws.com/mnist"
    images = read_idx_file(f"{part}-images-idx3-ubyte.gz", dataset, site).flatten(1) / 255
    return [images, read_idx_file(f"{part}-labels-idx1-ubyte.gz", dataset, site).long()]
