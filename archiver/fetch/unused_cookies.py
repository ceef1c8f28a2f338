"""The cookies that inner pages set and the crawl did not keep, for the summary."""

from collections import defaultdict
from collections.abc import Iterable

from archiver.fetch.cookie_kinds import is_routine, is_setting, is_token
from archiver.model.progress import UnusedCookie

MOST_NAMES = 50
MOST_VALUES = 8  # a cookie with more values than this follows the visitor, unless it is named as a setting
SHORTEST_SECRET = 5


class UnusedCookies:
    """A tally of cookies by name and value. Its result does not depend on the order of the responses."""

    def __init__(self, given_values: Iterable[str]) -> None:
        self._secrets = [value for value in given_values if len(value) >= SHORTEST_SECRET]
        self._setters: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by name, then by value

    def note(self, name: str, value: str, url: str) -> None:
        if is_routine(name) or not value:
            return
        setters = self._setters[name]
        setters[value] = min(url, setters.get(value, url))
        if len(setters) > MOST_VALUES + 1:
            del setters[max(setters)]
        if len(self._setters) > MOST_NAMES:
            del self._setters[max(self._setters)]

    def listed(self) -> tuple[UnusedCookie, ...]:
        found = []
        for name, setters in sorted(self._setters.items()):
            if not any(self._is_secret(name, value) for value in setters):
                if len(setters) <= MOST_VALUES or is_setting(name):
                    found += [UnusedCookie(name, url, value) for value, url in sorted(setters.items())]
            elif len(set(setters.values())) == 1:  # a token that many pages give out is a mere session id
                found.append(UnusedCookie(name, min(setters.values()), None))
        return tuple(found)

    def _is_secret(self, name: str, value: str) -> bool:
        return is_token(name, value) or any(secret in value for secret in self._secrets)
