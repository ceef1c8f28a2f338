"""How the originals of documents are compressed in the store."""

import zstandard
from zstandard import ZstdError as ZstdError


def pack(body: bytes) -> bytes:
    return zstandard.compress(body, 3)


def unpack(packed: bytes) -> bytes:
    return zstandard.decompress(packed)
