"""Our entries in shared files: cutting a fragment into them, finding them again, and changing them."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from harnessc.write.claims import Claim, Desired, Owners, entry_digest, entry_hashes, mark_of
from harnessc.write.decide import Decision, Destination
from harnessc.write.shared_files import Occupied, SharedFile, blocks, is_text
from harnessc.write.shared_files.nodes import Keys
from harnessc_ir.nodes.values import strings_in
from harnessc_targets.spec.outputs import BLOCKS, Fragment

_Signs = Iterator[tuple[str, Keys]]  # The hashes by which a list item may be known, each with its place in the item.


def entries_of(fragment: Fragment, path: str, pack: str) -> Iterator[tuple[Claim, Any]]:
    if isinstance(fragment.content, str):
        return _entries(path, (pack,), blocks.as_block(fragment.content), 0)
    return _entries(path, (), json.loads(json.dumps(fragment.content)), fragment.depth)


def _entries(path: str, keys: tuple[str, ...], value: Any, depth: int) -> Iterator[tuple[Claim, Any]]:
    if isinstance(value, list):
        yield from ((Claim(path, entry_digest(item), keys, mark_of(item)), item) for item in value)
    elif keys[1:] and keys[0].endswith(BLOCKS):
        yield Claim(path, entry_hashes(block := blocks.as_block(value.replace("\r\n", "\n")))[-1], keys), block
    elif isinstance(value, dict) and len(keys) < depth:
        for key, item in value.items():
            yield from _entries(path, (*keys, key), item, depth)
    else:
        is_prose = isinstance(value, str) and "\n" in value
        yield Claim(path, entry_hashes(value)[-1] if is_prose else entry_digest(value), keys), value


def by_shared_file(claims: Mapping[Claim, Owners]) -> defaultdict[str, dict[Claim, Owners]]:
    entries: defaultdict[str, dict[Claim, Owners]] = defaultdict(dict)
    for claim in (claim for claim in claims if claim.keys):
        entries[claim.path][claim] = claims[claim]
    return entries


def entry_destinations(
    document: SharedFile, owned: Mapping[Claim, Owners], desired: Iterable[Desired] = (), leaving: Owners = frozenset()
) -> Iterator[Destination]:
    """`owned` and `desired` are those of the document's file."""
    lists: defaultdict[Keys, dict[Claim, Destination]] = defaultdict(dict)
    keyed: dict[Keys, Destination] = {}

    def destination_of(claim: Claim) -> Destination:
        new = Destination(claim.path, claim.keys)
        return lists[claim.keys].setdefault(claim, new) if claim.mark else keyed.setdefault(claim.keys, new)

    for each in desired:
        destination_of(each.claim).desired = each
    for claim, owners in owned.items():
        destination_of(claim).owned[claim] = owners
    for destination in keyed.values():
        if document.has(destination.keys):
            destination.found, destination.at = entry_hashes(document.get(destination.keys)), destination.keys
        yield destination
    for keys, destinations in lists.items():
        unmatched = dict(enumerate(document.items(keys)))
        for signs_of in (_as_written, _joined_by_others, _edited):
            _find_items(destinations, unmatched, signs_of)
        yield from _paired(list(destinations.values()), leaving)


def _find_items(
    destinations: Mapping[Claim, Destination], unmatched: dict[int, Any], signs_of: Callable[[Any], _Signs]
) -> None:
    """Takes what it finds out of `unmatched`."""
    sought = [(claim, each) for claim, each in destinations.items() if each.found is None]
    places: defaultdict[str, list[tuple[int, Keys]]] = defaultdict(list)
    for index, item in unmatched.items() if sought else ():
        for sign, below in signs_of(item):
            places[sign].append((index, below))
    candidates = {sign: iter(each) for sign, each in places.items()}
    for claim, destination in sorted(sought, key=lambda pair: not pair[1].owned):
        for index, below in candidates.get(claim.mark if signs_of is _edited else claim.digest, ()):
            if index in unmatched:
                destination.found = [] if signs_of is _edited else [claim.digest]
                destination.at = (*destination.keys, index, *below)
                del unmatched[index]
                break


def _as_written(item: Any) -> _Signs:
    yield entry_digest(item), ()


def _joined_by_others(item: Any) -> _Signs:
    """A harness's hook editor adds the user's handler to any group that has the same matcher, ours included."""
    for key, handlers in item.items() if isinstance(item, dict) else ():
        for index, handler in enumerate(handlers) if isinstance(handlers, list) else ():
            yield entry_digest(item | {key: [handler]}), (key, index)


def _edited(item: Any) -> _Signs:
    return ((mark_of(text), ()) for text in strings_in(item))


def _paired(destinations: Sequence[Destination], leaving: Owners) -> list[Destination]:
    """A new item takes the place of the one that it succeeds, since Codex remembers its trust by position."""
    homeless: defaultdict[tuple[str, str], list[Destination]] = defaultdict(list)  # By owner, and by command or none.
    for new in destinations:
        if new.desired and new.found is None:
            for name in new.desired.owners:
                homeless[name, new.desired.claim.mark].append(new)
                homeless[name, ""].append(new)
    heirs = {key: iter(each) for key, each in homeless.items()}

    def hand_over(old: Destination) -> bool:
        if old.desired or old.found is None or old.staying(leaving):
            return False
        claim, owners = next(iter(old.owned.items()))
        in_line = (each for mark in (claim.mark, "") for name in sorted(owners) for each in heirs.get((name, mark), ()))
        if heir := next((each for each in in_line if each.found is None), None):
            heir.owned |= old.owned
            heir.found, heir.at = old.found, old.at
        return heir is not None

    return [each for each in destinations if not hand_over(each)]


def edit_entries(
    document: SharedFile, decisions: Sequence[tuple[Destination, Decision]], is_our_file: bool
) -> dict[Claim, Occupied]:
    """Gives the entries that could not be put in."""
    refused = {}
    dropped = [destination for destination, decision in decisions if decision is Decision.REMOVE]
    for destination, decision in decisions:
        if decision is Decision.WRITE and (desired := destination.desired):
            # In a group that holds the user's handlers too, ours is dropped and gets a group of its own.
            is_in_group = len(destination.at) > len(destination.keys) + 1
            dropped += [destination] * is_in_group
            at = destination.at if destination.at and not is_in_group else destination.keys
            if desired.claim.mark and at == destination.keys:
                at = (*at, len(document.items(at)))
            try:
                document.put(at, desired.value)
            except Occupied as cause:
                refused[desired.claim] = cause
    preamble = [each.at for each in dropped if _is_preamble(each)]
    document.drop_all(each.at for each in dropped if not _is_preamble(each))
    # A key such as `version` is needed by whatever the user has since added to a file that we started.
    if not is_our_file or len(document.data) == len(preamble):
        document.drop_all(preamble)
    return refused


def _is_preamble(destination: Destination) -> bool:
    return len(destination.at) == 1 and not is_text(destination.path)
