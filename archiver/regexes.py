"""Regular expressions that are compiled when they are first used.

The formats and engines have hundreds, and a run uses few. Compiling all would take a tenth of the start-up.
"""

import re
from typing import Any, AnyStr, cast


class LazyPattern:
    """A stand-in for a compiled pattern. Only the first use of each attribute passes through here."""

    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # copying and pickling ask for such names before `__init__` has run
            raise AttributeError(name)
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Like `re.compile`. Use the result's own methods, because the functions of `re` do not take it."""
    return cast(re.Pattern[AnyStr], LazyPattern(pattern, flags))
