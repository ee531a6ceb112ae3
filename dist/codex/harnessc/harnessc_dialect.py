"""Codex's hook protocol: Claude Code's envelope, with every edit arriving as a patch."""

from __future__ import annotations

from harnessc_runtime.dispatch import dialects
from harnessc_runtime.lib import Any
from harnessc_runtime.lib.events import Event, Verdict

TOOLS = {"Bash": "Bash", "apply_patch": dialects.PATCH, "spawn_agent": "Agent", "collaborationspawn_agent": "Agent"}
OWN_VARIABLES = ("CODEX_", "PLUGIN_ROOT", "PLUGIN_DATA")
CONTEXT_CAP = 9_500  # Past about 10,000 bytes Codex cuts out the middle.
ABILITIES = (dialects.REPLACES_OUTPUT,)
OBSERVER = (
    *("codex", "exec", "--model", "gpt-6-luna", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"),
    *(f"--disable={feature}" for feature in ("hooks", "plugins", "apps", "shell_tool", "multi_agent", "view_image")),
    *("--config", "web_search=disabled", "-"),
)

# Looking at an image is reading. It is not in TOOLS, which would then promise a tool that reads any file.
_DECODED = {**TOOLS, "view_image": "Read"}
_FIELDS = {"Agent": {"agent_type": "subagent_type", "message": "prompt"}, "Read": {"path": "file_path"}}


def decode(name: str, payload: dict[str, Any]) -> list[Event]:
    # A command that failed is reported like any other, with no exit code. A patch that failed is not reported.
    known = not (name == "PostToolUse" and payload.get("tool_name") == "Bash")
    return dialects.decode(name, payload, _DECODED, _FIELDS, outcome_known=known)


def encode(name: str, verdict: Verdict, payload: dict[str, Any]) -> tuple[str, int]:
    """One key that Codex does not expect makes it discard the whole answer, a denial included."""
    if name == "PostToolUse":  # There the reason of a denial takes the place of the result.
        verdict = Verdict(verdict.output, dialects.joined(verdict.deny, verdict.context), verdict.notice)
    answer = {} if name == "SessionEnd" else dialects.claude_answer(name, verdict)
    specific = answer.get("hookSpecificOutput", {})
    if (rewrite := specific.pop("updatedInput", None)) is not None and not verdict.deny:
        # Codex takes a new input only together with "allow", which here skips neither its prompt nor its sandbox.
        native = dialects.native_input(rewrite, payload, _DECODED, _FIELDS)
        specific.update(permissionDecision="allow", updatedInput=native)
    return dialects.reply(answer)
