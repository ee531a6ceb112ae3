"""What we own or desire: a file or an entry of a shared one, known by its hash."""

import hashlib
import json
from collections.abc import Hashable
from typing import Any, NamedTuple

from harnessc_ir.nodes.values import strings_in

PART = "+"  # Stands before each part of a hash that is in parts.
Owners = frozenset[str]  # In a ledger, each is `pack:target`.


def owner(pack: str, target: str) -> str:
    return f"{pack}:{target}"


def pack_and_target(name: str) -> tuple[str, str]:
    """Undoes `owner`."""
    pack, _, target = name.partition(":")
    return pack, target


class Claim(NamedTuple):
    """A whole file, or with `keys` an entry in a shared one."""

    path: str
    digest: str
    keys: tuple[str, ...] = ()
    mark: str = ""  # For an item of the list at `keys`: the hash of its command, which finds it again after an edit.

    @property
    def place(self) -> tuple[str, tuple[str, ...]]:
        return self.path, self.keys

    @property
    def identity(self) -> Hashable:
        """Two claims with the same are rivals. A list has room for any number of items."""
        return self if self.mark else self.place


class Desired(NamedTuple):
    claim: Claim
    value: Any  # A File, or the data of an entry.
    owners: Owners


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def in_parts(text: bytes) -> str:
    """A hash for each paragraph. When git merges two versions of the text, it merges their hashes to match."""
    return "".join(PART + digest(paragraph)[:16] for paragraph in text.replace(b"\r\n", b"\n").split(b"\n\n"))


def entry_hashes(value: Any) -> list[str]:
    """All that an entry with this value answers to."""
    return [entry_digest(value), *([in_parts(value.encode(errors="replace"))] if isinstance(value, str) else ())]


def entry_digest(value: Any) -> str:
    return digest(json.dumps(_sortable(value), sort_keys=True, default=str).encode())


def _sortable(value: Any) -> Any:
    """YAML allows keys of any type."""
    if isinstance(value, dict):
        return {str(key): _sortable(item) for key, item in value.items()}
    return [_sortable(item) for item in value] if isinstance(value, list) else value


def mark_of(item: Any) -> str:
    """The hash of a list item's command, which finds the item again after an edit."""
    return entry_digest(max(strings_in(item), key=len, default=item))[:16]
