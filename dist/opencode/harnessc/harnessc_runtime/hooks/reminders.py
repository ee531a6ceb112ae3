"""Hooks that advise on a shell command: dev servers and long jobs belong in tmux, and a push deserves a look."""

from __future__ import annotations

import os
import re

from harnessc_runtime import shell
from harnessc_runtime.hooks.inputs import BACKGROUND_KEYS, text
from harnessc_runtime.lib import state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event, Verdict

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_LONG_PROGRAMS = ("make", "pytest", "vitest", "playwright", "gradle", "gradlew", "mvn")
_LONG_TASKS = {
    **dict.fromkeys(_PACKAGE_MANAGERS, ("install", "ci", "test", "build")),
    "cargo": ("build", "test"),
    "docker": ("build", "compose", "pull"),
}


def dev_server(event: Event, call: Call) -> Verdict | None:
    """A server in the foreground never returns, so the call hangs until the harness kills it."""
    line = text(event.input, "command")
    script = shell.parse(line)
    servers = [each for each in script.commands if each.name in _PACKAGE_MANAGERS and _task(each) == "dev"]
    if not servers or _is_detached(event) or "timeout" in servers[0].wrappers:
        return None
    from harnessc_runtime.lib import programs

    # Only a bare server is moved: inside tmux, anything else on the line would escape the user's permission rules.
    is_bare = all(each.name == "cd" for each in script.commands[:-1]) and script.commands[-1] is servers[0]
    # The shell will take the first on its PATH, which must not be the project's.
    first = next(programs.candidates("tmux", call.env.get("PATH", os.defpath).split(os.pathsep)), None)
    if not (is_bare and script.closed and first and first == programs.find("tmux", call.env, call.project)):
        return Verdict(context="A dev server never exits. Run it in the background or in tmux, or this call will hang.")
    return Verdict(rewrite={**event.input, "command": _in_tmux(line, event.cwd or call.project)})


def tmux(event: Event, call: Call) -> Verdict | None:
    commands = shell.parse(text(event.input, "command")).commands
    is_long = any(each.name in _LONG_PROGRAMS or _task(each) in _LONG_TASKS.get(each.name, ()) for each in commands)
    if not is_long or call.env.get("TMUX") or _is_detached(event):
        return None
    return Verdict(context="This command may take long. In tmux, it and its output would outlast this session.")


def push(event: Event, call: Call) -> Verdict | None:
    gits = map(shell.git, shell.parse(text(event.input, "command")).commands)
    if not any(git and git.subcommand == "push" for git in gits):
        return None
    return Verdict(context="Review what a push publishes: `git log --stat @{upstream}..` lists it.")


def _task(command: shell.ShellCommand) -> str:
    operands = shell.Options(command.args, "-C -F --prefix --cwd --dir --filter --workspace").operands
    return next((str(word) for word in operands if word not in ("run", "run-script")), "")


def _is_detached(event: Event) -> bool:
    is_asked = any(event.input.get(key) is True for key in BACKGROUND_KEYS)
    return is_asked or shell.parse(text(event.input, "command")).backgrounds


def _in_tmux(line: str, folder: str) -> str:
    from shlex import quote

    name = re.sub(r"[^A-Za-z0-9_-]", "_", os.path.basename(folder))[:24] + "-dev-" + state.digest(folder + line)[:6]
    # The command itself tells the model, so a harness that ignores the rewrite makes no false claim.
    message = f"The dev server runs in tmux. Read its output with: tmux capture-pane -p -t {name}"
    start = f'tmux new-session -d -s {name} -c "$PWD" {quote(line)}'
    return f"(tmux has-session -t ={name} 2>/dev/null || {start}) && echo {quote(message)}"
