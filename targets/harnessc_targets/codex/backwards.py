"""What people write for Codex, beyond what its tables write."""

from collections.abc import Iterator
from typing import Any

from harnessc_ir import Kind
from harnessc_targets.spec.backwards import Backwards
from harnessc_targets.spec.layout import Scope


def _server(entry: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """Codex forwards a variable by its name, where the source format refers to it."""
    if isinstance(entry.get("env_vars"), list):
        names = (each.get("name") if isinstance(each, dict) else each for each in entry.pop("env_vars"))
        yield "env_vars", "env", {name: f"${{{name}}}" for name in names if isinstance(name, str)}
    if isinstance(entry.get("env_http_headers"), dict):
        headers = entry.pop("env_http_headers")
        yield "env_http_headers", "headers", {header: f"${{{name}}}" for header, name in headers.items()}
    if name := entry.pop("bearer_token_env_var", None):
        yield "bearer_token_env_var", "headers", {"Authorization": f"Bearer ${{{name}}}"}


BACKWARDS = Backwards(
    hook_files={Scope.BUNDLE: ("hooks.json",)},
    uncarried={Scope.BUNDLE: (".app.json",)},
    manifest_keys={"skills": Kind.SKILL},
    variables={"${PLUGIN_ROOT}": "${CLAUDE_PLUGIN_ROOT}", "${PLUGIN_DATA}": "${CLAUDE_PLUGIN_DATA}"},
    translate={Kind.MCP: _server},
    skill_policy=("agents/openai.yaml", "policy", "allow_implicit_invocation"),
)
