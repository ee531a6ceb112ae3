"""What the first release stored, on a throwaway machine. Only the command line and the hooks are used on it."""

import json
import lzma
import shutil
import subprocess
import tarfile
from functools import cache
from io import BytesIO
from pathlib import Path
from stat import S_IMODE
from uuid import uuid4

from tests.compiler.install.machine import snapshot
from tests.support import run

ARCHIVE = Path(__file__).parents[2] / "fixtures/release-0.1.0/stored.tar.xz"
_PROGRAMS = {name: shutil.which(name) for name in ("bash", "dirname", "git", "grep", "sh")}


@cache
def _members():
    with tarfile.open(fileobj=BytesIO(lzma.decompress(ARCHIVE.read_bytes()))) as tar:
        return {member.name: (tar.extractfile(member).read(), member.mode) for member in tar}


def stored_files(folder):
    return {path.removeprefix(f"{folder}/"): each for path, each in _members().items() if path.startswith(f"{folder}/")}


def stored_json(path):
    return json.loads(_members()[path][0])


def state_of(folder):
    """Each file's bytes and mode, and None for each folder."""
    return {path: None if each is None else (each, S_IMODE(mode)) for path, (each, mode) in snapshot(folder).items()}


def restore(folder, state):
    for path, file in state.items():
        (folder / path if file is None else (folder / path).parent).mkdir(parents=True, exist_ok=True)
        if file is not None:
            (folder / path).write_bytes(file[0])
            (folder / path).chmod(file[1])
    return folder


class Stored:
    """`layers` are folders of the archive, such as `installed`, or `installed/home` for that half alone."""

    def __init__(self, root, layers):
        self.root, self.pack, self.bin = root, restore(root / "pack", stored_files("pack")), root / "bin"
        self.project, self.home = root / "machine/project", root / "machine/home"
        for folder in (self.project, self.home, self.bin):
            folder.mkdir(parents=True)
        for layer in layers:
            restore(root / "machine" / layer.partition("/")[2], stored_files(layer))
        for name, program in _PROGRAMS.items():
            (self.bin / name).symlink_to(program)
        self.env = {"HOME": str(self.home), "PATH": str(self.bin), "HARNESSC_TRACEBACK": "1"}
        self.env["XDG_CACHE_HOME"] = str(root / "cache")

    def base(self, scope):
        return self.project if scope == "project" else self.home

    def run(self, *args, code=0):
        result = run(*args)
        assert result.exit_code == code, result.output
        return result.stdout

    def answer(self, scope, target, command, session="", state="state"):
        """All that the registered hooks say before a shell command, started as the harness starts them."""
        file, event, tool = {
            "claude": (".claude/settings.json", "PreToolUse", "Bash"),
            "codex": (".codex/hooks.json", "PreToolUse", "Bash"),
            "gemini": (".gemini/settings.json", "BeforeTool", "run_shell_command"),
        }[target]
        settings = json.loads((self.base(scope) / file).read_text().replace("// Mine.", ""))
        payload = {"hook_event_name": event, "session_id": session or uuid4().hex, "cwd": str(self.project)}
        payload |= {"tool_name": tool, "tool_input": {"command": command}, "tool_use_id": uuid4().hex}
        env = self.env | {f"{target.upper()}_PROJECT_DIR": str(self.project)}
        env |= {"HARNESSC_STATE_DIR": str(self.root / state)} if state else {}
        options = {"input": json.dumps(payload), "env": env, "cwd": self.project, "text": True, "capture_output": True}
        hooks = (hook for group in settings["hooks"][event] for hook in group["hooks"])
        runs = [subprocess.run(["sh", "-c", hook["command"]], **options) for hook in hooks]
        return "".join(done.stderr if done.returncode == 2 else done.stdout for done in runs)

    def assert_guarded(self, scope, targets):
        """By the built-in hook and by the pack's script."""
        for target in targets:
            answer = self.answer(scope, target, "git commit --no-verify -m forbidden")
            assert '"deny"' in answer and "pre:no-verify" in answer and "the script refuses" in answer, (target, answer)
