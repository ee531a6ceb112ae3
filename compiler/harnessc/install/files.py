"""What is on the disk where a whole file of ours is, or would be."""

import os
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path

from harnessc.install.ledger import Claim, Owners
from harnessc.install.slots import Slot, Want
from harnessc.write.ledger_file import digest


def file_slots(owned: Mapping[Claim, Owners], wants: Iterable[Want]) -> dict[str, Slot]:
    slots = {want.claim.path: Slot(want.claim.path, want=want) for want in wants if not want.claim.keys}
    for claim, owners in owned.items():
        if not claim.keys:
            slots.setdefault(claim.path, Slot(claim.path)).owned[claim] = owners
    return slots


def hashes(file: Path) -> list[str] | None:
    """None if nothing is there. A folder, a symlink and an unreadable file have none, so they are never ours."""
    try:
        if not stat.S_ISREG(os.lstat(file).st_mode):
            return []
        content = file.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return []
    # Git may have checked it out with other line ends.
    return [digest(each) for each in {content, content.replace(b"\r\n", b"\n")}]
