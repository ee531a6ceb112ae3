"""Reading the pack that a request or a ledger means, where one folder may be a product and a project."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from harnessc.build.request import Request
from harnessc.diagnostics.errors import UsageError
from harnessc.install.place import Place, real
from harnessc.read import Reading, has_team_configuration, is_a_product, read
from harnessc.read.config import Config
from harnessc.read.source import NODE_FIELDS, Source
from harnessc.write.ledger import Ledger
from harnessc_targets.emit.naming import slug
from harnessc_targets.spec.layout import Scope

PROJECT = ".claude"  # As the last part of a source, it means the project above it, whichever harness's files that has.
KINDS = ("project", "product")


def folder_of(request: Request) -> str:
    folder, name = os.path.split(os.path.abspath(request.pack))
    return folder if name == PROJECT else request.pack


def meant(request: Request, place: Place, ledgers: list[Ledger], kind: str | None) -> tuple[Request, str]:
    """The request for the project, if that is what its folder stands for, and a note on how to get the other."""
    as_project = replace(request, pack=os.path.join(request.pack, PROJECT))
    is_here = place.scope is Scope.PROJECT and real(request.pack) == place.anchor
    if kind == "project" and os.path.isdir(request.pack) and folder_of(request) == request.pack:
        return as_project, ""
    if kind == "product" and os.path.isdir(request.pack) and not is_a_product(request.pack):
        raise UsageError(f"'{request.pack}' is only a project, so leave out --as product")
    if kind or request.plugin or not (is_here and has_team_configuration(request.pack) and is_a_product(request.pack)):
        return request, ""
    sources = {origin.source for ledger in ledgers for origin in ledger.origins.values()}
    if "." in sources and PROJECT not in sources:
        other = place.command("install . --as project")
        return request, f"This folder was installed as a product before, and still is. For its project, run {other}."
    if not read_pack(as_project, place, []).sources[0].whole.has_content:
        return request, ""
    other = place.command("install . --as product")
    return (
        as_project,
        f"This folder is both a project and a product, and this is the project. For the other, run {other}.",
    )


def read_pack(request: Request, place: Place, layers: list[Ledger], shared_config: str | None = None) -> Reading:
    """`layers` are the ledgers of the project. `shared_config` is the team's, below a personal layer."""
    folder = folder_of(request)
    is_here = place.scope is Scope.PROJECT and real(folder) == place.anchor
    options: dict[str, Any] = {"as_project": folder != request.pack, "is_personal": place.is_local and is_here}

    def read_with(config: str | None) -> Reading:
        if config and not os.path.exists(config):
            shown = place.shown(Path(os.path.abspath(config)))
            raise UsageError(f"the install was made with --config {shown}, which is gone; pass another, or uninstall")
        return read(folder, config, request.plugin, request.hidden, **options)

    reading = read_with(request.config or shared_config)
    if place.is_local and request.config and (models := _only_models(reading)):
        reading = read_with(shared_config)
        reading = replace(reading, sources=[_with_models(source, models) for source in reading.sources])
    if not is_here:
        return reading
    return replace(reading, sources=[_as_installed_here(source, layers) for source in reading.sources])


def _only_models(reading: Reading) -> Config | None:
    """One person's choice of models is laid over the pack's own settings."""
    config = reading.sources[0].config if reading.sources else None
    return config if config and config.models and config == Config(models=config.models) else None


def _with_models(source: Source, config: Config) -> Source:
    own = source.pack.models
    models = {name: {**own.get(name, {}), **config.models.get(name, {})} for name in (*own, *config.models)}
    return replace(
        source, pack=replace(source.pack, models=models), config=replace(source.config, models=config.models)
    )


def _as_installed_here(source: Source, layers: list[Ledger]) -> Source:
    """A pack that is the project keeps its name in a clone of any name, and when the application gets another."""
    pack = source.pack
    spelt = PROJECT if pack.is_project else "."
    earlier = list({name for ledger in layers for name, origin in ledger.origins.items() if origin.source == spelt})
    is_guessed = pack.name == slug(os.path.basename(source.tree.root))
    is_guessed = is_guessed or (pack.is_project and "name" not in source.config.about)
    if len(earlier) == 1 and is_guessed and not source.prefix and pack.name != earlier[0]:
        renamed: dict[str, Any] = {
            field: tuple(replace(node, pack=earlier[0]) for node in getattr(pack, field))
            for field in (*NODE_FIELDS.values(), "permissions")
        }
        pack = replace(pack, name=earlier[0], **renamed)
    return replace(source, pack=replace(pack, folder=pack.name))
