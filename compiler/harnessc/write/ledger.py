"""The record of what we own below one base. A team commits it, so it has hashes and relative paths, and no content."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from harnessc.diagnostics import install_codes as codes
from harnessc.diagnostics.errors import PackError
from harnessc.diagnostics.violations import violations
from harnessc.write.claims import Claim, Owners, owner
from harnessc.write.ledger_text import VERSION, Row, nested, sides_of, text_of
from harnessc.write.shared_files import Containers
from harnessc_ir import Location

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
    is_conflicted: bool = False  # The file has git's conflict markers, and both sides count.
    is_tidy: bool = field(default=True, compare=False)  # False if the file has an older format, or more than this.

    def installs(self, targets: Collection[str]) -> Installs:
        """Those for the targets, or all if none is named."""
        return {key: record for key, record in self.records.items() if key[1] in targets or not targets}

    def claims_of(self, installs: Iterable[tuple[str, str]]) -> dict[Claim, Owners]:
        owners = frozenset(owner(*key) for key in installs)
        return {claim: held for claim, held in self.claims.items() if held & owners}

    @property
    def strays(self) -> Owners:
        """Owners without an install, as when one branch removed a harness and another added a file for it."""
        return frozenset().union(*self.claims.values()) - {owner(*key) for key in self.records}

    def without(self, paths: Collection[str]) -> "Ledger":
        """As if we had never written to these files."""
        return replace(
            self,
            claims={claim: owners for claim, owners in self.claims.items() if claim.path not in paths},
            containers={path: each for path, each in self.containers.items() if path not in paths},
            made=self.made.difference(paths),
        )

    @property
    def files_with_items(self) -> set[str]:
        """The shared files in which we have items of a list, as hooks are."""
        return {claim.path for claim in self.claims if claim.mark}


def load(file: Path, at: Location, canonical: Callable[[str, bool], str]) -> Ledger:
    """Empty if there is no such file.

    `canonical` gives the one name of a path, and is told whether to follow a symlink in its last part.
    """
    try:
        sides = sides_of(file.read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return Ledger()
    except (OSError, ValueError) as error:
        raise unusable(at, f"it cannot be read: {error}") from error
    ledger = Ledger(is_conflicted=len(sides) > 1)
    for text in sides:
        data, is_current = _valid_data(text, at, ledger.is_conflicted)
        ledger.is_tidy &= is_current
        _add(ledger, data, canonical)
    return ledger


def _add(ledger: Ledger, data: Mapping[str, Any], canonical: Callable[[str, bool], str]) -> None:
    ledger.made_above = data["made_above"]
    ledger.made |= {canonical(path, False) for path in data.get("made", ())}
    ledger.executable |= {canonical(path, False) for path in data.get("executable", ())}
    ledger.commands |= {name: set(digests) for name, digests in data.get("commands", {}).items()}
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


def _claim(ledger: Ledger, claim: Claim, owners: Owners) -> None:
    ledger.claims[claim] = ledger.claims[claim] | owners if claim in ledger.claims else owners


def _valid_data(text: str, at: Location, is_one_side: bool) -> tuple[Mapping[str, Any], bool]:
    """In the nested form, and whether the text has the current format."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        if is_one_side or "<<<<<<<" in text:
            hint = f"take one side with `git checkout --ours {at.path}`, and run `harnessc install --force`"
            raise unusable(at, "it cannot be read, as a merge left conflict markers in it", hint) from error
        raise unusable(at, f"it cannot be read: {error}") from error
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise unusable(at, f"it has format {version}, and this harnessc reads up to {VERSION}", "upgrade harnessc")
    try:
        data = nested(data["rows"]) if version == VERSION else data
    except (LookupError, TypeError, AttributeError) as error:
        raise unusable(at, "it has a row that harnessc did not write") from error
    for _, fault, _ in violations(_without_bulk(data), _SCHEMA):
        raise unusable(at, fault)
    return data, version == VERSION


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
    return text_of(_rows(ledger))


def _rows(ledger: Ledger) -> Iterator[Row | None]:
    for name in sorted({name for name, _ in ledger.records}):
        yield {"pack": name, "source": "", "version": ""} | _given(asdict(ledger.origins[name]))
    yield None
    for (name, target), record in sorted(ledger.records.items()):
        yield {"pack": name, "target": target, "support": "", "hooks": ""} | _given(asdict(record))
    yield None
    spelt = {owners: " ".join(sorted(owners)) for owners in set(ledger.claims.values())}
    # While an update runs, a place has a row for its old hash and one for its new one.
    for claim in sorted(ledger.claims, key=lambda claim: (claim.place, claim.mark, claim.digest)):
        held = {"owners": spelt[ledger.claims[claim]], "sha256": claim.digest}
        if claim.keys:
            yield {"entry": claim.path, "keys": claim.keys} | _given({"mark": claim.mark}) | held
        else:
            yield {"file": claim.path} | _given({"executable": claim.path in ledger.executable}) | held
    yield None
    for path, each in sorted(ledger.containers.items()):
        yield from ({"container": path, "keys": keys, "was": was} for keys, was in sorted(each.items()))
    yield from ({"made": path} for path in sorted(ledger.made))
    yield from [{"made_above": ledger.made_above}] if ledger.made_above else ()
    yield None
    for name, digests in sorted(ledger.commands.items()):
        yield from ({"command": each, "owner": name} for each in sorted(digests))


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}
