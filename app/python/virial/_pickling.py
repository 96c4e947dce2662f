"""Pickles hold snapshots, so that they open in every later release as those do."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def temporary_snapshot(contents: bytes = b"") -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pickled.hdf5")
        path.write_bytes(contents)
        yield path
