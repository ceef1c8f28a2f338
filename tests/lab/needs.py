"""What a test needs from the machine. Without it the test is skipped, except in CI, where it fails."""

import importlib
import os
import shutil
from pathlib import Path
from types import ModuleType
from typing import NoReturn

import pytest

# Debian keeps servers here, off the PATH of ordinary users.
SBIN = ("/usr/local/sbin", "/usr/sbin", "/sbin")


def missing(what: str) -> NoReturn:
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide {what}", pytrace=False)
    pytest.skip(f"needs {what}")


def need_program(name: str) -> str:
    search = os.pathsep.join([os.environ.get("PATH", ""), *SBIN])
    return shutil.which(name, path=search) or missing(f"the program {name}")


def need_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError:
        missing(f"the Python package {name}")


def need_path(path: str | Path) -> Path:
    return Path(path) if Path(path).exists() else missing(str(path))
