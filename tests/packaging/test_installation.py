"""The product as users get it. Dependencies are borrowed from the running interpreter, so nothing is downloaded."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PACKAGED = ("reportgen", "templates", "studies")
LITTER = ("studies/digits/build/report.json", "reportgen/__pycache__/stale.pyc", "templates/.ruff_cache/entry")
OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check")


def run(*command, cwd, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(*arguments, cwd):
    return run(sys.executable, "-m", "pip", *arguments, *OFFLINE, cwd=cwd)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The working tree as a repository of its own, littered as one that has been worked in."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in PACKAGED:
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for name in LITTER:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Snapshot"]):
        run(*git, *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip("wheel", str(checkout), cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return archive.namelist()


def test_the_wheel_holds_every_tracked_file_and_no_ignored_one(checkout, contents):
    tracked = run("git", "ls-files", "-z", *PACKAGED, cwd=checkout).split("\0")[:-1]
    expected = {name if name.startswith("reportgen/") else f"reportgen/{name}" for name in tracked}
    assert {name for name in contents if ".dist-info/" not in name} == expected
    assert not set(LITTER) & set(tracked)


def test_the_wheel_holds_the_templates_the_examples_and_the_licence(contents):
    assert {"reportgen/studies/digits/study.yaml", "reportgen/studies/suite/results.csv"} <= set(contents)
    assert any(name.startswith("reportgen/templates/latex/") for name in contents)
    assert any(name.endswith(".dist-info/licenses/LICENSE") for name in contents)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_outside_the_checkout_it_builds_the_example(origin, checkout, wheel, tmp_path):
    site = tmp_path / "site"
    requirement = str(wheel) if origin == "wheel" else f"git+{checkout.as_uri()}"
    pip("install", "--no-compile", "--target", str(site), requirement, cwd=tmp_path)
    elsewhere = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    where = "from reportgen.resources import resource_folder; print(resource_folder('templates'))"
    assert Path(run(sys.executable, "-c", where, **elsewhere).strip()).is_relative_to(site.resolve())

    run(site / "bin/reportgen", "init", "--example", "digits", **elsewhere)
    run(site / "bin/reportgen", "build", "digits", "--format", "json,latex,html,markdown", "--no-figures", **elsewhere)

    built = tmp_path / "digits/build"
    assert {claim["verdict"] for claim in json.loads((built / "report.json").read_text())["claims"]} == {"supported"}
    for name in ("report.html", "report.md", "latex/tables/headline.tex"):
        assert "Stroke SVM" in (built / name).read_text(encoding="utf-8")
