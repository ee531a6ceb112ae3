"""The built-in hooks, by the NAME of the command `harnessc-hook NAME [PROFILES]`."""

from __future__ import annotations

# NAME: "module" or "module:function", below `harnessc_runtime`. The function defaults to `handle`.
# For example, "block-no-verify": "hooks.no_verify".
BUILT_INS: dict[str, str] = {
    # Guards and reminders.
    # GateGuard and hookify.
    # Continuity and learning.
}


# The compiler adds this hook itself, for the agents whose tool limits a harness cannot hold.
AGENT_POLICY = "agent-policy"


def entry(name: str) -> str:
    return "policy" if name == AGENT_POLICY else BUILT_INS[name]


def locate(entry: str) -> tuple[str, str]:
    """The module and the function that a line of the table names."""
    module, _, function = entry.partition(":")
    return f"harnessc_runtime.{module}", function or "handle"
