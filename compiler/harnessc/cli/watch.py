"""`harnessc build --watch`."""

import gc
import os
from collections.abc import Callable
from contextlib import suppress

import click
from watchfiles import DefaultFilter, watch

from harnessc.build.driver import output_folders
from harnessc.build.request import Request
from harnessc.diagnostics.errors import UsageError


def keep_building(request: Request, out: str, build: Callable[[], object]) -> None:
    outputs = tuple(os.path.join(os.path.realpath(path), "") for path in output_folders(request.pack, out))
    pack = os.path.realpath(request.pack)
    # A `.claude` folder is read with the files beside it. An editor replaces a file, so its folder is watched.
    folders = {os.path.dirname(pack) if os.path.basename(pack) == ".claude" else pack}
    config = os.path.realpath(request.config or os.path.join(pack, "pack.yaml"))
    sources, is_no_litter = tuple(os.path.join(folder, "") for folder in folders), DefaultFilter()
    folders.add(os.path.dirname(config))

    def is_source(path: str) -> bool:
        return path == config or (path.startswith(sources) and not os.path.join(path, "").startswith(outputs))

    if not os.path.isdir(pack):
        raise UsageError(f"'{request.pack}' is not a folder")
    changes = watch(
        *folders,
        watch_filter=lambda change, path: is_source(path) and is_no_litter(change, os.path.relpath(path, pack)),
        rust_timeout=100,
        yield_on_timeout=True,
    )
    with suppress(KeyboardInterrupt):
        next(changes)  # Watching starts before the first build, so that an edit made during it is seen.
        build()
        click.echo("Watching for changes. Press Ctrl-C to stop.", err=True)
        for _ in filter(None, changes):
            gc.collect()  # `build` runs with the collector switched off.
            try:
                build()
            except (UsageError, OSError) as error:  # An edit may remove the profile, or a file while it is read.
                click.echo(f"Error: {error}", err=True)
