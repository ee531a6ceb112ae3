"""Instincts that change scope or machine: import, export and promotion."""

from __future__ import annotations

import os
import time
from collections import defaultdict

from harnessc_runtime.instincts import download, registry, store
from harnessc_runtime.instincts.instinct import Instinct, parse, slug
from harnessc_runtime.instincts.places import Project
from harnessc_runtime.lib.console import Refusal
from harnessc_runtime.lib.state import read_bytes, timestamp

MAX_IMPORT_BYTES = 2 * 1024 * 1024
PROMOTION_PROJECTS = 2
PROMOTION_CONFIDENCE = 0.8


def offered(source: str) -> list[Instinct]:
    """The instincts in a file or at a URL, as they will be kept."""
    if "://" in source:
        data, origin = download.fetch(source, MAX_IMPORT_BYTES + 1), download.without_secrets(source)
    else:
        data, origin = read_bytes(os.path.expanduser(source), MAX_IMPORT_BYTES + 1), source
    if len(data) > MAX_IMPORT_BYTES:
        raise Refusal(f"{origin} is larger than 2 MiB")
    try:
        found = store.usable(parse(data.decode("utf-8-sig").replace("\r\n", "\n")), origin)
    except UnicodeError:
        raise Refusal(f"{origin} is not UTF-8 text") from None
    if not found:
        raise Refusal(f"{origin} holds no instinct: each needs a header with an `id`, between two lines of ---")
    return [each.changed(source="inherited", imported_from=origin) for each in store.best_by_id(found).values()]


def improvements(project: Project, instincts: list[Instinct]) -> list[Instinct]:
    """Those that are new to the scope, or more confident than what it has."""
    existing = store.load(project)
    return [each for each in instincts if each.id not in existing or each.confidence > existing[each.id].confidence]


def inherit(project: Project, instincts: list[Instinct]) -> str:
    stem = slug(os.path.splitext(os.path.basename(instincts[0].header["imported_from"]))[0], 60) or "import"
    with store.lock(project):
        existing = store.load(project)
        # Added first: if we are killed between the two steps, the more confident of the twins is the one loaded.
        path = store.add(project, "inherited", time.strftime(f"{stem}-%Y%m%d-%H%M%S.yaml"), instincts)
        for instinct in instincts:
            if instinct.id in existing and existing[instinct.id].confidence < instinct.confidence:
                store.replace(existing[instinct.id], None)
    return path


def exported(instincts: list[Instinct]) -> str:
    """Without `imported_from`, which is a path of this machine."""
    blocks = [str(instinct.changed(imported_from=None)) for instinct in instincts]
    return "\n".join([f"# Instincts: {len(instincts)}\n# Exported: {timestamp()}\n", *blocks])


def promotable(base: str) -> list[Instinct]:
    """The global instincts that the projects agree on, and that do not exist yet."""
    copies: defaultdict[str, list[Instinct]] = defaultdict(list)
    for project in registry.projects(base):
        for key, instinct in store.load(project).items():
            copies[key].append(instinct)
    existing = store.load(Project(base))
    found = []
    for key, same in sorted(copies.items()):
        mean = round(sum(instinct.confidence for instinct in same) / len(same), 6)
        if len(same) >= PROMOTION_PROJECTS and mean >= PROMOTION_CONFIDENCE and key not in existing:
            best = store.best_by_id(same)[key]
            found.append(best.changed(confidence=round(mean, 2), source="auto-promoted", seen_in_projects=len(same)))
    return found


def chosen_for_promotion(project: Project, key: str) -> Instinct:
    if key in store.load(Project(project.base)):
        raise Refusal(f"{key} is already global")
    instinct = store.load(project).get(key)
    if not instinct:
        raise Refusal(f"the project {project.name} has no instinct {key}; `instinct status` lists them")
    return instinct.changed(source="promoted", promoted_from=project.id)


def promote(base: str, instincts: list[Instinct]) -> None:
    everywhere = Project(base)
    with store.lock(everywhere):
        existing = store.load(everywhere)
        for instinct in instincts:
            if instinct.id not in existing:
                store.add(everywhere, "personal", f"{instinct.id}.yaml", [instinct.changed(promoted_date=timestamp())])
