"""A session in a throwaway project, with the hooks that the core pack registers behind the real dispatcher."""

import itertools
import json
import os
import subprocess
from pathlib import Path

import pytest

from harnessc_runtime.dispatch import run, serve
from harnessc_runtime.dispatch.flags import Flags
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event

SOURCE = Path(__file__).parents[3] / "source/hooks"


def registered(wanted):
    groups = json.loads((SOURCE / "hooks.json").read_text())["hooks"]
    entries = json.loads((SOURCE / "hooks.metadata.json").read_text())["entries"]
    hooks = {event: [] for event in groups}
    for event in groups:
        for group, entry in zip(groups[event], entries[event]):  # noqa: B905  (Python 3.9)
            _, name, profiles, *_ = [*group["hooks"][0]["command"].split(), "standard,strict"]
            if any(part in entry["id"] for part in wanted):
                hook = {"id": entry["id"], "builtin": name, "profiles": profiles.split(",")}
                hooks[event].append({**hook, "matcher": group.get("matcher", "")})
    return hooks


class Session:
    def __init__(self, folder):
        self.project, self.home = folder / "my project", folder / "home"
        self.project.mkdir()
        self.env = {"HOME": str(self.home), "PATH": os.environ["PATH"], "CLAUDE_PROJECT_DIR": str(self.project)}
        self.manifest = {"harness": "acme", "pack": "core", "hooks": {}}
        self.ids = (f"call_{number}" for number in itertools.count())

    def using(self, *id_parts, **env):
        self.manifest["hooks"] = registered(id_parts)
        self.env.update(env)
        return self

    def file(self, name, text="x\n", mode=0o644):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        path.chmod(mode)
        return path

    def git(self, *args):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *args], cwd=self.project, env=self.env, check=True, capture_output=True)

    def deliver(self, events, root="bundle"):
        call = serve.situate(events, Call(self.env, "", manifest=self.manifest, root=root))
        outcomes = run.run(events, call, Flags(self.env))
        assert [outcome.note for outcome in outcomes if outcome.status == "failed"] == []
        return run.combine(outcomes)

    def event(self, name, **fields):
        return Event(name, **{"session": "s", "cwd": str(self.project), **fields})

    def send(self, name, **fields):
        return self.deliver([self.event(name, **fields)])

    def pre(self, tool, given, **fields):
        return self.send("PreToolUse", tool=tool, input=given, **{"call_id": next(self.ids), **fields})

    def ran(self, tool, given, end="PostToolUse", **fields):
        """A whole call; returns the verdict on its end."""
        fields = {"call_id": next(self.ids), **fields}
        self.pre(tool, given, **fields)
        return self.send(end, tool=tool, input=given, **fields)

    def shell(self, command, **fields):
        return self.pre("Bash", {"command": command}, **fields)

    def edit(self, path, new="b", **fields):
        return self.pre("Edit", {"file_path": path, "old_string": "a", "new_string": new}, **fields)

    def write(self, path, content="b", **fields):
        return self.pre("Write", {"file_path": path, "content": content}, **fields)


@pytest.fixture
def session(tmp_path):
    return Session(tmp_path)
