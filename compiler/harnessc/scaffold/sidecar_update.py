"""Bringing a hooks sidecar back in line with its hooks file, so that each id stays with the hook that it named."""

import json
import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from harnessc.diagnostics import codes
from harnessc.diagnostics.errors import PackError
from harnessc.read.claude.sidecar import default_id, fingerprint, sidecar_of
from harnessc.read.syntax.document import Document, read_json
from harnessc.read.tree import Tree
from harnessc_ir import Diagnostic

_FINGERPRINT = re.compile(r"[0-9a-f]{12}")


class Position(NamedTuple):
    """An entry of the sidecar, or a group of the hooks file."""

    event: str
    position: int
    fingerprint: str  # Empty for an entry that was typed without one.

    def __str__(self) -> str:
        return f"{self.event}[{self.position}]"


@dataclass(frozen=True)
class SidecarUpdate:
    path: str
    text: str
    changes: list[str]


def updated_sidecar(tree: Tree, hooks_file: str, by_position: bool = False) -> SidecarUpdate:
    """Raises PackError if either file is malformed, or if it is not certain which hook an id belongs to."""
    events = read_json(tree, hooks_file).valid("hooks").data["hooks"]
    sidecar = _read_sidecar(tree, sidecar_of(hooks_file))
    old = {
        Position(event, position, _recorded(entry)): entry
        for event, entries in sidecar.data["entries"].items()
        for position, entry in enumerate(entries)
    }
    new = {Position(event, n, fingerprint(g)): g for event, groups in events.items() for n, g in enumerate(groups)}
    pairing = _Pairing(old, new)
    if doubtful := pairing.settle(by_position):
        raise PackError(*(_doubt(sidecar, old, entries, groups) for entries, groups in doubtful))
    entries: dict[str, list[Any]] = {event: [] for event in events}
    changes = [f"removed '{old[at]['id']}', whose hook is gone" for at in pairing.entries]
    taken = {entry["id"] for entry in old.values()}
    for at, group in new.items():
        before = pairing.pairs.get(at)
        entry = old[before] if before else _new_entry(at, group, taken)
        entries[at.event].append(entry | {"fingerprint": at.fingerprint})
        changes += _change(entry["id"], before, at)
    if not changes and entries != sidecar.data["entries"]:
        changes.append("matched the events that have no hooks")
    text = json.dumps(sidecar.data | {"entries": entries}, indent=2, ensure_ascii=False) + "\n"
    return SidecarUpdate(sidecar_of(hooks_file), text, changes)


def save(tree: Tree, update: SidecarUpdate) -> None:
    path = os.path.realpath(os.path.join(tree.root, update.path))
    with tempfile.TemporaryDirectory(prefix=".harnessc-", dir=os.path.dirname(path)) as scratch:
        draft = os.path.join(scratch, "sidecar")
        with open(draft, "wb") as file:
            file.write(update.text.encode())
        shutil.copymode(path, draft)
        os.replace(draft, path)


def _read_sidecar(tree: Tree, path: str) -> Document:
    """Fingerprints may be missing or malformed, since they are about to be written."""
    sidecar = read_json(tree, path)
    if sidecar.warnings:  # A repeated key, one of whose values rewriting would lose.
        raise PackError(*(codes.INVALID_VALUE.at(found.location, found.message) for found in sidecar.warnings))
    faults = [
        fault
        for place, fault in sidecar.faults("hook-sidecar").items()
        if place[3:] != ("fingerprint",) and not fault.message.endswith("needs 'fingerprint'")
    ]
    if faults:
        raise PackError(*faults)
    return sidecar


def _recorded(entry: dict[str, Any]) -> str:
    written = str(entry.get("fingerprint")).lower()
    return written if _FINGERPRINT.fullmatch(written) else ""


Candidates = tuple[list[Position], list[Position]]  # Entries, and the groups that they might name.


class _Pairing:
    def __init__(self, entries: Iterable[Position], groups: Iterable[Position]) -> None:
        self.entries, self.groups = dict.fromkeys(entries), dict.fromkeys(groups)  # Those not yet paired.
        self.pairs: dict[Position, Position] = {}  # Group to entry.

    def settle(self, by_position: bool) -> list[Candidates]:
        """Pairs what is certain, the surest evidence first, and returns what is not."""
        doubtful = []
        for entries, groups in self._sharing(lambda at: (at.event, at.fingerprint)):
            if len(entries) <= len(groups):  # Equal groups cannot be told apart, so their order is as good as any.
                self._pair(entries, groups)
            elif not by_position:
                doubtful.append((entries, groups))
        for entries, groups in [] if doubtful else self._sharing(lambda at: at.fingerprint):
            if len(entries) == len(groups) == 1:
                self._pair(entries, groups)
            elif not by_position:
                doubtful.append((entries, groups))
        for entries, groups in self._sharing(lambda at: (at.event, at.position)):
            if by_position or not entries[0].fingerprint:
                self._pair(entries, groups)
        for entries, groups in [] if doubtful else self._sharing(lambda at: at.event):
            if len(entries) == len(groups) == 1 and self._is_same_place(entries[0], groups[0]):
                self._pair(entries, groups)
            else:
                doubtful.append((entries, groups))
        return doubtful

    def _sharing(self, key: Callable[[Position], object]) -> list[Candidates]:
        found: dict[object, Candidates] = defaultdict(lambda: ([], []))
        for side, positions in enumerate((self.entries, self.groups)):
            for at in positions:
                found[key(at)][side].append(at)
        return [(entries, groups) for entries, groups in found.values() if entries and groups]

    def _pair(self, entries: list[Position], groups: list[Position]) -> None:
        for entry, group in zip(entries, groups, strict=False):
            self.pairs[group] = entry
            del self.entries[entry], self.groups[group]

    def _is_same_place(self, entry: Position, group: Position) -> bool:
        """Anywhere else, it may as well be one hook removed and another added."""
        followed = ((entry.event, entry.position - 1), (group.event, group.position - 1))
        return entry.position == group.position or any((e[:2], g[:2]) == followed for g, e in self.pairs.items())


def _new_entry(at: Position, group: dict[str, Any], taken: set[str]) -> dict[str, Any]:
    name = wanted = group.get("id") or default_id(at.event, group)
    number = 1
    while name in taken:
        number += 1
        name = f"{wanted}-{number}"
    taken.add(name)
    return {"id": name} | ({"description": group["description"]} if "description" in group else {})


def _change(name: str, before: Position | None, after: Position) -> Iterator[str]:
    if before is None:
        yield f"added '{name}' for the new hook at {after}"
    elif before.fingerprint != after.fingerprint:
        yield f"'{name}' at {after} has the new fingerprint {after.fingerprint}"
    elif before != after:
        yield f"'{name}' moved from {before} to {after}"


def _doubt(sidecar: Document, old: dict[Position, Any], entries: list[Position], groups: list[Position]) -> Diagnostic:
    names = ", ".join(f"'{old[at]['id']}'" for at in entries)
    places = ", ".join(f"{at} is {at.fingerprint}" for at in groups)
    return codes.SIDECAR_MISMATCH.at(
        sidecar.locate("entries", entries[0].event, entries[0].position),
        f"cannot tell which hook belongs to {names}, so nothing was written",
        f"if none of them moved, add --by-position; else give each entry its fingerprint, or delete it: {places}",
    )
