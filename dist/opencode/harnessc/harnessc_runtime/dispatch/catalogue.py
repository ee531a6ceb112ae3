"""The built-in hooks, by the NAME of the command `harnessc-hook NAME [PROFILES]`."""

from __future__ import annotations

# NAME: "module" or "module:function", below `harnessc_runtime`. The function defaults to `handle`.
# For example, "block-no-verify": "hooks.no_verify".
BUILT_INS: dict[str, str] = {
    # Guards and reminders.
    "block-no-verify": "hooks.no_verify",
    "config-protection": "hooks.config_protection",
    "auto-tmux-dev": "hooks.reminders:dev_server",
    "tmux-reminder": "hooks.reminders:tmux",
    "git-push-reminder": "hooks.reminders:push",
    "commit-quality": "hooks.commit_quality",
    "doc-file-warning": "hooks.doc_files",
    "suggest-compact": "hooks.suggest_compact",
    "edit-accumulator": "hooks.accumulator",
    "format-typecheck": "hooks.format_typecheck",
    "debug-print-warning": "hooks.debug_prints:after_edit",
    "debug-print-check": "hooks.debug_prints:at_stop",
    "mcp-health": "hooks.mcp_health",
    "skill-tracker": "hooks.usage_logs:skill",
    "cost-tracker": "hooks.usage_logs:cost",
    "end-marker": "hooks.usage_logs:end_marker",
    "desktop-notify": "hooks.desktop_notify",
    # GateGuard and hookify.
    "gateguard-file": "hooks.gateguard.file_gate",
    "gateguard-shell": "hooks.gateguard.shell_gate",
    "gateguard-evidence": "hooks.gateguard.journal",
    "hookify": "hooks.hookify.hook",
    # Continuity and learning.
    "session-start": "hooks.session_start",
    "session-notes": "hooks.summaries:note",
    "session-summary": "hooks.summaries:save",
    "observe": "hooks.observe",
    "learn": "hooks.learning:at_start",
    "observer": "hooks.learning:after_turn",
}

# A target that cannot run one of these widens a permission. The others remind, record, or spare a call that would fail.
GUARDS = ("block-no-verify", "commit-quality", "config-protection", "gateguard-file", "gateguard-shell", "hookify")

# The hooks that keep something of a session after it has ended, and the setting that stops them all.
RECORDERS = ("observe", "session-notes", "session-summary", "skill-tracker", "cost-tracker", "end-marker")
RECORDING_VARIABLE = "HARNESSC_RECORDING"

# The compiler adds this hook itself, for the agents whose tool limits a harness cannot hold.
AGENT_POLICY = "agent-policy"
# And this one, for the rules that a harness cannot scope to paths.
FIRST_TOUCH = "first-touch"
# And this one, for the source's `deny` and `ask` rules.
PERMISSIONS = "permissions"
# They stand in for what a harness would do by itself, which switching hooks off would not stop either.
STAND_INS = {
    AGENT_POLICY: "permissions.agent_policy",
    FIRST_TOUCH: "hooks.first_touch",
    PERMISSIONS: "permissions.rules",
}


def entry(name: str) -> str:
    return STAND_INS.get(name) or BUILT_INS[name]


def locate(entry: str) -> tuple[str, str]:
    """The module and the function that a line of the table names."""
    module, _, function = entry.partition(":")
    return f"harnessc_runtime.{module}", function or "handle"
