"""How the originals of documents are compressed in the store. The package gets zstd from here."""

import hashlib
import sys
from contextlib import suppress

from archiver.errors import StateError

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

ZstdError = zstd.ZstdError


# The checksum protects what has no digest of its own, such as robots.txt and the search index's texts.
_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 3,
    zstd.CompressionParameter.checksum_flag: 1,
}


class DamagedOriginal(StateError):
    """The error for stored bytes that are no longer what the site sent."""


def pack(body: bytes) -> bytes:
    return zstd.compress(body, options=_OPTIONS)


def unpack(packed: bytes) -> bytes:
    return zstd.decompress(packed)


def unpack_stored(packed: bytes, digest: str | None) -> bytes:
    """Decompress and check what the database holds. Every read of a stored document goes through here."""
    with suppress(ZstdError, TypeError):
        body = unpack(packed)
        if digest in (None, hashlib.sha256(body).hexdigest()):
            return body
    raise DamagedOriginal(
        "A stored original is damaged. `archiver --update` fetches it again, and `archiver repair` "
        "makes the archive usable without it."
    )
