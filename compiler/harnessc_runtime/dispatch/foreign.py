"""Run a hook that was written for Claude Code, as Claude Code would: with its stdin and its environment."""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
from collections.abc import Mapping

from harnessc_runtime.dispatch import foreign_protocol
from harnessc_runtime.dispatch.foreign_protocol import PLACEHOLDER, quote_placeholders
from harnessc_runtime.lib import Any, crashes, state, supervise
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event, Verdict

DEFAULT_TIMEOUT_SECONDS = 600


def environment(call: Call, own_variables: tuple[str, ...]) -> dict[str, str]:
    env = {key: value for key, value in call.env.items() if not key.startswith(own_variables)}
    env.update(
        CLAUDECODE="1",
        CLAUDE_CODE_SESSION_ID=call.session,
        CLAUDE_PROJECT_DIR=call.project,
        CLAUDE_PLUGIN_ROOT=call.path("pack_root") or call.root,
        CLAUDE_PLUGIN_DATA=os.path.join(call.state_dir, "plugins", state.file_name(call.manifest["pack"])),
    )
    try:
        state.make_folder(env["CLAUDE_PLUGIN_DATA"])
    except OSError as error:
        print(f"harnessc: CLAUDE_PLUGIN_DATA is unusable: {error}", file=sys.stderr)
    # Python would otherwise leave bytecode in the carried pack.
    env.setdefault("PYTHONDONTWRITEBYTECODE", "1")
    return env


def command_line(hook: Mapping[str, Any], env: Mapping[str, str]) -> list[str]:
    if "args" in hook:
        return [re.sub(PLACEHOLDER, lambda match: env[match[1]], word) for word in (hook["command"], *hook["args"])]
    shell = "bash" if hook.get("shell") == "bash" or os.name == "nt" else "/bin/sh"
    return [shell, "-c", quote_placeholders(hook["command"])]


def run_hook(hook: Mapping[str, Any], env: dict[str, str], event: Event, call: Call) -> Verdict | None:
    """What the hook says. An async one is only started. Raises HookFailed."""
    argv = command_line(hook, env)
    stdin = json.dumps(foreign_protocol.payload(event), ensure_ascii=False).encode("utf-8", "replace") + b"\n"
    cwd = call.project if os.path.isdir(call.project) else None
    seconds = hook.get("timeout") or DEFAULT_TIMEOUT_SECONDS
    try:
        if hook.get("async"):
            _detach(argv, stdin, seconds, cwd, env)
            return None
        return foreign_protocol.verdict(event.name, *supervise.run(argv, stdin, seconds, cwd, env))
    except OSError as error:
        raise crashes.HookFailed(error) from None


def _detach(argv: list[str], stdin: bytes, seconds: float, cwd: str | None, env: dict[str, str]) -> None:
    """Leave the hook running under a supervisor that holds its time limit, and none of the harness's pipes."""
    with tempfile.TemporaryFile() as file:
        file.write(stdin)
        file.seek(0)
        supervise.detach([sys.executable, "-I", "-S", supervise.__file__, str(seconds), *argv], env, cwd, file.fileno())
