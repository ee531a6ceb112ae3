"""`harnessc check`."""

import json
import os
from typing import Any

import click

from harnessc.build.pipeline import compile_pack
from harnessc.build.result import diagnostic_data
from harnessc.cli.options import format_option, pack_argument, request_for, selection_options, strict_option
from harnessc.cli.output.messages import print_diagnostics, tally
from harnessc.cli.output.progress import progress_line


@click.command()
@pack_argument
@selection_options
@strict_option
@format_option("text", "json", "sarif", "github")
def check(pack: str | None, form: str, **options: Any) -> None:
    """Run every check of a build on PACK, and write nothing."""
    with progress_line() as progress:
        compilation = compile_pack(request_for(pack, **options), progress=progress)
    root = compilation.reading.tree.root
    if form in ("sarif", "github"):
        from harnessc.cli.output.pull_requests import github, sarif

        text = (sarif if form == "sarif" else github)(compilation.diagnostics, os.path.relpath(root))
        click.echo(text.rstrip("\n"), nl=bool(text))
    elif form == "json":
        click.echo(json.dumps({"ok": compilation.ok, "diagnostics": diagnostic_data(compilation.diagnostics, root)}))
    else:
        print_diagnostics(compilation.diagnostics, root, every_warning=True)
        click.echo(f"{tally(found.severity for found in compilation.diagnostics)}.")
    if not compilation.ok:
        raise SystemExit(1)
