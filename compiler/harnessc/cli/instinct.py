"""`harnessc instinct`: the runtime's own commands, which bundles also carry."""

import click

from harnessc_runtime import cli


@click.command(
    add_help_option=False, context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False}
)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@click.pass_context
def instinct(context: click.Context, arguments: tuple[str, ...]) -> None:
    """Learn, inspect and share habits from past sessions."""
    context.exit(cli.main(["instinct", *arguments]))
