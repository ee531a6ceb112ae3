"""Bringing the output folder up to date, or saying how it is not. Every bundle is surveyed before any is touched."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress

from harnessc.build.bundle import Bundle
from harnessc.build.lock_text import lock_text
from harnessc.build.retired import retired_bundles
from harnessc.build.survey import Survey
from harnessc.diagnostics import codes
from harnessc.diagnostics.errors import PackError
from harnessc.write.apply import apply
from harnessc.write.claims import digest
from harnessc.write.exclusion import exclusively
from harnessc.write.lock import INTENT, Lock
from harnessc.write.paths import LOCK
from harnessc_ir import Diagnostic, Location
from harnessc_targets.spec.outputs import File


def write(bundles: Sequence[Bundle], out: str, force: bool = False, is_complete: bool = False) -> list[Survey]:
    """Gives what was done to each folder. Raises PackError, with nothing changed, if a file is not ours.

    `is_complete` says that the pack has no other bundles, so those of an earlier build are stale.
    """
    os.makedirs(out, exist_ok=True)
    with exclusively(out):
        surveys = _surveys(bundles, out, is_complete)
        if refusals := [found for each in surveys for found in _refusals(each, force)]:
            raise PackError(*refusals)
        # Retired bundles go first, while the other locks still show whose they are.
        for each in sorted(surveys, key=lambda each: bool(each.files)):
            if change_set := each.change_set():
                apply(change_set)
            if not each.files:
                with suppress(OSError):
                    os.rmdir(each.folder)
                    if not os.path.samefile(os.path.dirname(each.folder), out):
                        os.rmdir(os.path.dirname(each.folder))  # The folder of a plugin goes with its last bundle.
    return surveys


def drift(bundles: Sequence[Bundle], out: str, is_complete: bool) -> list[Diagnostic]:
    """Each file that a build would change."""
    return [
        codes.OUTPUT_DRIFT.at(_located(each, path), message, "run the build and commit the result")
        for each in _surveys(bundles, out, is_complete)
        for paths, message in (
            (each.missing, "this file is missing"),
            (each.changed, "this file differs from what the source gives"),
            (each.stale, "the source no longer gives this file"),
            (each.obstacles, "this is in the way of the bundle"),
            ([INTENT] * each.is_interrupted, "a build was interrupted here"),
        )
        for path in paths
    ]


def _surveys(bundles: Sequence[Bundle], out: str, is_complete: bool) -> list[Survey]:
    contents = {id(file.content): file.content for bundle in bundles for file in bundle.files.values()}
    digests = {key: digest(content) for key, content in contents.items()}
    surveys = []
    for bundle in bundles:
        hashes = {path: digests[id(file.content)] for path, file in bundle.files.items()}
        lock = File(LOCK, lock_text(bundle, hashes))
        hashes[LOCK] = digest(lock.content)
        builder = Lock(bundle.plan.pack.name, marketplace=bundle.source.marketplace)
        surveys.append(Survey(os.path.join(out, bundle.folder), {**bundle.files, LOCK: lock}, hashes, builder))
    retired = retired_bundles(bundles, out, is_complete)
    return surveys + [Survey(folder, {}, {}, builder) for folder, builder in retired.items()]


def _refusals(found: Survey, force: bool) -> Iterator[Diagnostic]:
    for path, cause in found.obstacles.items():
        yield codes.OUTPUT_CONFLICT.at(_located(found, path), cause, "move it away; even --force never deletes it")
    for path, cause in () if force else found.conflicts.items():
        hint = "keep the change in the source or move the file away, or pass --force to overwrite it"
        yield codes.OUTPUT_CONFLICT.at(_located(found, path), cause, hint)


def _located(found: Survey, path: str) -> Location:
    return Location(posixpath.normpath(posixpath.join(found.folder.replace(os.sep, "/"), path)))
