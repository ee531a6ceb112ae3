"""Replacing the files that come from one source file, without looking at the rest of their bundles."""

import os
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path

from harnessc.read.tree import LOCK
from harnessc.write import alone_in
from harnessc.write.apply import apply
from harnessc.write.lock import count_from, file_entry
from harnessc.write.survey import INTENT, Survey
from harnessc_targets.outputs import File

Change = tuple[File, File]  # A file as it was, and as it will be.


def amend(out: str, pack: str, source: str, changes: Mapping[str, Sequence[Change]]) -> list[Survey] | None:
    """`changes` is by bundle folder. None, with nothing written, unless each holds just those old files of `source`."""
    with alone_in(out):
        surveys = [_survey(folder, source, each) for folder, each in changes.items()]
        if None in surveys:
            return None
        for each in filter(None, surveys):
            apply(each, pack)
    return list(filter(None, surveys))


def _survey(folder: str, source: str, changes: Sequence[Change]) -> Survey | None:
    lock = Path(folder, LOCK).read_text("utf-8")
    present = [(old, new) for old, new in changes if os.path.lexists(f"{folder}/{old.path}")]
    if len(present) != count_from(lock, source) or os.path.lexists(f"{folder}/{INTENT}"):
        return None
    files, hashes = {}, {}
    for old, new in present:
        entry = file_entry(old, sha256(old.content).hexdigest())
        if entry not in lock or Path(folder, old.path).read_bytes() != old.content:
            return None
        if new.content != old.content:
            files[new.path], hashes[new.path] = new, sha256(new.content).hexdigest()
            lock = lock.replace(entry, file_entry(new, hashes[new.path]))
    files |= {LOCK: File(LOCK, lock.encode())} if files else {}
    return Survey(folder, files, hashes, changed=list(files))
