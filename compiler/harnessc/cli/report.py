"""`harnessc report`."""

from pathlib import Path
from typing import Any

import click

from harnessc.cli.options import pack_argument, request_for, selection_options
from harnessc.cli.output.progress import progress_line
from harnessc.diagnostics.errors import UsageError
from harnessc.read.private import is_report
from harnessc.report import page
from harnessc.report.inventory import inventory


@click.command()
@pack_argument
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The HTML file to write.")
@selection_options
def report(pack: str | None, out: Path, **options: Any) -> None:
    """Write one web page that shows each asset of PACK beside what every harness receives."""
    if out.is_file() and out.stat().st_size and not is_report(out.read_bytes()):
        raise UsageError(f"{out} exists and is not a report; remove it or choose another --out")
    with progress_line() as progress:
        progress("compiling")
        pieces = page(*inventory(request_for(pack, **options)))
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("w", encoding="utf-8", newline="") as file:
            file.writelines(pieces)
    click.echo(f"Wrote {out}.")
