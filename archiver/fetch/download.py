"""Reading one response's body: decoded, hashed, within its limits, and resumed where possible."""

import asyncio
from contextlib import closing, suppress
from typing import cast

import httpx

from archiver import limits
from archiver.fetch.bandwidth import BodyTimer
from archiver.fetch.decoding import Decoder, codings_in
from archiver.fetch.errors import AttemptError, broken_body, too_large
from archiver.fetch.spool import BodyWriter, Partial, Spool, content_length, content_range, range_validator
from archiver.model.records import Body, Headers, header

# Reading this much of an unwanted body is cheaper than a new connection.
DRAIN_BYTES = 64 * 1024
DRAIN_SECONDS = 0.5


def as_whole(headers: Headers, partial: Partial | None) -> Headers:
    """The headers of the whole file that a 206 completes."""
    start, total = content_range(headers) or (None, None)
    if partial and partial.size:
        if not partial.is_continued_by(headers):
            raise start_again(partial)
        headers = partial.headers
    elif start != 0:
        raise broken_body("was only a part of the file")
    kept = (pair for pair in headers if pair[0].lower() not in ("content-range", "content-length"))
    return (*kept, ("Content-Length", str(total)))


def start_again(partial: Partial) -> AttemptError:
    partial.remove()
    return broken_body("could not be resumed", is_retry_free=True)


class Download:
    """The body of one response, which is either read or dropped."""

    def __init__(
        self, response: httpx.Response, headers: Headers, timer: BodyTimer, spool: Spool, extension: str
    ):
        self._response = response
        self._stream = cast(httpx.AsyncByteStream, response.stream)
        self._headers = headers
        self._timer = timer
        self._spool = spool
        self._length = content_length(headers)
        self._coding = ",".join(value for name, value in headers if name.lower() == "content-encoding")
        self._extension = extension

    async def drop(self) -> None:
        """Skip the body. A small one is read and thrown away, so that the connection can be used again."""
        if self._length == 0 or (self._length or 0) > DRAIN_BYTES or self._response.status_code == 304:
            return
        self._timer.stop_waiting()
        with suppress(httpx.HTTPError, TimeoutError):
            async with asyncio.timeout(DRAIN_SECONDS):
                async for chunk in self._stream:
                    self._timer.wire_bytes += len(chunk)
                    if self._timer.wire_bytes > DRAIN_BYTES:
                        return

    async def read_error_page(self) -> Body:
        """As much of the page as arrives and fits. The status counts even if the body is broken."""
        with closing(BodyWriter(self._spool)) as writer:
            with suppress(AttemptError, httpx.HTTPError):
                await self._copy(self._decoder(), writer, limits.ERROR_BODY_BYTES, None)
            return writer.finish()

    async def read(self, max_size: int | None, partial: Partial | None) -> Body:
        """The whole body. If `partial` holds bytes, the response is known to continue them."""
        if max_size is None and self._length is None:
            max_size = limits.UNSIZED_BODY_BYTES
        # A compressed body's stated length can exceed its real size, so it is measured as it arrives.
        if max_size is not None and (self._length or 0) > max_size and not codings_in(self._coding):
            raise too_large(max_size)
        decoder = self._decoder()
        with closing(BodyWriter(self._spool)) as writer:
            if partial and partial.size:
                self._timer.stop_waiting()
                await writer.resume(partial)
                decoder = Decoder("", "", "")
            await self._copy(decoder, writer, max_size, partial)
            if (
                self._response.status_code == 206
                and writer.size < (self._length or 0)
                and decoder.is_verbatim
            ):
                raise broken_body("was cut short")
            return writer.finish()

    def _decoder(self) -> Decoder:
        return Decoder(self._coding, header(self._headers, "content-type") or "", self._extension)

    async def _copy(
        self, decoder: Decoder, writer: BodyWriter, max_size: int | None, partial: Partial | None
    ) -> None:
        async def write(chunk: bytes, *, is_last: bool = False) -> None:
            for piece in decoder.decode(chunk, is_last=is_last):
                if max_size is not None and writer.size + len(piece) > max_size:
                    writer.write(piece[: max(0, max_size - writer.size)])
                    raise too_large(max_size)
                writer.write(piece)
                if writer.needs_disk:
                    writer.move_to_disk(self._begin(partial) if decoder.is_verbatim else None)
                if len(piece) >= limits.MEBIBYTE:
                    self._timer.stop_waiting()  # one chunk may inflate for a long time
                    await asyncio.sleep(0)

        self._timer.expect_body(is_sized=self._length is not None)
        async for chunk in self._stream:
            await self._timer.received(len(chunk))
            await write(chunk)
            self._timer.wait_for_server()
        await write(b"", is_last=True)

    def _begin(self, partial: Partial | None) -> Partial | None:
        refuses_ranges = header(self._headers, "accept-ranges") == "none"
        if partial is None or refuses_ranges or not range_validator(self._headers):
            return None
        partial.begin(self._headers)
        return partial
