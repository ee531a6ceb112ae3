"""`harnessc new`: add an asset to the pack."""

import click

from harnessc.build.request import pack_folder
from harnessc.read.claude.discover import FOLDERS
from harnessc.scaffold import add_asset
from harnessc_ir import Kind


@click.command("new")
@click.argument("kind", type=click.Choice([kind.value for kind in FOLDERS], case_sensitive=False))
@click.argument("name")
def new(kind: str, name: str) -> None:
    """Add an asset called NAME to the pack or project in the current folder.

    A command or rule may have folders in its name, such as python/testing.
    """
    for path in add_asset(pack_folder(None), Kind(kind), name):
        click.echo(f"created {path.as_posix()}")
