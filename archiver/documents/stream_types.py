"""Recognising a stream's lists and segments, which servers send under all kinds of types."""

import re

from archiver.regexes import regex

HLS = "application/vnd.apple.mpegurl"
DASH = "application/dash+xml"
HLS_TYPES = (HLS, "application/x-mpegurl")
STREAM_LIST_TYPES = (*HLS_TYPES, DASH)
HLS_START = regex(rb"\s*#EXTM3U.*?#EXT-X-", re.DOTALL)
SEGMENT_TYPES = {
    "video/mp2t": regex(rb"(?:G.{187}){3}", re.DOTALL),
    "video/mp4": regex(rb"\0...(?:styp|moof|sidx|ftyp(?:iso|dash|cmf|mp4))", re.DOTALL),
}


def is_hls(declared: str, head: bytes) -> bool:
    return declared in HLS_TYPES or bool(HLS_START.match(head))


def segment_type(head: bytes) -> str | None:
    return next((media_type for media_type, start in SEGMENT_TYPES.items() if start.match(head)), None)
