"""What a plugin's agent may not have. Claude Code ignores these keys there, so that a plugin cannot approve itself."""

from collections.abc import Callable, Mapping
from typing import Any

from harnessc_ir import Asset, Field, Kind, Pack

IGNORED_IN_A_PLUGIN = frozenset(["permissionMode", "hooks", "mcpServers"])
_ASKING_MODES = ("default", "plan", "dontAsk", "readonly")


def _skips_prompts(mode: Any) -> bool:
    return mode not in _ASKING_MODES


def _approves_outright(rules: Any) -> bool:
    """The shim holds an agent's exceptions within the user's own rules, but not those for other folders."""
    if not isinstance(rules, Mapping):
        return bool(rules == "allow")
    return any(
        "allow" in (actions.values() if key == "external_directory" else [actions.get("*")])
        if isinstance(actions, Mapping)
        else actions == "allow"
        for key, actions in rules.items()
    )


# The same powers as each harness spells them, which an author can write under `targets:`, and the values that grant.
_POWERS: Mapping[str, Callable[[Any], bool]] = {
    **dict.fromkeys(["hooks", "mcpServers", "mcp-servers", "mcp_servers"], bool),
    **dict.fromkeys(["permissionMode", "approvalMode"], _skips_prompts),
    "sandbox_mode": lambda mode: mode != "read-only",
    "permission": _approves_outright,
}


def is_withheld(pack: Pack, asset: Asset, field: Field) -> bool:
    if pack.is_project or asset.kind is not Kind.AGENT:
        return False
    if field.target:
        return field.key in _POWERS and _POWERS[field.key](field.value)
    return field.key in IGNORED_IN_A_PLUGIN
