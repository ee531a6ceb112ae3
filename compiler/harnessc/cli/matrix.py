"""`harnessc matrix`."""

import json

import click

from harnessc.cli.options import format_option
from harnessc.cli.output.table import table
from harnessc.report.matrix import matrix as matrix_data
from harnessc.report.matrix import rows_and_notes

_INTRODUCTION = """\
# What each harness supports

Made by `harnessc matrix --format markdown > docs/matrix.md`, from the tables that the emitters use. It describes the
bundles in `dist/`; an [installed](install.md) layout can sometimes do more.

**native**: the harness does it. **by hook**: our runtime does it. **approximated**: the nearest thing is done.
**absent**: it is not done. Wherever a pack uses a feature that is not native, the build reports a loss.
"""


@click.command()
@format_option("text", "markdown", "json")
def matrix(form: str) -> None:
    """Show what each harness does with each feature, and the version that proved it."""
    data = matrix_data()
    if form == "json":
        click.echo(json.dumps(data, indent=2))
    elif form == "markdown":
        (head, *body), notes = rows_and_notes(data, "<sup>{}</sup>".format)
        lines = ("| " + " | ".join(row) + " |" for row in (head, ["---"] * len(head), *body))
        click.echo("\n".join([_INTRODUCTION, *lines, "", *notes]))
    else:
        rows, notes = rows_and_notes(data, "[{}]".format)
        click.echo("\n".join([table(rows), "", *notes]))
