import io
import itertools
import os
import sys
from pathlib import Path

import pytest

from harnessc_runtime.hooks import learning, observe, session_start
from harnessc_runtime.instincts import identity, store
from harnessc_runtime.instincts.cli import main
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event


class Repo:
    """A repository, in which hooks fire and commands are run."""

    calls = itertools.count()

    def __init__(self, root, monkeypatch, capsys):
        self.root, self.monkeypatch, self.capsys = root, monkeypatch, capsys
        (root / ".git").mkdir(parents=True)

    @property
    def project(self):
        return identity.identify(str(self.root), os.environ)

    @property
    def folder(self):
        return Path(self.project.folder)

    @property
    def instincts(self):
        return store.load(self.project)

    def fire(self, handler, name, harness="claude", session="", **fields):
        session = session or harness
        event = Event(name, **{"harness": harness, "session": session, "cwd": str(self.root), **fields})
        return handler(event, Call(os.environ, str(self.root), session))

    def work(self, *script, harness="claude"):
        """`edit`, `say: a prompt`, `! a command that fails`, or a command that works."""
        for line in script:
            if line.startswith("say: "):
                self.fire(observe.handle, "UserPromptSubmit", harness, prompt=line[5:])
                continue
            tool, given = ("Edit", {"file_path": "a"}) if line == "edit" else ("Bash", {"command": line.lstrip("! ")})
            for name in ("PreToolUse", "PostToolUseFailure" if line[0] == "!" else "PostToolUse"):
                self.fire(observe.handle, name, harness, tool=tool, input=given)

    def start(self, harness="claude", source="startup"):
        """What a new session is told."""
        session = f"s{next(self.calls)}"
        self.fire(learning.at_start, "SessionStart", harness, session, source=source)
        verdict = self.fire(session_start.handle, "SessionStart", harness, session, source=source)
        return verdict.context if verdict else ""

    def __call__(self, *argv, code=0):
        self.monkeypatch.chdir(self.root)
        found = main(list(map(str, argv)))
        output = "".join(self.capsys.readouterr())
        assert found == code, output
        return output

    @staticmethod
    def block(key, confidence=0.8, trigger="when testing", action="", domain="testing"):
        header = f'id: {key}\ntrigger: "{trigger}"\nconfidence: {confidence}\ndomain: {domain}'
        return f"---\n{header}\n---\n\n# Title\n\n## Action\n{action or f'Do {key}.'}\n\n"

    def give(self, *blocks, name="mine.yaml", group="personal", is_global=False):
        path = (Path(self.project.base) if is_global else self.folder) / "instincts" / group / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(blocks), "utf-8")
        return path


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("ECC_", "CLV2_", "XDG_", "CLAUDE", "HARNESSC_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    return tmp_path / "home"


@pytest.fixture
def repo(home, tmp_path, monkeypatch, capsys):
    return Repo(tmp_path / "shop", monkeypatch, capsys)


@pytest.fixture
def other(home, tmp_path, monkeypatch, capsys):
    return Repo(tmp_path / "blog", monkeypatch, capsys)
