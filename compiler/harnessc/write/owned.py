"""What the ledgers of a folder say that installs put there, and a shared file as it would be without that."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from harnessc.write import ledger
from harnessc.write.claims import Claim, entry_digest, mark_of
from harnessc.write.paths import FOLDER
from harnessc.write.shared_files import Containers, SharedFile
from harnessc.write.shared_files.nodes import Keys
from harnessc_ir import Location
from harnessc_ir.nodes.values import strings_in


class OwnedPaths:
    """Paths are absolute, with symlinks resolved."""

    def __init__(self) -> None:
        self.whole: set[str] = set()  # Files and folders that are ours with all that they hold.
        self.made: set[str] = set()  # Folders and shared files that are ours unless the user has added to them.
        self.entries: defaultdict[str, list[Claim]] = defaultdict(list)  # By shared file.
        self._containers: defaultdict[str, Containers] = defaultdict(dict)
        self._supports: list[str] = []

    def add(self, ledger_file: Path, at: Location, is_lost: Callable[[str], bool] | None = None) -> None:
        """Raises PackError for a ledger that is unusable. `is_lost` tells the files that are ours no longer."""

        @cache
        def real(path: str) -> str:
            return os.path.realpath(os.path.join(ledger_file.parent.parent, path.replace("\0", "")))

        held = ledger.load(ledger_file, at, lambda path, follow: path)
        if is_lost:
            held = held.without({claim.path for claim in held.claims if is_lost(real(claim.path))})
        supports = [record.support for record in held.records.values()]
        self._supports += (f"{support}/" for support in supports if support)
        files = (claim.path.removesuffix("/SKILL.md") for claim in held.claims if not claim.keys)
        # A symlink that the user has put in the place of a file does not make its target ours.
        for folder, name in map(os.path.split, (FOLDER, *supports, *files)):
            self.whole.add(os.path.join(real(folder), name))
        self.made.update(map(real, held.made))
        for claim in (claim for claim in held.claims if claim.keys):
            self.entries[real(claim.path)].append(claim)
        for path, containers in held.containers.items():
            self._containers[real(path)] |= containers

    def users_part(self, file: str, content: bytes) -> tuple[bytes, list[Keys]]:
        """Also gives the places that were cut, in order. Raises ValueError for a file that does not parse."""
        document, claims = SharedFile(file, content, self._containers[file]), self.entries[file]
        cut: set[Keys] = {claim.keys for claim in claims if not claim.mark and document.has(claim.keys)}
        for keys in {claim.keys for claim in claims if claim.mark}:
            hashes = {each for claim in claims if claim.keys == keys for each in (claim.digest, claim.mark)}
            if isinstance(items := document.get(keys), list):
                cut.update((*keys, *place) for place in self._our_items(items, hashes))
        places = document.drop_all(cut)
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
        texts = strings_in(handler | {"type": None} if isinstance(handler, dict) else handler)
        return any(mark_of(text) in hashes or any(support in text for support in self._supports) for text in texts)
