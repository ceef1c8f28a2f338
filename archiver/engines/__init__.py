"""All that is known of particular site software: one `Engine` for each, listed here."""

from collections.abc import Collection

from archiver.engines.engine import Engine
from archiver.engines.wordpress import WordPress
from archiver.settings import Settings

ENGINES: tuple[Engine, ...] = (WordPress(),)


def known() -> tuple[Engine, ...]:
    return ENGINES


def enabled(settings: Settings) -> tuple[Engine, ...]:
    """The engines that may skip URLs and edit pages."""
    return tuple(engine for engine in ENGINES if engine.is_enabled(settings))


def named(names: Collection[str]) -> tuple[Engine, ...]:
    return tuple(engine for engine in ENGINES if engine.name in names)
