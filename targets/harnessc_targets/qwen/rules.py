"""Qwen Code's permission rules, which are nearly Claude Code's. Under `--yolo` its `ask` rules do not ask."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from harnessc_ir import Effect
from harnessc_ir.tools import TOOL_SPELLINGS
from harnessc_targets.qwen.dialect import TOOLS
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Fragment
from harnessc_targets.spec.permissions import NativeRule, NativeRules, Shape, anchored, listed

_EFFECTS = (Effect.DENY, Effect.ASK)
_TOOLS = {**TOOL_SPELLINGS, **TOOLS, "Shell": "Bash", "ReadFile": "Read", "EditFile": "Edit", "WriteFile": "Write"}


def _write(path: str, scope: Scope, rules: Sequence[NativeRule]) -> Iterator[Fragment]:
    lists = {effect.value: [rule.text for rule in rules if rule.effect is effect] for effect in _EFFECTS}
    yield Fragment(path, {"permissions": {key: texts for key, texts in lists.items() if texts}})


def _read(data: Any) -> Iterator[tuple[Effect | None, str]]:
    for effect in _EFFECTS:
        for written, name, scope in listed(data, effect):
            tool = name if name.startswith("mcp__") else _TOOLS.get(name, "")
            if not tool or "{" in scope:
                yield None, written
            else:
                yield from ((effect, f"{tool}({each})" if each else tool) for each in _scopes(tool, scope))


def _scopes(tool: str, scope: str) -> list[str]:
    if not scope or tool not in ("Bash", "WebFetch", "Read", "Edit", "Write"):
        return [scope]
    if tool == "Bash":  # Without a wildcard it is a prefix there.
        return [scope if "*" in scope else f"{scope} *"]
    if tool == "WebFetch":
        return [re.sub("^(?:domain:)?", start, scope) for start in ("domain:", "domain:*.")]
    return [scope if scope.startswith(("/", "~/")) else anchored(scope)]


RULES = NativeRules(
    files={Scope.PROJECT: ".qwen/settings.json", Scope.USER: "settings.json"},
    spellings={
        **dict.fromkeys((Shape.PROGRAM, Shape.PREFIX), ("Bash({} *)",)),
        Shape.READ_ANYWHERE: ("Read(./**/{})", "Read(./**/{}/**)"),
        Shape.READ_AT: ("Read(/{})", "Read(/{}/**)"),
        Shape.EDIT_ANYWHERE: ("Edit(./**/{})", "Edit(./**/{}/**)"),
        Shape.EDIT_AT: ("Edit(/{})", "Edit(/{}/**)"),
        Shape.SERVER: ("mcp__{}",),
        Shape.SERVER_TOOL: ("mcp__{}__{}",),
    },
    effects=_EFFECTS,
    write=_write,
    sources=(".qwen/settings.json",),
    read=_read,
)
