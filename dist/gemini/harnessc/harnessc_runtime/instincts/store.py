"""The instinct files of one scope."""

from __future__ import annotations

import os

from harnessc_runtime.instincts.instinct import Instinct, is_valid_id, parse
from harnessc_runtime.instincts.places import Project
from harnessc_runtime.lib import state
from harnessc_runtime.lib.console import warn

LOADED = ("personal", "inherited")
SUFFIXES = (".yaml", ".yml", ".md")
MAX_FILE_BYTES = 4 * 1024 * 1024


def lock(project: Project) -> state.Mutex:
    """Held by whoever changes instincts. One for all scopes, since promoting and merging span two."""
    return state.Mutex(os.path.join(project.base, ".instincts"), wait=30)


def files(project: Project, *groups: str) -> list[str]:
    paths = (path for group in groups for path in state.paths_in(project.path("instincts", group)))
    return [path for path in paths if path.lower().endswith(SUFFIXES) and os.path.isfile(path)]


def read(path: str) -> list[Instinct]:
    """What is usable in a file. The rest is named in a warning."""
    try:
        if os.path.getsize(path) > MAX_FILE_BYTES:
            raise OSError("it is larger than 4 MiB")
        return usable(parse(state.read_text(path), path), path)
    except (OSError, UnicodeError) as error:
        warn(f"skipped {path}: {error}")
        return []


def usable(blocks: list[Instinct], origin: str) -> list[Instinct]:
    found = [block for block in blocks if is_valid_id(block.id) and not block.has_secret]
    if len(found) < len(blocks):
        warn(f"skipped {len(blocks) - len(found)} in {origin}: the id is missing or invalid, or there is a secret")
    return found


def best_by_id(instincts: list[Instinct]) -> dict[str, Instinct]:
    return {instinct.id: instinct for instinct in sorted(instincts, key=lambda instinct: instinct.confidence)}


def load(project: Project) -> dict[str, Instinct]:
    """This scope's own instincts, by id. The folder decides the scope, whatever a header claims."""
    found = [instinct for path in files(project, *LOADED) for instinct in read(path)]
    return best_by_id([instinct.changed(**scope_keys(project)) for instinct in found])


def visible(project: Project) -> list[Instinct]:
    """The project's instincts and the global ones that they do not hide, most confident first."""
    merged = {**load(Project(project.base)), **({} if project.is_global else load(project))}
    return sorted(merged.values(), key=lambda instinct: (-instinct.confidence, instinct.id))


def scope_keys(project: Project) -> dict[str, str | None]:
    if project.is_global:
        return {"scope": "global", "project_id": None, "project_name": None}
    return {"scope": "project", "project_id": project.id, "project_name": project.name}


def add(project: Project, group: str, name: str, instincts: list[Instinct]) -> str:
    """Write a new file, under another name if that one is taken."""
    path = free_path(project.path("instincts", group, name))
    state.write_document(path, "\n".join(str(instinct.changed(**scope_keys(project))) for instinct in instincts))
    return path


def free_path(path: str) -> str:
    stem, suffix = os.path.splitext(path)
    number = 1
    while os.path.lexists(path):
        number += 1
        path = f"{stem}-{number}{suffix}"
    return path


def replace(old: Instinct, new: Instinct | None) -> None:
    """Change or remove one instinct, and keep whatever else its file holds."""
    text = state.read_text(old.path)
    start, end = best_by_id(parse(text))[old.id].span
    text = text[:start] + (str(new) + "\n" * (end < len(text)) if new else "") + text[end:]
    if text.strip():
        state.write_document(old.path, text)
    else:
        os.unlink(old.path)
