"""The one rule for files and settings alike: what we own, desire and find at a destination decides what happens."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from harnessc.write.claims import Claim, Desired, Owners
from harnessc.write.shared_files.nodes import Keys


@dataclass(slots=True)
class Destination:
    """The place of a file, or with `keys` of an entry in a shared one."""

    path: str
    keys: Keys = ()
    owned: dict[Claim, Owners] = field(default_factory=dict)
    desired: Desired | None = None
    found: Sequence[str] | None = None  # The hashes that what is there answers to, its own first. None for nothing.
    status: os.stat_result | None = None  # Of what is in the place of a file.
    at: Keys = ()  # Where in a shared file the entry is.

    @property
    def is_intact(self) -> bool:
        return any(claim.digest in (self.found or ()) for claim in self.owned)

    @property
    def is_edited(self) -> bool:
        return self.found is not None and not self.is_intact

    def staying(self, leaving: Owners) -> dict[Claim, Owners]:
        return {claim: owners - leaving for claim, owners in self.owned.items() if not owners <= leaving}

    def is_concerned(self, leaving: Owners) -> bool:
        return bool(self.desired) or any(owners & leaving for owners in self.owned.values())


class Decision(Enum):
    LEAVE = auto()
    WRITE = auto()
    REMOVE = auto()
    EDITED = auto()
    USERS = auto()
    ANOTHER_PACKS = auto()


def decide(
    destination: Destination, leaving: Owners, *, adopts_equal: bool, force: bool = False
) -> tuple[Decision, Mapping[Claim, Owners]]:
    """Also gives what we own there afterwards. `leaving` are the owners whose earlier claims end with this run.

    A build adopts an equal file that it does not own. An install does not, or uninstalling would delete the user's.
    """
    staying, desired, found = destination.staying(leaving), destination.desired, destination.found
    if staying and (not desired or desired.claim not in staying):
        return Decision.ANOTHER_PACKS if desired else Decision.LEAVE, staying
    if not desired:
        if found is None:
            return Decision.LEAVE, {}
        return Decision.REMOVE if force or destination.is_intact else Decision.EDITED, {}
    claims = staying | {desired.claim: desired.owners.union(staying.get(desired.claim, ()))}
    if found is None:
        return Decision.WRITE, claims
    if desired.claim.digest in found:
        return Decision.LEAVE, claims if destination.owned or adopts_equal else {}
    if not destination.owned:
        return Decision.USERS, {}
    if force or destination.is_intact:
        return Decision.WRITE, claims
    return Decision.EDITED, dict.fromkeys(destination.owned, claims[desired.claim])
