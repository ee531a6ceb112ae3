"""The only code here that changes the disk. Every step is one rename or unlink, in an order that survives a kill."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from glob import escape
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from harnessc.diagnostics import install_codes as problems
from harnessc.install import ledger
from harnessc.install.ledger import Ledger, owner
from harnessc.install.place import Base, Place, real
from harnessc.install.plan import Change, InstallPlan, parents
from harnessc.write.ledger_file import FOLDER, PATH
from harnessc_ir import Location
from harnessc_targets.spec.layout import Scope

BACKUPS = f"{FOLDER}/backups"
_LOCK = ".harnessc.lock"
_WAIT_SECONDS = 120
_USER_ONLY, _ANYONE = 0o700, 0o7777  # The mode bits that a file may have.


@contextmanager
def locked(place: Place) -> Iterator[None]:
    """Also turns a failure of the disk into a message."""
    file = place.anchor / _LOCK
    try:
        lock = _acquired(file)
        try:
            yield
        finally:
            with suppress(OSError):
                file.unlink()
            lock.release()
    except Timeout as error:
        message = f"another run has held this lock for {_WAIT_SECONDS} s"
        raise problems.UNSAFE_DESTINATION.refusal(Location(place.shown(file)), message, "wait for it to end") from error
    except OSError as error:
        at = Location(place.shown(Path(error.filename or place.anchor)))
        hint = "mend that and run the same command again, which finishes the job"
        raise problems.UNSAFE_DESTINATION.refusal(at, f"cannot be written: {error.strerror or error}", hint) from error


def _acquired(file: Path) -> BaseFileLock:
    """The holder deletes the file, so a lock counts only if the file that was there beforehand is still there."""
    while True:
        if file.is_symlink():
            raise problems.UNSAFE_DESTINATION.refusal(Location(file.name), "the lock is a symlink", "delete it")
        lock = FileLock(file, timeout=_WAIT_SECONDS)
        with open(file, "ab") as witness:
            lock.acquire()
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(witness.fileno()), file.stat()):
                    return lock
        lock.release()


def apply(plan: InstallPlan, command: str) -> list[str]:
    """Returns the backups that it made."""
    base, backups = plan.base, []
    if any(record.unfinished for record in plan.before.records.values()):
        for claim in plan.before.claims:
            _remove_temporary(real(base.root / claim.path) if claim.keys else base.root / claim.path)
    if plan.changes:
        _write_ledger(base, _while_running(plan, command))
    unused = sorted(plan.before.made - plan.after.made, reverse=True)
    for change in _in_order(plan):
        allowed = _USER_ONLY if change.path in plan.goal.private else _ANYONE
        backups += [_back_up(base, change, allowed)] if change.back_up else []
        _make(base, change, unused, allowed)
    _remove_folders(base.root / path for path in unused)
    if plan.after.records and plan.changes_ledger:
        _write_ledger(base, plan.after)
    file = base.root / PATH
    _remove_temporary(file)
    if not plan.after.records:
        with suppress(FileNotFoundError, NotADirectoryError):
            file.unlink()
        _remove_folders([file.parent, *file.parents[1 : 1 + plan.before.made_above]])
    return backups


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


def _in_order(plan: InstallPlan) -> list[Change]:
    """A hook is registered after its scripts are written, and unregistered before they are removed."""
    registrations = {record.hooks for each in (plan.before, plan.after) for record in each.records.values()}
    written = {change.path for change in plan.changes if change.content is not None}
    folders = {folder for path in written for folder in parents(path)}

    def turn(change: Change) -> int:
        if change.is_shared or change.path in registrations:
            return 4
        if change.content is None:
            is_in_the_way = change.path in folders or written.intersection(parents(change.path))
            return 0 if is_in_the_way else 5
        # What a changed module or manifest names must be there already.
        return 3 if change.path.endswith("/manifest.json") else 1 if change.is_new else 2

    return sorted(plan.changes, key=turn)


def _make(base: Base, change: Change, unused: list[str], allowed: int) -> None:
    file = real(base.root / change.path) if change.is_shared else base.root / change.path
    if change.is_shared and (file.read_bytes() if file.exists() else None) != change.before:
        message = "another program changed this file just now, so it is left as it is"
        raise problems.UNMERGEABLE_FILE.refusal(base.at(change.path), message, "run the same command again")
    if change.content is None:
        if file.suffix == ".py":  # Python leaves these beside a skill's scripts.
            for compiled in file.parent.glob(f"__pycache__/{escape(file.stem)}.*.pyc"):
                _remove_bytecode(compiled)
        file.unlink(missing_ok=True)
        return
    if change.is_new and file.is_dir():
        _remove_folders(base.root / path for path in unused if f"{path}/".startswith(f"{change.path}/"))
    like = file.stat() if change.is_shared and not change.is_new else None
    _write(file, change.content, 0o777 if change.executable else 0o666, like, change.is_shared, allowed)


def _remove_bytecode(file: Path) -> None:
    if not file.parent.is_symlink():
        file.unlink()
        _remove_folders([file.parent])


def _write_ledger(base: Base, contents: Ledger) -> None:
    """In a home it is private, since a short password could be guessed from the hash of its entry."""
    allowed = _USER_ONLY if base.place.scope is Scope.USER else _ANYONE
    _write(base.root / PATH, ledger.serialised(contents), durable=True, allowed=allowed)


def _write(
    file: Path,
    content: bytes,
    mode: int = 0o666,
    like: os.stat_result | None = None,
    durable: bool = False,
    allowed: int = _ANYONE,
) -> None:
    temporary = _temporary(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    temporary.unlink(missing_ok=True)
    # The copy of a private file is private from its first byte.
    mode = 0o600 if like else mode & allowed
    with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as stream:
        stream.write(content)
        if durable:
            stream.flush()
            os.fsync(stream.fileno())
    if like:
        with suppress(PermissionError, AttributeError):
            os.chown(temporary, like.st_uid, like.st_gid)
        os.chmod(temporary, stat.S_IMODE(like.st_mode) & allowed)
    os.replace(temporary, file)


def _temporary(file: Path) -> Path:
    return file.with_name(f".{file.name[:200]}.harnessc-tmp")


def _remove_temporary(file: Path) -> None:
    if os.path.lexists(_temporary(file)):
        _temporary(file).unlink()


def _back_up(base: Base, change: Change, allowed: int) -> str:
    """No backup is ever replaced. Git ignores them all, as a settings file may hold secrets."""
    _write(base.root / base.canonical(f"{BACKUPS}/.gitignore"), b"*\n")
    names = (base.canonical(f"{BACKUPS}/{change.path}.{number}") for number in count(1))
    backup = next(base.root / name for name in names if not os.path.lexists(base.root / name))
    file = base.root / change.path
    if file.is_symlink() and not change.is_shared:
        backup.parent.mkdir(parents=True, exist_ok=True)
        backup.symlink_to(file.readlink())
    else:
        _write(backup, file.read_bytes(), like=file.stat(), durable=True, allowed=allowed)
    return base.place.shown(backup)


def _remove_folders(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):  # It holds something of the user's.
            folder.rmdir()
