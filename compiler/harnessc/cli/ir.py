"""`harnessc ir`: the pack as JSON."""

import json

import click

from harnessc.build.request import pack_folder
from harnessc.checks.credentials import without_credentials
from harnessc.cli.options import config_option, pack_argument, plugin_option
from harnessc.read import read
from harnessc_ir.export import SCHEMA, export


@click.command("ir")
@pack_argument
@plugin_option
@config_option
@click.option("--schema", is_flag=True, help="Print the JSON Schema of the output instead.")
def ir(pack: str | None, plugin: str | None, config: str | None, schema: bool) -> None:
    """Print the Agent IR of PACK as JSON.

    It is the whole pack as it was read, before any profile or target applies. Credentials in the settings of
    servers, hooks and the project are blanked.
    """
    if schema:
        click.echo(SCHEMA.read_text(encoding="utf-8"), nl=False)
    else:
        source = read(pack_folder(pack), config, plugin).only_source()
        click.echo(json.dumps(export(without_credentials(source.pack)), indent=2))
