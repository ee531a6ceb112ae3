"""Keeping installed scripts able to run. A harness lets the call through when a guard cannot start."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from harnessc.write.claims import Claim, Desired, Owners, digest
from harnessc.write.decide import Destination
from harnessc.write.line_ends import ATTRIBUTES, KEEP_AN_INSTALL, PROGRAMS, may_serve_a_script, with_lf
from harnessc.write.observe import HAS_MODES, Disk, is_executable
from harnessc.write.paths import RUNTIMES, parents
from harnessc_targets.spec.outputs import File

# How `hook.py` and a skill's launcher name the version of the runtime that they start.
_RUNTIME_NAMED = re.compile(rb'(?:RUNTIME, DIALECT = |find_runtime\(__file__, )"([^"]+)"')


def faults(disk: Disk, file: Destination, written: str, was_executable: bool) -> Iterator[str]:
    """Of a file that is as we wrote it, but perhaps for its line ends. `written` is the hash that it had."""
    is_converted = file.found and file.found[0] != written
    if is_converted and may_serve_a_script(file.path, disk.content(file.path, file.status) or b""):
        yield "has CRLF line ends"
    if was_executable and HAS_MODES and file.status and not is_executable(file.status):
        yield "is no longer executable"


def loses_its_runtime(edited: Destination, file: Path) -> bool:
    """Whether an update moves on to a version of the runtime that this script, which is kept, does not start."""
    if edited.keys or not edited.desired or edited.owned.keys() == {edited.desired.claim}:
        return False
    runtime = _RUNTIME_NAMED.search(edited.desired.value.content)
    return runtime is not None and file.is_file() and runtime[1] not in file.read_bytes()


def as_written(file: Path, claim: Claim) -> File:
    """From the file itself, so that a clone can be mended without the pack."""
    content = file.read_bytes()
    return File(claim.path, content if digest(content) == claim.digest else with_lf(content))


def folder_of_hooks(path: str, supports: Collection[str]) -> str | None:
    """The support folder or the version of the project's runtime that holds this path. The hooks need all in those."""
    if path.startswith(f"{RUNTIMES}/"):
        return next((folder for folder in parents(path) if folder.rpartition("/")[0] == RUNTIMES), None)
    return next((folder for folder in parents(path) if folder in supports), None)


def with_git_files(
    desired: Sequence[Desired], supports: Collection[str], may_commit: Callable[[str], bool]
) -> list[Desired]:
    """Adds what keeps the hooks' folders, and each skill that has a script, whole in a clone.

    The nearest `.gitattributes` and `.gitignore` win. So neither `core.autocrlf` nor the project's attributes convert
    what lies below them, and a pattern of the project such as `lib/` leaves out no folder of programs. `may_commit`
    is asked about each program's source.
    """
    files = {each.claim.path: each for each in desired if not each.claim.keys}
    skills = {posixpath.dirname(path) for path in files if path.endswith("/SKILL.md")}
    lines: defaultdict[str, set[bytes]] = defaultdict(set)
    owners: defaultdict[str, Owners] = defaultdict(frozenset)
    for path, each in files.items():
        file, folder = each.value, folder_of_hooks(path, supports)
        is_program = path.endswith(PROGRAMS) or file.content.startswith(b"#!")
        needs_its_line_ends = folder or may_serve_a_script(path, file.content)
        if not folder and (is_program or needs_its_line_ends):
            folder = min(skills.intersection(parents(path)), default=None)
        if not folder:
            continue
        owners[folder] |= each.owners
        if needs_its_line_ends:
            lines[f"{folder}/{ATTRIBUTES}"].add(KEEP_AN_INSTALL)
        if is_program and (may_commit(file.source) if file.source else folder in supports):
            for below in parents(path.removeprefix(f"{folder}/")):
                lines[f"{folder}/.gitignore"].add(_not_ignored(below))
    for path, added in lines.items():
        own = files[path].value if path in files else File(path, b"")
        content = b"\n".join(filter(None, (own.content, b"".join(sorted(added)))))
        holders = owners[posixpath.dirname(path)]
        files[path] = Desired(Claim(path, digest(content)), own._replace(content=content), holders)
    return [*files.values(), *(each for each in desired if each.claim.keys)]


def _not_ignored(folder: str) -> bytes:
    return os.fsencode(f"!/{as_pattern(folder)}/\n")


def as_pattern(path: str) -> str:
    """For an ignore file. A line end cannot be escaped, so a wildcard stands for it."""
    return re.sub(r"[\r\n]", "?", re.sub(r"[\\*?\[]| $", r"\\\g<0>", path))
