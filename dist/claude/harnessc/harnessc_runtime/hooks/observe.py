"""Record tool calls and the user's corrections, from which instincts are learned."""

from __future__ import annotations

import os

from harnessc_runtime.instincts import observations, outline, places
from harnessc_runtime.instincts.places import Project
from harnessc_runtime.lib import Any, secrets, state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event

# The ways in which a person starts Claude Code. Any other is some program's automation.
_ENTRY_POINTS = ("", "cli", "sdk-cli", "sdk-ts", "claude-desktop", "claude-vscode")
_SKIPPED_PATHS = "observer-sessions,.claude-mem"


def handle(event: Event, call: Call) -> None:
    # ECC has no hook for these two. Whoever has switched off the last of its observers expects nothing to be recorded.
    is_extra = event.name in ("UserPromptSubmit", "PostToolUseFailure")
    if is_extra and "post:observe" in call.env.get("ECC_DISABLED_HOOKS", "").lower():
        return
    if is_observed(event, call) and (
        fields := _correction(event) if event.name == "UserPromptSubmit" else _call(event)
    ):
        fields.update(session=event.session, harness=event.harness)
        observations.append(project_of(event, call), fields, prose=event.name == "UserPromptSubmit")


def is_observed(event: Event, call: Call) -> bool:
    env = call.env
    skipped = filter(None, map(str.strip, env.get("ECC_OBSERVE_SKIP_PATHS", _SKIPPED_PATHS).split(",")))
    return not (
        event.agent_id
        or env.get("ECC_SKIP_OBSERVE") == "1"
        or env.get("CLAUDE_CODE_ENTRYPOINT", "") not in _ENTRY_POINTS
        or any(part in event.cwd for part in skipped)
        or os.path.exists(os.path.join(places.base(env), "disabled"))
    )


def project_of(event: Event, call: Call) -> Project:
    """Worked out, and registered, once for each session and working directory."""
    key = [event.cwd, places.base(call.env), call.env.get("CLV2_NO_PROJECT")]
    path = os.path.join(call.session_dir, "project.json")
    cached = state.read_json(path)
    if cached.get("key") == key:
        return Project(**cached["project"])
    from harnessc_runtime.instincts import identity, registry
    from harnessc_runtime.lib import worktree

    project = identity.identify(worktree.of_session(event.cwd, call.project), call.env)
    registry.register(project)
    state.write_json(path, {"version": 1, "key": key, "project": vars(project)})
    return project


def _call(event: Event) -> dict[str, Any]:
    # Without an id from the harness, the input tells calls that run side by side apart.
    call_id = event.call_id or state.digest(str(event.input.get("command") or event.input.get("file_path")))[:12]
    fields: dict[str, Any] = {"event": "tool_start", "tool": event.tool, "call": call_id}
    if event.name == "PreToolUse":
        return {**fields, "input": secrets.Encoded(outline.of_input(event.tool, event.input))}
    failed = event.name == "PostToolUseFailure" if event.outcome_known else None
    return {**fields, "event": "tool_complete", **outline.of_result(event.tool, event.output, failed)}


def _correction(event: Event) -> dict[str, Any]:
    from harnessc_runtime.instincts import corrections

    sentence = corrections.sentence_of(event.prompt)
    return {"event": observations.CORRECTION, "input": sentence} if sentence else {}
