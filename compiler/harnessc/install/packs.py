"""Reading and compiling the packs that an install is about, whether the user names one or the ledger does."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

from harnessc.build.pipeline import Compilation, compile_reading
from harnessc.build.request import CORE, Request, pack_folder
from harnessc.diagnostics import install_codes as codes
from harnessc.diagnostics.codes import errors_among
from harnessc.diagnostics.errors import UsageError
from harnessc.install.clones import clones_lack_the_runtime
from harnessc.install.place import Base, Ledgers, Place, real
from harnessc.install.sharing import layout_among
from harnessc.read import Reading, listed_plugins, read
from harnessc.read.source import Source
from harnessc.write.ledger import Choice, Ledger, Origin, Record
from harnessc.write.paths import LEDGER
from harnessc_ir import Diagnostic
from harnessc_targets import load_target
from harnessc_targets.emit.naming import slug
from harnessc_targets.spec.layout import Layout, Scope
from harnessc_targets.spec.target import Target


@dataclass(frozen=True)
class Job:
    """One pack, for the targets in `records`."""

    request: Request  # Its folder, plugin and config.
    reading: Reading  # With that pack as its only source.
    records: Mapping[str, Record]

    @property
    def source(self) -> Source:
        return self.reading.sources[0]

    @property
    def name(self) -> str:
        return self.source.pack.name

    def origin(self, base: Base) -> Origin:
        is_core = real(self.request.pack) == real(pack_folder(CORE))
        source = self.source
        folder = os.path.join(source.tree.root, ".claude") if source.pack.is_project else self.request.pack
        return Origin(
            source=CORE if is_core else _relative(folder, base),
            version=source.pack.version,
            plugin=self.request.plugin,
            config=self.request.config and _relative(self.request.config, base),
        )


def _relative(path: Path | str, base: Base) -> str:
    folder, name = os.path.split(os.path.abspath(path))
    return Path(os.path.relpath(real(folder) / name, base.root)).as_posix()


def _records_of(pack: str, ledgers: Ledgers) -> dict[str, Record]:
    return {target: r for ledger in ledgers.values() for (name, target), r in ledger.records.items() if name == pack}


def named_jobs(request: Request, place: Place, ledgers: Ledgers, hook_profile: str | None) -> Iterator[Job]:
    """The pack's other targets in these bases come along, since they share files with the named ones."""
    if not (request.targets or request.plugin or request.config):
        spellings = real(request.pack), real(os.path.join(request.pack, ".claude"))
        known = (each for _, each in _recorded(ledgers) if real(each.pack) in spellings)
        request = replace(request, config=next((each.config for each in known), None))
    reading = _read(request, place, ledgers)
    for source in reading.sources:
        records = _chosen(request, _records_of(source.pack.name, ledgers), hook_profile)
        if records:
            yield Job(request, replace(reading, sources=[source]), records)


def _chosen(request: Request, earlier: Mapping[str, Record], hook_profile: str | None) -> dict[str, Record]:
    choice = Choice(profile=request.profile, include=request.include, exclude=request.exclude, mcp=request.mcp)
    records = dict(earlier)
    for target in request.targets or earlier:
        record = earlier.get(target, Record())
        record = replace(record, **asdict(choice)) if request.targets or choice != Choice() else record
        records[target] = replace(record, hook_profile=hook_profile or record.hook_profile)
    return records


def recorded_jobs(request: Request, place: Place, ledgers: Ledgers, hook_profile: str | None = None) -> Iterator[Job]:
    """Every pack of the ledgers, from where it came. `request` gives only a new selection, if any."""
    by_origin: dict[tuple[str, Request], dict[Base, Ledger]] = {}
    for (name, base), origin in _recorded(ledgers):
        by_origin.setdefault((name, origin), {})[base] = ledgers[base]
    for (name, origin), found_in in by_origin.items():
        reading = _read(origin, place, ledgers) if os.path.isdir(origin.pack) else None
        sources = [source for source in reading.sources if source.pack.name == name] if reading else []
        if not (reading and sources):
            message = f"the pack '{name}' is no longer in {origin.pack}"
            hint = f"run {place.command('install PACK')} with its new place, or "
            hint += place.command(f"uninstall --pack {name}")
            raise codes.MISSING_FILE.refusal(next(iter(found_in)).at(LEDGER), message, hint)
        records = _chosen(request, _records_of(name, found_in), hook_profile)
        yield Job(origin, replace(reading, sources=sources), records)


def _recorded(ledgers: Ledgers) -> Iterator[tuple[tuple[str, Base], Request]]:
    for base, ledger in ledgers.items():
        for name, origin in ledger.origins.items():
            folder = pack_folder(CORE) if origin.source == CORE else os.path.normpath(base.root / origin.source)
            config = origin.config and os.path.normpath(base.root / origin.config)
            yield (name, base), Request(folder, plugin=origin.plugin, config=config)


