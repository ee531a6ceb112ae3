"""What people write for Gemini CLI and for Qwen Code, beyond what their tables write."""

from collections.abc import Iterator
from typing import Any

from harnessc_ir import Kind
from harnessc_targets.spec.backwards import AssetFolder, Backwards
from harnessc_targets.spec.layout import Scope


def _server(entry: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    if "httpUrl" in entry:
        yield "httpUrl", "url", entry.pop("httpUrl")
        yield "httpUrl", "type", "http"


def member(name: str) -> Backwards:
    ignore_file = f".{name}ignore"
    return Backwards(
        folders=(AssetFolder(Kind.SKILL, f".{name}/skills"),),
        uncarried={Scope.PROJECT: (ignore_file,), Scope.BUNDLE: ("policies",)},
        read_elsewhere=("permissions", "policyPaths"),
        limits=frozenset([ignore_file, "policies", "excludeTools", "coreTools"]),
        context_key="contextFileName",
        tools={"read_many_files": ("Read",), "search_file_content": ("Grep",), "todo_write": ("TodoWrite",)},
        file_mark="@{{}}",
        variables={"${pathSeparator}": "/", "${/}": "/"},
        translate={Kind.MCP: _server},
    )
