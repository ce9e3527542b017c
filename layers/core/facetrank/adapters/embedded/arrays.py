"""Named arrays in one file that is mapped into memory, and lists of strings as arrays."""

import json
import math
import mmap
import os
import struct
import weakref
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]

_ALIGNMENT = 64
_MOST_MAPPED = 2**28  # bytes of one matrix
_TRAILER = struct.Struct(">QI")  # where the table of contents starts, and its checksum


def save(path: Path, arrays: Arrays, header: object) -> None:
    """Write the arrays, then a JSON table of contents and a trailer; all or nothing."""
    partial = path.with_name(f"{path.name}.{os.urandom(4).hex()}.partial")
    contents = {}
    try:
        with partial.open("wb") as file:
            for name, array in arrays.items():
                file.write(bytes(-file.tell() % _ALIGNMENT))
                contents[name] = array.dtype.str, array.shape, file.tell()
                file.write(np.ascontiguousarray(array).reshape(-1).data)
            table = json.dumps([header, contents]).encode()
            file.write(table + _TRAILER.pack(file.tell(), zlib.crc32(table)))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def load(path: Path) -> tuple[Arrays, Any]:
    """Map a file's arrays, and return them with its header.

    A file whose length or table of contents is wrong is a ValueError. The arrays themselves are
    not checked, because that would read all of them at every start. Of a matrix, use only `shape`
    and `take`.
    """
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        start, checksum = _TRAILER.unpack(mapped[-_TRAILER.size :].rjust(_TRAILER.size))
        table = mapped[start : -_TRAILER.size]
        if not table or zlib.crc32(table) != checksum:
            raise ValueError(f"{path} is damaged")
        header, contents = json.loads(table)
        arrays: dict[str, Any] = {}
        for name, (dtype, shape, offset) in contents.items():
            array = np.frombuffer(mapped, dtype, math.prod(shape), offset).reshape(shape)
            is_read = array.ndim == 2 and array.nbytes > _MOST_MAPPED and hasattr(os, "pread")
            arrays[name] = _FileMatrix(file.fileno(), offset, array) if is_read else array
    return arrays, header


class _FileMatrix:
    """A matrix whose rows are read as they are taken.

    In a mapping each row brings its neighbours along, until all of a large matrix is resident.
    """

    def __init__(self, file: int, offset: int, like: NDArray[Any]) -> None:
        self._file, self._offset = os.dup(file), offset
        weakref.finalize(self, os.close, self._file)
        self.shape, self._dtype, self._row_bytes = like.shape, like.dtype, like.strides[0]

    def take(self, rows: NDArray[np.int64], axis: Literal[0]) -> NDArray[Any]:
        file, size = self._file, self._row_bytes
        data = b"".join([os.pread(file, size, at) for at in (rows * size + self._offset).tolist()])
        return np.frombuffer(data, self._dtype).reshape(len(rows), self.shape[1])


def nested(prefix: str, arrays: Arrays) -> Arrays:
    """Arrays under a common prefix."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def part(arrays: Arrays, prefix: str) -> Arrays:
    """The arrays that `nested` put under a prefix."""
    start = f"{prefix}/"
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}


def offsets(lengths: Iterable[int]) -> NDArray[np.int64]:
    """Where each of several pieces starts when they are joined, and where the last one ends."""
    return np.cumsum([0, *lengths], dtype=np.int64)


def pack_strings(strings: Iterable[str]) -> Arrays:
    """Strings as their UTF-8, end to end."""
    encoded = [string.encode() for string in strings]
    return {"bytes": np.frombuffer(b"".join(encoded), np.uint8), "at": offsets(map(len, encoded))}


class Strings:
    """Packed strings, decoded only as they are asked for."""

    def __init__(self, arrays: Arrays) -> None:
        self._bytes, self._at = arrays["bytes"].data, arrays["at"].data

    def __len__(self) -> int:
        return len(self._at) - 1

    def __getitem__(self, row: int) -> str:
        return str(self._bytes[self._at[row] : self._at[row + 1]], "utf-8")

    def take(self, rows: Sequence[int]) -> list[str]:
        """The strings in some rows."""
        data, at = self._bytes, self._at
        return [str(data[at[row] : at[row + 1]], "utf-8") for row in rows]
