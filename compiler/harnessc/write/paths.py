"""Paths below a folder that we write to. They are plain text with slashes, as pathlib is slow by the thousand."""

from collections.abc import Iterable, Iterator

LOCK = "harnessc.lock.json"  # In each bundle.
FOLDER = ".harnessc"  # In each base of an install.
LEDGER = f"{FOLDER}/ledger.json"
LOCAL_LEDGER = f"{FOLDER}/ledger.local.json"  # Of one person's layer in a project.
RUNTIMES = f"{FOLDER}/runtime"  # A project has a folder in it for each version of the runtime that is in use.

_ASTRAY = frozenset(("", ".", ".."))


def is_plain_path(path: str) -> bool:
    """Relative, and unable to leave the folder that it starts in."""
    return "\0" not in path and _ASTRAY.isdisjoint(path.replace("\\", "/").split("/"))


def parents(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def folders_of(paths: Iterable[str]) -> set[str]:
    folders = set[str]()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders
