"""`harnessc instinct`: the runtime's own commands, which bundles also carry."""

from harnessc.cli.options import runtime_command
from harnessc_runtime import cli


@runtime_command
def instinct(arguments: tuple[str, ...]) -> None:
    """Learn, inspect and share habits from past sessions."""
    raise SystemExit(cli.main(["instinct", *arguments]))
