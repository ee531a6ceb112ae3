"""The three functions that `import harnessc` offers."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace

from harnessc.build.driver import run_build
from harnessc.build.pipeline import compile_pack, read_request
from harnessc.build.request import Request, pack_folder
from harnessc.diagnostics.codes import errors_among
from harnessc.diagnostics.errors import PackError, UsageError
from harnessc_ir import Diagnostic, Loss, Pack

Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Built:
    diagnostics: tuple[Diagnostic, ...]
    losses: tuple[Loss, ...]


def load(pack: Path, *, plugin: str | None = None, config: Path | None = None) -> Pack:
    """The IR of a pack. Raises ValueError, with `.diagnostics` if the pack is at fault."""
    reading = read_request(_request(pack, (), None, plugin, config))
    if errors := errors_among(reading.diagnostics):
        raise PackError(*errors)
    if len(reading.sources) > 1:
        raise UsageError("this marketplace has several plugins; choose one with `plugin`")
    return reading.sources[0].pack


def check(
    pack: Path,
    *,
    targets: Iterable[str] = (),
    profile: str | None = None,
    plugin: str | None = None,
    config: Path | None = None,
) -> list[Diagnostic]:
    """The errors and warnings that a build would report."""
    return list(compile_pack(_request(pack, targets, profile, plugin, config)).diagnostics)


def build(
    pack: Path,
    out: Path = "dist",
    *,
    targets: Iterable[str] = (),
    profile: str | None = None,
    plugin: str | None = None,
    config: Path | None = None,
    strict: bool = False,
    force: bool = False,
) -> Built:
    """Writes the bundles, and gives the warnings and losses. Raises ValueError as `load` does, writing nothing."""
    request = replace(_request(pack, targets, profile, plugin, config), strict=strict)
    done = run_build(request, os.fspath(out), force)
    if not done.ok:
        raise PackError(*(done.faults or done.compilation.diagnostics))
    losses = (loss for bundle in done.compilation.bundles for loss in bundle.losses)
    return Built(tuple(done.compilation.diagnostics), tuple(losses))


def _request(
    pack: Path, targets: Iterable[str], profile: str | None, plugin: str | None, config: Path | None
) -> Request:
    names = (targets,) if isinstance(targets, str) else tuple(targets)
    config_file = None if config is None else os.fspath(config)
    return Request(pack_folder(os.fspath(pack)), names, profile, plugin=plugin, config=config_file)
