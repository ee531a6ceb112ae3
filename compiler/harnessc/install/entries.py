"""Our entries in shared files: cutting a fragment into them, and finding them again."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from harnessc.diagnostics import install_codes as problems
from harnessc.install.ledger import Claim, Owners
from harnessc.install.place import Base
from harnessc.install.slots import Slot, Want
from harnessc.write.ledger_file import entry_digest, mark_of, strings
from harnessc.write.shared_files import Containers, SharedFile, blocks
from harnessc.write.shared_files.nodes import Keys
from harnessc_targets.spec.outputs import Fragment


def entries_of(fragment: Fragment, path: str, pack: str) -> Iterator[tuple[Claim, Any]]:
    if isinstance(fragment.content, str):
        return _entries(path, (pack,), blocks.as_block(fragment.content), 0)
    return _entries(path, (), json.loads(json.dumps(fragment.content)), fragment.depth)


def _entries(path: str, keys: tuple[str, ...], value: Any, depth: int) -> Iterator[tuple[Claim, Any]]:
    if isinstance(value, list):
        yield from ((Claim(path, entry_digest(item), keys, mark_of(item)), item) for item in value)
    elif isinstance(value, dict) and len(keys) < depth:
        for key, item in value.items():
            yield from _entries(path, (*keys, key), item, depth)
    else:
        yield Claim(path, entry_digest(value), keys), value


def read_shared(base: Base, path: str, containers: Containers | None = None) -> tuple[bytes | None, SharedFile]:
    """The file's bytes, if it exists, and what they say."""
    try:
        try:
            content = (base.root / path).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            content = None
        return content, SharedFile(path, content or b"", containers)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        hint = "mend the file and run this again; nothing was changed"
        raise problems.UNMERGEABLE_FILE.refusal(base.at(path), f"cannot be read: {cause}", hint) from error


def entry_slots(
    document: SharedFile, owned: Mapping[Claim, Owners], wants: Iterable[Want], leaving: Owners
) -> Iterator[Slot]:
    """`owned` and `wants` are those of the document's file."""
    lists: defaultdict[Keys, dict[Claim, Slot]] = defaultdict(dict)
    keyed: dict[Keys, Slot] = {}

    def slot_of(claim: Claim) -> Slot:
        new = Slot(claim.path, claim.keys)
        return lists[claim.keys].setdefault(claim, new) if claim.mark else keyed.setdefault(claim.keys, new)

    for want in wants:
        slot_of(want.claim).want = want
    for claim, owners in owned.items():
        slot_of(claim).owned[claim] = owners
    for slot in keyed.values():
        if document.has(slot.keys):
            slot.found, slot.at = [entry_digest(document.get(slot.keys))], slot.keys
        yield slot
    for keys, slots in lists.items():
        items = document.get(keys)
        _find_items(slots, items if isinstance(items, list) else [])
        yield from _paired(list(slots.values()), leaving)


def _find_items(slots: Mapping[Claim, Slot], items: Sequence[Any]) -> None:
    unmatched = dict(enumerate(items))
    for match in (_as_written, _joined_by_others, _edited):
        for claim, slot in sorted(slots.items(), key=lambda pair: not pair[1].owned):
            for index, item in unmatched.items() if slot.found is None else ():
                if (below := match(claim, item)) is not None:
                    slot.found, slot.at = [] if match is _edited else [claim.digest], (*slot.keys, index, *below)
                    del unmatched[index]
                    break


def _as_written(claim: Claim, item: Any) -> Keys | None:
    return () if entry_digest(item) == claim.digest else None


def _joined_by_others(claim: Claim, item: Any) -> Keys | None:
    """A harness's hook editor adds the user's handler to any group that has the same matcher, ours included."""
    for key, handlers in item.items() if isinstance(item, dict) else ():
        for index, handler in enumerate(handlers) if isinstance(handlers, list) else ():
            if entry_digest(item | {key: [handler]}) == claim.digest:
                return key, index
    return None


def _edited(claim: Claim, item: Any) -> Keys | None:
    return () if claim.mark in map(mark_of, strings(item)) else None


def _paired(slots: list[Slot], leaving: Owners) -> list[Slot]:
    """A new item takes the place of the one that it succeeds, since Codex remembers its trust by position."""
    homeless = [slot for slot in slots if slot.want and slot.found is None]
    for old in [slot for slot in slots if not slot.want and slot.found is not None and not slot.staying(leaving)]:
        claim, owners = next(iter(old.owned.items()))
        heirs = [slot for slot in homeless if slot.found is None and slot.want and slot.want.owners & owners]
        same_command = [slot for slot in heirs if slot.want and slot.want.claim.mark == claim.mark]
        if heir := next(iter(same_command or heirs), None):
            heir.owned |= old.owned
            heir.found, heir.at = old.found, old.at
            slots.remove(old)
    return slots