def delisted(request: Request | None, ledgers: Ledgers) -> Iterator[tuple[str, Base]]:
    """The installed plugins that their marketplace no longer has: of the one in `request`, or of all."""

    @cache
    def packs_in(whole: Request) -> set[str] | None:
        """A plugin's manifest may name it otherwise than the list does. After an error, nothing is certain."""
        reading = read(whole.pack, whole.config)
        return None if errors_among(reading.diagnostics) else {source.pack.name for source in reading.sources}

    for (name, base), origin in _recorded(ledgers):
        is_meant = not request or (real(request.pack) == real(origin.pack) and not request.plugin)
        listed = listed_plugins(origin.pack) if is_meant else None
        if listed is None or slug(origin.plugin or name) in listed:
            continue
        if origin.plugin or not listed or name not in (packs_in(origin) or {name}):
            yield name, base


def mistaken_identities(job: Job, ledgers: Ledgers) -> Iterator[Diagnostic]:
    """A pack is known by its name, which misleads where one folder has had two names, or two folders have one."""
    for (name, base), earlier in _recorded(ledgers):
        was, now = ledgers[base].origins[name], job.origin(base)
        is_same_folder = real(earlier.pack) == real(job.request.pack) or was.source == now.source
        if name != job.name and is_same_folder and not (job.source.prefix or now.plugin or was.plugin):
            message = f"'{name}' came from the same folder as '{job.name}', and stays installed beside it"
            hint = f"if it was renamed, run {base.place.command(f'uninstall --pack {name}')} and then install again"
            yield codes.INSTALL_CONFLICT.at(base.at(LEDGER), message, hint)
        elif name == job.name and not is_same_folder and os.path.isdir(earlier.pack):
            message = f"'{name}' from {now.source} replaces the pack of that name from {was.source}"
            hint = "to have both, give one another name in its pack.yaml and install each"
            yield codes.INSTALL_CONFLICT.at(base.at(LEDGER), message, hint)


def refuse_outside_packs(ledgers: Ledgers) -> None:
    """A project's ledger may be a stranger's, so it alone never has us read beyond the project."""
    for base, ledger in ledgers.items():
        for name, origin in ledger.origins.items() if base.place.scope is Scope.PROJECT else ():
            paths = [path for path in (origin.source, origin.config) if path and path != CORE]
            if any(not real(base.root / path).is_relative_to(base.root) for path in paths):
                hint = f"harnessc install {origin.source}"
                raise UsageError(f"'{name}' came from outside the project, so name it: {hint}")


def _read(request: Request, place: Place, ledgers: Ledgers) -> Reading:
    reading = read(request.pack, request.config, request.plugin, request.hidden)
    own = next((ledger for base, ledger in ledgers.items() if base.root == real(reading.tree.root)), None)
    if place.scope is not Scope.PROJECT or own is None:
        return reading
    return replace(reading, sources=[_as_installed_here(source, own) for source in reading.sources])


def _as_installed_here(source: Source, ledger: Ledger) -> Source:
    """A pack that is the project keeps its name in a clone of any name."""
    pack = source.pack
    earlier = [name for name, origin in ledger.origins.items() if origin.source in (".", ".claude")]
    if len(earlier) == 1 and pack.name == slug(os.path.basename(source.tree.root)) and not source.prefix:
        pack = replace(pack, name=earlier[0])
    return replace(source, pack=replace(pack, folder=pack.name))


def compiled(job: Job, place: Place) -> list[Compilation]:
    """One for each selection."""
    targets = [load_target(name) for name in job.records]
    supports = (target.layouts[place.scope].named(job.name).support for target in targets)
    keeps_own_runtime = place.scope is Scope.PROJECT and clones_lack_the_runtime(place.anchor, supports)

    def layout_for(target: Target, source: Source) -> Layout:
        root, layout = source.tree.root, layout_among(target, targets, place.scope)
        layout = replace(layout, keeps_own_runtime=keeps_own_runtime)
        if not source.pack.is_project:
            return layout
        if place.scope is Scope.USER and place.root_of(target.name) == real(Path(root, ".claude")):
            raise UsageError(f"{target.title} reads this pack where it is, so leave out --target {target.name}")
        return replace(layout, in_place=place.scope is Scope.PROJECT and real(root) == place.anchor)

    by_choice: dict[Choice, list[str]] = {}
    for target, record in job.records.items():
        by_choice.setdefault(record.choice, []).append(target)
    requests = (replace(job.request, targets=tuple(names), **asdict(choice)) for choice, names in by_choice.items())
    return [compile_reading(job.reading, request, layout_for) for request in requests]
