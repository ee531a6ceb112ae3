"""Lists as people write them: YAML or comma strings, of names, tools or globs."""

import re
from collections.abc import Iterator
from typing import Any

from harnessc.diagnostics import limits
from harnessc_ir.tools import KNOWN_TOOLS, TOOL_ALIASES

_CANONICAL = {name.lower(): TOOL_ALIASES.get(name, name) for name in (*KNOWN_TOOLS, *TOOL_ALIASES)}
_GRANT = re.compile(r"([A-Za-z_*][\w.*/:-]*)(?:\((.*)\))?", re.DOTALL)

# An escaped brace is text, and so is a pair that offers no choice, as in a folder called `{{name}}`.
_BRACE_TOKEN = re.compile(r"(?:\\.|\{\{[^{},]*+\}\}|\{[^{},]*+\}|[^{},])++|[{},]", re.DOTALL)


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


def expand_braces(glob: str) -> list[str]:
    """Raises OverflowError before building more than the limit."""
    finished: list[list[str]] = []  # For each open brace, its alternatives so far.
    prefixes: list[list[str]] = []
    current = [""]
    for token in _BRACE_TOKEN.findall(glob):
        if token == "{":
            prefixes.append(current)
            finished.append([])
            current = [""]
        elif token == "," and prefixes:
            finished[-1] += current
            current = [""]
        elif token == "}" and prefixes:
            heads, tails = prefixes.pop(), finished.pop() + current
            _within_limit(len(heads) * len(tails), 0)
            current = [head + tail for head in heads for tail in tails]
        else:
            current = [text + token for text in current]
        _within_limit(len(finished[-1]) if finished else 0, len(prefixes))
        if sum(map(len, current)) > limits.MARKDOWN_BYTES:
            raise OverflowError(f"its braces expand past {limits.size_in_words(limits.MARKDOWN_BYTES)}")
    return current


def _within_limit(count: int, depth: int) -> None:
    if count > limits.GLOBS:
        raise OverflowError(f"its braces give more than the limit of {limits.GLOBS:,} globs")
    if depth > limits.DEPTH:
        raise OverflowError(f"its braces nest more than {limits.DEPTH} deep")
