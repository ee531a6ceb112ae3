"""Reading and compiling the packs that an install is about, whether the user names one or the ledger does."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path

from harnessc.build.pipeline import Compilation, compile_reading
from harnessc.build.request import CORE, Request, pack_folder
from harnessc.diagnostics import install_codes as codes
from harnessc.diagnostics.codes import errors_among
from harnessc.diagnostics.errors import UsageError
from harnessc.install.clones import GitView, clones_lack_the_runtime
from harnessc.install.origins import PROJECT, folder_of, read_pack
from harnessc.install.place import Base, Ledgers, Place, read_ledger, real
from harnessc.install.sharing import layout_among
from harnessc.read import Reading, listed_plugins, read
from harnessc.read.source import Source
from harnessc.write.ledger import Choice, Ledger, Origin, Record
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
    team: Mapping[str, Record] = field(default_factory=dict)  # Below a personal layer, the team's records of the pack.

    @property
    def source(self) -> Source:
        return self.reading.sources[0]

    @property
    def name(self) -> str:
        return self.source.pack.name

    def record(self, target: str) -> Record:
        """A personal choice is laid over the team's for that harness, or over the one that all the team's share."""
        own, team = self.records[target], self.team.get(target)
        if not team and len({(each.choice, each.hook_profile) for each in self.team.values()}) == 1:
            team = next(iter(self.team.values()))
        if not team:
            return own
        kept = tuple(each for each in team.exclude if each not in own.include)
        added = tuple(each for each in own.include if each not in team.exclude)
        return replace(
            own,
            profile=own.profile or team.profile,
            include=(*team.include, *added),
            exclude=(*kept, *own.exclude),
            mcp=(*team.mcp, *own.mcp),
            hook_profile=own.hook_profile or team.hook_profile,
        )

    def origin(self, base: Base) -> Origin:
        is_core = real(self.request.pack) == real(pack_folder(CORE))
        source = self.source
        folder = os.path.join(source.tree.root, PROJECT) if source.pack.is_project else self.request.pack
        return Origin(
            source=CORE if is_core else _relative(folder, base),
            version="" if source.pack.is_project else source.pack.version,  # That would be the application's.
            plugin=self.request.plugin,
            config=self.request.config and _relative(self.request.config, base),
        )


def _relative(path: Path | str, base: Base) -> str:
    folder, name = os.path.split(os.path.abspath(path))
    return Path(os.path.relpath(real(folder) / name, base.root)).as_posix()


def _records_of(pack: str, ledgers: Ledgers) -> dict[str, Record]:
    return {target: r for ledger in ledgers.values() for (name, target), r in ledger.records.items() if name == pack}


def teams_ledgers(ledgers: Ledgers) -> Ledgers:
    """Those below a personal layer."""
    return {team: read_ledger(team) for team in (base.other_layer() for base in ledgers if base.place.is_local)}


def _layers(place: Place, *ledgers: Ledgers) -> list[Ledger]:
    return [ledger for each in ledgers for ledger in each.values()] if place.scope is Scope.PROJECT else []


def _config_of(request: Request, ledgers: Ledgers) -> str | None:
    """The one that this pack was last installed with."""
    exact = real(request.pack)
    known = [each for _, each in _recorded(ledgers) if real(each.pack) in (exact, exact / PROJECT)]
    known = [each for each in known if each.plugin == request.plugin or None in (each.plugin, request.plugin)]
    known.sort(key=lambda each: (real(each.pack) != exact, each.plugin != request.plugin))
    return known[0].config if known else None


def named_jobs(request: Request, place: Place, ledgers: Ledgers, hook_profile: str | None) -> Iterator[Job]:
    """The pack's other targets in these bases come along, since they share files with the named ones."""
    teams = teams_ledgers(ledgers)
    own = replace(request, config=request.config or _config_of(request, ledgers))
    reading = read_pack(own, place, _layers(place, ledgers, teams), _config_of(request, teams))
    for source in reading.sources:
        team = _records_of(source.pack.name, teams)
        records = _chosen(request, _earlier(request, _records_of(source.pack.name, ledgers), team), hook_profile)
        if records:
            yield Job(own, replace(reading, sources=[source]), records, team)


def _earlier(request: Request, own: Mapping[str, Record], team: Mapping[str, Record]) -> dict[str, Record]:
    """A personal choice that names no harness is for the team's harnesses too."""
    is_for_all = not request.targets and (request.config or _choice(request) != Choice())
    return {**dict.fromkeys(team if is_for_all else (), Record()), **own}


def _choice(request: Request) -> Choice:
    return Choice(profile=request.profile, include=request.include, exclude=request.exclude, mcp=request.mcp)


