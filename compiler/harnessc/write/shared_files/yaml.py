"""YAML. Even a round trip through ruamel indents and wraps the user's lines anew, so it only tells where they are."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from harnessc.write.shared_files import nodes
from harnessc.write.shared_files.nodes import Key, Keys, Member, Node
from harnessc_targets.emit.render import yaml_value

_VALUE_EVENTS = (events.NodeEvent, events.CollectionEndEvent)
_COMMENT_LINE = re.compile(r"^[ \t]*#.*\n", re.MULTILINE)
_EMPTY = re.compile(r"[\s{}\[\]~]*(null|Null|NULL)?")


def load(text: str) -> Any:
    try:
        data = YAML(typ="safe", pure=True).load(text)
    except YAMLError as error:
        # Its own message quotes the line, which may hold a secret.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "it is not valid YAML")
        raise ValueError(problem.partition(" with value")[0] + (f" (line {mark.line + 1})" if mark else "")) from None
    except (TypeError, KeyError):  # How ruamel refuses a list as a key, and a value that does not fit its tag.
        raise ValueError("it is not valid YAML") from None
    return {} if data is None else data


def blank(text: str, keys: Keys) -> str:
    """`{}`, `[]`, `null`, `~` or nothing, with the space before it."""
    node = _tree(text).below(keys)
    if not keys:
        return ""
    if _is_in_brackets(text, keys):
        written = nodes.blank(text, node)
    else:
        written = text[len(text[: node.start].rstrip()) : node.end] if node.end > node.start else ""
    if not _EMPTY.fullmatch(written):  # The ledger keeps it, and holds no text of the user's.
        raise ValueError(f"'{keys[-1]}' is empty, but has an anchor, alias, tag or comment in its value")
    return written


def put(text: str, keys: Keys, members: Mapping[Key, Any]) -> str:
    container = _tree(text).below(keys)
    if (keys and _is_in_brackets(text, keys)) or (container.bracketed and (container.members or not keys)):
        return nodes.put(text, container, members, None)
    if container.members:
        indent, end = nodes.indent_at(text, container.members[0].start), _lines(text, container.members[-1])[1]
        blocks = {key: _block(key, value, indent) for key, value in members.items()}
        replaced = [(*_lines(text, old), blocks.pop(key)) for key, old in container.by_key.items() if key in blocks]
        return nodes.spliced(text, [*replaced, (end, end, "".join(blocks.values()))])
    if not keys:
        return text + "".join(_block(key, value, "") for key, value in members.items())
    parent = _member(text, keys)
    colon_end, end = _colon_end(text, parent), _lines(text, parent)[1]
    lines = "".join(_block(key, value, nodes.indent_at(text, parent.start) + "  ") for key, value in members.items())
    return text[:colon_end] + text[colon_end + len(blank(text, keys)) : end] + lines + text[end:]


def drop(text: str, keys: Keys, members: Sequence[Key], blank: str) -> str:
    container = _tree(text).below(keys)
    if container.bracketed:
        return nodes.drop(text, container, members, blank)
    spans = [_lines(text, container.member(key)) for key in members]
    left = nodes.spliced(text, ((start, end, "".join(_COMMENT_LINE.findall(text, start, end))) for start, end in spans))
    if len(container.members) > len(members) or not keys:
        return left
    at = _colon_end(text, _member(text, keys))
    return left[:at] + (blank.strip() and " " * (not blank[0].isspace()) + blank) + left[at:]


def _block(key: Key, value: Any, indent: str) -> str:
    head = f"{indent}-" if isinstance(key, int) else f"{indent}{yaml_value(key)}:"
    if not value or not isinstance(value, dict | list):
        return f"{head} {yaml_value(value)}\n"
    members = value.items() if isinstance(value, dict) else enumerate(value)
    lines = "".join(_block(inner, item, indent + "  ") for inner, item in members)
    return f"{head} {lines.lstrip()}" if isinstance(key, int) else f"{head}\n{lines}"


def _is_in_brackets(text: str, keys: Keys) -> bool:
    return _tree(text).below(keys[:-1]).bracketed


def _member(text: str, keys: Keys) -> Member:
    return _tree(text).below(keys[:-1]).member(keys[-1])


def _colon_end(text: str, member: Member) -> int:
    return text.index(":", member.start) + 1


def _lines(text: str, member: Member) -> tuple[int, int]:
    return nodes.line_start(text, member.start), text.index("\n", max(member.value.end - 1, member.start)) + 1


@lru_cache(maxsize=1)
def _tree(text: str) -> Node:
    stream = (event for event in YAML(typ="safe", pure=True).parse(text) if isinstance(event, _VALUE_EVENTS))
    first = next(stream, None)
    return _node(text, first, stream) if first else Node(0, 0)


def _node(text: str, first: Any, stream: Iterator[Any]) -> Node:
    start = first.start_mark.index
    if not isinstance(first, events.CollectionStartEvent):
        return Node(start, first.end_mark.index)
    members: list[Member] = []
    while not isinstance(event := next(stream), events.CollectionEndEvent):
        node = _node(text, event, stream)
        if isinstance(first, events.MappingStartEvent):
            value = _node(text, next(stream), stream)
            # The parser puts a value that is left out wherever the next token starts.
            value = value if value.end > value.start else Node(node.end, node.end)
            members.append(Member(getattr(event, "value", ""), node.start, value))
        else:
            dash = node.start if first.flow_style else text.rindex("-", 0, node.start)
            members.append(Member(len(members), dash, node))
    end = event.end_mark.index if first.flow_style else members[-1].value.end
    return Node(start, end, members, bracketed=bool(first.flow_style))
