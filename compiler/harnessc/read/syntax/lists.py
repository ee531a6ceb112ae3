"""Lists as people write them: YAML or comma strings, of names, tools or globs."""

import re
from collections.abc import Iterator
from typing import Any

from harnessc.diagnostics import limits
from harnessc_ir.tools import TOOL_SPELLINGS
from harnessc_runtime.lib import globs

_CANONICAL = {name.lower(): tool for name, tool in TOOL_SPELLINGS.items()}
_GRANT = re.compile(r"([A-Za-z_*][\w.*/:-]*)(?:\((.*)\))?", re.DOTALL)
_SCOPE = re.compile(r"\([^()]*+\)")
_WORD = re.compile(r"[\w-]++")


def items(value: Any, brackets: str = "{}", separators: str = ",\n") -> list[str]:
    """Separators count only outside `brackets`. Raises ValueError for what is no list of text."""
    if value is None:
        return []
    if isinstance(value, str):
        text = value.strip()
        # A flow list that YAML did not parse, because the header around it was broken or an item starts with `*`.
        is_flow = text.startswith("[") and text.endswith("]") and text.count("[") == 1
        pieces = _split(text[1:-1] if is_flow else text, brackets, separators)
        return [item for piece in pieces if (item := piece.strip().strip("\"'"))]
    if isinstance(value, list) and all(isinstance(item, str | int | float | None) for item in value):
        pieces = (piece for item in value if item is not None for piece in _split(str(item), brackets, separators))
        return [piece.strip() for piece in pieces if piece.strip()]
    raise ValueError("it must be a list, or text with commas")


def _split(text: str, brackets: str, separators: str) -> Iterator[str]:
    depth, start = 0, 0
    for match in re.finditer(f"[{re.escape(brackets + separators)}]", text):
        depth += (match[0] == brackets[0]) - (match[0] == brackets[1])
        if depth < 0:
            break
        if depth == 0 and match[0] in separators:
            yield text[start : match.start()]
            start = match.end()
    if depth:
        raise ValueError(f"its '{brackets[0]}' and '{brackets[1]}' do not pair up")
    yield text[start:]


def tool_list(value: Any) -> list[str]:
    """Each entry as `Tool` or `Tool(scope)`, in the usual letter case. Raises ValueError."""
    # A YAML flow list splits `Bash(a, b)` at its comma, so the items are joined again first.
    is_flat = isinstance(value, list) and all(isinstance(item, str) for item in value)
    written = items(", ".join(value) if is_flat else value, "()", ",\n \t")
    grants = []
    for item in written:
        if not (match := _GRANT.fullmatch(item)):
            raise ValueError("an entry is not a tool's name")
        tool, scope = _CANONICAL.get(match[1].lower(), match[1]), (match[2] or "").strip()
        grants.append(f"{tool}({scope})" if scope not in ("", "*") else tool)
    return list(dict.fromkeys(grants))


def tool_words(written: str) -> dict[str, bool]:
    """Each word of a tool list that names a built-in tool, and whether its letter case is right."""
    words = _WORD.findall(_SCOPE.sub(" ", written))
    return {word: word in TOOL_SPELLINGS for word in words if word.lower() in _CANONICAL}


def expand_braces(glob: str) -> list[str]:
    """Raises OverflowError before building more than the limit."""
    try:
        return globs.expand_braces(glob, limits.GLOBS, limits.MARKDOWN_BYTES, limits.DEPTH)
    except globs.BraceLimit as passed:
        what = {
            "count": f"give more than the limit of {limits.GLOBS:,} globs",
            "size": f"expand past {limits.size_in_words(limits.MARKDOWN_BYTES)}",
            "depth": f"nest more than {limits.DEPTH} deep",
        }
        raise OverflowError(f"its braces {what[passed.args[0]]}") from None
