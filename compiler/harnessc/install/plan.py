"""What one run will change below one base, worked out before anything is written."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from harnessc.diagnostics import install_codes as codes
from harnessc.install.place import Base, read_shared
from harnessc.install.scripts import faults, folder_of_hooks, loses_its_runtime
from harnessc.write.apply import Change
from harnessc.write.claims import Claim, Desired, Owners, owner, pack_and_target
from harnessc.write.decide import Decision, Destination, decide
from harnessc.write.entries import by_shared_file, edit_entries, entry_destinations
from harnessc.write.ledger import Ledger, Origin, Record
from harnessc.write.observe import HAS_MODES, file_destinations, is_folder
from harnessc.write.paths import FOLDER, RUNTIMES, folders_of, parents
from harnessc.write.shared_files import is_text
from harnessc_ir import Diagnostic

if TYPE_CHECKING:
    from harnessc.install.launches import Launch

_FORCE_HINT = "pass --force to back it up and replace it"


@dataclass
class Goal:
    """What a command asks of one base. Whatever belongs to neither `leaving` nor `desired` is not looked at."""

    leaving: Owners = frozenset()
    desired: list[Desired] = field(default_factory=list)
    origins: dict[str, Origin] = field(default_factory=dict)
    records: dict[tuple[str, str], Record] = field(default_factory=dict)
    launches: dict[str, list["Launch"]] = field(default_factory=dict)  # By owner.
    private: set[str] = field(default_factory=set)  # The files that nobody but the user may read.

    def add(self, other: "Goal") -> None:
        self.leaving |= other.leaving
        self.desired += other.desired
        self.origins |= other.origins
        self.records |= other.records
        self.launches |= other.launches
        self.private |= other.private


class InstallPlan:
    def __init__(self, base: Base, ledger: Ledger, goal: Goal, force: bool) -> None:
        self.base, self.before, self.goal, self._force = base, ledger, goal, force
        self.changes: list[Change] = []
        self.emptied_folders: list[str] = []  # Those whose place a file takes.
        self.diagnostics: list[Diagnostic] = []
        self._disk, self._supports = base.disk(), {record.support for record in goal.records.values()}
        records = {key: record for key, record in ledger.records.items() if owner(*key) not in goal.leaving}
        records |= goal.records
        origins = {pack: (ledger.origins | goal.origins)[pack] for pack, _ in records}
        self.after = Ledger(origins, records, {}, dict(ledger.containers), set(ledger.made), ledger.made_above)
        self.after.executable = set(ledger.executable)
        self._plan_files()
        self._plan_shared_files()
        self._plan_folders()
        self.switched_on = list(self._plan_launches())  # What is new or changed, with its owner.
        self.diagnostics += self._orphaned_hooks()

    @property
    def changes_ledger(self) -> bool:
        """The way to a pack outside a project differs with every move and clone, which alone is no change."""

        def comparable(ledger: Ledger) -> Ledger:
            origins = {name: origin.without_outside_paths() for name, origin in ledger.origins.items()}
            return replace(ledger, origins=origins) if self.base.place.is_committed else ledger

        return bool(self.changes) or not self.before.is_tidy or comparable(self.before) != comparable(self.after)

    def _plan_launches(self) -> Iterator[tuple[str, "Launch"]]:
        earlier, created = self.before.commands, {change.path for change in self.changes if change.is_new}
        self.after.commands = {name: each for name, each in earlier.items() if name not in self.goal.leaving}
        kept_out = self._kept_out()
        for name, launches in self.goal.launches.items():
            for launch in launches:
                if (name, launch.path, launch.entry) in kept_out:
                    continue
                self.after.commands.setdefault(name, set()).add(launch.digest)
                if launch.digest not in earlier.get(name, ()) or launch.path in created:
                    yield name, launch

    def _kept_out(self) -> set[tuple[str, str, str]]:
        """The owner, file and key (or none) of each place where the user or another pack has something instead."""
        paths = {launch.path for launches in self.goal.launches.values() for launch in launches}
        desired, held = set(), set()
        for each in (each for each in self.goal.desired if each.claim.path in paths):
            places = {(name, each.claim.path, key) for name in each.owners for key in ("", *each.claim.keys)}
            desired |= places
            held |= {place for place in places if place[0] in self.after.claims.get(each.claim, ())}
        return desired - held

    def _is_too_open(self, path: str) -> bool:
        if not (HAS_MODES and path in self.goal.private and (self.base.root / path).exists()):
            return False
        return bool((self.base.root / path).stat().st_mode & 0o077)

    def _plan_files(self) -> None:
        files = sorted(file_destinations(self.before.claims, self.goal.desired), key=_skills_and_removals_first)
        taken: set[str] = set()  # Skills whose SKILL.md is someone else's, which our other files would only corrupt.
        for file in files:
            if taken and taken.intersection(parents(file.path)):
                file.desired = None
            if file.is_concerned(self.goal.leaving):
                self._observe(file)
            decision = self._settle(file)
            if decision in (Decision.USERS, Decision.ANOTHER_PACKS) and file.path.endswith("/SKILL.md"):
                taken.add(posixpath.dirname(file.path))
            if decision is Decision.REMOVE and self.goal.desired:
                self._disk.vacate(file.path)
            if change := self._file_change(file, decision):
                self.changes.append(change)
        self.after.executable &= {claim.path for claim in self.after.claims}
        unowned = ((file, file.desired.claim) for file in files if file.desired and not file.owned)
        if equal := [file.path for file, claim in unowned if claim.digest in (file.found or ())]:
            others = f", like {len(equal) - 1:,} more," if equal[1:] else ""
            message = f"this file{others} equals the pack's but is not in the ledger, so it is never updated or removed"
            hint = f"if an earlier install wrote it, restore {self.base.ledger}; or remove it and install again"
            self.diagnostics.append(codes.INSTALL_CONFLICT.at(self.base.at(equal[0]), message, hint))

    def _observe(self, file: Destination) -> None:
        """A folder that we made, and that this run empties, is in no file's way."""
        self._disk.observe(file)
        is_our_folder = is_folder(file.status) and file.path in self.before.made
        if file.desired and is_our_folder and (emptied := self._disk.emptied_folders(file.path)):
            self.emptied_folders += emptied
            file.found = None

    def _file_change(self, file: Destination, decision: Decision) -> Change | None:
        path, is_private = file.path, file.path in self.goal.private
        if decision is Decision.REMOVE:
            return Change(path, None, is_private=is_private, back_up=file.is_edited)
        is_ours = decision is Decision.LEAVE and not file.is_edited
        if not (file.desired and (is_ours or decision is Decision.WRITE)):
            return None
        claim, value = file.desired.claim, file.desired.value
        # A pack in the same clone has lost its exec bits too, so the ledger counts while the content is the same.
        executable = value.executable or (claim in file.owned and path in self.before.executable)
        (self.after.executable.add if executable else self.after.executable.discard)(path)
        if is_ours and not (any(faults(self._disk, file, claim.digest, executable)) or self._is_too_open(path)):
            return None
        is_new, back_up = file.found is None, file.is_edited
        return Change(path, value.content, is_new=is_new, executable=executable, is_private=is_private, back_up=back_up)

    def _plan_shared_files(self) -> None:
        owned = by_shared_file(self.before.claims)
        desired: defaultdict[str, list[Desired]] = defaultdict(list)
        for each in (each for each in self.goal.desired if each.claim.keys):
            desired[each.claim.path].append(each)
        for path in sorted({*owned, *desired}):
            if desired[path] or any(owners & self.goal.leaving for owners in owned[path].values()):
                self._plan_shared_file(path, owned[path], desired[path])
            else:
                self.after.claims |= owned[path]

    def _plan_shared_file(self, path: str, owned: Mapping[Claim, Owners], desired: Sequence[Desired]) -> None:
        before, document = read_shared(self.base, path, self.before.containers.get(path))
        entries = list(entry_destinations(document, owned, desired, self.goal.leaving))
        decisions = [(entry, self._settle(entry)) for entry in entries]
        changing = [(entry, decision) for entry, decision in decisions if decision in (Decision.WRITE, Decision.REMOVE)]
        try:
            refused = edit_entries(document, changing, is_our_file=path in self.before.made)
            content: bytes | None = document.content()
        except (ValueError, LookupError, RecursionError) as error:
            message = f"our entries cannot be merged into it: {error}"
            hint = "write the keys that we add to without anchors, aliases or inline tables; nothing was changed"
            raise codes.UNMERGEABLE_FILE.refusal(self.base.at(path), message, hint) from error
        for claim, cause in refused.items():
            del self.after.claims[claim]
            message = f"{cause}, so the pack's entries are not added to it"
            self.diagnostics.append(codes.INSTALL_CONFLICT.at(self.base.at(path), message, "mend or remove it"))
        is_ours = before is None or path in self.before.made
        content = None if is_ours and not (content or b"").strip() else content
        is_claimed = any(claim.path == path for claim in self.after.claims)
        self.after.made = self.after.made | {path} if is_ours and is_claimed else self.after.made - {path}
        self.after.containers[path] = document.containers
        if not (is_claimed and document.containers):
            del self.after.containers[path]
        if content != before or (is_claimed and self._is_too_open(path)):
            back_up = any(entry.is_edited for entry, _ in changing)
            change = Change(path, content, is_new=before is None, is_private=path in self.goal.private, back_up=back_up)
            self.changes.append(change._replace(is_durable=True, is_shared=True, before=before))

    def _settle(self, destination: Destination) -> Decision:
        desired = destination.desired
        if self._force and desired and destination.found and not destination.owned and self._hooks_need(destination):
            # It was left by an install that has no ledger.
            destination.owned = {desired.claim: desired.owners & self.goal.leaving}
        is_a_folder = destination.found == [] and not destination.keys and self._disk.has_folder(destination.path)
        decision, claims = decide(
            destination, self.goal.leaving, adopts_equal=False, force=self._force and not is_a_folder
        )
        self.after.claims |= claims
        if decision not in (Decision.LEAVE, Decision.WRITE, Decision.REMOVE) and destination.keys != ("$schema",):
            self.diagnostics += self._diagnostic(destination, decision)
        return decision

    def _hooks_need(self, destination: Destination) -> bool:
        return bool(folder_of_hooks(destination.path, self._supports))

    def _diagnostic(self, destination: Destination, decision: Decision) -> Iterator[Diagnostic]:
        at, what = self.base.at(destination.path), described(destination)
        if decision is Decision.EDITED and loses_its_runtime(destination, self.base.root / destination.path):
            message = "this file was edited, and starts a version of the runtime that the update would take from it"
            yield codes.STILL_REGISTERED.at(at, message, f"undo the edit, or {_FORCE_HINT}")
        elif decision is Decision.EDITED and destination.desired:
            yield codes.EDITED_FILE.at(at, f"{what} was edited, so it is not updated", _FORCE_HINT)
        elif decision is Decision.EDITED:
            hint = "delete it if you do not need it"
            yield codes.EDITED_FILE.at(at, f"{what} was edited, so it is left to you", hint)
        elif decision is Decision.ANOTHER_PACKS:
            pack = pack_and_target(min(map(min, destination.staying(self.goal.leaving).values())))[0]
            uninstall = self.base.place.command(f"uninstall --pack {pack}")
            hint = f"leave one of the two out with --without, or run {uninstall}"
            yield codes.INSTALL_CONFLICT.at(at, f"{what} belongs to the pack '{pack}', and stays as it is", hint)
        elif self._hooks_need(destination):
            message = "the hooks need this path, and the file there is not in the ledger"
            yield codes.UNSAFE_DESTINATION.at(at, message, _FORCE_HINT)
        else:
            hint = "rename or remove yours to get the pack's"
            yield codes.INSTALL_CONFLICT.at(at, f"{what} is yours, so the pack's is not installed", hint)

    def _plan_folders(self) -> None:
        root = self.base.root
        folders = folders_of(change.path for change in self.changes if change.content is not None)
        obstacles = self._disk.obstacles(folders)
        for folder in obstacles:
            message = "this is not a folder, and the install needs one here"
            is_empty = self._disk.content(folder, self._disk.status(folder)) == b""
            hint = "it is an empty file, so delete it" if is_empty else "move it away"
            self.diagnostics.append(codes.UNSAFE_DESTINATION.at(self.base.at(folder), message, hint))
        new = {folder for folder in folders if not self._disk.has_folder(folder)}.difference(obstacles)
        shared = [change.path for change in self.changes if change.is_shared and not change.is_new]
        written = {path.rpartition("/")[0] for path in (*(change.path for change in self.changes), *new)} - new
        needed = {path: f"{root}/{path}".removesuffix("/") for path in (*written, *shared)}
        needed |= {f"{path}/": os.path.dirname(self.base.real(path)) for path in shared}
        for path, on_disk in sorted(needed.items()):
            if not os.access(on_disk, os.W_OK) and os.path.exists(on_disk):
                message, hint = f"{on_disk} is read-only", "make it writable; nothing was changed"
                self.diagnostics.append(codes.UNSAFE_DESTINATION.at(self.base.at(path), message, hint))
        in_use = folders_of(claim.path for claim in self.after.claims)
        in_use |= {claim.path for claim in self.after.claims if claim.keys}
        # Whoever made them, the runtime's folders are ours, and the ledger's goes with the ledger.
        runtimes = {folder for folder in in_use if f"{folder}/".startswith(f"{RUNTIMES}/")}
        self.after.made = (self.after.made | new | runtimes) & (in_use - {FOLDER})
        if not self.before.records and self.after.records:
            self.after.made_above = sum(not folder.exists() for folder in (root, *root.parents))

    def _orphaned_hooks(self) -> Iterator[Diagnostic]:
        contents = {change.path: change.content for change in self.changes}
        supports = {record.support for record in self.before.records.values()}
        folders = {path.rpartition("/")[0]: path for path, content in contents.items() if content is None}
        going = {folder for path in folders.values() if (folder := folder_of_hooks(path, supports))}
        if self._force or not going:
            return
        registered = {(claim.path, name) for claim, owners in self.after.claims.items() for name in owners}
        for key, record in self.before.records.items():
            if owner(*key) not in self.goal.leaving or (record.hooks, owner(*key)) in registered:
                continue
            file = self.base.root / record.hooks
            left = contents.get(record.hooks, file.read_bytes() if file.is_file() else None)
            for folder in sorted(going - (supports - {record.support})):
                if "/".join([*folder.split("/")[-2:], ""]).encode() in (left or b""):
                    message = f"a hook that was edited or added here runs a script in {folder}, which would go"
                    hint = "remove that hook, or pass --force; nothing was changed"
                    yield codes.STILL_REGISTERED.at(self.base.at(record.hooks), message, hint)


def described(destination: Destination) -> str:
    if not destination.keys:
        return "this file"
    name = ".".join(map(str, destination.keys))
    if is_text(destination.path):
        return f"the block of '{name}'"
    claims: Iterable[Claim] = [destination.desired.claim] if destination.desired else destination.owned
    return f"an entry of '{name}'" if any(claim.mark for claim in claims) else f"'{name}'"


def _skills_and_removals_first(destination: Destination) -> tuple[bool, bool, str]:
    return bool(destination.desired), not destination.path.endswith("/SKILL.md"), destination.path
