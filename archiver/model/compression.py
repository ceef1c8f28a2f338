"""How the originals of documents are compressed in the store. The package gets zstd from here."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

ZstdError = zstd.ZstdError


def pack(body: bytes) -> bytes:
    return zstd.compress(body, 3)


def unpack(packed: bytes) -> bytes:
    return zstd.decompress(packed)
