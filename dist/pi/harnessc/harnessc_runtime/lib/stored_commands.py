"""A command line without the file contents that it carries, which is the form in which a command is stored.

This reads the text, not the parsed line, so that it also reaches into a quoted script or an unclosed line.
When in doubt it leaves out too much.
"""

from __future__ import annotations

import re

OMITTED = "…"
_QUOTED = r"""'[^']*'?|"(?:[^"\\]+|\\[\s\S])*"?"""
_WORD = rf"""(?:{_QUOTED}|\\[\s\S]|[^\s;&|<>'"\\]+)+"""
_DOCUMENT = r"""(?<!<)<<(-?)[ \t]*((?:'[^'\n]*'|"[^"\n]*"|[^\s;&|<>()'"]+)+)"""
_INLINE_SCRIPT = r"(?:python[\d.]*|node|perl|ruby) (?:-\w+ ){0,4}(?:-[ce]|--eval) "
_WRITES = r">(?![&>]|\s*/dev/null)|\btee\b"


def without_bodies(line: str) -> str:
    # This is on the path of every shell call, so a pattern is compiled only for a line that has one of its signs.
    if "<<" in line:
        line = re.sub(rf"<<<[ \t]*{_WORD}", f"<<< {OMITTED}", _without_documents(line))
    if "echo" in line or "printf" in line:
        line = _without_printed(line)
    if " -c" in line or " -e" in line or " --eval" in line:
        line = re.sub(rf"\b({_INLINE_SCRIPT}){_WORD}", rf"\1{OMITTED}", line)
    if "sed " in line or "perl " in line:
        line = re.sub(rf"\b(?:sed|perl)(?:[ \t]+{_WORD})+", _without_script, line)
    if "-content" in (lowered := line.lower()) or "out-file" in lowered:
        line = re.sub(_QUOTED, f"'{OMITTED}'", line)
    if "\n" in line:
        line = re.sub(rf"\\.|{_QUOTED}", lambda match: f"'{OMITTED}'" if "\n" in match[0] else match[0], line)
    return line.partition("*** Begin Patch")[0]


def _without_documents(text: str) -> str:
    kept: list[str] = []
    open_documents: list[tuple[str, str]] = []  # Last first: the indentation that is ignored, and the closing word.
    for line in text.split("\n"):
        if not open_documents:
            kept.append(line)
            found = re.findall(_DOCUMENT, line)[::-1]
            open_documents = [("\t" * len(dash), re.sub(r"""['"\\]""", "", word)) for dash, word in found]
        elif line.lstrip(open_documents[-1][0]).rstrip("\r") == open_documents[-1][1]:
            kept.append(line)
            open_documents.pop()
    return "\n".join(kept)


def _without_printed(line: str) -> str:
    """What `echo` and `printf` send into a pipe, or print on a line that writes a file."""
    writes = re.search(_WRITES, line)

    def shorten(match: re.Match[str]) -> str:
        return f"{match[1]} {OMITTED}{match[2] or ''}" if writes or match[2] else match[0]

    return re.sub(rf"\b(echo|printf)(?:[ \t]+{_WORD})+([ \t]*\|(?!\|))?", shorten, line)


def _without_script(match: re.Match[str]) -> str:
    """An edit in place spells out the old text and the new."""
    is_edit = re.search(r" (?:-[a-zA-Z0-9]{0,4}i|--in-place)", match[0])
    return re.sub(rf"{_QUOTED}|(?<= )s[/|#]\S*", f"'{OMITTED}'", match[0]) if is_edit else match[0]
