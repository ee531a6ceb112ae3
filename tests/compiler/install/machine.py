"""A throwaway machine to install on, and a small pack with every kind in it."""

import json
import os
import stat

from harnessc.install import Place
from harnessc.write.shared_files import SharedFile
from harnessc_targets.spec.layout import Scope
from tests.support import document, git, make_pack, run

ALL = "claude,codex,opencode,gemini,cursor,pi,copilot,qwen,hermes"


def hooks(*commands, matcher="Bash"):
    groups = [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]} for command in commands]
    return json.dumps({"hooks": {"PreToolUse": groups}})


OWN_HOOK = 'sh "${CLAUDE_PLUGIN_ROOT}/scripts/note.sh"'
PLAIN = {
    "agents/helper.md": document(name="helper", body="You help with things.\n"),
    "skills/tidy/SKILL.md": document(name="tidy"),
    "skills/tidy/references/more.md": "More.\n",
    "commands/ship.md": document(),
    "rules/common/style.md": "Be brief.\n",
    ".mcp.json": '{"mcpServers": {"docs": {"command": "docs-server"}}}',
}
HOOKED = PLAIN | {"hooks/hooks.json": hooks(OWN_HOOK), "scripts/note.sh": 'echo ran >> "$HOME/ran"\n'}
USERS_FILES = {
    "AGENTS.md": "# Mine\r\n\r\nKeep this.",
    "GEMINI.md": "",
    ".mcp.json": '{"mcpServers":{"mine":{"command":"x","env":{"TOKEN":"hunter2-secret"}}}}',
    ".claude/settings.json": '\ufeff{\n\t"model": "opus",\n\t"hooks": {"PreToolUse": [{"hooks": []}]}\n}\n',
    ".claude/agents/own.md": document(name="own"),
    ".codex/config.toml": '# mine\nmodel = "x"  # why\n\n[mcp_servers.mine]\ncommand = "x"\n',
    ".gemini/settings.json": '{\n    // mine\n    "hooks": { },\n}\n',
    ".opencode/opencode.json": '{/*mine*/"theme":"x",}',
    ".cursor/hooks.json": '{"version": 1, "hooks": {}}\n',
}


def snapshot(folder):
    """Every file's bytes and mode, every symlink's target and every folder."""
    found = {}
    for parent, folders, files in os.walk(folder):
        for path in (os.path.join(parent, name) for name in (*folders, *files)):
            mode = os.lstat(path).st_mode
            if stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    found[os.path.relpath(path, folder)] = file.read(), mode
            else:
                found[os.path.relpath(path, folder)] = os.readlink(path) if stat.S_ISLNK(mode) else None, mode
    return found


class Machine:
    def __init__(self, root):
        self.root = root
        self.project, self.home, self.bin = root / "project", root / "home", root / "bin"
        self.env = {"HOME": str(self.home), "PATH": str(self.bin), "HARNESSC_TRACEBACK": "1"}

    def place(self, scope="project"):
        return Place(self.project, self.home, self.env, Scope(scope))

    def pack(self, files=PLAIN, name="demo"):
        return make_pack(self.root / name, files)

    def write(self, files):
        make_pack(self.project, files)

    def text(self, path):
        return (self.project / path).read_bytes().decode()

    def data(self, path):
        return SharedFile(str(path), (self.project / path).read_bytes()).data

    def edit(self, path, old, new):
        assert old in self.text(path)
        self.write({path: self.text(path).replace(old, new, 1)})

    def has(self, path):
        return os.path.lexists(self.project / path)

    def program(self, name, script):
        (self.bin / name).unlink(missing_ok=True)
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def run(self, *args, code=0):
        result = run(*args)
        assert result.exit_code == code, result.output
        return result.output

    def install(self, pack, targets, *flags, code=0):
        return self.run("install", pack, "--target", targets, *flags, code=code)

    def git(self, *args):
        return git(self.project, *map(str, args))

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Change")

    @property
    def status(self):
        return self.git("status", "--porcelain", "--untracked-files=all")

    def enter(self, folder):
        """Makes that the project. The fixture gives the working folder back."""
        self.project = folder
        os.chdir(folder)

    def clone(self, name, *flags):
        self.git("clone", *flags, ".", self.root / name)
        self.enter(self.root / name)

    def rows(self, kind, ledger=".harnessc/ledger.json"):
        return [row for row in self.data(ledger)["rows"] if isinstance(row, dict) and kind in row]
