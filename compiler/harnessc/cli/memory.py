"""`harnessc memory`: the runtime's own commands, which bundles also carry, and the MCP server, which they do not."""

from harnessc.cli.options import runtime_command
from harnessc_runtime import cli


@runtime_command
def memory(arguments: tuple[str, ...]) -> None:
    """Save and recall notes and handoffs across harnesses."""
    if arguments == ("mcp",):
        from harnessc.memory_server import serve

        raise SystemExit(serve())
    raise SystemExit(cli.main(["memory", *arguments]))
