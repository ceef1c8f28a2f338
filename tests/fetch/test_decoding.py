import gzip
import random
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from archiver.fetch.decoding import Decoder
from archiver.fetch.errors import AttemptError
from archiver.model.compression import zstd
from archiver.model.records import Cause
from tests.lab.site import PIXEL

PAGE = b"<!DOCTYPE html><p>" + random.Random(0).randbytes(30_000).hex(" ", 4).encode()
PACKERS = {
    "gzip": ("gzip", gzip.compress),
    "zlib": ("deflate", zlib.compress),
    "bare-deflate": ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    "brotli": ("br", lambda data: brotli.compress(data, quality=4)),
    "zstd": ("zstd", zstd.compress),
}
LABELS = ("gzip", "deflate", "br", "zstd")
each_packer = pytest.mark.parametrize(("label", "pack"), PACKERS.values(), ids=PACKERS)


def decoded(wire, label, step=5000, media_type="text/html", extension=""):
    decoder = Decoder(label, media_type, extension)
    pieces = [piece for at in range(0, len(wire), step) for piece in decoder.decode(wire[at : at + step])]
    return b"".join([*pieces, *decoder.decode(b"", is_last=True)])


@each_packer
@given(body=st.binary(max_size=3000), repeats=st.sampled_from([1, 50]), step=st.integers(1, 2000))
def test_any_body_survives_any_chunking(label, pack, body, repeats, step):
    assert decoded(pack(body * repeats), label, step) == body * repeats


@each_packer
@pytest.mark.parametrize("stray", [b"\n", b"\0" * 9, b"<!-- cached in 0.2 s -->" * 999], ids=len)
@pytest.mark.parametrize("body", [PAGE, b"<p>short", PAGE * 40], ids=len)
def test_stray_bytes_after_the_end_are_ignored(label, pack, body, stray):
    assert decoded(pack(body) + stray, label) == body


@each_packer
@pytest.mark.parametrize("kept", [2, 20, 5000, -1])
def test_a_truncated_body_is_an_error(label, pack, kept):
    with pytest.raises(AttemptError, match="cut short"):
        decoded(pack(PAGE)[:kept], label)


@each_packer
@pytest.mark.parametrize("wrong_label", LABELS)
def test_the_bytes_outrank_the_label(label, pack, wrong_label):
    assert decoded(pack(PAGE), wrong_label) == PAGE


@pytest.mark.parametrize("label", [*LABELS, "UTF-8", "none"])
@pytest.mark.parametrize("body", [PAGE, b"", b"{}", b"x = 1", "<p>Größe".encode("cp1252"), PIXEL], ids=len)
def test_a_plain_body_with_a_label_stays_as_it_is(label, body):
    assert decoded(body, label) == body


@pytest.mark.parametrize(("label", "pack"), [PACKERS["gzip"], PACKERS["zstd"]])
@pytest.mark.parametrize("step", [1, 100_000])
def test_every_member_is_read(label, pack, step):
    assert decoded(pack(PAGE[:4000]) + pack(b"") + pack(b"end"), label, step) == PAGE[:4000] + b"end"


def test_stacked_codings_are_undone_in_reverse():
    assert decoded(brotli.compress(gzip.compress(PAGE)), "gzip, BR") == PAGE


def test_a_wrong_checksum_is_an_error():
    with pytest.raises(AttemptError, match="damaged"):
        decoded(gzip.compress(PAGE)[:-8] + bytes(8), "gzip")


def test_a_page_that_lost_its_label_is_unpacked_but_a_download_is_not():
    packed = gzip.compress(PAGE)
    assert decoded(packed, "") == PAGE
    assert decoded(packed, "", media_type="application/octet-stream") == packed
    assert decoded(packed, "", extension="gz") == packed


@pytest.mark.parametrize(("media_type", "extension"), [("application/x-tar", "gz"), ("application/gzip", "")])
@pytest.mark.parametrize("on_the_wire", [bytes, gzip.compress])
def test_a_gz_file_stays_a_gz_file(media_type, extension, on_the_wire):
    file = gzip.compress(PAGE)
    assert decoded(on_the_wire(file), "gzip", media_type=media_type, extension=extension) == file


def test_a_page_about_a_gz_file_is_unpacked():
    assert decoded(gzip.compress(PAGE), "gzip", extension="gz") == PAGE


@each_packer
@given(at=st.integers(0, 600), noise=st.binary(max_size=20))
def test_damage_raises_nothing_but_an_error(label, pack, at, noise):
    wire, cause = pack(PAGE[:1000]), Cause.BROKEN_BODY
    try:
        decoded(wire[:at] + noise + wire[at + len(noise) :], label)
    except AttemptError as error:
        cause = error.cause
    assert cause is Cause.BROKEN_BODY
