"""Having the reconciler carry out a plan, with the ledger as its journal, after backing up what the user edited."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from harnessc.diagnostics import install_codes as codes
from harnessc.install.exclude import Excludes, hidden_by
from harnessc.install.place import Base, Place
from harnessc.install.plan import InstallPlan
from harnessc.write.apply import Change, ChangedMeanwhile, ChangeSet, apply, remove_folders, temporary_of, write_file
from harnessc.write.claims import owner
from harnessc.write.exclusion import LOCK_FILE, WAIT_SECONDS, exclusively
from harnessc.write.ledger import Ledger, serialised
from harnessc.write.ledger_text import ATTRIBUTES
from harnessc.write.line_ends import with_lf
from harnessc.write.paths import FOLDER
from harnessc_ir import Location
from harnessc_targets.spec.layout import Scope

BACKUPS = f"{FOLDER}/backups"
_ATTRIBUTES = f"{FOLDER}/.gitattributes"
_BYTECODE = re.compile(r"(.+?)\.[^.]+(?:\.opt-\d)?\.pyc")  # The script's name, and the interpreter's.


@contextmanager
def locked(place: Place) -> Iterator[None]:
    """Also turns a failure of the disk into a message."""
    file = place.anchor / LOCK_FILE
    if file.is_symlink():
        raise codes.UNSAFE_DESTINATION.refusal(Location(file.name), "the lock is a symlink", "delete it")
    try:
        with exclusively(str(file)):
            yield
    except TimeoutError as error:
        message = f"another run has held this lock for {WAIT_SECONDS} s"
        raise codes.UNSAFE_DESTINATION.refusal(Location(place.shown(file)), message, "wait for it to end") from error
    except OSError as error:
        at = Location(place.shown(Path(error.filename or place.anchor)))
        hint = "mend that and run the same command again, which finishes the job"
        raise codes.UNSAFE_DESTINATION.refusal(at, f"cannot be written: {error.strerror or error}", hint) from error


def apply_plan(plan: InstallPlan, command: str) -> list[str]:
    """Returns the backups that it made."""
    base, before, after = plan.base, plan.before, plan.after
    backups = [_back_up(base, change) for change in plan.changes if change.back_up]
    bytecode, caches = _bytecode(plan)
    is_interrupted = any(record.unfinished for record in before.records.values())
    interrupted = [base.real(each.path) if each.keys else each.path for each in before.claims] if is_interrupted else []
    is_recorded = plan.changes_ledger or not after.records
    attributes = _attributes(plan)
    change_set = ChangeSet(
        root=str(base.root),
        journal=[_stored(base, _while_running(plan, command))] if plan.changes else [],
        changes=[*bytecode, *plan.changes],
        closing=[*attributes, *([_stored(base, after)] if is_recorded else [])],
        unused_folders={*(before.made - after.made), *plan.emptied_folders, *caches},
        registrations={record.hooks for each in (before, after) for record in each.records.values()},
        leftovers=[temporary_of(path) for path in (base.ledger, _ATTRIBUTES, *interrupted)],
    )
    excludes = Excludes(base.root) if base.place.is_local else None
    if excludes and (plan.changes or after.records):
        excludes.write(hidden_by(before) | hidden_by(after))
    try:
        apply(change_set)
    except ChangedMeanwhile as error:
        message = "another program changed this file just now, so it is left as it is"
        raise codes.UNMERGEABLE_FILE.refusal(base.at(str(error)), message, "run the same command again") from None
    if excludes:
        excludes.write(hidden_by(after))
    if not after.records:
        folders = (base.root / base.ledger).parents[: 1 + before.made_above]
        remove_folders(change_set.root, map(str, folders))
    return backups


def _attributes(plan: InstallPlan) -> list[Change]:
    """How git is to merge the ledger comes and goes with it. A file that says something else is the user's."""
    if not plan.base.place.is_committed:
        return []
    path, disk = plan.base.canonical(_ATTRIBUTES), plan.base.disk()
    status = disk.status(path)
    if plan.after.records:
        return [] if status else [Change(path, ATTRIBUTES)]
    return [Change(path, None)] if with_lf(disk.content(path, status) or b"") == ATTRIBUTES else []


def _stored(base: Base, ledger: Ledger) -> Change:
    """In a home it is private, since a short password could be guessed from the hash of its entry."""
    content = serialised(ledger) if ledger.records else None
    return Change(base.ledger, content, is_private=base.place.scope is Scope.USER, is_durable=True)


def _while_running(plan: InstallPlan, command: str) -> Ledger:
    """Owns both what was there and what will be, so that the next run knows either for ours."""
    before, after, goal = plan.before, plan.after, plan.goal
    records = {
        key: replace(record, unfinished=command) if key in goal.records or owner(*key) in goal.leaving else record
        for key, record in (before.records | after.records).items()
    }
    claims = before.claims | {
        claim: owners | before.claims.get(claim, owners) for claim, owners in after.claims.items()
    }
    paths = {*before.containers, *after.containers}
    containers = {path: before.containers.get(path, {}) | after.containers.get(path, {}) for path in paths}
    origins, made = before.origins | after.origins, before.made | after.made
    # Commands count as shown only once the run has ended.
    return Ledger(origins, records, claims, containers, made, after.made_above, before.executable, before.commands)


def _bytecode(plan: InstallPlan) -> tuple[list[Change], set[str]]:
    """What Python has left beside the scripts that go, and the folders for it."""
    root = plan.base.root
    removed = {change.path for change in plan.changes if change.content is None}
    dropped = {
        claim.path for claim in plan.before.claims if claim.path.endswith(".py") and claim not in plan.after.claims
    }
    compiled, caches = [], set()
    for folder in {path.rpartition("/")[0] for path in dropped}:
        cache = posixpath.join(folder, "__pycache__")
        with suppress(OSError):
            for name in [] if os.path.islink(f"{root}/{cache}") else os.listdir(f"{root}/{cache}"):
                stem = _BYTECODE.fullmatch(name)
                if stem and posixpath.join(folder, f"{stem[1]}.py") in removed:
                    compiled.append(Change(f"{cache}/{name}", None))
            caches.add(cache)
    return compiled, caches


def _back_up(base: Base, change: Change) -> str:
    """No backup is ever replaced. Git ignores them all, as a settings file may hold secrets."""
    names = (base.canonical(f"{BACKUPS}/{change.path}.{number}") for number in count(1))
    backup = next(base.root / name for name in names if not os.path.lexists(base.root / name))
    backup.parent.mkdir(parents=True, exist_ok=True)
    ignore = base.canonical(f"{BACKUPS}/.gitignore")
    write_file(str(base.root / ignore), Change(ignore, b"*\n"))
    file = base.root / change.path
    if file.is_symlink() and not change.is_shared:
        backup.symlink_to(file.readlink())
    else:
        write_file(str(backup), change._replace(content=file.read_bytes(), is_durable=True), like=file.stat())
    return base.place.shown(backup)