def _chosen(request: Request, earlier: Mapping[str, Record], hook_profile: str | None) -> dict[str, Record]:
    choice, records = _choice(request), dict(earlier)
    for target in request.targets or earlier:
        record = earlier.get(target, Record())
        record = replace(record, **asdict(choice)) if request.targets or choice != Choice() else record
        records[target] = replace(record, hook_profile=hook_profile or record.hook_profile)
    return records


def recorded_jobs(request: Request, place: Place, ledgers: Ledgers, hook_profile: str | None = None) -> Iterator[Job]:
    """Every pack of the ledgers, from where it came. `request` gives only a new selection or config, if any.

    For a personal layer, that or a target is meant for the team's packs too.
    """
    teams = teams_ledgers(ledgers)
    by_origin: dict[tuple[str, Request], dict[Base, Ledger]] = {}
    for (name, base), origin in _recorded(ledgers):
        by_origin.setdefault((name, origin), {})[base] = ledgers[base]
    if request.targets or request.config or _choice(request) != Choice():
        by_origin = {key: each for key, each in by_origin.items() if not request.targets or _records_of(key[0], teams)}
        own = {name for name, _ in by_origin}
        by_origin |= {(n, replace(o, config=None)): dict(ledgers) for (n, _), o in _recorded(teams) if n not in own}
    if request.config and len({origin.pack for _, origin in by_origin}) > 1:
        raise UsageError("several packs are installed, so name the one that --config is for")
    for (name, origin), found_in in by_origin.items():
        origin = replace(origin, config=request.config or origin.config)
        is_there = os.path.isdir(folder_of(origin))
        layers = _layers(place, ledgers, teams)
        reading = read_pack(origin, place, layers, _config_of(origin, teams)) if is_there else None
        sources = [source for source in reading.sources if source.pack.name == name] if reading else []
        if not (reading and sources):
            base = next(iter(found_in))
            message = f"the pack '{name}' is no longer in {folder_of(origin)}"
            hint = f"run {place.command('install PACK')} with its new place, or "
            hint += place.command(f"uninstall --pack {name}")
            raise codes.MISSING_FILE.refusal(base.at(base.ledger), message, hint)
        team = _records_of(name, teams)
        records = _chosen(request, _earlier(request, _records_of(name, found_in), team), hook_profile)
        yield Job(origin, replace(reading, sources=sources), records, team)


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
        listed = listed_plugins(origin.pack) if is_meant and folder_of(origin) == origin.pack else None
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
            yield codes.INSTALL_CONFLICT.at(base.at(base.ledger), message, hint)
        elif name == job.name and not is_same_folder and os.path.isdir(folder_of(earlier)):
            message = f"'{name}' from {now.source} replaces the pack of that name from {was.source}"
            hint = "to have both, give one another name in its pack.yaml and install each"
            yield codes.INSTALL_CONFLICT.at(base.at(base.ledger), message, hint)


def refuse_outside_packs(ledgers: Ledgers) -> None:
    """A project's ledger may be a stranger's, so it alone never has us read beyond the project."""
    for base, ledger in ledgers.items():
        is_own = base.place.scope is Scope.USER or (base.place.is_local and GitView(base.root).ignores(base.ledger))
        for name, origin in () if is_own else ledger.origins.items():
            paths = [path for path in (origin.source, origin.config) if path and path != CORE]
            if any(not real(base.root / path).is_relative_to(base.root) for path in paths):
                hint = base.place.command(f"install {origin.source}").strip("`")
                raise UsageError(f"'{name}' came from outside the project, so name it: {hint}")


def compiled(job: Job, place: Place) -> list[Compilation]:
    """One for each selection."""
    targets = [load_target(name) for name in {**job.team, **job.records}]
    committed = [load_target(name) for name in job.team] if place.is_local else targets
    supports = (target.layouts[place.scope].named(job.name).support for target in committed)
    keeps_own_runtime = place.scope is Scope.PROJECT and clones_lack_the_runtime(place.anchor, supports)

    def layout_for(target: Target, source: Source) -> Layout:
        is_personal = place.is_local and target.name not in job.team  # The team's runtime may change with any pull.
        root, layout = source.tree.root, layout_among(target, targets if is_personal else committed, place.scope)
        layout = replace(layout, keeps_own_runtime=keeps_own_runtime or is_personal)
        if not source.pack.is_project:
            return layout
        if place.scope is Scope.USER and place.root_of(target.name) == real(Path(root, ".claude")):
            raise UsageError(f"{target.title} reads this pack where it is, so leave out --target {target.name}")
        return replace(layout, in_place=place.scope is Scope.PROJECT and real(root) == place.anchor)

    by_choice: dict[Choice, list[str]] = {}
    for target in job.records:
        by_choice.setdefault(job.record(target).choice, []).append(target)
    requests = (replace(job.request, targets=tuple(names), **asdict(choice)) for choice, names in by_choice.items())
    return [compile_reading(job.reading, request, layout_for) for request in requests]
