import shutil
import sys

import pytest

from tests.compiler.install.machine import Machine

_GIT = shutil.which("git")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """An empty project and home, with nothing on the PATH but a Python."""
    machine = Machine(tmp_path)
    for folder in (machine.project, machine.home, machine.bin):
        folder.mkdir()
    (machine.bin / "python3").symlink_to(sys.executable)
    monkeypatch.setattr("os.environ", machine.env)
    monkeypatch.chdir(machine.project)
    return machine


@pytest.fixture
def repository(machine):
    """The same machine, with git, and a project that is a repository."""
    (machine.bin / "git").symlink_to(_GIT)
    machine.git("init", "--initial-branch", "main")
    return machine
