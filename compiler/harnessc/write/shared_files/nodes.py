"""Where each value is in a text, and edits between brackets, which JSON and YAML's flow style share."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

Keys = tuple[str | int, ...]

_COMMENT = r"//[^\n]*|/\*.*?\*/|\#[^\n]*"
_GAP = re.compile(rf"(?:\s+|{_COMMENT})*", re.DOTALL)
_COMMENTS_ON_THE_LINE = re.compile(r"(?:[ \t]*(?://[^\r\n]*|/\*.*?\*/|\#[^\r\n]*))*", re.DOTALL)
_STRING_OR_COMMENT = re.compile(rf""""(?:[^"\\]|\\.)*"|'[^']*'|(?<!\w:)({_COMMENT})""", re.DOTALL)
_INDENT = re.compile(r"[ \t]*")


@dataclass
class Node:
    start: int
    end: int
    members: list["Member"] = field(default_factory=list)
    bracketed: bool = False

    def index(self, key: str | int) -> int | None:
        """Of two members with one key, the last counts."""
        return next((i for i in reversed(range(len(self.members))) if self.members[i].key == key), None)

    def below(self, keys: Keys) -> "Node":
        return self.members[self.index(keys[0]) or 0].value.below(keys[1:]) if keys else self


@dataclass
class Member:
    key: str | int
    start: int
    value: Node


def line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def indent_at(text: str, at: int) -> str:
    start = line_start(text, at)
    return text[start : _end(_INDENT, text, start)]


def blank(text: str, container: Node) -> str:
    """The white space before the closing bracket, or the null that stands in the container's place."""
    if not container.bracketed:
        return text[container.start : container.end]
    inner = text[container.start + 1 : container.end - 1]
    return inner[len(inner.rstrip()) :]


def put(text: str, container: Node, key: str | int, value: Any, step: str | None) -> str:
    """Replaces a member's value or adds a last member. With a `step` of indentation, values may span lines."""
    if not container.bracketed:
        text = text[: container.start] + ("[]" if isinstance(key, int) else "{}") + text[container.end :]
        container = Node(container.start, container.start + 2, bracketed=True)
    members = container.members
    if members and "\n" not in text[container.start : members[-1].start]:
        step = None
    indent = indent_at(text, members[-1].start) if members else indent_at(text, container.start) + (step or "")
    written = json.dumps(value, indent=step, ensure_ascii=False).replace("\n", "\n" + indent)
    if (index := container.index(key)) is not None:
        return text[: members[index].value.start] + written + text[members[index].value.end :]
    written = written if isinstance(key, int) else f"{json.dumps(key, ensure_ascii=False)}: {written}"
    if not members:
        closing = container.end - 1
        head = text[: closing - len(blank(text, container))]
        inner = f"\n{indent}{written}\n{indent_at(text, container.start)}" if step else written
        return head + inner + text[closing:]
    end = members[-1].value.end
    comma = _comma_after(text, end)
    at = end if comma is None else comma + 1
    at, space = (_end(_COMMENTS_ON_THE_LINE, text, at), "\n" + indent) if step else (at, " ")
    if comma is None:
        return f"{text[:end]},{text[end:at]}{space}{written}{text[at:]}"
    return f"{text[:at]}{space}{written},{text[at:]}"


def drop(text: str, container: Node, key: str | int, space: str = "") -> str:
    """Undoes `put`. `space` is what `blank` gave, and comes back once nothing else is there. Every comment stays."""
    if null := space.strip():
        head, tail = text[: container.start], drop(text, container, key)[container.start :]
        return head + (null + tail[2:] if tail.startswith(("{}", "[]")) else tail)
    index = container.index(key) or 0
    member = container.members[index]
    earlier_comma = _comma_after(text, container.members[index - 1].value.end) if index else None
    comma = _comma_after(text, member.value.end)
    head = text[: member.start]
    tail = text[member.value.end :] if comma is None else text[member.value.end : comma] + text[comma + 1 :]
    if len(container.members) == 1:
        tail = tail.lstrip() if tail.lstrip()[0] in "]}" else tail
        tail = space + tail if tail[0] in "]}" else tail
    elif head[-1] in "[{":
        tail = tail.lstrip(" ")
    inside = _STRING_OR_COMMENT.findall(text[member.start : member.value.end])
    tail = "".join(f"{comment}\n{indent_at(text, member.start)}" for comment in inside if comment) + tail
    gap = head[container.members[index - 1].value.end if index else container.start :]
    comments = re.findall(_COMMENT, gap, re.DOTALL)
    ends_in_a_comment = comments and not comments[-1].startswith("/*") and gap.rstrip().endswith(comments[-1].rstrip())
    would_join_a_comment = ends_in_a_comment and tail.partition("\n")[0].strip()
    head = head if would_join_a_comment or any(inside) else head.rstrip()
    if comma is None and earlier_comma is not None:
        head = head[:earlier_comma] + head[earlier_comma + 1 :]
    return head + tail


def _comma_after(text: str, at: int) -> int | None:
    at = _end(_GAP, text, at)
    return at if text[at] == "," else None


def _end(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at
