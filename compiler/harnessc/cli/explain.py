"""`harnessc explain`: what a code means, and what to do about it."""

import click

from harnessc.checks.catalogue import manual
from harnessc.diagnostics.errors import UsageError, did_you_mean


def _complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [code.removesuffix("FIELD") for code in manual().articles if code.startswith(typed)]


@click.command("explain")
@click.argument("code", required=False, shell_complete=_complete)
def explain(code: str | None) -> None:
    """Explain the CODE of an error, a warning or a loss. Without one, list them all."""
    if code is None:
        width = max(map(len, manual().articles))
        for listed in sorted(manual().articles.values()):
            click.echo(f"{listed.code:{width}}  {listed.level:7}  {listed.summary}")
        return
    # As it may be pasted from a report: `warning[dead-link]:`.
    name = code.strip().rpartition("[")[2].rstrip("]:")
    entry = manual().look_up(name) or manual().look_up(name.lower().replace("_", "-"))
    if entry is None:
        hint = did_you_mean(name, manual().spellings(name)) or "`harnessc explain` lists them all"
        raise UsageError(f"unknown code '{code}'; {hint}")
    click.echo(f"{entry.level}[{entry.code}]: {entry.summary}\n\n{entry.detail}")
