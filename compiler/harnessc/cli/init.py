"""`harnessc init`: start a pack."""

import shlex

import click

from harnessc.scaffold import PACK_SCHEMA, start_pack


@click.command("init")
@click.argument("folder", metavar="[DIR]", default=".")
@click.option("--schema", is_flag=True, help="Only print the JSON Schema of pack.yaml, for editors.")
def init(folder: str, schema: bool) -> None:
    """Start a small working pack in DIR, with its CI step. No file is overwritten."""
    if schema:
        click.echo(PACK_SCHEMA.read_text(encoding="utf-8"), nl=False)
        return
    for path in start_pack(folder):
        click.echo(f"created {path.as_posix()}")
    enter = "" if folder == "." else f"cd {shlex.quote(folder)} && "
    click.echo(f"\nNext: {enter}harnessc build")
    click.echo("For CI, commit dist/ and set the repository variable HARNESSC to where pip gets harnessc.")
