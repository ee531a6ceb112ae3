import io
import json
import os
import sys

import pytest

from harnessc_runtime.memory.cli import main


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """A repository as the working directory, and an empty home beside it."""
    for name in [name for name in os.environ if name.startswith("ECC_")]:
        monkeypatch.delenv(name)
    (tmp_path / "repo/.git").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "repo")
    return tmp_path / "repo"


class Memory:
    def __init__(self, monkeypatch, capsys):
        self.monkeypatch, self.capsys = monkeypatch, capsys

    def __call__(self, *argv, stdin=b"", code=0):
        """All that the command printed."""
        self.monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        found = main(list(argv))
        output = "".join(self.capsys.readouterr())
        assert found == code, output
        return output

    def json(self, *argv, **options):
        return json.loads(self(*argv, "--json", **options))

    def save(self, title, body="Body.", *options):
        return self.json("save", "--title", title, "--stdin", *options, stdin=body.encode())["memory"]["id"]

    def titles(self, *argv):
        return [result["memory"]["title"] for result in self.json("search", *argv)["results"]]


@pytest.fixture
def memory(repo, monkeypatch, capsys):
    return Memory(monkeypatch, capsys)
