"""Everything that talks to a site: requests, retries, politeness, access and robots.txt."""

from archiver.fetch.attempt import FETCHED_AT
from archiver.fetch.fetcher import Fetcher, Transport
from archiver.fetch.request_headers import Hosts
from archiver.fetch.robots import Robots

__all__ = ["FETCHED_AT", "Fetcher", "Hosts", "Robots", "Transport"]
