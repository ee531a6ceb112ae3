"""A build that the cache could not answer."""

import os
import time
from collections.abc import Callable

from harnessc import cache
from harnessc.builder import Build, run_build
from harnessc.outcome import Data, bundle_data, diagnostic_data, loss_data
from harnessc.request import Request
from harnessc.retouch import retouchable


def full_build(
    key: str, request: Request, out: str, force: bool, only_compare: bool, progress: Callable[[str], None]
) -> Data:
    started = time.time_ns()
    build = run_build(request, out, force, only_compare, progress)
    compilation = build.compilation
    findings = diagnostic_data(compilation.diagnostics, compilation.reading.tree.root)
    result = {
        "ok": build.ok,
        "diagnostics": findings + diagnostic_data(build.faults),
        "losses": [loss for bundle in compilation.bundles for loss in loss_data(bundle)],
        "bundles": [bundle_data(bundle, out) for bundle in compilation.bundles],
        "written": 0,
        "removed": 0,
    }
    if build.ok and not only_compare:
        _remember(key, result, build, out, started)
    written = sum(len(survey.missing) + len(survey.changed) for survey in build.surveys)
    return result | {"written": written, "removed": sum(len(survey.stale) for survey in build.surveys)}


def _remember(key: str, result: Data, build: Build, out: str, started: int) -> None:
    reading = build.compilation.reading
    read = {path: cache.stamp(path) for path in cache.own_files()}
    written = [os.path.realpath(out)]
    for tree in (reading.tree, *(source.tree for source in reading.sources)):
        read |= cache.stamps_of(tree)
        written += tree.folders_changed_only_by(out)
    outputs: dict[str, cache.Stamp] = {}
    for survey in build.surveys:
        folders = {path.rpartition("/")[0] for path in survey.files}
        written += (f"{survey.folder}/{path}" for path in (*folders, *survey.missing, *survey.changed))
        outputs |= {f"{survey.folder}/{path}": cache.stamp_of(status) for path, status in survey.unchanged.items()}
    memory = cache.Memory(result, read, retouchable(build.compilation))
    cache.remember(key, memory, outputs | {path: cache.stamp(path) for path in written}, started)
