"""Arrays in a native file: small ones as JSON lists, large ones packed, and both exact.

A packed array is little-endian doubles, with the first bytes of all numbers first, then the second and so on, which
puts like bytes together. zlib then gives each byte a Huffman code. A code is one bit at least, so a number takes one
byte at least, and no file can unpack to more than eight times its size.
"""

import math
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from bayesdesk.engine.model.arrays import Floats
from bayesdesk.formats.networks.native.records import MAX_COUNT, Packed

MOST_LISTED = 10_000
_DOUBLE = np.dtype("<f8")


def array_record(values: np.ndarray) -> Any:
    """The array as nested lists, or packed if it is large."""
    if values.size <= MOST_LISTED:
        return values.tolist()
    places = np.ascontiguousarray(values, _DOUBLE).reshape(-1, 1).view(np.uint8).T
    packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    return Packed(b"".join([*(packer.compress(place.tobytes()) for place in places), packer.flush()]))


def read_array(record: Sequence[Any] | Packed | None, shape: Sequence[int], are_counts: bool = False) -> Floats:
    """The array of this shape, from its rows or from all its numbers in one list. ValueError if it holds no such."""
    if not isinstance(record, Packed):
        values = np.array(record, np.float64)
        if values.shape not in (tuple(shape), (math.prod(shape),)):
            raise ValueError
        return values.reshape(shape)
    values = _unpacked(record.packed, math.prod(shape))
    if not np.isfinite(values).all() or (are_counts and not 0 <= values.min() <= values.max() < MAX_COUNT):
        raise ValueError
    return values.reshape(shape)


def _unpacked(packed: bytes, count: int) -> Floats:
    if not 0 < count <= len(packed):
        raise ValueError
    unpacker = zlib.decompressobj()
    try:
        content = unpacker.decompress(packed, count * _DOUBLE.itemsize + 1)
    except zlib.error:
        raise ValueError from None
    if not unpacker.eof or unpacker.unused_data:
        raise ValueError
    places = np.frombuffer(content, np.uint8).reshape(_DOUBLE.itemsize, count)
    return np.ascontiguousarray(places.T).view(_DOUBLE).astype(np.float64, copy=False)
