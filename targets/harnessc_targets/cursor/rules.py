"""The Cursor CLI's permission rules, which are read and never written.

A project's file must have both lists, and they may replace the user's own. No documentation says that they do not.
"""

from collections.abc import Iterator
from typing import Any

from harnessc_ir import Effect
from harnessc_targets.spec.permissions import NativeRules, anchored, listed


def _read(data: Any) -> Iterator[tuple[Effect | None, str]]:
    for written, tool, scope in listed(data, Effect.DENY):
        rule = _in_source_format(tool, scope) if scope and "{" not in scope else ""
        yield (Effect.DENY, rule) if rule else (None, written)


def _in_source_format(tool: str, scope: str) -> str:
    first, colon, rest = scope.partition(":")
    path = f"/{scope}" if scope.startswith("/") else scope if scope.startswith("~/") else anchored(scope)
    return {
        "Shell": f"Bash({first} {rest if colon else '*'})",
        "Read": f"Read({path})",
        "Write": f"Edit({path})",
        "WebFetch": f"WebFetch(domain:{scope})",
        "Mcp": f"mcp__{first}__{rest or '*'}",
    }.get(tool, "")


RULES = NativeRules(sources=(".cursor/cli.json",), read=_read)
