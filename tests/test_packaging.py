import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.lab.needs import need_path, need_program
from tests.lab.site import menu

ROOT = Path(__file__).parents[1]


def pip(*arguments):
    command = [sys.executable, "-m", "pip", *map(str, arguments), "--quiet", "--no-deps"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def from_a_wheel(scratch):
    pip("wheel", ROOT, "--wheel-dir", scratch)
    return next(scratch.glob("*.whl"))


def from_git(scratch):
    need_program("git")
    need_path(ROOT / ".git")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.outside  # pip fetches the build backend
@pytest.mark.parametrize("source", [from_a_wheel, from_git])
def test_an_installed_copy_runs_the_main_job_outside_the_checkout(source, serve, tmp_path):
    installed = tmp_path / "installed"
    pip("install", source(tmp_path), "--target", installed)
    assert (installed / "archiver" / "py.typed").is_file()
    assert list((installed / "archiver" / "_migrations" / "versions").glob("*.py"))

    site = serve(menu({"/a/": "a"}))
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(installed)}, "text": True}
    where = subprocess.check_output(
        [sys.executable, "-c", "import archiver; print(archiver.__file__)"], **options
    )
    assert where.startswith(str(installed))
    subprocess.check_output([installed / "bin" / "archiver", site.url], **options)
    assert "ok-a" in (tmp_path / "downloaded" / "a" / "index.html").read_text()


def test_constraints_pin_every_requirement_and_hold_no_address():
    lines = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", line) for line in lines)
    pins = {canonicalize_name(name): version for name, version in (line.split("==") for line in lines)}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for requirement in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        if requirement.name != project["name"]:
            pin = pins.get(canonicalize_name(requirement.name))
            assert pin and pin in requirement.specifier, f"run scripts/pin for {requirement}"


def test_the_demo_archives_the_example_site(tmp_path):
    command = [sys.executable, ROOT / "scripts" / "demo.py", "--target-folder", tmp_path]
    assert "Every link that was found has been fetched." in subprocess.check_output(command, text=True)
    site = ROOT / "examples" / "site"
    served = {path.relative_to(site) for path in site.rglob("*.*")} - {Path("robots.txt")}
    assert {name for name in served if not (tmp_path / name).is_file()} == set()
