"""All that is known of particular site software: one `Engine` for each, listed here."""

from collections.abc import Collection

from archiver.engines.astro import Astro
from archiver.engines.dokuwiki import DokuWiki
from archiver.engines.drupal import Drupal
from archiver.engines.engine import Engine
from archiver.engines.joomla import Joomla
from archiver.engines.mediawiki import MediaWiki
from archiver.engines.mkdocs import MkDocs
from archiver.engines.nextjs import NextJs
from archiver.engines.phpbb import PhpBB
from archiver.engines.routed import ROUTED
from archiver.engines.simple_machines import SimpleMachines
from archiver.engines.vitepress import VitePress
from archiver.engines.wordpress import WordPress
from archiver.engines.wordpress.plugins import PLUGINS
from archiver.settings import Settings

ENGINES: tuple[Engine, ...] = (
    *(WordPress(), *PLUGINS, Drupal(), Joomla()),
    *(MediaWiki(), DokuWiki(), PhpBB(), SimpleMachines()),
    *(NextJs(), VitePress(), Astro(), MkDocs(), *ROUTED),
)


def known() -> tuple[Engine, ...]:
    return ENGINES


def enabled(settings: Settings) -> tuple[Engine, ...]:
    """The engines that may skip URLs and edit pages."""
    return tuple(engine for engine in ENGINES if engine.is_enabled(settings))


def named(names: Collection[str]) -> tuple[Engine, ...]:
    return tuple(engine for engine in ENGINES if engine.name in names)
