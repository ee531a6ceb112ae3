"""Hold a subagent to its tool list, where the harness cannot but does tell a hook which agent is calling."""

from __future__ import annotations

from harnessc_runtime import shell
from harnessc_runtime.lib import Any
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event, Verdict
from harnessc_runtime.permissions import scopes
from harnessc_runtime.permissions.attempts import Attempt
from harnessc_runtime.shell.commands import KEYWORDS
from harnessc_runtime.shell.read_only import command_reads, redirect_reads
from harnessc_runtime.shell.spellings import command_in


def handle(event: Event, call: Call) -> Verdict | None:
    policy = call.manifest["agents"][event.agent]
    try:
        reason = _objection(policy, event, call)
    except ValueError as error:  # A path or URL that cannot be judged is not within anyone's limits.
        reason = f"made a call that cannot be checked ({error})."
    return Verdict(deny=f"The agent '{event.agent}' {reason}") if reason else None


def _objection(policy: dict[str, Any], event: Event, call: Call) -> str:
    # A harness with no reading tools does its reading in the shell, so that much of the shell comes with them.
    may_read = event.tool == "Bash" and policy.get("reads_by_shell", False)
    if may_read and not any(scope for _, scope in policy["deny"]) and shell.is_read_only(_command(event)):
        return ""
    attempt = Attempt(event, call)
    for tool, scope in policy["deny"]:
        # A path that may not be written may not be edited either.
        is_touched = _is_about(tool, event, call, any_write=bool(scope)) and scopes.touches(scope, event, call)
        if is_touched or (scope and event.tool == "Bash" and attempt.is_caught(tool, scope)):
            return f"may not use {_spelt([[tool, scope]])}."
    allow = policy["allow"]
    if allow is None or event.tool in policy.get("free", ()):
        return ""
    # A patch is the one way to write and to edit, so either grant admits it.
    granted = [scope for tool, scope in allow if _is_about(tool, event, call, any_write=event.from_patch)]
    if event.tool == "Bash" and "" not in granted:
        allowed = _shell_within(_command(event), granted, may_read)
    else:
        allowed = any(scopes.covers(scope, event, call) for scope in granted)
    if allowed:
        return ""
    hint = " It may use the shell to read and search, with plain commands such as cat, rg, ls and git diff."
    return f"may not make this {event.tool} call. Its tools are: {_spelt(allow)}.{hint if may_read else ''}"


def _is_about(tool: str, event: Event, call: Call, any_write: bool) -> bool:
    both_write = tool in ("Write", "Edit") and event.tool in scopes.WRITING_TOOLS
    return (any_write and both_write) or scopes.names_tool(tool, event.tool, call)


def _shell_within(text: str, granted: list[str], may_read: bool) -> bool:
    script = shell.parse(text)
    if script.too_complex or not script.closed:
        return False
    for command in script.commands:
        words = " ".join(word for word in command.prefix + command.argv if word.quoted or word not in KEYWORDS)
        if any(command_in(scope, words) for scope in granted):
            allowed = all(map(redirect_reads, command.redirects))
        else:
            is_glue = command.name in ("", "cd")
            allowed = (may_read or is_glue) and not script.substitutes and command_reads(command)
        if not allowed:
            return False
    return bool(granted or may_read)


def _command(event: Event) -> str:
    command = event.input.get("command")
    if not isinstance(command, str):
        raise ValueError("it has no command")
    return command


def _spelt(grants: list[list[str]]) -> str:
    return ", ".join(f"{tool}({scope})" if scope else tool for tool, scope in grants) or "none"
