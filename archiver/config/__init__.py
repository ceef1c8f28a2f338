"""Options from a file: our own TOML, or a HarvestMan project."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path

from archiver.config.harvestman import read_harvestman
from archiver.config.project import Project
from archiver.config.toml import read_toml
from archiver.settings.files import read_text

logger = logging.getLogger(__name__)

OPPOSITES = ({"reuse_target_folder", "delete_target_folder"}, {"update", "delete_target_folder"})


def read_config(path: Path) -> Project:
    text = read_text(path, "--config")
    is_xml = text.lstrip().startswith("<")
    return read_harvestman(text, path) if is_xml else read_toml(text, path)


def over_config(given: Mapping[str, object], path: Path, notice: Callable[[str], None]) -> dict[str, object]:
    """The given options, laid over those of a config file. `notice` gets the notes on reading it."""
    project = read_config(path)
    logger.info("%s sets: %s", path, ", ".join(project.options))
    for note in project.notes:
        notice(note)
    options = dict(project.options)
    # An option also cancels its opposite in the file. Otherwise a project whose file says to resume could
    # never be told to start again.
    for pair in OPPOSITES:
        if any(given.get(name) for name in pair):
            options |= dict.fromkeys(pair & options.keys(), False)
    return options | {name: value for name, value in given.items() if value is not None}
