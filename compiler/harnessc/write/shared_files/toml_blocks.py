"""Blocks of text inside a string at the top of a TOML file, which the user and several packs share.

The data has the user's own part under the string's key, and the blocks by pack under that key with `BLOCKS` added.
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from harnessc.write.shared_files import blocks
from harnessc.write.shared_files.nodes import Key
from harnessc_targets.spec.outputs import BLOCKS

_LONG = '"""'
_STRING = r'"""(?:[^"\\]|\\.|"(?!""))*+"{3,5}' r"|'''(?:[^']|'(?!''))*+'{3,5}" r'|"(?:[^"\\\n]|\\.)*+"' r"|'[^'\n]*+'"
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*", re.DOTALL)
# Blocks need a string of several lines with escapes. This comment tells how to give the user's own quotes back.
_NOTE = " # harnessc: your quotes were {} "
_NOTED = re.compile(_NOTE.format("('''|'|\")") + "?")
_OURS = " # harnessc added this key"


class _Found(NamedTuple):
    line: int  # Where the assignment's line starts.
    start: int
    end: int
    quote: str


def is_for_blocks(key: Key) -> bool:
    return isinstance(key, str) and key.endswith(BLOCKS)


def taken_apart(data: dict[str, Any], text: str) -> dict[str, Any]:
    for key, value in list(data.items()):
        if isinstance(value, str) and "<!-- BEGIN harnessc " in value and (ours := blocks.load(value)):
            data[key + BLOCKS] = ours
            data[key] = _without(value, list(ours))
            if not data[key] and (found := _find(text, key)) and text.startswith(_OURS, found.end):
                del data[key]
    return data


def put(text: str, name: str, members: Mapping[Key, Any]) -> str:
    key = name.removesuffix(BLOCKS)
    if key not in tomllib.loads(text):
        at = _end_of_top(text)
        text = f"{text[:at]}{key} = {_LONG}{_LONG}{_OURS}\n{text[at:]}"
    if not (found := _find(text, key)):
        raise ValueError(f"'{key}' is not text")
    inner, note = _inner(text, found), ""
    if found.quote != _LONG:
        inner, note = (_requoted(inner) if "'" in found.quote else inner), _NOTE.format(found.quote)
    for pack, value in members.items():
        block = blocks.put("", (), {pack: _escaped(value)})
        if (old := _block(str(pack)).search(inner)) is None:
            inner += "\n" + block
        else:
            inner = f"{inner[: old.start()]}\n{block}{inner[old.end() :]}"
    rest = text[found.end :]
    return f"{text[: found.start]}{_LONG}{inner}{_LONG}{note.rstrip() if rest[0] == chr(10) else note}{rest}"


def drop(text: str, name: str, members: Sequence[Key]) -> str:
    key = name.removesuffix(BLOCKS)
    if not (members and (found := _find(text, key))):
        return text
    inner, head, rest = _without(_inner(text, found), members), text[: found.start], text[found.end :]
    kept = f"{head}{found.quote}{inner}{found.quote}"
    if "<!-- BEGIN harnessc " in inner:
        return kept + rest
    if rest.startswith(_OURS):
        return kept + rest.removeprefix(_OURS) if inner.strip() else text[: found.line] + rest.partition("\n")[2]
    if not (note := _NOTED.match(rest)):
        return kept + rest
    quote, rest = note[1], rest[note.end() :]
    original = head + quote + (re.sub(r'\\([\\"])', r"\1", inner) if "'" in quote else inner) + quote + rest
    with suppress(tomllib.TOMLDecodeError):  # The user may since have written what those quotes cannot hold.
        if tomllib.loads(original)[key] == tomllib.loads(kept)[key]:
            return original
    return kept + rest


def _end_of_top(text: str) -> int:
    """After the last key that is in no table, or else after a first line such as `#:schema`."""
    end, depth, at = text.find("\n") + 1 if text.startswith("#:") else 0, 0, 0
    masked = _TOKEN.sub(lambda token: (" " if token[0][0] == "#" else "x") * len(token[0]), text)
    for line in masked.split("\n"):
        if not depth and line.lstrip().startswith("["):
            break
        at, depth = at + len(line) + 1, depth + line.count("[") - line.count("]")
        end = at if line.strip() else end
    return end


def _find(text: str, key: str) -> _Found | None:
    """The first such assignment that is in no other string. The top's keys come before those of any table."""
    assignment = re.compile(rf"""[ \t]*(["']?){re.escape(key)}\1[ \t]*=[ \t]*""")
    for token in _TOKEN.finditer(text):
        line = text.rfind("\n", 0, token.start()) + 1
        if token[0][0] != "#" and assignment.fullmatch(text, line, token.start()):
            quote = token[0][:3] if token[0].startswith((_LONG, "'''")) else token[0][0]
            return _Found(line, token.start(), token.end(), quote)
    return None


def _inner(text: str, found: _Found) -> str:
    return text[found.start + len(found.quote) : found.end - len(found.quote)]


def _block(pack: str) -> re.Pattern[str]:
    """With the line break before it, which TOML leaves out at the start of a string."""
    begin, end = (rf"<!-- {word} harnessc {re.escape(pack)} -->" for word in ("BEGIN", "END"))
    return re.compile(rf"(?:\A|\n){begin}.*?\n{end}\n?", re.DOTALL)


def _without(text: str, packs: Sequence[Key]) -> str:
    for pack in packs:
        if found := _block(str(pack)).search(text):
            head, tail = text[: found.start()], text[found.end() :]
            text = head + "\n" * bool(head and tail.partition("\n")[0]) + tail
    return text


def _requoted(literal: str) -> str:
    return re.sub(r'[\\"]', r"\\\g<0>", literal)


def _escaped(text: str) -> str:
    text = re.sub(r'\\|"(?="")', r"\\\g<0>", text)
    # Tables are cut out line by line, so no line may look like a table's header.
    return re.sub(r"(?m)[\x00-\x08\x0b-\x1f\x7f]|\](?=[ \t]*(?:#.*)?$)", _by_number, text)


def _by_number(match: re.Match[str]) -> str:
    line = match.string[match.string.rfind("\n", 0, match.start()) + 1 : match.start()]
    return f"\\u{ord(match[0]):04x}" if match[0] != "]" or line.lstrip().startswith("[") else match[0]
