"""The relative links of a Markdown text."""

import posixpath
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from harnessc.read.syntax.markdown import outline
from harnessc.read.tree import Tree, inside
from harnessc_ir import Location

_NOT_RELATIVE = re.compile(r"[A-Za-z][\w+.-]*+:|[/#?~$\{]")
_QUERY_OR_FRAGMENT = re.compile(r"[?#]")
# These two only choose where the parser looks, so they may find too much.
_INLINE = re.compile(rf"\]\((?!<?(?:{_NOT_RELATIVE.pattern}))")
_DEFINITION = re.compile(r"\[(?<![^\s>]\[)(?:[^\\\[\]]++|\\.)++\]:", re.DOTALL)


class Link(NamedTuple):
    start: int  # Of the destination, inside any angle brackets.
    end: int
    path: str  # From the file's folder, with no escapes, query or fragment.
    source: str  # Its path in the pack, or empty if it is dead.


def link_candidates(text: str) -> Iterator[int]:
    found = chain(_INLINE.finditer(text), _DEFINITION.finditer(text) if "]:" in text else ())
    return (match.start() for match in found)


def links(tree: Tree, text: str, candidates: list[int], start: Location) -> Iterator[Link]:
    found = outline(text, candidates, start)
    for span, destination in found.links:
        if _NOT_RELATIVE.match(destination) or "$" in destination or found.in_fence(span[0]):
            continue
        path = unquote(_QUERY_OR_FRAGMENT.split(destination, 1)[0])
        source = inside(posixpath.dirname(start.path), path)
        if source and tree.exists(source):
            yield Link(*span, path, source)
        elif "." in path or "/" in path:  # `[text](url)` is a template, not a link.
            yield Link(*span, path, "")
