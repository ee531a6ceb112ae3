"""Where each value is in a text, and edits between brackets, which JSON and YAML's flow style share."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

Key = str | int
Keys = tuple[Key, ...]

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

    @cached_property
    def by_key(self) -> dict[Key, "Member"]:
        """Of two members with one key, the last counts."""
        return {member.key: member for member in self.members}

    def member(self, key: Key) -> "Member":
        """A key that a YAML merge brought in is not written here. The edit then goes astray, and is refused for it."""
        return self.by_key.get(key) or self.members[0]

    def below(self, keys: Keys) -> "Node":
        return self.member(keys[0]).value.below(keys[1:]) if keys else self


@dataclass
class Member:
    key: Key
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


def spliced(text: str, splices: Iterable[tuple[int, int, str]]) -> str:
    """Each splice is a start, an end, and what is to stand between them."""
    pieces, done = [], 0
    for start, end, written in sorted(splices):
        pieces += [text[done:start], written]
        done = end
    return "".join([*pieces, text[done:]])


def put(text: str, container: Node, values: Mapping[Key, Any], step: str | None) -> str:
    """Replaces members' values, or adds last members. With a `step` of indentation, values may span lines."""
    if not container.bracketed:
        brackets = "[]" if isinstance(next(iter(values)), int) else "{}"
        text = text[: container.start] + brackets + text[container.end :]
        container = Node(container.start, container.start + 2, bracketed=True)
    members = container.members
    if members and "\n" not in text[container.start : members[-1].start]:
        step = None
    indent = indent_at(text, members[-1].start) if members else indent_at(text, container.start) + (step or "")
    replaced, added = [], []
    for key, value in values.items():
        written = json.dumps(value, indent=step, ensure_ascii=False).replace("\n", "\n" + indent)
        if member := container.by_key.get(key):
            replaced.append((member.value.start, member.value.end, written))
        else:
            added.append(written if isinstance(key, int) else f"{json.dumps(key, ensure_ascii=False)}: {written}")
    return spliced(_appended(text, container, added, "\n" + indent if step else "") if added else text, replaced)


def _appended(text: str, container: Node, added: Sequence[str], new_line: str) -> str:
    """`new_line` is a line break with the members' indentation, or empty if they stand on one line."""
    space = new_line or " "
    written = f",{space}".join(added)
    if not container.members:
        closing = container.end - 1
        head = text[: closing - len(blank(text, container))]
        inner = f"{new_line}{written}\n{indent_at(text, container.start)}" if new_line else written
        return head + inner + text[closing:]
    end = container.members[-1].value.end
    comma = _comma_after(text, end)
    at = end if comma is None else comma + 1
    at = _end(_COMMENTS_ON_THE_LINE, text, at) if new_line else at
    if comma is None:
        return f"{text[:end]},{text[end:at]}{space}{written}{text[at:]}"
    return f"{text[:at]}{space}{written},{text[at:]}"


def drop(text: str, container: Node, keys: Sequence[Key], space: str = "") -> str:
    """Undoes `put`. `space` is what `blank` gave, and comes back once nothing else is there. Every comment stays."""
    if null := space.strip():
        head, tail = text[: container.start], drop(text, container, keys)[container.start :]
        return head + (null + tail[2:] if tail.startswith(("{}", "[]")) else tail)
    members, gone = container.members, {container.member(key).start for key in keys}
    ends = [container.start, *(member.value.end for member in members)]
    # From the end: what is settled, and before it the gap that ends in the first character of what stays.
    settled, tail = [text[container.end :]], text[ends[-1] : container.end]
    for index, member in reversed(list(enumerate(members))):
        head, written = text[ends[index] : member.start], text[member.start : member.value.end]
        if member.start in gone:
            comments = filter(None, _STRING_OR_COMMENT.findall(written))
            inside = "".join(f"{comment}\n{indent_at(text, member.start)}" for comment in comments)
            tail = _closed_gap(head, inside, tail, space if index == 0 and len(gone) == len(members) else None)
        else:
            settled.append(written[1:] + tail)
            tail = head + written[0]
    return "".join([text[: container.start], tail, *reversed(settled)])


def _closed_gap(head: str, comments: str, tail: str, space: str | None) -> str:
    """Joins what stood before and after a member, around the comments in it. Only a last one left has a `space`."""
    earlier_comma, comma = _comma_after(head, 0), _comma_after(tail, 0)
    tail = tail if comma is None else tail[:comma] + tail[comma + 1 :]
    if space is not None:
        tail = space + tail.lstrip() if tail.lstrip()[0] in "]}" else tail
    elif head[-1] in "[{":
        tail = tail.lstrip(" ")
    tail = comments + tail
    before = re.findall(_COMMENT, head, re.DOTALL)
    ends_in_a_comment = before and not before[-1].startswith("/*") and head.rstrip().endswith(before[-1].rstrip())
    would_join_a_comment = ends_in_a_comment and tail.partition("\n")[0].strip()
    head = head if would_join_a_comment or comments else head.rstrip()
    if comma is None and earlier_comma is not None:
        head = head[:earlier_comma] + head[earlier_comma + 1 :]
    return head + tail


def _comma_after(text: str, at: int) -> int | None:
    at = _end(_GAP, text, at)
    return at if text.startswith(",", at) else None


def _end(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at
