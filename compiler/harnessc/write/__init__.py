"""Write: the only stage that changes the disk. Every bundle is surveyed before any is touched."""

import os
import posixpath
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256

from harnessc.build.bundle import Bundle
from harnessc.diagnostics import codes
from harnessc.diagnostics.errors import PackError
from harnessc.read.tree import LOCK
from harnessc.write.apply import apply
from harnessc.write.lock import lock_text, parse_record
from harnessc.write.survey import INTENT, Survey, survey
from harnessc_ir import Diagnostic, Location
from harnessc_targets import TARGETS
from harnessc_targets.spec.outputs import File


def write(bundles: Sequence[Bundle], out: str, force: bool = False, is_complete: bool = False) -> list[Survey]:
    """Gives what was done to each bundle, in order. Raises PackError, with nothing changed, if a file is not ours.

    `is_complete` says that the pack has no other bundles, so those of an earlier build are stale.
    """
    os.makedirs(out, exist_ok=True)
    with alone_in(out):
        surveys = _surveys(bundles, out, is_complete)
        if refusals := [found for each, _ in surveys for found in _refusals(each, force)]:
            raise PackError(*refusals)
        for each, pack in surveys:
            apply(each, pack)
            if not each.files and not os.path.samefile(os.path.dirname(each.folder), out):
                with suppress(OSError):  # The folder of a plugin goes with its last bundle.
                    os.rmdir(os.path.dirname(each.folder))
    return [each for each, _ in surveys]


def drift(bundles: Sequence[Bundle], out: str, is_complete: bool = False) -> list[Diagnostic]:
    """Each file that a build would change."""
    return [
        codes.OUTPUT_DRIFT.at(_located(each, path), message, "run the build and commit the result")
        for each, _ in _surveys(bundles, out, is_complete)
        for paths, message in (
            (each.missing, "this file is missing"),
            (each.changed, "this file differs from what the source gives"),
            (each.stale, "the source no longer gives this file"),
            (each.obstacles, "this is in the way of the bundle"),
            ([INTENT] * each.is_interrupted, "a build was interrupted here"),
        )
        for path in paths
    ]


def _surveys(bundles: Sequence[Bundle], out: str, is_complete: bool) -> list[tuple[Survey, str]]:
    contents = {id(file.content): file.content for bundle in bundles for file in bundle.files.values()}
    digests = {key: sha256(content).hexdigest() for key, content in contents.items()}
    surveys = []
    for bundle in bundles:
        hashes = {path: digests[id(file.content)] for path, file in bundle.files.items()}
        files = {**bundle.files, LOCK: File(LOCK, lock_text(bundle, hashes))}
        surveys.append((survey(os.path.join(out, bundle.folder), files, hashes), bundle.plan.pack.name))
    retired = _retired(bundles, out, is_complete)
    return surveys + [(survey(folder, {}, {}), pack) for folder, pack in retired.items()]


def _retired(bundles: Sequence[Bundle], out: str, is_complete: bool) -> dict[str, str]:
    """The folders in which an earlier build of these packs, or of their marketplace, left what is no longer built."""
    packs = {bundle.plan.pack.name for bundle in bundles} if is_complete else set()
    marketplaces = {bundle.source.marketplace for bundle in bundles} - {""}
    parents = {bundle.source.out_folder for bundle in bundles}
    parents |= {"", *filter(lambda name: not os.path.islink(f"{out}/{name}"), _listed(out))} if marketplaces else set()
    targets = TARGETS if is_complete else {bundle.name for bundle in bundles}
    places = {posixpath.join(parent, name) for parent in parents for name in targets}
    retired = {}
    for folder in (os.path.join(out, place) for place in sorted(places - {bundle.folder for bundle in bundles})):
        for name in (LOCK, INTENT):
            with suppress(OSError, ValueError), open(os.path.join(folder, name), "rb") as file:
                record = parse_record(file.read())
                if (record.pack in packs or record.marketplace in marketplaces) and not os.path.islink(folder):
                    retired[folder] = record.pack
    return retired


def _listed(folder: str) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []


def _refusals(found: Survey, force: bool) -> Iterator[Diagnostic]:
    for path, cause in found.obstacles.items():
        yield codes.OUTPUT_CONFLICT.at(_located(found, path), cause, "move it away; even --force never deletes it")
    for path, cause in () if force else found.conflicts.items():
        hint = "keep the change in the source or move the file away, or pass --force to overwrite it"
        yield codes.OUTPUT_CONFLICT.at(_located(found, path), cause, hint)


def _located(found: Survey, path: str) -> Location:
    return Location(posixpath.normpath(posixpath.join(found.folder.replace(os.sep, "/"), path)))


@contextmanager
def alone_in(out: str) -> Iterator[None]:
    """Two builds into one folder take turns. The folder itself is locked, which leaves no file behind."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(out, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
