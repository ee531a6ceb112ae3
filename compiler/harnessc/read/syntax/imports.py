"""The `@path` imports of an instruction file, as Claude Code finds them."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from harnessc.diagnostics import limits
from harnessc.read.syntax.markdown import covers, outline
from harnessc_ir import Location

_COMMENT = re.compile(r"<!--(?:(?!-->|<!--).)*+-->", re.DOTALL)
# It starts a word, or the text of an emphasis or a link. So an e-mail address is none.
_IMPORT = re.compile(r"(?<!\S)[*_\[]{0,4}+(@(?:\\ |[^\s\\*\]`<])++)")
_NOT_OF_THE_PATH = ".,;:!?)_"


class Import(NamedTuple):
    start: int
    end: int
    path: str  # From the file's folder. Only the disk tells a path from the name of a package or a person.
    is_bare: bool  # No markup or punctuation touches it, and its path starts with a letter, a dot or a slash.


def imports(text: str, start: Location) -> Iterator[Import]:
    """Raises PackError for Markdown that is too intricate."""
    found = list(islice(_IMPORT.finditer(text), limits.TYPED_PARTS)) if "@" in text else []
    code = outline(text, (match.start(1) for match in found), start)
    comments = [match.span() for match in _COMMENT.finditer(text) if found]
    for match in found:
        first, word = match.start(1), match[1].rstrip(_NOT_OF_THE_PATH)
        path, last = word[1:].partition("#")[0].replace("\\ ", " "), first + len(word)
        if path and not code.in_code(first) and not covers(comments, first):
            is_alone = match[0] == f"@{path}" and not text[last : last + 1].strip()
            yield Import(first, last, path, is_alone and (path[0].isalpha() or path[0] in "./"))
