"""A whole build: compile, then write or compare."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from harnessc.build import cache
from harnessc.build.out_folder import drift, write
from harnessc.build.pipeline import Compilation, Progress, compile_reading, read_request
from harnessc.build.request import Request
from harnessc.build.survey import Survey
from harnessc.diagnostics.errors import PackError, UsageError
from harnessc.memo import Steps
from harnessc.read import Reading
from harnessc_ir import Diagnostic
from harnessc_targets import TARGETS

_SOURCE_FOLDERS = frozenset("agents skills commands rules hooks mcp-configs manifests partials .claude".split())


@dataclass(frozen=True)
class Build:
    compilation: Compilation
    surveys: Sequence[Survey] = ()  # Of the folders that were brought up to date.
    faults: Sequence[Diagnostic] = ()  # In the output folder.
    started_ns: int = 0  # Of a build that wrote, for the cache.

    @property
    def ok(self) -> bool:
        return self.compilation.ok and not self.faults


def run_build(
    request: Request,
    out: str,
    force: bool = False,
    only_compare: bool = False,
    progress: Progress = lambda step: None,
) -> Build:
    started_ns = time.time_ns()
    request = replace(request, hidden=(*request.hidden, *output_folders(request.pack, out)))
    progress("reading")
    reading = read_request(request)
    _refuse_needed_output(reading, out)
    compilation = compile_reading(reading, request, progress=progress)
    if not compilation.ok:
        return Build(compilation)
    is_complete = not request.targets
    if only_compare:
        return Build(compilation, faults=drift(compilation.bundles, out, is_complete))
    progress("writing")
    try:
        return Build(compilation, write(compilation.bundles, out, force, is_complete), started_ns=started_ns)
    except PackError as error:
        return Build(compilation, faults=error.diagnostics)


def remember(key: str, build: Build, out: str, result: dict[str, Any], steps: Steps) -> None:
    """Puts the build into the cache. `result` is what to report while nothing changes."""
    reading = build.compilation.reading
    read: dict[str, cache.Stamp] = {}
    written = [os.path.realpath(out)]
    for tree in (reading.tree, *(source.tree for source in reading.sources)):
        read |= {path: cache.stamp(path) for path in (os.path.join(tree.root, link) for link in tree.symlinks)}
        read |= {path: status and cache.stamp_of(status) for path, status in (tree.consulted | tree.footprint).items()}
        written += tree.folders_changed_only_by(out)
    outputs: dict[str, cache.Stamp] = {}
    for survey in build.surveys:
        folders = {path.rpartition("/")[0] for path in survey.files}
        written += (f"{survey.folder}/{path}" for path in (*folders, *survey.missing, *survey.changed))
        outputs |= {f"{survey.folder}/{path}": cache.stamp_of(status) for path, status in survey.unchanged.items()}
    memory = cache.Memory(result, cache.compiler_stamps(), read, steps)
    cache.remember(key, memory, outputs | {path: cache.stamp(path) for path in written}, build.started_ns)


def _way(path: str, start: str) -> list[str]:
    return os.path.relpath(os.path.realpath(path), os.path.realpath(start)).split(os.sep)


def output_folders(pack: str, out: str) -> list[str]:
    """The folders to keep from the reader. Raises UsageError where that would hide the source itself."""
    if os.path.exists(out) and not os.path.isdir(out):
        raise UsageError(f"--out {out} is not a folder")
    out_in_pack, pack_in_out = _way(out, pack)[0], _way(pack, out)[0]
    if out_in_pack in _SOURCE_FOLDERS or pack_in_out in TARGETS:
        raise UsageError(f"--out {out} would put a bundle among the pack's own files; choose another folder")
    return [out] if pack_in_out == os.pardir else [os.path.join(out, name) for name in TARGETS]


def _refuse_needed_output(reading: Reading, out: str) -> None:
    """A plugin may keep its compiled scripts in `dist/`. As the output, that folder would not be carried."""
    for source in reading.sources:
        start = "/".join(_way(out, source.tree.root)) + "/"
        handlers = [handler for hook in source.pack.hooks for handler in hook.handlers]
        named = [each.pack_paths for each in handlers] + [each.pack_paths for each in source.pack.mcp_servers]
        if any(each.path.startswith(start) for paths in named for each in paths):
            raise UsageError(f"the pack runs a file in {out}, which is never read as source; choose another --out")
