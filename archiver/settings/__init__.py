"""The options of a run: their declarations, and how their values and files are read."""

from archiver.settings.options import (
    MAPPED_KEYS,
    OPTIONS,
    AccessSettings,
    Declaration,
    FilterSettings,
    LimitSettings,
    OutputSettings,
    PolitenessSettings,
    RenderSettings,
    ScopeSettings,
    Settings,
    SiteSettings,
    UpdateSettings,
    declaration,
)

__all__ = [
    "MAPPED_KEYS",
    "OPTIONS",
    "AccessSettings",
    "Declaration",
    "FilterSettings",
    "LimitSettings",
    "OutputSettings",
    "PolitenessSettings",
    "RenderSettings",
    "ScopeSettings",
    "Settings",
    "SiteSettings",
    "UpdateSettings",
    "declaration",
]
