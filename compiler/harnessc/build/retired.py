"""The bundles that an earlier build of these packs, or of their marketplace, left and that are no longer built."""

import os
import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from harnessc.build.bundle import Bundle
from harnessc.write.lock import INTENT, Lock, parse_record
from harnessc.write.paths import LOCK
from harnessc_targets import TARGETS


def retired_bundles(bundles: Sequence[Bundle], out: str, is_complete: bool) -> dict[str, Lock]:
    """Each folder, with the record that says whose it is."""
    packs = {bundle.plan.pack.name for bundle in bundles} if is_complete else set()
    marketplace = next((bundle.source.marketplace for bundle in bundles), "")
    parents = {bundle.source.out_folder for bundle in bundles}
    if marketplace and os.path.isdir(out):
        parents |= {"", *(name for name in os.listdir(out) if not os.path.islink(f"{out}/{name}"))}
    targets = TARGETS if is_complete else {bundle.name for bundle in bundles}
    places = {posixpath.join(parent, name) for parent in parents for name in targets}
    retired, unnamed = {}, {}
    for place in sorted(places - {bundle.folder for bundle in bundles}):
        folder = os.path.join(out, place)
        for name in () if os.path.islink(folder) else (LOCK, INTENT):
            if record := _record(folder, name):
                if record.pack in packs or (marketplace and record.marketplace == marketplace):
                    retired[folder] = record
                elif marketplace and name == LOCK and _is_of_an_unnamed_marketplace(record, place):
                    unnamed[folder] = replace(record, marketplace=marketplace)
    return unnamed | retired if unnamed and _was_built_unnamed(bundles, out) else retired


def _was_built_unnamed(bundles: Sequence[Bundle], out: str) -> bool:
    """The first release named no marketplace in a lock. Such a lock of a listed plugin shows whose folder this is."""
    places = (f"{pack}/{target}" for pack in {bundle.plan.pack.name for bundle in bundles} for target in TARGETS)
    locks = ((_record(os.path.join(out, place), LOCK), place) for place in places)
    return any(lock and _is_of_an_unnamed_marketplace(lock, place) for lock, place in locks)


def _is_of_an_unnamed_marketplace(lock: Lock, place: str) -> bool:
    return not lock.marketplace and bool(lock.pack) and posixpath.dirname(place) == lock.pack


def _record(folder: str, name: str) -> Lock | None:
    with suppress(OSError, ValueError), open(os.path.join(folder, name), "rb") as file:
        return parse_record(file.read())
    return None
