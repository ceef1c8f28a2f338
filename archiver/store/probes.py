"""Responses that are kept for later use and never mirrored."""

from dataclasses import dataclass

from sqlalchemy import select

from archiver.db import Database
from archiver.limits import PARSED_BYTES
from archiver.model.compression import pack, unpack
from archiver.model.records import Headers, Response, decoded_headers, encoded_headers
from archiver.store.schema import probes

NOT_FOUND = "not-found"
ROBOTS = "robots.txt"


@dataclass(frozen=True, slots=True)
class Probe:
    url: str
    status: int
    headers: Headers
    fetched_at: float
    body: bytes


class Probes:
    """The kept responses, such as robots.txt, by name."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, name: str) -> Probe | None:
        row = self._db.row(select(probes).where(probes.c.name == name))
        if row is None:
            return None
        body = unpack(row.packed) if row.packed else b""
        return Probe(row.url, row.status, decoded_headers(row.headers), row.fetched_at, body)

    def keep(self, name: str, response: Response) -> None:
        row = {
            "name": name,
            "url": response.url,
            "status": response.status,
            "headers": encoded_headers(response.headers),
            "fetched_at": response.fetched_at,
            "packed": response.body and pack(response.body.read(PARSED_BYTES)),
        }
        self._db.insert(probes, [row], on_clash="REPLACE")
