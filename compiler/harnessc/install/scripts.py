"""Keeping installed scripts able to run. A harness lets the call through when a guard cannot start."""

import os
import posixpath
import stat
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from harnessc.install.ledger import Claim, Owners
from harnessc.install.slots import Want
from harnessc.write.ledger_file import digest
from harnessc_targets.spec.outputs import File

ATTRIBUTES = ".gitattributes"
_KEEP_BYTES = b"# Written by harnessc. A script does not run if git changes its line ends.\n* -text\n"
# What reads these takes either line end. Any other file may be a script, or a list that a script reads.
_TOLERANT = (
    ATTRIBUTES,
    *".gitignore .md .mdc .json .jsonc .toml .yaml .yml .html .css .svg .py .js .mjs .cjs .ts".split(),
)


def _needs_its_line_ends(path: str, content: bytes) -> bool:
    return content.startswith(b"#!") or not path.lower().endswith(_TOLERANT)


def faults(file: Path, written: str, is_executable: bool) -> Iterator[str]:
    """Of a file that is as we wrote it, but perhaps for its line ends. `written` is the hash that it had."""
    content = file.read_bytes()
    if _needs_its_line_ends(file.name, content) and digest(content) != written:
        yield "has CRLF line ends"
    if is_executable and os.name == "posix" and not file.stat().st_mode & stat.S_IXUSR:
        yield "is no longer executable"


def as_written(file: Path, claim: Claim) -> File:
    """From the file itself, so that a clone can be mended without the pack."""
    content = file.read_bytes()
    return File(claim.path, content if digest(content) == claim.digest else content.replace(b"\r\n", b"\n"))


def with_attributes(wants: Sequence[Want], supports: Collection[str]) -> list[Want]:
    """Adds a `.gitattributes` to each support folder, and to each skill that has a script. The nearest such file wins,
    so neither `core.autocrlf` nor the project's own attributes convert what lies below it."""
    files = {want.claim.path: want for want in wants if not want.claim.keys}
    skills = {posixpath.dirname(path) for path in files if path.endswith("/SKILL.md")}
    owners: defaultdict[str, Owners] = defaultdict(frozenset)
    for path, want in files.items():
        above = [path[:index] for index, character in enumerate(path) if character == "/"]
        folder = next((folder for folder in above if folder in supports or folder in skills), None)
        if folder and (folder in supports or _needs_its_line_ends(path, want.value.content)):
            owners[f"{folder}/{ATTRIBUTES}"] |= want.owners
    for path, holders in owners.items():
        own = files[path].value if path in files else File(path, b"")
        content = b"\n".join(filter(None, (own.content, _KEEP_BYTES)))
        files[path] = Want(Claim(path, digest(content)), replace(own, content=content), holders)
    return [*files.values(), *(want for want in wants if want.claim.keys)]
