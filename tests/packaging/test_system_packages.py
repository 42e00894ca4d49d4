"""What `make` does about missing system packages, on a pretend machine that has everything but Chromium."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / ".ci/system-packages"
PRESENT = dict.fromkeys(["pdflatex", "kpsewhich", "pdffonts", "git"], "true")
APT = {"apt-get": 'echo "apt-get $*" >&2'}


def run_on(folder, programs):
    for name, body in (PRESENT | programs).items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    (folder / "env").symlink_to(shutil.which("env"))
    done = subprocess.run([shutil.which("bash"), SCRIPT, "tests"], env={"PATH": folder}, capture_output=True, text=True)
    return done.returncode, done.stderr


@pytest.mark.parametrize("rights", [{"id": "echo 0"}, {"id": "echo 1000", "sudo": 'shift; "$@"'}])
def test_with_the_right_it_installs_only_what_is_missing(rights, tmp_path):
    status, said = run_on(tmp_path, APT | rights)
    assert (status, said.splitlines()[-1]) == (0, "apt-get install -y -qq --no-install-recommends chromium")


@pytest.mark.parametrize(
    ("programs", "command"),
    [
        (APT | {"id": "echo 1000"}, "sudo apt-get update && sudo apt-get install --no-install-recommends chromium"),
        ({"brew": "false"}, "brew install chromium"),
    ],
)
def test_without_it_the_one_command_is_printed(programs, command, tmp_path):
    status, said = run_on(tmp_path, programs)
    assert (status, said.split("Run:")[1].strip()) == (1, command)


def test_with_nothing_missing_nothing_is_done(tmp_path):
    assert run_on(tmp_path, APT | {"chromium": "true"}) == (0, "")
