"""The record of what we own below one base. A team commits it, so it has hashes and relative paths, and no content."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from harnessc.install.place import Base, installable
from harnessc.write.ledger_file import PATH, VERSION, load, unusable
from harnessc.write.shared_files import Containers

Owners = frozenset[str]  # Each is `pack:target`.


def owner(pack: str, target: str) -> str:
    return f"{pack}:{target}"


class Claim(NamedTuple):
    """A whole file, or with `keys` an entry in a shared one."""

    path: str
    digest: str
    keys: tuple[str, ...] = ()
    mark: str = ""  # For an item of the list at `keys`: the hash of its command, which finds it again after an edit.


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


def read(base: Base) -> Ledger:
    data = load(base.root / base.canonical(PATH, follow=True), base.at(PATH))
    ledger = Ledger(made={base.canonical(path) for path in data.get("made", ())}, made_above=data.get("made_above", 0))
    ledger.executable = set(map(base.canonical, data.get("executable", ())))
    ledger.commands = {name: set(digests) for name, digests in data.get("commands", {}).items()}
    for name, pack in data.get("packs", {}).items():
        for target, record in pack.pop("targets").items():
            if target not in installable(base.place.scope):
                raise unusable(base.at(PATH), f"it names the target '{target}', which is not known", "upgrade harnessc")
            fields = {key: tuple(value) if isinstance(value, list) else value for key, value in record.items()}
            fields |= {key: record[key] and base.canonical(record[key], follow=True) for key in ("support", "hooks")}
            ledger.records[name, target] = Record(**fields)  # type: ignore[arg-type]
        ledger.origins[name] = Origin(**pack)
    for owners, files in data.get("files", {}).items():
        for path, digests in files.items():
            for each in digests.split():
                _claim(ledger, Claim(base.canonical(path), each), owners)
    for entry in data.get("entries", ()):
        path = base.canonical(entry["path"], follow=True)
        _claim(ledger, Claim(path, entry["sha256"], tuple(entry["keys"]), entry.get("mark", "")), entry["owners"])
    for entry in data.get("containers", ()):
        ledger.containers.setdefault(base.canonical(entry["path"], follow=True), {})[tuple(entry["keys"])] = entry[
            "was"
        ]
    return ledger


def _claim(ledger: Ledger, claim: Claim, owners: str) -> None:
    ledger.claims[claim] = ledger.claims.get(claim, frozenset()).union(owners.split())


def serialised(ledger: Ledger) -> bytes:
    """Sorted, with a line for each file, so that branches merge."""
    packs: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for (name, target), record in sorted(ledger.records.items()):
        packs[name] |= _given(asdict(ledger.origins[name]))
        packs[name].setdefault("targets", {})[target] = {"support": "", "hooks": ""} | _given(asdict(record))
    files: defaultdict[str, dict[str, str]] = defaultdict(dict)
    entries = []
    for claim, owners in sorted(ledger.claims.items()):
        names = " ".join(sorted(owners))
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
