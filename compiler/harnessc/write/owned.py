"""What the ledgers of a folder say that installs put there, and a shared file as it would be without that."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from harnessc.write.ledger_file import FOLDER, entry_digest, mark_of, strings
from harnessc.write.shared_files import Containers, SharedFile
from harnessc.write.shared_files.nodes import Keys

_HASHES = ("sha256", "mark")


class OwnedPaths:
    """Paths are absolute, with symlinks resolved."""

    def __init__(self) -> None:
        self.whole: set[str] = set()  # Files and folders that are ours with all that they hold.
        self.made: set[str] = set()  # Folders and shared files that are ours unless the user has added to them.
        self.entries: defaultdict[str, list[Mapping[str, Any]]] = defaultdict(list)  # By shared file.
        self._containers: defaultdict[str, Containers] = defaultdict(dict)
        self._supports: list[str] = []

    def add(self, base: str, ledger: Mapping[str, Any]) -> None:
        @cache
        def real(path: str) -> str:
            return os.path.realpath(os.path.join(base, path.replace("\0", "")))

        supports = [each["support"] for pack in ledger["packs"].values() for each in pack["targets"].values()]
        self._supports += (f"{support}/" for support in supports if support)
        files = (path.removesuffix("/SKILL.md") for paths in ledger["files"].values() for path in paths)
        # A symlink that the user has put in the place of a file does not make its target ours.
        for folder, name in map(os.path.split, (FOLDER, *supports, *files)):
            self.whole.add(os.path.join(real(folder), name))
        self.made.update(map(real, ledger["made"]))
        for entry in ledger["entries"]:
            self.entries[real(entry["path"])].append(entry)
        for container in ledger["containers"]:
            self._containers[real(container["path"])][tuple(container["keys"])] = container["was"]

    def users_part(self, file: str, content: bytes) -> tuple[bytes, list[Keys]]:
        """Also gives the places that were cut, in order. Raises ValueError for a file that does not parse."""
        document, entries = SharedFile(file, content, self._containers[file]), self.entries[file]
        cut = {keys for entry in entries if not entry.get("mark") and document.has(keys := tuple(entry["keys"]))}
        for keys in {tuple(entry["keys"]) for entry in entries if entry.get("mark")}:
            hashes = {entry.get(key, "") for entry in entries if tuple(entry["keys"]) == keys for key in _HASHES}
            if isinstance(items := document.get(keys), list):
                cut.update((*keys, *place) for place in self._our_items(items, hashes))
        places = sorted(cut, key=lambda keys: [(isinstance(key, str), key) for key in keys])
        for place in reversed(places):
            document.drop(place)
        document.tidy()
        return document.content(), places

    def _our_items(self, items: Sequence[Any], hashes: set[str]) -> Iterator[Keys]:
        """An entry that was edited is still ours, and a handler that the user added to our group is still theirs."""
        for index, item in enumerate(items):
            handlers = item.get("hooks") if isinstance(item, dict) else None
            if entry_digest(item) in hashes:
                yield (index,)
            elif isinstance(handlers, list) and handlers:
                ours = [number for number, handler in enumerate(handlers) if self._is_ours(handler, hashes)]
                yield from [(index,)] if len(ours) == len(handlers) else ((index, "hooks", n) for n in ours)
            elif self._is_ours(item, hashes):
                yield (index,)

    def _is_ours(self, handler: Any, hashes: set[str]) -> bool:
        texts = strings(handler | {"type": None} if isinstance(handler, dict) else handler)
        return any(mark_of(text) in hashes or any(support in text for support in self._supports) for text in texts)
