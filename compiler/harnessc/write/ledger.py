"""The record of what we own below one base. A team commits it, so it has hashes and relative paths, and no content."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from harnessc.diagnostics import install_codes as codes
from harnessc.diagnostics.errors import PackError
from harnessc.diagnostics.violations import violations
from harnessc.write.claims import Claim, Owners, owner
from harnessc.write.shared_files import Containers
from harnessc_ir import Location

VERSION = 1
_SCHEMA = Path(__file__).with_name("ledger.schema.json")


@dataclass(frozen=True, kw_only=True)
class Choice:
    profile: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    mcp: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Record(Choice):
    """One pack as installed for one target."""

    hook_profile: str | None = None
    support: str = ""
    hooks: str = ""  # The file that registers its hooks.
    programs: tuple[str, ...] = ()  # The interpreters that those start.
    unfinished: str = ""  # The command that is changing it, or was killed while it did.

    @property
    def choice(self) -> Choice:
        return Choice(profile=self.profile, include=self.include, exclude=self.exclude, mcp=self.mcp)


Installs = Mapping[tuple[str, str], Record]  # By pack and target.


@dataclass(frozen=True, kw_only=True)
class Origin:
    source: str  # `@core`, or a folder as seen from the base.
    version: str
    plugin: str | None = None
    config: str | None = None

    def without_outside_paths(self) -> "Origin":
        source, config = (".." if path and path.startswith("..") else path for path in (self.source, self.config))
        return replace(self, source=source or "", config=config)


@dataclass
class Ledger:
    origins: dict[str, Origin] = field(default_factory=dict)
    records: dict[tuple[str, str], Record] = field(default_factory=dict)  # By pack and target.
    claims: dict[Claim, Owners] = field(default_factory=dict)
    containers: dict[str, Containers] = field(default_factory=dict)
    made: set[str] = field(default_factory=set)  # The folders and shared files that were not there before us.
    made_above: int = 0  # How many folders we made to have a base, itself included.
    executable: set[str] = field(default_factory=set)
    commands: dict[str, set[str]] = field(default_factory=dict)  # By owner, the hashes of those that were shown.

    def installs(self, targets: Collection[str]) -> Installs:
        """Those for the targets, or all if none is named."""
        return {key: record for key, record in self.records.items() if key[1] in targets or not targets}

    def claims_of(self, installs: Iterable[tuple[str, str]]) -> dict[Claim, Owners]:
        owners = frozenset(owner(*key) for key in installs)
        return {claim: held for claim, held in self.claims.items() if held & owners}

    @property
    def files_with_items(self) -> set[str]:
        """The shared files in which we have items of a list, as hooks are."""
        return {claim.path for claim in self.claims if claim.mark}


def load(file: Path, at: Location, canonical: Callable[[str, bool], str]) -> Ledger:
    """Empty if there is no such file.

    `canonical` gives the one name of a path, and is told whether to follow a symlink in its last part.
    """
    data = _valid_data(file, at)
    ledger = Ledger(made_above=data.get("made_above", 0))
    ledger.made = {canonical(path, False) for path in data.get("made", ())}
    ledger.executable = {canonical(path, False) for path in data.get("executable", ())}
    ledger.commands = {name: set(digests) for name, digests in data.get("commands", {}).items()}
    for name, pack in data.get("packs", {}).items():
        for target, record in pack.pop("targets").items():
            fields = {key: tuple(value) if isinstance(value, list) else value for key, value in record.items()}
            fields |= {key: record[key] and canonical(record[key], True) for key in ("support", "hooks")}
            ledger.records[name, target] = Record(**fields)  # type: ignore[arg-type]
        ledger.origins[name] = Origin(**pack)
    for names, files in data.get("files", {}).items():
        owners = frozenset(names.split())
        for path, digests in files.items():
            for each in digests.split():
                _claim(ledger, Claim(canonical(path, False), each), owners)
    for entry in data.get("entries", ()):
        claim = Claim(canonical(entry["path"], True), entry["sha256"], tuple(entry["keys"]), entry.get("mark", ""))
        _claim(ledger, claim, frozenset(entry["owners"].split()))
    for entry in data.get("containers", ()):
        ledger.containers.setdefault(canonical(entry["path"], True), {})[tuple(entry["keys"])] = entry["was"]
    return ledger


def _claim(ledger: Ledger, claim: Claim, owners: Owners) -> None:
    ledger.claims[claim] = ledger.claims[claim] | owners if claim in ledger.claims else owners


def _valid_data(file: Path, at: Location) -> Mapping[str, Any]:
    try:
        data: dict[str, Any] = json.loads(file.read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, RecursionError) as error:
        raise unusable(at, f"it cannot be read: {error}") from error
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise unusable(at, f"it has format {version}, and this harnessc reads up to {VERSION}", "upgrade harnessc")
    for _, fault, _ in violations(_without_bulk(data), _SCHEMA):
        raise unusable(at, fault)
    return data


def _without_bulk(data: Any) -> Any:
    """Of the thousands of files and folders the schema asks only that they be text, which is quicker seen here."""
    with suppress(AttributeError, LookupError, TypeError):  # The schema says what is wrong.
        texts = chain(data["made"], *(files.values() for files in data["files"].values()))
        if isinstance(data["made"], list) and all(isinstance(text, str) for text in texts):
            return data | {"files": {}, "made": []}
    return data


def unusable(at: Location, message: str, hint: str = "restore it from version control") -> PackError:
    return codes.INVALID_LEDGER.refusal(at, f"the ledger is unusable: {message}", hint)


def serialised(ledger: Ledger) -> bytes:
    """Sorted, with a line for each file, so that branches merge."""
    packs: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for (name, target), record in sorted(ledger.records.items()):
        packs[name] |= _given(asdict(ledger.origins[name]))
        packs[name].setdefault("targets", {})[target] = {"support": "", "hooks": ""} | _given(asdict(record))
    files: defaultdict[str, dict[str, str]] = defaultdict(dict)
    entries = []
    spelt = {owners: " ".join(sorted(owners)) for owners in set(ledger.claims.values())}
    for claim in sorted(ledger.claims):
        names = spelt[ledger.claims[claim]]
        if claim.keys:
            entry = {"path": claim.path, "keys": claim.keys, "owners": names, "sha256": claim.digest}
            entries.append(entry | _given({"mark": claim.mark}))
        else:  # While an update runs, a file has both its old hash and its new one.
            files[names][claim.path] = f"{files[names].get(claim.path, '')} {claim.digest}".lstrip()
    containers = [
        {"path": path, "keys": keys, "was": was}
        for path, each in sorted(ledger.containers.items())
        for keys, was in sorted(each.items())
    ]
    data = {"version": VERSION, "packs": packs, "files": dict(sorted(files.items())), "entries": entries}
    data |= {"containers": containers, "made": sorted(ledger.made), "made_above": ledger.made_above}
    commands = {name: sorted(digests) for name, digests in sorted(ledger.commands.items())}
    data |= _given({"executable": sorted(ledger.executable), "commands": commands})
    return (json.dumps(data, indent=2) + "\n").encode()


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}
