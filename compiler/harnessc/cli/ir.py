"""`harnessc ir`: the pack as JSON."""

import json

import click

from harnessc.read import read
from harnessc.request import pack_folder
from harnessc_ir.export import SCHEMA, export


@click.command("ir")
@click.argument("pack", required=False)
@click.option("--plugin", metavar="NAME", help="Which plugin of a marketplace.")
@click.option("--config", metavar="FILE", help="A pack.yaml to use in place of the pack's own.")
@click.option("--schema", is_flag=True, help="Print the JSON Schema of the output instead.")
def ir(pack: str | None, plugin: str | None, config: str | None, schema: bool) -> None:
    """Print the Agent IR of PACK as JSON.

    It is the whole pack as it was read, before any profile or target applies.
    """
    if schema:
        click.echo(SCHEMA.read_text(encoding="utf-8"), nl=False)
    else:
        click.echo(json.dumps(export(read(pack_folder(pack), config, plugin).only_source().pack), indent=2))
