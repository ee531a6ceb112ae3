"""OpenCode's permission rules, of which the last match wins.

So a denial is safe wherever it lands. A question could undo the user's denial, and our plugin adds those with care.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from harnessc_ir import Effect
from harnessc_runtime.lib import globs
from harnessc_targets.families.opencode import KEYS
from harnessc_targets.opencode import TARGET
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Fragment
from harnessc_targets.spec.permissions import NativeRule, NativeRules, Shape

_TOOLS = {key: tool for tool, key in KEYS.items()}
# Its `*` crosses folders. These paths mean the same in both languages, each with its spelling in the source format.
_PATHS = {r"(?:\*\*?/)?(\*[\w.-]+\*?)": r"\1", r"\*\*?/([\w.-]+\*?)": r"\1", r"([\w./-]+?)(?:/\*\*?)?": r"/\1"}


def _write(path: str, scope: Scope, rules: Sequence[NativeRule]) -> Iterator[Fragment]:
    """Under the key `bash`, this would replace the user's `"bash": "ask"`. A wildcard matches it too, and adds to it."""
    permission: dict[str, dict[str, str]] = {}
    for key, _, pattern in (rule.text.partition(" ") for rule in rules):
        permission.setdefault(f"{key}*", {})[pattern] = "deny"
    frame = TARGET.mcp.frame if TARGET.mcp else {}
    yield Fragment(path, {**frame, "permission": permission}, schema="config", depth=3)


def _read(data: Any) -> Iterator[tuple[Effect | None, str]]:
    rules = [
        (key, *rule) for key, value in _as_map(data.get("permission", {})).items() for rule in _as_map(value).items()
    ]
    for at, (key, pattern, action) in enumerate(rules):
        # To ask about a whole tool is what the other harnesses do unless the user tells them otherwise.
        if action == "deny" or (action == "ask" and pattern != "*"):
            undoing = (each for each in rules[at + 1 :] if each[2] not in ("deny", action))
            is_undone = any(globs.matches_text(k, key) and _may_overlap(p, pattern) for k, p, _ in undoing)
            rule = "" if is_undone else _in_source_format(_TOOLS.get(key.rstrip("*"), ""), pattern)
            yield (Effect(action), rule) if rule else (None, f"{key}: {pattern}")


def _as_map(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {"*": value}


def _may_overlap(one: str, other: str) -> bool:
    first, second = (re.split(r"[*?]", each) for each in (one, other))
    starts = first[0].startswith(second[0]) or second[0].startswith(first[0])
    return starts and (first[-1].endswith(second[-1]) or second[-1].endswith(first[-1]))


def _in_source_format(tool: str, pattern: str) -> str:
    if not tool or pattern == "*":
        return tool
    if tool in ("Read", "Edit"):
        paths = (match.expand(spelt) for known, spelt in _PATHS.items() if (match := re.fullmatch(known, pattern)))
        return next((f"{tool}({path})" for path in paths), "")
    return f"{tool}({pattern})" if tool in ("Bash", "Agent", "Skill") and "?" not in pattern else ""


RULES = NativeRules(
    files={scope: layout.mcp for scope, layout in TARGET.layouts.items()},
    spellings={
        **dict.fromkeys((Shape.PROGRAM, Shape.PREFIX), ("bash {} *",)),
        # A path outside the project starts with `../`, which a leading `*` would take too.
        **dict.fromkeys((Shape.READ_ANYWHERE, Shape.READ_AT), ("read {}", "read {}/*")),
        **dict.fromkeys((Shape.EDIT_ANYWHERE, Shape.EDIT_AT), ("edit {}", "edit {}/*")),
    },
    takes_patterns=False,
    asks_about_commands=True,
    write=_write,
    sources=("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"),
    read=_read,
)
