"""JSON, with the comments and trailing commas that some harnesses allow."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from harnessc.write.shared_files import nodes
from harnessc.write.shared_files.nodes import Key, Keys, Member, Node
from harnessc_targets.spec.host import Liberty

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*[\s\S]*?\*/)")
_STRING_OR_LAST_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_TOKEN = re.compile(rf"{_STRING}|[\[\]{{}}]|[^\s\[\]{{}},:]+")
_NO_BRACES = "~"  # What `blank` says of a file that holds only white space and comments.


def load(text: str) -> Any:
    plain = strict(text)
    return json.loads(plain) if plain.strip() else {}


def blank(text: str, keys: Keys) -> str:
    root = _tree(text)
    return nodes.blank(text, root.below(keys)) if root else _NO_BRACES


def put(text: str, keys: Keys, members: Mapping[Key, Any]) -> str:
    root = _tree(text)
    if root is None:
        return put(text + "{}\n", keys, members)
    step = (nodes.indent_at(text, root.members[0].start) if root.members else "") or "  "
    return nodes.put(text, root.below(keys), members, step)


def drop(text: str, keys: Keys, members: Sequence[Key], blank: str) -> str:
    root = _tree(text)
    assert root
    left = nodes.drop(text, root.below(keys), members, blank.strip(_NO_BRACES))
    return left.removesuffix("{}\n") if blank == _NO_BRACES else left


def liberties(text: str) -> list[Liberty]:
    """What it has that strict JSON has not."""
    plain = _STRING_OR_COMMENT.sub(_spaces, text)
    found = {
        Liberty.BOM: text.startswith("\ufeff"),
        Liberty.COMMENTS: plain != text,
        Liberty.TRAILING_COMMAS: strict(text) != plain,
    }
    return [name for name, is_there in found.items() if is_there]


def _spaces(match: re.Match[str]) -> str:
    return re.sub(".", " ", match[0]) if match[1] else match[0]


def strict(text: str) -> str:
    """Strict JSON, with every value where it was."""
    return _STRING_OR_LAST_COMMA.sub(_spaces, _STRING_OR_COMMENT.sub(_spaces, text))


def _tree(text: str) -> Node | None:
    """Of a text that `load` accepts."""
    tokens = _TOKEN.finditer(strict(text))
    first = next(tokens, None)
    return _node(first, tokens) if first else None


def _node(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> Node:
    if first[0] not in ("{", "["):
        return Node(first.start(), first.end())
    members: list[Member] = []
    while (token := next(tokens))[0] not in ("}", "]"):
        key, value = (json.loads(token[0]), next(tokens)) if first[0] == "{" else (len(members), token)
        members.append(Member(key, token.start(), _node(value, tokens)))
    return Node(first.start(), token.end(), members, bracketed=True)
