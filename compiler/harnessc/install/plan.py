"""What one run will change below one base, worked out before anything is written."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from harnessc.diagnostics import install_codes as problems
from harnessc.install.entries import entry_slots, read_shared
from harnessc.install.files import file_slots, hashes
from harnessc.install.launches import Launch
from harnessc.install.ledger import Claim, Ledger, Origin, Owners, Record, owner
from harnessc.install.place import Base, real
from harnessc.install.scripts import faults
from harnessc.install.slots import Decision, Slot, Want, decide
from harnessc.write.ledger_file import PATH
from harnessc.write.shared_files import Occupied, SharedFile, is_text
from harnessc_ir import Diagnostic
from harnessc_targets.spec.layout import Scope


@dataclass
class Goal:
    """What a command asks of one base. Whatever belongs to neither `leaving` nor `wants` is not looked at."""

    leaving: Owners = frozenset()
    wants: list[Want] = field(default_factory=list)
    origins: dict[str, Origin] = field(default_factory=dict)
    records: dict[tuple[str, str], Record] = field(default_factory=dict)
    launches: dict[str, list[Launch]] = field(default_factory=dict)  # By owner.
    private: set[str] = field(default_factory=set)  # The files that nobody but the user may read.


@dataclass(frozen=True, kw_only=True)
class Change:
    path: str
    content: bytes | None  # None removes the file.
    is_new: bool = False
    executable: bool = False
    back_up: bool = False
    is_shared: bool = False
    before: bytes | None = None  # Of a shared file.


class InstallPlan:
    def __init__(self, base: Base, ledger: Ledger, goal: Goal, force: bool) -> None:
        self.base, self.before, self.goal, self._force = base, ledger, goal, force
        self.changes: list[Change] = []
        self.findings: list[Diagnostic] = []
        records = {key: record for key, record in ledger.records.items() if owner(*key) not in goal.leaving}
        records |= goal.records
        origins = {pack: (ledger.origins | goal.origins)[pack] for pack, _ in records}
        self.after = Ledger(origins, records, {}, dict(ledger.containers), set(ledger.made), ledger.made_above)
        self.after.executable = set(ledger.executable)
        self._plan_files()
        self._plan_shared_files()
        self._plan_folders()
        self.switched_on = list(self._plan_launches())  # What is new or changed, with its owner.
        self.findings += self._orphaned_hooks()

    @property
    def changes_anything(self) -> bool:
        """The way to a pack outside a project differs with every move and clone, which alone is no change.

        Nor is it one that the ledger learns more about what is there already.
        """

        def comparable(ledger: Ledger) -> Ledger:
            ledger = replace(ledger, executable=set(), commands={})
            origins = {name: origin.without_outside_paths() for name, origin in ledger.origins.items()}
            return replace(ledger, origins=origins) if self.base.place.scope is Scope.PROJECT else ledger

        return bool(self.changes) or comparable(self.before) != comparable(self.after)

    @property
    def changes_ledger(self) -> bool:
        before, after = ((each.executable, each.commands) for each in (self.before, self.after))
        return self.changes_anything or before != after

    def _plan_launches(self) -> Iterator[tuple[str, Launch]]:
        earlier, created = self.before.commands, {change.path for change in self.changes if change.is_new}
        self.after.commands = {name: each for name, each in earlier.items() if name not in self.goal.leaving}
        for name, launches in self.goal.launches.items():
            for launch in launches:
                if self._is_kept_out(name, launch):
                    continue
                self.after.commands.setdefault(name, set()).add(launch.digest)
                if launch.digest not in earlier.get(name, ()) or launch.path in created:
                    yield name, launch

    def _is_kept_out(self, name: str, launch: Launch) -> bool:
        """By what the user or another pack has in its place."""
        claims = [
            want.claim
            for want in self.goal.wants
            if want.claim.path == launch.path and name in want.owners and (launch.entry in ("", *want.claim.keys))
        ]
        return bool(claims) and not any(name in self.after.claims.get(claim, ()) for claim in claims)

    def _is_too_open(self, path: str) -> bool:
        file = self.base.root / path
        return path in self.goal.private and os.name == "posix" and file.exists() and bool(file.stat().st_mode & 0o077)

    def _plan_files(self) -> None:
        slots = sorted(file_slots(self.before.claims, self.goal.wants).values(), key=_skills_and_removals_first)
        removed: set[str] = set()
        taken: set[str] = set()  # Skills whose SKILL.md is someone else's, which our other files would only corrupt.
        for slot in slots:
            if taken.intersection(parents(slot.path)):
                slot.want = None
            if slot.is_concerned(self.goal.leaving):
                slot.found = None if self._is_emptied(slot, removed) else hashes(self.base.root / slot.path)
            verdict = self._settle(slot)
            if verdict in (Decision.USERS, Decision.ANOTHER_PACKS) and slot.path.endswith("/SKILL.md"):
                taken.add(posixpath.dirname(slot.path))
            if change := self._file_change(slot, verdict):
                self.changes.append(change)
                removed |= {slot.path} if change.content is None else set()
        self.after.executable &= {claim.path for claim in self.after.claims}
        if equal := [
            slot.path for slot in slots if slot.want and slot.want.claim.digest in (slot.found or ()) and not slot.owned
        ]:
            others = f", like {len(equal) - 1:,} more," if equal[1:] else ""
            message = f"this file{others} equals the pack's but is not in the ledger, so it is never updated or removed"
            hint = f"if an earlier install wrote it, restore {PATH}; or remove it and install again"
            self.findings.append(problems.INSTALL_CONFLICT.at(self.base.at(equal[0]), message, hint))

    def _is_emptied(self, slot: Slot, removed: set[str]) -> bool:
        """Whether a folder is there that holds only files which this run removes."""
        root = self.base.root
        if not (removed and slot.want and slot.path in self.before.made):
            return False
        below = (path for path in (root / slot.path).rglob("*") if path.is_symlink() or not path.is_dir())
        return (root / slot.path).is_dir() and all(path.relative_to(root).as_posix() in removed for path in below)

    def _file_change(self, slot: Slot, verdict: Decision) -> Change | None:
        back_up = slot.found is not None and not slot.is_intact
        if verdict is Decision.REMOVE:
            return Change(path=slot.path, content=None, back_up=back_up)
        if not slot.want:
            return None
        path, claim = slot.path, slot.want.claim
        is_ours = verdict is Decision.LEAVE and slot.is_intact
        if not (is_ours or verdict is Decision.WRITE):
            return None
        # A pack in the same clone has lost its exec bits too, so the ledger counts while the content is the same.
        executable = slot.want.value.executable or (claim in slot.owned and path in self.before.executable)
        (self.after.executable.add if executable else self.after.executable.discard)(path)
        if is_ours and not (any(faults(self.base.root / path, claim.digest, executable)) or self._is_too_open(path)):
            return None
        content, is_new = slot.want.value.content, slot.found is None
        return Change(path=path, content=content, is_new=is_new, executable=executable, back_up=back_up)

    def _plan_shared_files(self) -> None:
        owned: defaultdict[str, dict[Claim, Owners]] = defaultdict(dict)
        wants: defaultdict[str, list[Want]] = defaultdict(list)
        for claim, owners in self.before.claims.items():
            owned[claim.path] |= {claim: owners} if claim.keys else {}
        for want in self.goal.wants:
            wants[want.claim.path] += [want] if want.claim.keys else []
        for path in sorted({*owned, *wants}):
            if wants[path] or any(owners & self.goal.leaving for owners in owned[path].values()):
                self._plan_shared_file(path, owned[path], wants[path])
            else:
                self.after.claims |= owned[path]

    def _plan_shared_file(self, path: str, owned: Mapping[Claim, Owners], wants: Sequence[Want]) -> None:
        before, document = read_shared(self.base, path, self.before.containers.get(path))
        slots = list(entry_slots(document, owned, wants, self.goal.leaving))
        verdicts = [(slot, self._settle(slot)) for slot in slots]
        changing = [(slot, verdict) for slot, verdict in verdicts if verdict in (Decision.WRITE, Decision.REMOVE)]
        try:
            self._edit(path, document, changing)
            content: bytes | None = document.content()
        except (ValueError, LookupError, RecursionError) as error:
            message = f"our entries cannot be merged into it: {error}"
            hint = "write the keys that we add to without anchors, aliases or inline tables; nothing was changed"
            raise problems.UNMERGEABLE_FILE.refusal(self.base.at(path), message, hint) from error
        is_ours = before is None or path in self.before.made
        content = None if is_ours and not (content or b"").strip() else content
        is_claimed = any(claim.path == path for claim in self.after.claims)
        self.after.made = self.after.made | {path} if is_ours and is_claimed else self.after.made - {path}
        self.after.containers[path] = document.containers
        if not (is_claimed and document.containers):
            del self.after.containers[path]
        if content != before or (is_claimed and self._is_too_open(path)):
            back_up = any(slot.found is not None and not slot.is_intact for slot, _ in changing)
            change = Change(
                path=path, content=content, is_new=before is None, back_up=back_up, is_shared=True, before=before
            )
            self.changes.append(change)

    def _edit(self, path: str, document: SharedFile, changing: Sequence[tuple[Slot, Decision]]) -> None:
        dropped = [slot for slot, verdict in changing if verdict is Decision.REMOVE]
        for slot, verdict in changing:
            if verdict is Decision.WRITE and slot.want:
                dropped += [slot] if self._put(document, slot, slot.want) else []
        preamble = [slot for slot in dropped if _is_preamble(slot)]
        for slot in sorted((slot for slot in dropped if not _is_preamble(slot)), key=_last_items_first, reverse=True):
            document.drop(slot.at)
        document.tidy()
        # A key such as `version` is needed by whatever the user has since added to a file that we started.
        if path not in self.before.made or len(document.data) == len(preamble):
            for slot in preamble:
                document.drop(slot.at)
            document.tidy()

    def _put(self, document: SharedFile, slot: Slot, want: Want) -> bool:
        """Returns whether the earlier entry is still there, as it is in a group that holds the user's handlers too."""
        is_in_group = len(slot.at) > len(slot.keys) + 1
        at = slot.at if slot.at and not is_in_group else slot.keys
        if want.claim.mark and at == slot.keys:
            at = (*at, len(items) if isinstance(items := document.get(at), list) else 0)
        try:
            document.put(at, want.value)
        except Occupied as cause:
            del self.after.claims[want.claim]
            message = f"{cause}, so the pack's entries are not added to it"
            self.findings.append(problems.INSTALL_CONFLICT.at(self.base.at(slot.path), message, "mend or remove it"))
        return is_in_group

    def _settle(self, slot: Slot) -> Decision:
        if self._force and slot.want and slot.found and not slot.owned and self._is_in_support(slot.path):
            slot.owned = {
                slot.want.claim: slot.want.owners & self.goal.leaving
            }  # Left by an install that has no ledger.
        is_folder = not slot.keys and slot.found == [] and (self.base.root / slot.path).is_dir()
        verdict, claims = decide(slot, self.goal.leaving, self._force and not is_folder)
        self.after.claims |= claims
        self.findings += self._finding(slot, verdict)
        return verdict

    def _is_in_support(self, path: str) -> bool:
        return any(path.startswith(record.support + "/") for record in self.goal.records.values())

    def _finding(self, slot: Slot, verdict: Decision) -> Iterator[Diagnostic]:
        if verdict in (Decision.LEAVE, Decision.WRITE, Decision.REMOVE) or slot.keys == ("$schema",):
            return
        at, what = self.base.at(slot.path), described(slot)
        if verdict is Decision.EDITED:
            outcome = "it is not updated" if slot.want else "it is left to you"
            hint = "pass --force to back it up and replace it" if slot.want else "delete it if you do not need it"
            yield problems.EDITED_FILE.at(at, f"{what} was edited, so {outcome}", hint)
        elif verdict is Decision.ANOTHER_PACKS:
            pack = min(min(owners) for owners in slot.staying(self.goal.leaving).values()).partition(":")[0]
            hint = (
                f"leave one of the two out with --without, or run {self.base.place.command(f'uninstall --pack {pack}')}"
            )
            yield problems.INSTALL_CONFLICT.at(at, f"{what} belongs to the pack '{pack}', and stays as it is", hint)
        elif self._is_in_support(slot.path):
            message = "the hooks need this path, and the file there is not in the ledger"
            yield problems.UNSAFE_DESTINATION.at(at, message, "pass --force to back it up and replace it")
        else:
            hint = "rename or remove yours to get the pack's"
            yield problems.INSTALL_CONFLICT.at(at, f"{what} is yours, so the pack's is not installed", hint)

    def _plan_folders(self) -> None:
        root = self.base.root
        removed = {change.path for change in self.changes if change.content is None}
        folders = {folder for change in self.changes if change.content is not None for folder in parents(change.path)}
        new = {folder for folder in folders if folder in removed or not os.path.lexists(root / folder)}
        for folder in sorted(folders - new):
            if not (root / folder).is_dir():
                message = "this is not a folder, and the install needs one here"
                self.findings.append(problems.UNSAFE_DESTINATION.at(self.base.at(folder), message, "move it away"))
        shared = [change.path for change in self.changes if change.is_shared and not change.is_new]
        written = {posixpath.dirname(change.path) for change in self.changes} | {posixpath.dirname(f) for f in new}
        needed = {path: root / path for path in (*written, *shared)} | {f"{p}/": real(root / p).parent for p in shared}
        for path, on_disk in sorted(needed.items()):
            if on_disk.exists() and not os.access(on_disk, os.W_OK):
                message, hint = f"{on_disk} is read-only", "make it writable; nothing was changed"
                self.findings.append(problems.UNSAFE_DESTINATION.at(self.base.at(path), message, hint))
        paths = {claim.path for claim in self.after.claims}
        in_use = {claim.path for claim in self.after.claims if claim.keys}
        in_use |= {folder for path in paths for folder in parents(path)}
        self.after.made = (self.after.made | new) & in_use
        if not self.before.records and self.after.records:
            self.after.made_above = sum(not folder.exists() for folder in (root, *root.parents))

    def _orphaned_hooks(self) -> Iterator[Diagnostic]:
        contents = {change.path: change.content for change in self.changes}
        for (pack, target), record in self.before.records.items():
            name = owner(pack, target)
            registers = (name in owners for claim, owners in self.after.claims.items() if claim.path == record.hooks)
            if self._force or name not in self.goal.leaving or any(registers):
                continue
            if any(content is None and path.startswith(record.support + "/") for path, content in contents.items()):
                file = self.base.root / record.hooks
                left = contents.get(record.hooks, file.read_bytes() if file.is_file() else None)
                if "/".join([*record.support.split("/")[-2:], ""]).encode() in (left or b""):
                    message = f"a hook that was edited or added here runs a script in {record.support}, which would go"
                    hint = "remove that hook, or pass --force; nothing was changed"
                    yield problems.STILL_REGISTERED.at(self.base.at(record.hooks), message, hint)


def described(slot: Slot) -> str:
    if not slot.keys:
        return "this file"
    name = ".".join(map(str, slot.keys))
    claims: Iterable[Claim] = [slot.want.claim] if slot.want else slot.owned
    is_item = any(claim.mark for claim in claims)
    return f"the block of '{name}'" if is_text(slot.path) else f"an entry of '{name}'" if is_item else f"'{name}'"


def parents(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _skills_and_removals_first(slot: Slot) -> tuple[bool, bool, str]:
    return bool(slot.want), not slot.path.endswith("/SKILL.md"), slot.path


def _last_items_first(slot: Slot) -> Any:
    return [(isinstance(key, int), key) for key in slot.at]


def _is_preamble(slot: Slot) -> bool:
    return len(slot.at) == 1 and not is_text(slot.path)
