"""`harnessc check`."""

import json
import os
from typing import Any

import click

from harnessc.build.pipeline import compile_pack
from harnessc.build.result import diagnostic_data
from harnessc.cli.options import format_option, pack_argument, request_for, selection_options, strict_option
from harnessc.cli.output.messages import FULLER, UNFOLDED, entries_for_text, print_entries, tally
from harnessc.cli.output.progress import progress_line


@click.command()
@pack_argument
@selection_options
@strict_option
@click.option("--all", "lists_all", is_flag=True, help="List every place of a warning that has many.")
@format_option("text", "json", "sarif", "github")
def check(pack: str | None, lists_all: bool, form: str, **options: Any) -> None:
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
        entries = entries_for_text(compilation.diagnostics, root)
        told = print_entries(entries, UNFOLDED if lists_all else FULLER)
        click.echo(f"{tally(told, entries)}.")
    if not compilation.ok:
        raise SystemExit(1)
