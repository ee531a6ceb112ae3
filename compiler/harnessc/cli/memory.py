"""`harnessc memory`: the runtime's own commands, which bundles also carry, and the MCP server, which they do not."""

import click

from harnessc_runtime import cli


@click.command(
    add_help_option=False, context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False}
)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@click.pass_context
def memory(context: click.Context, arguments: tuple[str, ...]) -> None:
    """Save and recall notes and handoffs across harnesses."""
    if arguments == ("mcp",):
        from harnessc.memory_server import serve

        context.exit(serve())
    context.exit(cli.main(["memory", *arguments]))
