"""The one rule for files and settings alike: what we own, want and find at a place decides what happens to it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from harnessc.install.ledger import Claim, Owners
from harnessc.write.shared_files.nodes import Keys


@dataclass(frozen=True)
class Want:
    claim: Claim
    value: Any  # A File, or the data of an entry.
    owners: Owners


@dataclass
class Slot:
    path: str
    keys: Keys = ()
    owned: dict[Claim, Owners] = field(default_factory=dict)
    want: Want | None = None
    found: Collection[str] | None = None  # The hashes that what is there answers to. None if nothing is there.
    at: Keys = ()  # Where in a shared file that is.

    @property
    def is_intact(self) -> bool:
        return any(claim.digest in (self.found or ()) for claim in self.owned)

    def staying(self, leaving: Owners) -> dict[Claim, Owners]:
        return {claim: owners - leaving for claim, owners in self.owned.items() if owners - leaving}

    def is_concerned(self, leaving: Owners) -> bool:
        return bool(self.want) or any(owners & leaving for owners in self.owned.values())


class Decision(Enum):
    LEAVE = auto()
    WRITE = auto()
    REMOVE = auto()
    EDITED = auto()
    USERS = auto()
    ANOTHER_PACKS = auto()


def decide(slot: Slot, leaving: Owners, force: bool) -> tuple[Decision, Mapping[Claim, Owners]]:
    """Also gives what we own there afterwards. `leaving` are the owners whose earlier claims end with this run."""
    staying, want = slot.staying(leaving), slot.want
    if staying and (not want or want.claim not in staying):
        return Decision.ANOTHER_PACKS if want else Decision.LEAVE, staying
    may_change = slot.is_intact or force
    if not want:
        return Decision.LEAVE if slot.found is None else Decision.REMOVE if may_change else Decision.EDITED, {}
    claims = staying | {want.claim: want.owners | staying.get(want.claim, frozenset())}
    if slot.found is None:
        return Decision.WRITE, claims
    if not slot.owned:  # Even an equal one stays the user's, or uninstalling would delete it.
        return Decision.LEAVE if want.claim.digest in slot.found else Decision.USERS, {}
    if want.claim.digest in slot.found:
        return Decision.LEAVE, claims
    return (Decision.WRITE, claims) if may_change else (Decision.EDITED, dict.fromkeys(slot.owned, claims[want.claim]))
