"""A bundle laid out by hand, since these tests also run on a Python that is too old for the compiler."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import harnessc_runtime

RUNTIME = Path(harnessc_runtime.__file__).parent
DIALECT = """
import os
from harnessc_runtime.dispatch import dialects

TOOLS = {"shell": "Bash", "create": "Write", "apply_patch": dialects.PATCH}
OWN_VARIABLES = ("ACME_",)
CONTEXT_CAP = 300
ABILITIES = tuple(getattr(dialects, name) for name in os.environ.get("ABILITIES", "").split())

def decode(name, payload):
    return dialects.decode(name, payload, TOOLS, {"Write": {"path": "file_path"}})

def encode(name, verdict, payload):
    return dialects.reply(dialects.shim_answer(verdict))
"""
SAMPLES = """
import os
import sys
from harnessc_runtime.lib import state
from harnessc_runtime.lib.events import Verdict

def guard(event, call):
    subject = event.input.get("file_path") or event.input.get("command", "")
    return Verdict(deny=f"no {os.path.basename(subject)}") if "forbidden" in subject else None

def once(event, call):
    with state.Update(os.path.join(call.session_dir, "once.json")) as data:
        data["runs"] = runs = data.get("runs", 0) + 1
    return Verdict(deny="first", off_switch="ONCE=0") if runs == 1 else Verdict(context=f"run {runs}")

def tell(event, call):
    print("a stray line")
    os.system("echo another")
    return Verdict(context=call.env.get("TELL", f"{call.hook_id} {call.profile}"))

def where(event, call):
    return Verdict(context=call.project)

def loaded(event, call):
    return Verdict(notice=" ".join(sys.modules))

def crash(event, call):
    raise KeyError("oops")
"""


@pytest.fixture(scope="session")
def runtime_with_samples(tmp_path_factory):
    copy = tmp_path_factory.mktemp("runtime") / "harnessc_runtime"
    shutil.copytree(RUNTIME, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "samples.py").write_text(SAMPLES)
    with (copy / "dispatch/catalogue.py").open("a") as file:
        file.write("BUILT_INS.update({n: 'samples:' + n for n in 'guard once tell where loaded crash'.split()})\n")
    return copy


class Bundle:
    def __init__(self, folder, runtime, name="the bundle"):
        self.folder, self.runtime = folder, runtime
        self.root, self.project, self.home = folder / name, folder / "my project", folder / "home"
        self.state = self.home / ".local/state/harnessc"
        self.env = {"HOME": str(self.home), "PATH": os.environ["PATH"]}
        for path in (self.root / "pack", self.project, self.state):
            path.mkdir(parents=True, exist_ok=True)
        (self.root / "harnessc_runtime").symlink_to(runtime)
        shutil.copy(RUNTIME / "entry.py", self.root / "hook.py")
        (self.root / "harnessc_dialect.py").write_text(DIALECT)

    def twin(self):
        """The same pack, registered a second time from another folder."""
        other = Bundle(self.folder, self.runtime, "twin")
        shutil.copy(self.root / "manifest.json", other.root)
        return other

    def register(self, *hooks, event="PreToolUse", **more):
        """A hook is a sample's name or a manifest entry."""
        entries = [{"builtin": hook} if isinstance(hook, str) else hook for hook in hooks]
        entries = [{"id": entry.get("builtin", f"foreign{i}"), **entry} for i, entry in enumerate(entries)]
        manifest = {"version": 1, "harness": "acme", "pack": "demo", "pack_root": "pack", "hooks": {event: entries}}
        (self.root / "manifest.json").write_text(json.dumps({**manifest, **more}))

    def run(self, raw, event="PreToolUse", **env):
        command = [sys.executable, "-I", "-S", "-X", "utf8", self.root / "hook.py", event]
        return subprocess.run(
            command, input=raw, capture_output=True, cwd=self.project, env={**self.env, **env}, timeout=60
        )

    def send(self, event="PreToolUse", env=None, **payload):
        raw = json.dumps({"session_id": "s", "cwd": str(self.project), **payload}).encode()
        done = self.run(raw, event, **(env or {}))
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout or "{}")

    def shell(self, command="ls", **more):
        return self.send(tool_name="shell", tool_input={"command": command}, **more)

    def patch(self, *lines, **more):
        text = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
        return self.send(tool_name="apply_patch", tool_input={"command": text}, **more)


@pytest.fixture
def bundle(tmp_path, runtime_with_samples):
    return Bundle(tmp_path, runtime_with_samples)
