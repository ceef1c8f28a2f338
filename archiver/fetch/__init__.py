"""Everything that talks to a site: requests, retries, politeness, access and robots.txt."""

from archiver.fetch.fetcher import Fetcher
from archiver.fetch.robots import Robots

__all__ = ["Fetcher", "Robots"]
