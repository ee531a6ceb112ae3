"""A rule's header. It looks like YAML, but a plain value is text with literal backslashes, as a regex needs."""

from __future__ import annotations

import json
import re

from harnessc_runtime.lib import Any

Line = tuple[int, str]
Fields = dict[str, tuple[int, Any]]  # For each key, its line and its value: text, or a list of Fields.


class RuleError(ValueError):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def split(text: str) -> tuple[Fields, str]:
    """The header's fields and the body."""
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    fences = [index for index, line in enumerate(lines) if line.rstrip() == "---"]
    if fences[:1] != [start]:
        raise RuleError(start + 1, "a rule starts with a line `---`")
    if len(fences) < 2:
        raise RuleError(start + 1, "the header is not closed by a line `---`")
    numbered = list(enumerate(lines, 1))[start + 1 : fences[1]]
    return _mapping(numbered), "\n".join(lines[fences[1] + 1 :]).strip()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_blank(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith("#")


def _groups(lines: list[Line]) -> list[list[Line]]:
    """Each line of the outermost level, with the lines that follow below it."""
    groups: list[list[Line]] = []
    for number, line in lines:
        if groups and (_indent(line) > _indent(groups[-1][0][1]) or not line.strip()):
            groups[-1].append((number, line))
        elif not _is_blank(line):
            if groups and _indent(line) != _indent(groups[-1][0][1]):
                raise RuleError(number, "this line is indented less than the one that it follows")
            groups.append([(number, line)])
    return groups


def _mapping(lines: list[Line]) -> Fields:
    fields: Fields = {}
    for (number, line), *below in _groups(lines):
        key, colon, rest = (part.strip() for part in line.partition(":"))
        if key.startswith("-"):
            raise RuleError(number, "a condition must be indented below `conditions:`")
        if not colon or not key.replace("-", "_").isidentifier():
            raise RuleError(number, "expected `key: value`")
        if key in fields:
            raise RuleError(number, f"`{key}` is given twice")
        fields[key] = number, _value(key, rest, number, below)
    return fields


def _value(key: str, rest: str, number: int, below: list[Line]) -> Any:
    if block := re.fullmatch(r"([|>])[+-]?(?:\s+#.*)?", rest):
        margin = min((_indent(line) for _, line in below if line.strip()), default=0)
        return ("\n" if block[1] == "|" else " ").join(line[margin:] for _, line in below).strip()
    content = [(at, line) for at, line in below if not _is_blank(line)]
    if key == "conditions" and _is_blank(rest):
        return [_item(group) for group in _groups(below)]
    if content:
        raise RuleError(
            content[0][0], f"unexpected indented line below `{key}`; a value of several lines starts with |"
        )
    return _scalar(rest, number)


def _item(group: list[Line]) -> Fields:
    (number, line), *below = group
    if line.split()[0] != "-":
        raise RuleError(number, "a condition starts with `- `")
    if any(re.match(r"\s*(?:- +)?conditions\s*:", text) for _, text in group):
        raise RuleError(number, "conditions cannot be nested")
    return _mapping([(number, line.replace("-", " ", 1)), *below]) or {"field": (number, "")}


def _scalar(text: str, number: int) -> str:
    if text.startswith('"'):
        try:
            value, end = json.JSONDecoder().raw_decode(text)
        except ValueError:
            raise RuleError(number, "double quotes follow JSON: close them and double each \\, or use '...'") from None
        return _closed(value, text[end:], number)
    if text.startswith("'"):
        if not (match := re.match(r"'((?:[^']|'')*)'", text)):
            raise RuleError(number, "the single quote is not closed")
        return _closed(match[1].replace("''", "'"), text[match.end() :], number)
    plain = re.split(r"(?:^|\s)#", text, maxsplit=1)[0].strip()
    if plain.startswith(("[", "{")) or plain.endswith(("'", '"')):
        raise RuleError(number, "a value that starts with [ or {, or ends in a quote, must be put in single quotes")
    return plain


def _closed(value: str, rest: str, number: int) -> str:
    if not _is_blank(rest):
        raise RuleError(number, "unexpected text after the closing quote")
    return value
