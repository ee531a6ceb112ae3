"""Run a hook that was written for Claude Code, as Claude Code would: with its stdin and its environment."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Mapping

from harnessc_runtime.dispatch import dialects, foreign_payload, foreign_protocol
from harnessc_runtime.dispatch.foreign_protocol import OPTION, PLACEHOLDER, option_variable, quote_placeholders
from harnessc_runtime.lib import Any, crashes, state, supervise
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import STOP_EVENTS, Event, Verdict

DEFAULT_TIMEOUT_SECONDS = 600
_SHORTER_TIMEOUTS = {"UserPromptSubmit": 30}
_MOST_CONTINUATIONS = 8  # In a row, as in Claude Code.


def environment(call: Call, own_variables: tuple[str, ...]) -> dict[str, str]:
    env = dict(call.manifest.get("options", {}))
    env.update((key, value) for key, value in call.env.items() if not key.startswith(own_variables))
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
    """Raises HookFailed where Claude Code refuses to start the hook."""

    def value(match: re.Match[str]) -> str:
        variable = match[1] or option_variable(match[2])
        if variable not in env:
            raise crashes.HookFailed(f"the option '{match[2]}' has no value: set {variable}")
        return env[variable]

    if "args" in hook:
        words = (hook["command"], *hook["args"])
        return [re.sub(f"{PLACEHOLDER}|{OPTION}", value, word) if "${" in word else word for word in words]
    if "${user_config." in hook["command"]:
        raise crashes.HookFailed("a shell would read the option's value as code: pass it in `args`")
    return ["bash" if os.name == "nt" else "/bin/sh", "-c", quote_placeholders(hook["command"])]


def run_hook(hook: Mapping[str, Any], env: dict[str, str], event: Event, call: Call) -> Verdict | None:
    """What the hook says. An async one is only started. Raises HookFailed."""
    argv = command_line(hook, env)
    payload = foreign_payload.payload(event, call.manifest.get("source_names"))
    # With no spaces, as Claude Code writes it: scripts search it with grep.
    stdin = json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "replace") + b"\n"
    if event.name == "SessionStart":
        from harnessc_runtime.dispatch import env_files

        env = {**env, "CLAUDE_ENV_FILE": env_files.file_for(call, call.manifest["hooks"][event.name].index(hook))}
    cwd = call.project if os.path.isdir(call.project) else None
    seconds = hook.get("timeout") or _SHORTER_TIMEOUTS.get(event.name, DEFAULT_TIMEOUT_SECONDS)
    try:
        if hook.get("async"):
            _detach(argv, stdin, seconds, cwd, env)
            return None
        return foreign_protocol.verdict(event.name, *supervise.run(argv, stdin, seconds, cwd, env), event.tool)
    except OSError as error:
        raise crashes.HookFailed(error) from None


def adapt(verdict: Verdict, event: Event, call: Call, abilities: tuple[str, ...]) -> None:
    """Supply what foreign hooks count on Claude Code for, and tell the user of what this harness cannot do."""
    unheeded = ""
    if event.name == "SessionStart":
        from harnessc_runtime.dispatch import env_files

        found = env_files.pass_on(call, dialects.SETS_VARIABLES in abilities)
        verdict.context, verdict.variables = dialects.joined(found.context, verdict.context), found.variables
    elif verdict.output and dialects.REPLACES_OUTPUT not in abilities:
        unheeded, verdict.output = "A hook wanted to replace this tool's result, which this harness cannot do.", ""
    elif verdict.deny and event.name == "PreCompact" and dialects.CANCELS_COMPACTION not in abilities:
        unheeded, verdict.deny = f"This harness compacts although a hook objects: {verdict.deny}", ""
    elif verdict.deny and event.name in STOP_EVENTS and _continuations(event, call) > _MOST_CONTINUATIONS:
        unheeded, verdict.deny = f"The turn ends although a hook still objects: {verdict.deny}", ""
    verdict.notice = dialects.joined(verdict.notice, unheeded)


def _continuations(event: Event, call: Call) -> int:
    """How often in a row this registration has sent the model back, this time included."""
    try:
        with state.Update(os.path.join(call.session_dir, "continuations.json")) as counts:
            key = "h" + state.digest(f"{call.root} {event.agent}")[:12]
            count: int = 1 + (counts.get(key, 0) if event.stop_hook_active else 0)
            counts[key] = count
    except OSError:
        return 1
    return count


def _detach(argv: list[str], stdin: bytes, seconds: float, cwd: str | None, env: dict[str, str]) -> None:
    """Leave the hook running under a supervisor that holds its time limit, and none of the harness's pipes."""
    import tempfile

    with tempfile.TemporaryFile() as file:
        file.write(stdin)
        file.seek(0)
        supervise.detach([sys.executable, "-I", "-S", supervise.__file__, str(seconds), *argv], env, cwd, file.fileno())
