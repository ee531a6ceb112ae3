"""How the disk differs from the ledger."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from harnessc.diagnostics import install_codes as problems
from harnessc.install.entries import entry_slots, read_shared
from harnessc.install.files import file_slots, hashes
from harnessc.install.ledger import Claim, Ledger, Owners, owner
from harnessc.install.place import Base
from harnessc.install.plan import described
from harnessc.install.scripts import faults
from harnessc.install.slots import Slot
from harnessc_ir import Diagnostic


def damaged(base: Base, ledger: Ledger, installs: Iterable[tuple[str, str]]) -> Iterator[Slot]:
    """What is missing or edited of these packs and targets."""
    owners = frozenset(owner(*key) for key in installs)
    claims = {claim: held for claim, held in ledger.claims.items() if held & owners}
    for slot in file_slots(claims, ()).values():
        slot.found = hashes(base.root / slot.path)
        yield from [] if slot.is_intact else [slot]
    shared: defaultdict[str, dict[Claim, Owners]] = defaultdict(dict)
    for claim in (claim for claim in claims if claim.keys):
        shared[claim.path][claim] = claims[claim]
    for path, owned in shared.items():
        slots = entry_slots(read_shared(base, path)[1], owned, (), frozenset())
        yield from (slot for slot in slots if not slot.is_intact)


def unrunnable(base: Base, ledger: Ledger, installs: Iterable[tuple[str, str]]) -> Iterator[tuple[Claim, str]]:
    """The files that nobody edited, but whose line ends or mode are wrong, each with its fault."""
    owners = frozenset(owner(*key) for key in installs)
    for claim, held in ledger.claims.items():
        file = base.root / claim.path
        is_intact = held & owners and not claim.keys and claim.digest in (hashes(file) or ())
        if is_intact and (found := list(faults(file, claim.digest, claim.path in ledger.executable))):
            yield claim, " and ".join(found)


def missing(base: Base, slot: Slot, hint: str) -> Diagnostic:
    return problems.MISSING_FILE.at(base.at(slot.path), f"{described(slot)} is missing", hint)
