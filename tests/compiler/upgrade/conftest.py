import sys

import pytest

from tests.compiler.upgrade.stored import Stored


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Gives the function that unpacks a project and a home as the release left them, and moves into that project."""

    def unpack(*layers):
        machine = Stored(tmp_path, layers)
        (machine.bin / "python3").symlink_to(sys.executable)
        monkeypatch.setattr("os.environ", machine.env)
        monkeypatch.chdir(machine.project)
        return machine

    return unpack
