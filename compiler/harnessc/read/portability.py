"""Names that work on Linux, and collide or fail on macOS or Windows."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from harnessc.diagnostics import codes
from harnessc.write.paths import folders_of
from harnessc_ir import Diagnostic, Location

_REFUSED_BY_WINDOWS = re.compile(
    r'[<>:"|?*\\\x00-\x1f]|[. ]$|^(?:con|prn|aux|nul|com[1-9]|lpt[1-9]) *(?:\.|$)', re.IGNORECASE
)


def unportable(files: Iterable[str]) -> Iterator[Diagnostic]:
    """A folder is reported in place of all that it holds."""
    paths = set(filter(None, files))
    first: dict[tuple[str, str], str] = {}
    for path in sorted(paths | folders_of(paths)):
        folder, _, name = path.rpartition("/")
        other = first.setdefault((folder, unicodedata.normalize("NFC", name).casefold()), path)
        if other != path:
            how = "letter case" if other.casefold() == path.casefold() else "the encoding of its accents"
            message = f"this name differs from {other} only in {how}, so a file system may keep only one"
            yield codes.UNPORTABLE_NAME.at(Location(path), message, "rename one of them")
        elif name != ".." and _REFUSED_BY_WINDOWS.search(name):
            yield codes.UNPORTABLE_NAME.at(Location(path), f"Windows cannot hold the name {name!r}", "rename it")
