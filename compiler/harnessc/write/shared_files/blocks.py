"""Markdown, seen as a mapping from a pack's name to the text between its two markers."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from harnessc.write.shared_files.nodes import Key, Keys

_MARKER = re.compile(r"^<!-- (BEGIN|END) harnessc ([\w-]+) -->", re.MULTILINE)


def as_block(text: str) -> str:
    """What `load` gives back for this text, in which a line that looks like a marker is none."""
    return _MARKER.sub(r" \g<0>", text).strip("\n") + "\n"


def load(text: str) -> Any:
    """A formatter puts empty lines around the markers, which is no edit."""
    inner = {name: text[a.end() : b.start()].replace("\r\n", "\n") for name, (a, b) in _blocks(text).items()}
    return {name: block.strip("\n") + "\n" for name, block in inner.items()}


def blank(text: str, keys: Keys) -> str:
    return ""


def put(text: str, keys: Keys, members: Mapping[Key, Any]) -> str:
    for pack, value in members.items():
        block = f"<!-- BEGIN harnessc {pack} -->\n{value}<!-- END harnessc {pack} -->"
        if found := _blocks(text).get(str(pack)):
            text = text[: found[0].start()] + block + text[found[1].end() :]
        else:
            text = (text and text + "\n") + block + "\n"
    return text


def drop(text: str, keys: Keys, members: Sequence[Key], blank: str) -> str:
    for pack in members:
        begin, end = _blocks(text)[str(pack)]
        head, tail = text[: begin.start()], re.sub(r"\A\r?\n", "", text[end.end() :])
        text = re.sub(r"(?<=\n)\r?\n\Z", "", head) + tail if head else re.sub(r"\A\r?\n", "", tail)
    return text


def _blocks(text: str) -> dict[str, tuple[re.Match[str], re.Match[str]]]:
    blocks = {}
    markers = _MARKER.finditer(text)
    for begin in markers:
        end = next(markers, None)
        if begin[1] != "BEGIN" or not end or end.groups() != ("END", begin[2]) or begin[2] in blocks:
            line = text.count("\n", 0, begin.start()) + 1
            raise ValueError(f"the marker '{begin[0]}' has no partner, or is there twice (line {line})")
        blocks[begin[2]] = begin, end
    return blocks
