"""Options from a file: our own TOML, or a HarvestMan project."""

from pathlib import Path

from archiver.config.harvestman import read_harvestman
from archiver.config.project import Project
from archiver.config.toml import read_toml
from archiver.settings.files import read_text

__all__ = ["Project", "read_config"]


def read_config(path: Path) -> Project:
    text = read_text(path, "--config")
    is_xml = text.lstrip().startswith("<")
    return read_harvestman(text, path) if is_xml else read_toml(text, path)
