"""How the disk differs from the ledger."""

from collections.abc import Iterable, Iterator

from harnessc.diagnostics import install_codes as codes
from harnessc.install.place import Base, read_shared
from harnessc.install.plan import described
from harnessc.install.scripts import faults
from harnessc.write.claims import Claim, Owners
from harnessc.write.decide import Destination
from harnessc.write.entries import by_shared_file, entry_destinations
from harnessc.write.ledger import Ledger
from harnessc.write.observe import Disk, file_destinations
from harnessc_ir import Diagnostic


def damaged(base: Base, ledger: Ledger, installs: Iterable[tuple[str, str]]) -> Iterator[Destination]:
    """What is missing or edited of these packs and targets."""
    claims = ledger.claims_of(installs)
    yield from (file for file in _files(base.disk(), claims) if not file.is_intact)
    for path, owned in by_shared_file(claims).items():
        entries = entry_destinations(read_shared(base, path)[1], owned)
        yield from (entry for entry in entries if not entry.is_intact)


def unrunnable(base: Base, ledger: Ledger, installs: Iterable[tuple[str, str]]) -> Iterator[tuple[Claim, str]]:
    """The files that nobody edited, but whose line ends or mode are wrong, each with its fault."""
    disk = base.disk()
    for file in _files(disk, ledger.claims_of(installs)):
        for claim in (claim for claim in file.owned if claim.digest in (file.found or ())):
            if found := list(faults(disk, file, claim.digest, claim.path in ledger.executable)):
                yield claim, " and ".join(found)


def _files(disk: Disk, claims: dict[Claim, Owners]) -> Iterator[Destination]:
    for file in file_destinations(claims, ()):
        disk.observe(file)
        yield file


def missing(base: Base, destination: Destination, hint: str) -> Diagnostic:
    return codes.MISSING_FILE.at(base.at(destination.path), f"{described(destination)} is missing", hint)
