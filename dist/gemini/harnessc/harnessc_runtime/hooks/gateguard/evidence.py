"""Whether a search of this turn has already covered a file. Any doubt means that it has not."""

from __future__ import annotations

import os
import re

from harnessc_runtime.hooks import inputs
from harnessc_runtime.hooks.gateguard import batches, searches
from harnessc_runtime.hooks.gateguard.edited_file import EditedFile
from harnessc_runtime.lib import Any, globs
from harnessc_runtime.lib.events import Event
from harnessc_runtime.shell.search_programs import Search

CREDIT = "credit"
# The closest miss comes first.
REASONS = {
    "same-batch": "its result was not back when this edit was made",
    "failed": "it failed",
    "excluded": "its filters leave this file out, or cannot be checked",
    "out-of-scope": "this file is not clearly inside the path that it searched",
    "lookup": "it only looked up this one file",
    "stdin-only": "it searched piped text, not files",
    "not-a-search": "it is not a plain search",
    "generic-stem": "this file's name is too common for a search to show its users",
}
_GENERIC = "index main init __init__ utils util types readme test tests config mod lib setup app spec helpers common"
_MAX_FILTERS = 32


def closest(target: EditedFile, entries: list[dict[str, Any]], edit: Event) -> tuple[str, str]:
    """CREDIT or the reason of the nearest miss, with the call that it concerns; ("", "") if no call came near."""
    judged, moved = [], False
    for entry in entries:
        mentioned = _mentions(" ".join(entry["input"].values()), target.stem)
        reasons = [_judge(search, target) for search in searches.of(entry, moved)] if mentioned or target.is_new else []
        if mentioned and not any(reasons):
            reasons = ["not-a-search"]
        judged += [(reason, entry) for reason in reasons if reason]
        moved = moved or searches.changes_folder(entry)
    misses = []
    for reason, entry in reversed(judged):
        if reason == CREDIT and entry["status"] == "failed":
            reason = "failed"
        elif reason == CREDIT and batches.same_batch(entry, edit):
            reason = "same-batch"
        described = f"{entry['tool']} `{inputs.shown(' '.join(entry['input'].values()), 60)}`"
        if reason == CREDIT:
            return reason, described
        misses.append((reason, described))
    return min(misses, key=lambda miss: list(REASONS).index(miss[0]), default=("", ""))


def _mentions(text: str, stem: str) -> bool:
    if stem not in text.lower():
        return False
    # In `\btokenizer\b`, the b is no letter.
    return bool(re.search(rf"(?:(?<![^\W_])|(?<=\\[bsw])){re.escape(stem)}(?![^\W_])", text.lower()))


def _judge(search: Search, target: EditedFile) -> str:
    filters = [glob for group in search.includes for glob in group]
    # A folder above the working one may share the file's name, and says nothing about what was looked for.
    roots = [inputs.relative(root, search.base or "\0") for root in search.roots]
    names_stem = any(_mentions(text, target.stem) for text in (*search.terms, *filters, *roots))
    folder = os.path.realpath(os.path.dirname(target.path))
    names_folder = target.is_new and folder in (_split(root, search)[0] for root in search.roots)
    if not names_stem and not names_folder:
        return "excluded" if any(_mentions(glob, target.stem) for glob in search.excludes) else ""
    if search.reads_stdin:
        return "stdin-only"
    every_glob = [*filters, *search.excludes, *(root for root in search.roots if not globs.is_literal(root))]
    if search.doubtful or len(every_glob) > _MAX_FILTERS or any(len(glob) > globs.MAX_LENGTH for glob in every_glob):
        return "excluded" if names_stem else ""
    try:
        reason = _coverage(search, os.path.join(folder, target.name))
    except ValueError:
        reason = "excluded"
    if reason != CREDIT or names_folder:
        return reason if names_stem or reason == CREDIT else ""
    return "generic-stem" if len(target.stem) < 4 or target.stem in _GENERIC.split() else CREDIT


def _split(root: str, search: Search) -> tuple[str, str]:
    """A root as the real folder that it starts from ("" if unknown), and the glob below that."""
    segments = root.replace(os.sep, "/").split("/")
    count = next((index for index, segment in enumerate(segments) if not globs.is_literal(segment)), len(segments))
    if os.path.isabs(root) and search.base and root.startswith(search.base):  # The base may itself hold a `[`.
        count = max(count, len(search.base.split(os.sep)))
    if root.startswith("~") or "\0" in root or not (search.base or os.path.isabs(root)):
        return "", ""
    literal = "/".join(segments[:count]) or "/" * os.path.isabs(root)
    return os.path.realpath(os.path.join(search.base, literal)), "/".join(segments[count:])


def _coverage(search: Search, path: str) -> str:
    name = os.path.basename(path)
    outcomes = set()
    for root in search.roots or ["."]:
        folder, glob = _split(root, search)
        if folder == path:
            outcomes.add("lookup")
        elif folder and path.startswith(os.path.join(folder, "")):
            below = inputs.relative(path, folder)
            spellings = [below, inputs.relative(path, os.path.realpath(search.base or folder)), path]
            if not _reaches(glob, below, search.depth):
                outcomes.add("excluded" if glob else "out-of-scope")
            elif any(_hits(glob, spellings, True) for glob in search.excludes) or not all(
                any(_hits(glob, spellings, False) for glob in group) for group in search.includes
            ):
                outcomes.add("excluded")
            else:
                groups = [*search.includes, [glob]]
                is_lookup = any(all(each.rpartition("/")[2] == name for each in group) for group in groups)
                outcomes.add("lookup" if is_lookup else CREDIT)
    return next((reason for reason in (CREDIT, "excluded", "lookup") if reason in outcomes), "out-of-scope")


def _alternatives(glob: str) -> list[str]:
    """To a search program, unlike a shell, `*.{js}` is `*.js`."""
    return globs.expand_braces(re.sub(r"\{([^{},]*)\}", r"\1", glob) if "{" in glob else glob)


def _reaches(glob: str, below: str, depth: int | None) -> bool:
    """Whether the glob names the file, or a folder at most `depth` levels above it."""
    segments = below.split("/")
    nearest = 0 if depth is None else max(0, len(segments) - depth)
    if not glob:
        return nearest == 0
    starts = ["/".join(segments[:count]) for count in range(max(1, nearest), len(segments) + 1)]
    return any(globs.matches(each, start) for each in _alternatives(glob) for start in starts)


def _hits(glob: str, spellings: list[str], excluding: bool) -> bool:
    """A filter with no slash is about names. One that excludes also takes all that is inside a folder."""
    for each in _alternatives(glob.removeprefix("./").rstrip("/")):
        if excluding:
            pattern = f"**/{each.lstrip('/')}/**".lower()
            if any(globs.matches(pattern, spelling.lower()) for spelling in spellings[: 3 if each[:1] == "/" else 2]):
                return True
        elif any(globs.matches(each if "/" in each else "**/" + each, spelling) for spelling in spellings):
            return True
    return False
