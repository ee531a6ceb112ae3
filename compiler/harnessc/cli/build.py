"""`harnessc build`."""

import json
import os
from collections.abc import Mapping
from typing import Any

import click

from harnessc.build import cache
from harnessc.build.request import Request
from harnessc.cli.options import format_option, pack_argument, request_for, selection_options, strict_option
from harnessc.cli.output.messages import BRIEF, FULLER, SHOWN_IN_FULL, counted, print_entries, tally, warnings_tally
from harnessc.cli.output.progress import progress_line
from harnessc.cli.output.summary import bundle_table
from harnessc.diagnostics.errors import UsageError


@click.command()
@pack_argument
@click.option("--out", default="dist", show_default=True, type=click.Path(), help="The folder for the bundles.")
@selection_options
@strict_option
@click.option("--check", "only_compare", is_flag=True, help="Write nothing, and fail if the output is out of date.")
@click.option("--force", is_flag=True, help="Overwrite files in the output that were edited or are not ours.")
@click.option("--watch", is_flag=True, help="Build again whenever the pack changes.")
@format_option()
def build(pack: str | None, out: str, only_compare: bool, force: bool, watch: bool, form: str, **options: Any) -> None:
    """Compile PACK into a bundle for each harness."""
    request = request_for(pack, **options)
    if not out:
        raise UsageError("--out needs a folder")

    def once() -> bool:
        result = _result(request, out, force, only_compare, None if form == "json" else SHOWN_IN_FULL)
        click.echo(json.dumps(result)) if form == "json" else _print(result, request.strict, only_compare)
        return bool(result["ok"])

    if watch:
        from harnessc.cli.watch import keep_building

        keep_building(request, out, once)
    elif not once():
        raise SystemExit(1)


def _result(request: Request, out: str, force: bool, only_compare: bool, most_excerpts: int | None) -> Any:
    places = [os.path.realpath(path) for path in (request.pack, out, request.config or "")]
    key = repr((request, out, places, most_excerpts))
    memory = None if only_compare else cache.recall(key)
    if memory and memory.is_current:
        return memory.result
    with progress_line() as progress:
        from harnessc.build.driver import remember, run_build
        from harnessc.build.result import result_of
        from harnessc.memo import remembering

        with remembering(memory.steps if memory else {}) as steps:
            build = run_build(request, out, force, only_compare, progress)
            result = result_of(build, out, most_excerpts)
        if build.ok and not only_compare:
            remember(key, build, out, result | {"written": 0, "removed": 0}, steps)
        return result


def _print(result: Mapping[str, Any], strict: bool, only_compare: bool) -> None:
    diagnostics = result["diagnostics"]
    told = print_entries(diagnostics, FULLER if strict else BRIEF)
    if not result["ok"]:
        cause = "" if told["error"] else ", which --strict does not allow"
        click.echo(f"{tally(told, diagnostics)}{cause}. Nothing was written.", err=True)
        return
    changes = f"Wrote {counted(result['written'], 'file')}, removed {result['removed']:,}."
    ending = changes if result["written"] or result["removed"] else "Up to date."
    losses = " Each loss is in its bundle's harnessc.lock.json." if result["losses"] and not only_compare else ""
    click.echo(f"{bundle_table(result['bundles'])}\n{ending} {warnings_tally(told, diagnostics)}.{losses}")
